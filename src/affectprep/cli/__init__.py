"""The `affectprep` command: its options in `app`, and what each subcommand does."""

from affectprep.cli.app import main

__all__ = ["main"]
