"""NLTK's WordNet reader on our own copy of the data, and its lemmatiser as a table."""

import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader import WordNetCorpusReader

from affectprep.sources.archives import members

CLASSES = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}


class _EnglishWordNet(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """Only other languages need the map, and building it looks for NLTK's own copy."""


@contextmanager
def open_wordnet(source: Path) -> Iterator[Any]:
    # Unpacked, because NLTK seeks in these files, and privately, or NLTK refuses them.
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        for file in members(source):
            path = Path(scratch, Path(file.name).name)
            path.write_bytes(file.stream.read())
            path.chmod(0o600)
        warnings.filterwarnings("ignore", "The multilingual functions")
        nltk.data.path.append(scratch)
        try:
            yield _EnglishWordNet(scratch, None)
        finally:
            nltk.data.path.remove(scratch)


def lemma_rows(wordnet: Any) -> Iterator[tuple[str, str, str]]:
    """Every word that WordNetLemmatizer changes.

    It undoes one ending or looks up an exception, so those words can all be listed beforehand.
    """
    for letter, name in CLASSES.items():
        forms = set(wordnet._exception_map[letter])
        for lemma in wordnet.all_lemma_names(letter):
            for ending, base in wordnet.MORPHOLOGICAL_SUBSTITUTIONS[letter]:
                if lemma.endswith(base):
                    forms.add(lemma.removesuffix(base) + ending)
        for form in sorted(forms):
            if "_" not in form and "-" not in form:  # no token is a phrase or a compound
                lemma = min(wordnet._morphy(form, letter), key=len, default=form)
                if lemma != form:
                    yield form, name, lemma
