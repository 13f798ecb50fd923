"""Mend the spaces that would mislead a tokenizer which sees one chunk of text at a time."""

import re

from affectprep.text.grammar import NEGATIVE_STEMS

# These two begin with a fixed character, which makes the search through a whole text fast.
_LOOSE_APOSTROPHE = re.compile(r"'(?i:(?<= ')(?:s|d|m|t|ll|re|ve)\b|(?<= n')t| t\b)")
_OPENING_BRACKET = re.compile(r"\((?<=[:;]\()(?=[\w$£€\"'][^()]{0,200}+(?<![:;=-])\))")
_PARTED = re.compile(
    rf"\b(?:{'|'.join(NEGATIVE_STEMS)}) ?n ?' ?t\b|(?<=\w) '(?:s|d|m|ll|re|ve)(?![\w'-])",
    re.IGNORECASE,
)


def respace(text: str) -> str:
    """`was n't` and `it 's` become one word again, and `Note:(see it)` loses its sad face."""
    text = text.replace("’", "'")
    if "(" in text:
        text = _OPENING_BRACKET.sub(" (", text)
    if _LOOSE_APOSTROPHE.search(text):
        return _PARTED.sub(lambda parts: parts[0].replace(" ", ""), text)
    return text
