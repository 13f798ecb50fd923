"""Case, numbers and punctuation."""

from dataclasses import replace

import numpy as np

from affectprep.text.edits import Edit, drop, rewrite, select
from affectprep.text.lexicons import Lexicons
from affectprep.text.tokens import PUNCTUATION, Kind, Tokens

CASED = tuple(kind for kind in Kind if kind != Kind.MARKER)


def drop_numbers(tokens: Tokens, lexicons: Lexicons) -> Edit:
    return drop(tokens, tokens.of_kind([Kind.NUMBER]))


def lowercase(tokens: Tokens, lexicons: Lexicons) -> Edit:
    return rewrite(tokens, CASED, str.lower)


def split_marks(tokens: Tokens, lexicons: Lexicons) -> Edit:
    """Each mark of a run or emoticon becomes a token. The 3 of `<3` is then a number, and goes."""

    def split(marks: str) -> str:
        return marks if marks.isalpha() else " ".join(m for m in marks if not m.isdigit())

    return rewrite(tokens, [Kind.RUN, Kind.EMOTICON], split, into=Kind.MARK)


def keep_runs(tokens: Tokens, lexicons: Lexicons) -> Edit:
    """A run or emoticon now counts as one mark, which `split_marks` leaves whole."""
    edit = select(tokens, np.flatnonzero(tokens.of_kind([Kind.RUN, Kind.EMOTICON])))
    return replace(edit, kinds=np.full_like(edit.kinds, Kind.MARK))


def drop_punctuation(tokens: Tokens, lexicons: Lexicons) -> Edit:
    return drop(tokens, tokens.of_kind(PUNCTUATION))
