"""NLTK's WordNet reader on our own copy of the data."""

import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader import WordNetCorpusReader

from affectprep.sources.archives import members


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
