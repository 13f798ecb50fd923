"""What a researcher would otherwise write: plain NLTK and plain Keras."""

import atexit
import html
import re
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from affectprep.sources.archives import members
from affectprep.sources.fetch import fetch
from affectprep.sources.records import sources


@cache
def _unpacked() -> str:
    """One folder for the life of the process, as NLTK remembers where it first found a corpus."""
    root = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, root)
    for name, kind in {"tagger": "taggers", "wordnet": "corpora", "stopwords": "corpora"}.items():
        for file in members(fetch(sources()[name])):
            path = Path(root, kind, file.name)
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            path.write_bytes(file.stream.read())
            path.chmod(0o600)
    return root


@contextmanager
def nltk_data() -> Iterator[Any]:
    """NLTK, set to find the data that we fetched."""
    import nltk

    with warnings.catch_warnings():
        nltk.data.path.insert(0, _unpacked())
        try:
            yield nltk
        finally:
            nltk.data.path.remove(_unpacked())


class NltkScript:
    """One document at a time. The tagger is loaded once, and spelling is a finished table.

    It splits sentences by a regular expression, which is faster than NLTK's own splitter.
    """

    def __init__(self, nltk: Any, corrections: dict[str, str], antonyms: dict[str, str]) -> None:
        self.corrections, self.antonyms = corrections, antonyms
        self.tokenize = nltk.NLTKWordTokenizer().tokenize
        self.tag = nltk.PerceptronTagger().tag
        self.stem = nltk.SnowballStemmer("english").stem
        self.stopwords = set(nltk.corpus.stopwords.words("english"))

    def __call__(self, document: str, factors: frozenset[str]) -> Iterator[list[str]]:
        text = html.unescape(re.sub(r"<[^>]+>", " ", document))
        for sentence in re.split(r"(?<=[.!?])\s+", text):
            words = self.tokenize(sentence)
            if "spell" in factors:
                words = [self.corrections.get(word, word) for word in words]
            if "neg" in factors:
                words = self._negate(words)
            if "pos" in factors:
                words = [
                    word for word, tag in self.tag(words) if tag[:2] in ("NN", "VB", "JJ", "RB")
                ]
            words = [word.lower() for word in words if not word.isdigit()]
            if "punc" in factors:
                words = [word for word in words if word[0].isalnum()]
            if "stop" in factors:
                words = [word for word in words if word not in self.stopwords]
            yield [self.stem(word) for word in words] if "stem" in factors else words

    def _negate(self, words: list[str]) -> list[str]:
        result: list[str] = []
        for word in words:
            if result and result[-1] in ("not", "n't", "never") and word in self.antonyms:
                result[-1] = self.antonyms[word]
            else:
                result.append(word)
        return result
