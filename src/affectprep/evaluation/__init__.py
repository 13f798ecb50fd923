"""Splits, cross-validation, scores and intervals, all in memory."""
