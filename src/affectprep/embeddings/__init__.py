"""The embedding models. Each family is a module or folder here, with subclasses of `Embedding`."""
