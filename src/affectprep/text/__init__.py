"""Tokens, tags and the preprocessing factors."""
