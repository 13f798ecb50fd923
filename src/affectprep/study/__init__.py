"""A study: its config, and the store entries and cells that follow from it. Imports stay light."""
