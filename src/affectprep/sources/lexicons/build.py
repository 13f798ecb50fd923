"""Make the lexicons from NLTK's data and from what the pinned packages ship."""

import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import regex
import wordfreq
from spellchecker import SpellChecker

from affectprep.files import file_digest, write_json
from affectprep.sources.lexicons.antonyms import antonym_rows
from affectprep.sources.lexicons.lemmas import lemma_rows
from affectprep.sources.lexicons.wordnet import open_wordnet
from affectprep.sources.reading import read
from affectprep.sources.records import sources
from affectprep.text.factors.emoji import bare
from affectprep.text.lexicons import COLUMNS, OWN_LISTS, file_name, read_list
from affectprep.text.lexicons.spelling_index import build_index
from affectprep.text.tagger import save_tagger


def build_lexicons(folders: Mapping[str, Path], target: Path) -> None:
    """`folders` has the fetched files of each of SOURCES."""

    def write(name: str, rows: Iterable[tuple[Any, ...]]) -> None:
        lines = ("\t".join(map(str, row)) + "\n" for row in rows)
        (target / file_name(name)).write_text("".join(lines), "utf-8", newline="")

    tagger = dict(read(sources()["tagger"], folders["tagger"]))
    save_tagger(tagger["weights"], tagger["tagdict"], target)

    for path in OWN_LISTS.iterdir():
        cells = iter(read_list(path.stem, path))
        write(path.stem, zip(*[cells] * len(COLUMNS[path.stem]), strict=True))

    frequencies = {
        word: round(share * 1e9)
        for word, share in wordfreq.get_frequency_dict("en", "large").items()
        if regex.fullmatch("[a-z']+", word)
    }
    write("frequencies", frequencies.items())
    dictionary = sorted(SpellChecker().word_frequency.keys())
    write("dictionary", zip(dictionary, strict=True))
    np.save(target / "spelling-index.npy", build_index(dictionary, frequencies))
    write("emojis", _emoji_rows())

    with open_wordnet(folders["wordnet"]) as wordnet:
        write("lemmas", lemma_rows(wordnet, frequencies))
        write("antonyms", antonym_rows(wordnet, frequencies))
        write("rare-words", zip(_rare_words(dictionary, wordnet), strict=True))
        listed = list(read(sources()["stopwords"], folders["stopwords"]))
        write("stopwords", zip(_stopwords(listed, wordnet), strict=True))

    write_json(target / "digests.json", {n: file_digest(target / file_name(n)) for n in COLUMNS})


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
    words = set(wordnet.all_lemma_names())
    # Latin and French words that English uses only in a phrase, such as `femme fatale`
    words |= {part for word in words for part in regex.split("[_-]", word)}
    accented = (w for w in wordfreq.top_n_list("en", 100_000, "large") if not w.isascii())
    words |= {regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", word)) for word in accented}
    return sorted(
        word for word in words.difference(dictionary) if regex.fullmatch("[a-z]{3,}", word)
    )


def _stopwords(listed: list[str], wordnet: Any) -> list[str]:
    """NLTK lists `won` and `haven` only as halves of `won't` and `haven't`."""
    halves = {word.removesuffix("'t") for word in listed if word.endswith("n't")} | {"ain", "ma"}
    real = {word for word in halves if wordnet.synsets(word)}
    return [word for word in listed if "'" not in word and word not in real]
