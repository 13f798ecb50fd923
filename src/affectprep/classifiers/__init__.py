"""The classifiers. Each is a module or folder here, with a subclass of `Classifier`."""
