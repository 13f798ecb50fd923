"""Mistakes that the user can mend."""

from collections.abc import Collection
from difflib import get_close_matches
from itertools import islice


class UserError(Exception):
    """Shown as one message, with no traceback."""


def check_converged(model: str, loss: float, untrained: float) -> None:
    """A little above an untrained model's loss is only a short training. NaN fails too."""
    if not loss <= 1.5 * untrained:
        raise UserError(
            f"{model} diverged: its loss is {loss:.3g}, where no training at all gives"
            f" {untrained:.3g}. Lower its learning_rate."
        )


def unknown(what: str, name: str, valid: Collection[str]) -> str:
    """Say that a name is unknown, and offer the nearest valid ones."""
    if nearest := get_close_matches(name.lower(), valid, n=3, cutoff=0.6):
        return f"unknown {what} '{name}'. Did you mean: {', '.join(nearest)}?"
    return f"unknown {what} '{name}'. Valid names: {', '.join(islice(valid, 60)) or '(none)'}."
