"""A trained run, taken out of the store to be used on new text."""
