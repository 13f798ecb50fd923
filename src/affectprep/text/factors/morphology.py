"""Stems and lemmas."""

import sys
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from affectprep.text.edits import Edit, recase, rewrite
from affectprep.text.lexicons import Lexicons
from affectprep.text.tokens import TAGS, WORDS, Tokens

WORD_CLASSES = {"NN": "noun", "VB": "verb", "JJ": "adjective", "RB": "adverb"}


def snowball(tokens: Tokens, lexicons: Lexicons) -> Edit:
    return _stem(tokens, lexicons, "SnowballStemmer", "english")


def porter(tokens: Tokens, lexicons: Lexicons) -> Edit:
    return _stem(tokens, lexicons, "PorterStemmer")


def lemmatize(tokens: Tokens, lexicons: Lexicons) -> Edit:
    """A word of any other class, such as the pronoun `us`, stays as it is."""
    edits = []
    for start, word_class in WORD_CLASSES.items():
        lemmas = lexicons.by_form("lemmas")[word_class]
        tagged = np.array([tag.startswith(start) for tag in TAGS]).take(tokens.tags)
        edits.append(rewrite(tokens, WORDS, lambda w, t=lemmas: t.get(w, w), where=tagged))  # type: ignore[misc]
    return Edit.union(edits)


def _stem(tokens: Tokens, lexicons: Lexicons, name: str, *arguments: str) -> Edit:
    """NLTK's stemmers also lower-case, which is another factor's job."""
    stemmer = cache(lambda: getattr(_stemmers(), name)(*arguments))
    stem = lexicons.remembering(name, lambda word: recase(word, stemmer().stem(word)))
    return rewrite(tokens, WORDS, stem)


@cache
def _stemmers() -> Any:
    """`nltk.stem`, in a sixth of the time that importing NLTK takes.

    NLTK imports SciPy and scikit-learn if it can. This private copy is told that it cannot.
    """
    hidden = [] if "nltk" in sys.modules else ["scipy", "sklearn"]
    real = {name: sys.modules[name] for name in hidden if name in sys.modules}
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        return import_module("nltk.stem")

    finally:
        for name in list(sys.modules):
            if hidden and (name in hidden or name.partition(".")[0] == "nltk"):
                del sys.modules[name]
        sys.modules.update(real)
