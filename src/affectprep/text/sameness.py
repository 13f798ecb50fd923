"""Which texts count as one, so that no split parts them."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from affectprep.text.blocks import in_blocks
from affectprep.text.tokenizer import tokenize
from affectprep.text.tokens import Kind, intern

_IGNORED = (Kind.MARK, Kind.RUN, Kind.JOINER, Kind.EMOTICON, Kind.URL)
_INNER_MARKS = re.compile(r"['_.,:/#@]")


def groups(texts: Iterable[str]) -> np.ndarray:
    """A number for each text. Those whose tokens differ only in case, marks and URLs share one."""
    keys: list[str] = []
    for block in in_blocks(texts):
        tokens = tokenize(block)
        ignored = tokens.of_kind(_IGNORED).tolist()
        bare = [
            "" if skip else _INNER_MARKS.sub("", text.casefold())
            for text, skip in zip(tokens.types, ignored, strict=True)
        ]
        # Spaces go too, for `well-known` and `wellknown`. A text of nothing but marks keeps them.
        keys += [
            words.replace(" ", "") or marks.casefold()
            for words, marks in zip(
                replace(tokens, types=bare).lines(), tokens.lines(), strict=True
            )
        ]
    return intern(keys)[1]
