"""Find the column that holds the text, the label or the split, by its name or its number."""

import re
from collections.abc import Sequence

from affectprep.errors import UserError

USUAL_NAMES = {
    "text": """text review tweet comment sentence headline content body message document utterance
        post feedback phrase""".split(),
    "label": "label labels sentiment class emotion polarity sarcasm sarcastic".split(),
}
VAGUE_LABELS = (["category"], ["target"])  # evident only in a table that has nothing else


def name_words(name: str) -> list[str]:
    """`Review Text`, `review_text` and `reviewText` are one name."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def candidates(header: list[str], role: str, wanted: str) -> list[int]:
    """The columns of the wanted name or, with none wanted, of a name that is usual for the role."""
    if wanted in header and wanted:
        return [i for i, name in enumerate(header) if name == wanted]
    names = [name_words(name) for name in header]
    if wanted:
        return [i for i, words in enumerate(names) if "".join(words) == "".join(name_words(wanted))]
    usual = [i for i, words in enumerate(names) if words and words[-1] in USUAL_NAMES[role]]
    if role == "label" and not usual and sum(words not in ([], ["id"]) for words in names) == 2:
        return [i for i, words in enumerate(names) if words in VAGUE_LABELS]
    # `comment` beside `parent_comment` is evident; beside `review_text` it is not.
    alike = len({names[i][-1] for i in usual}) == 1
    return [i for i in usual if len(names[i]) == 1 and (alike or names[i] == ["text"])] or usual


def find_column(
    header: list[str], role: str, wanted: str, place: str, example: Sequence[str] = ()
) -> int:
    found = candidates(header, role, wanted)
    if len(found) == 1:
        return found[0]
    if wanted.isdecimal() and not found and 1 <= int(wanted) <= len(header):
        return int(wanted) - 1
    if wanted:
        cause = f"{'several columns are' if found else 'no column is'} named '{wanted}'."
    else:
        cause = (
            f"cannot tell which column holds the {role}. Give its name or number with --{role}"
            f" (`{role}:` in a study)."
        )
    raise UserError(f"{place}: {cause} The columns are: {listing(header, example)}.")


def listing(header: list[str], example: Sequence[str] = ()) -> str:
    """The names or, where the columns have only numbers, a value of each."""
    if all(name == str(number) for number, name in enumerate(header, 1)) and example:
        return ", ".join(f"{n} ({cell[:40]!r})" for n, cell in enumerate(example[:40], 1))
    return ", ".join(repr(name[:40]) for name in header[:40])
