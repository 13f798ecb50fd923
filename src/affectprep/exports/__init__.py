"""A trained run, taken out of the store to be used on new text."""

FORMAT = 2  # of model.json. In format 1, a user's factor came without the files that it needs.
ENCODER = "encoder"  # the folder of a pretrained sentence encoder
