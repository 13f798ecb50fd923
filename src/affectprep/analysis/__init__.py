"""Scores, comparisons and claims."""
