"""A label as users write it, and labels that are really several."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache

from affectprep.errors import UserError

MAX_LABELS = 500
MISSING = ("na", "n/a", "#n/a", "<na>", "nan", "null")  # as labels; as texts they are text

_LIST = re.compile(r"\[(.*)\]|\{(.*)\}")


@lru_cache(4096)
def clean_label(label: str) -> str:
    """`Positive ` and `['positive']` are `positive`, and `1.0` is `1`. But `1.10` is not `1.1`."""
    label = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    if only := re.fullmatch(r"""\[(?:'([^']*)'|"([^"]*)"|([\d.+-]*))\]""", label):
        label = "".join(only.groups(""))
    if whole := re.fullmatch(r"([+-]?\d{1,20})(\.0*|,0{1,2})?", label):
        return str(int(whole[1]))
    return label


def combination(labels: Collection[str]) -> str:
    """A label that joins others, if there is one.

    `joy,anger` does where `joy` is a label too. `neither agree, nor disagree` does not.
    """
    if all(re.fullmatch(r"-?\d+(,(5|50|25|75))?", label) for label in labels):
        return ""  # half stars, with a decimal comma
    listed = {label: re.split(r"\s*[,;|]\s*", label) for label in labels}
    places = defaultdict(set)
    for pieces in listed.values():
        for place, piece in enumerate(pieces):
            places[piece].add(place)
    for label, pieces in listed.items():
        words = [word for word in re.split(r"\s*[,;|/+&]\s*|\s+and\s+|\s+", label) if word]
        if len(words) > 1 and (_LIST.fullmatch(label) or all(word in labels for word in words)):
            return label
        if len(pieces) > 1:
            alone = [piece in labels for piece in pieces]
            moves = any(len(places[piece]) > 1 for piece in pieces)  # as `anger` does in any list
            is_prose = ", " in label  # as in `agree, strongly`
            if all(alone) or moves or (any(alone) and not is_prose):
                return label
    return ""


def several_labels(place: str, example: str, advice: str = "") -> UserError:
    return UserError(
        f"{place}: a text has several labels ({example[:60]}), and affectprep gives each text one."
        " Keep only the rows that have one label, or make a yes/no column for the label that you"
        f" want to study. {advice}".rstrip()
    )
