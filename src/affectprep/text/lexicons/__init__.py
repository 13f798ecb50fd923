"""The word lists that factors read. `build` makes them; a recipe may replace any by a file."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from affectprep.errors import UserError
from affectprep.files import (
    content_digest,
    decode,
    digest,
    file_digest,
    read_json,
    split_lines,
)
from affectprep.text.tagger import Tagger

VERSION = 2
OWN_LISTS = Path(__file__).with_name("lists")

# Each list's columns, which tabs separate.
COLUMNS = {
    "antonyms": ("word", "form", "antonym"),
    "dictionary": ("word",),
    "emojis": ("emoji", "words"),
    "emoticons": ("emoticon", "words"),
    "frequencies": ("word", "count"),
    "intensifiers": ("word",),
    "interjections": ("word",),
    "lemmas": ("word", "class", "lemma"),
    "negators": ("word",),
    "pseudo-negations": ("phrase",),
    "rare-words": ("word",),
    "slang": ("word", "words"),
    "stopwords": ("word",),
}
PARTS = (*COLUMNS, "tagger", "spelling-index")
FORMS = {
    "antonyms": (
        "adjective",
        "adverb",
        "verb",
        "verb-s",
        "verb-past",
        "verb-participle",
        "verb-ing",
    ),
    "lemmas": ("noun", "verb", "adjective", "adverb"),
}


def file_name(name: str) -> str:
    return f"{name}.{'txt' if len(COLUMNS[name]) == 1 else 'tsv'}"


def identity() -> str:
    return digest([VERSION, content_digest(OWN_LISTS)])


class Lexicons:
    """Reads each list when it is first asked for, so a recipe pays only for its own."""

    def __init__(
        self, folder: Path | Callable[[str], Path], own: Mapping[str, Path] | None = None
    ) -> None:
        """`folder` may be a function, which builds a part when that is first needed."""
        self._folder, self.own = folder, dict(own or {})
        self._loaded: dict[str, Any] = {}
        self.answers: dict[str, dict[str, str]] = {}  # of the slow per-word functions, by name

    def remembering(self, name: str, function: Callable[[str], str]) -> Callable[[str], str]:
        """The name must say all that the function's answers depend on."""
        known = self.answers.setdefault(name, {})
        if len(known) > 1_000_000:  # a service may meet new words without end
            known.clear()
        return lambda word: known.get(word) or known.setdefault(word, function(word))

    def folder_with(self, part: str) -> Path:
        return self._folder(part) if callable(self._folder) else self._folder

    @cached_property
    def tagger(self) -> Tagger:
        return Tagger.load(self.folder_with("tagger"))

    def words(self, name: str) -> frozenset[str]:
        if name not in self._loaded:
            self._loaded[name] = frozenset(self.cells(name))
        return self._loaded[name]

    def table(self, name: str) -> dict[str, str]:
        """A list of two columns."""
        if name not in self._loaded:
            cells = self.cells(name)
            self._loaded[name] = dict(zip(cells[::2], cells[1::2], strict=True))
        return self._loaded[name]

    def by_form(self, name: str) -> dict[str, dict[str, str]]:
        """A list of three columns, as one table for each value of the second."""
        if name not in self._loaded:
            cells = iter(self.cells(name))
            tables: dict[str, dict[str, str]] = {form: {} for form in FORMS[name]}
            for word, form, value in zip(cells, cells, cells, strict=True):
                tables[form][word] = value
            self._loaded[name] = tables
        return self._loaded[name]

    @cached_property
    def inflected_verbs(self) -> dict[str, str]:
        """The lemmas of those forms that are no bare verb themselves, as `found` is."""
        verbs = self.by_form("lemmas")["verb"]
        bare = set(verbs.values())
        return {word: verb for word, verb in verbs.items() if word not in bare}

    def zipf(self, word: str) -> float:
        """The logarithm of a word's uses per billion words; 0 if it is not listed."""
        count = float(self.table("frequencies").get(word, 0))
        return max(0.0, math.log10(count * self._per_billion)) if count else 0.0

    @cached_property
    def _per_billion(self) -> float:
        if "frequencies" not in self.own:
            return 1.0
        return 1e9 / sum(map(float, self.table("frequencies").values()))

    def cells(self, name: str) -> list[str]:
        """A list's cells, row after row."""
        if name in self.own:
            return read_list(name, self.own[name])
        if callable(self._folder) and (OWN_LISTS / file_name(name)).exists():  # it needs no build
            return read_list(name, OWN_LISTS / file_name(name))
        folder = self.folder_with(name)
        path = folder / file_name(name)
        if not path.exists() or file_digest(path) != read_json(folder / "digests.json")[name]:
            raise UserError(
                f"{path} was changed, but finished results rest on it. Keep your version elsewhere,"
                f" name it under `lists:` in the study, and delete {folder}."
            )
        return path.read_text("utf-8").replace("\t", "\n").split("\n")[:-1]

    def go_without(self, name: str) -> None:
        """Take a list of words to be empty."""
        self._loaded[name] = frozenset()


def read_list(name: str, path: Path) -> list[str]:
    """The cells of a list that a person wrote, row after row."""
    if not path.is_file():
        raise UserError(f"the {name} list {path} does not exist.")
    columns, cells = COLUMNS[name], []
    text = decode(path, path.read_bytes()).lower().replace("’", "'")
    for number, line in enumerate(split_lines(text), 1):
        if not line.strip() or line.startswith("# "):
            continue
        row = [" ".join(cell.split()) for cell in line.split(None, len(columns) - 1)]
        if problem := _problem(name, row):
            raise UserError(f"{path}, line {number}: {problem}: {line.strip()[:60]!r}.")
        cells += row
    if not cells:
        raise UserError(f"the {name} list {path} is empty.")
    return cells


def _problem(name: str, row: list[str]) -> str:
    columns = COLUMNS[name]
    if len(row) != len(columns):
        return f"expected {', '.join(columns)}, separated by tabs"
    if (
        columns[0] == "word"
        and (" " in row[0] or "," in row[0].strip(","))
        and name != "frequencies"
    ):
        return "expected one word a line" if len(row) == 1 else "expected tabs between the columns"
    if name in FORMS and row[1] not in FORMS[name]:
        return f"the {columns[1]} is not one of {', '.join(FORMS[name])}"
    if name == "frequencies" and not row[1].replace(".", "", 1).isdecimal():
        return "expected a word, then its count"
    return ""
