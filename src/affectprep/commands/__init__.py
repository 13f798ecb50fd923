"""What each of the commands does."""
