"""Make the lexicons from NLTK's data and from what the pinned packages ship."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import regex

from affectprep.files import file_digest, read_json, write_json
from affectprep.sources.lexicons.antonyms import antonym_rows
from affectprep.sources.lexicons.lemmas import lemma_rows
from affectprep.sources.reading import read
from affectprep.sources.records import sources
from affectprep.text.factors.emoji import bare
from affectprep.text.lexicons import COLUMNS, OWN_LISTS, PARTS, file_name, read_list
from affectprep.text.lexicons.spelling_index import build_index
from affectprep.text.tagger import save_tagger

# NLTK lists these only as halves of `won't` and the like, but WordNet has them as words too.
_ALSO_WORDS = {"ain", "don", "haven", "isn", "ma", "shan", "won"}


def build_lexicons(
    source: Callable[[str], Path], target: Path, parts: Iterable[str] = PARTS
) -> None:
    """Add some parts to a folder. `source` gives the fetched files of one of NLTK's packages.

    A part is finished once `digests.json` has it.
    """
    listed = target / "digests.json"
    digests = read_json(listed) if listed.exists() else {}
    with ExitStack() as stack:
        maker = _Maker(source, target, stack)
        digests |= {part: file_digest(maker.make(part)) for part in parts if part not in digests}
    write_json(listed, digests)


@dataclass
class _Maker:
    """It opens only what the parts that are asked for need."""

    source: Callable[[str], Path]
    target: Path
    stack: ExitStack

    def make(self, part: str) -> Path:
        if part == "tagger":
            tagger = dict(read(sources()[part], self.source(part)))
            save_tagger(tagger["weights"], tagger["tagdict"], self.target)
            return min(self.target.glob("tagger*"))
        if part == "spelling-index":
            np.save(
                path := self.target / f"{part}.npy", build_index(self.dictionary, self.frequencies)
            )
            return path
        lines = ("\t".join(map(str, row)) + "\n" for row in self._rows(part))
        (path := self.target / file_name(part)).write_text("".join(lines), "utf-8", newline="")
        return path

    def _rows(self, name: str) -> Iterable[tuple[Any, ...]]:
        if (own := OWN_LISTS / file_name(name)).exists():
            return zip(*[iter(read_list(name, own))] * len(COLUMNS[name]), strict=True)
        makers: dict[str, Callable[[], Iterable[tuple[Any, ...]]]] = {
            "antonyms": lambda: antonym_rows(self.wordnet, self.frequencies),
            "dictionary": lambda: zip(self.dictionary, strict=True),
            "emojis": _emoji_rows,
            "frequencies": lambda: self.frequencies.items(),
            "lemmas": lambda: lemma_rows(self.wordnet, self.frequencies),
            "rare-words": lambda: zip(_rare_words(self.dictionary, self.wordnet), strict=True),
            "stopwords": lambda: zip(_stopwords(self.source("stopwords")), strict=True),
        }
        return makers[name]()

    @cached_property
    def frequencies(self) -> dict[str, int]:
        import wordfreq

        is_plain = re.compile("[a-z']+").fullmatch
        shares = wordfreq.get_frequency_dict("en", "large")
        return {word: round(share * 1e9) for word, share in shares.items() if is_plain(word)}

    @cached_property
    def dictionary(self) -> list[str]:
        from spellchecker import SpellChecker

        return sorted(SpellChecker().word_frequency.keys())

    @cached_property
    def wordnet(self) -> Any:
        from affectprep.sources.lexicons.wordnet import open_wordnet

        return self.stack.enter_context(open_wordnet(self.source("wordnet")))


def _emoji_rows() -> Iterator[tuple[str, str]]:
    """demoji's names, as plain words. Skin tones are left out."""
    names = json.loads((files("demoji") / "codes.json").read_bytes())
    rows: dict[str, str] = {}
    for emoji, name in sorted(names.items(), key=lambda item: "skin tone" in item[1]):
        words = regex.sub(r"[\w-]+ skin tone", "", name.lower()).replace("’", "'")
        rows.setdefault(bare(emoji), " ".join(regex.findall(r"\p{L}[\p{L}']*", words)))
    return ((emoji, words) for emoji, words in rows.items() if emoji and words)


def _rare_words(dictionary: list[str], wordnet: Any) -> list[str]:
    """Right as they are, though the dictionary lacks them: WordNet's words, and `cliche`."""
    import wordfreq

    words = set(wordnet.all_lemma_names())
    # Latin and French words that English uses only in a phrase, such as `femme fatale`
    words |= {part for word in words for part in word.replace("-", "_").split("_")}
    accented = (w for w in wordfreq.top_n_list("en", 100_000, "large") if not w.isascii())
    words |= {regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", word)) for word in accented}
    return sorted(filter(re.compile("[a-z]{3,}").fullmatch, words.difference(dictionary)))


def _stopwords(source: Path) -> list[str]:
    listed = read(sources()["stopwords"], source)
    return [word for word in listed if "'" not in word and word not in _ALSO_WORDS]
