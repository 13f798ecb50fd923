"""Stems and lemmas."""

import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from affectprep.text.edits import Edit, recase, rewrite
from affectprep.text.lexicons import Lexicons
from affectprep.text.tokens import TAGS, WORDS, Tokens


def snowball(tokens: Tokens, lexicons: Lexicons) -> Edit:
    return _stem(tokens, lexicons, "SnowballStemmer", "english")


def porter(tokens: Tokens, lexicons: Lexicons) -> Edit:
    return _stem(tokens, lexicons, "PorterStemmer")


def lemmatize(tokens: Tokens, lexicons: Lexicons) -> Edit:
    """A word of any other class, such as the pronoun `us`, stays as it is. So does a name."""
    tables = lexicons.by_form("lemmas")
    # "To found" is no form of `find`, but the tagger also gives these tags to some inflected verbs.
    bare_verbs = set(tables["verb"].values())
    inflected = {word: verb for word, verb in tables["verb"].items() if word not in bare_verbs}
    by_tags = {
        ("NN", "NNS"): tables["noun"],
        ("VB", "VBP"): inflected,
        ("VBD", "VBG", "VBN", "VBZ"): tables["verb"],
        ("JJ", "JJR", "JJS"): tables["adjective"],
        ("RB", "RBR", "RBS"): tables["adverb"],
    }

    def edit(tags: tuple[str, ...], change: Callable[[str], str]) -> Edit:
        return rewrite(tokens, WORDS, change, where=np.isin(TAGS, tags).take(tokens.tags))

    edits = [edit(tags, partial(_lemma, table)) for tags, table in by_tags.items()]
    in_lower_case = edit(("NNP", "NNPS"), lambda word: tables["noun"].get(word, word))
    return Edit.union([*edits, in_lower_case])


def _lemma(table: dict[str, str], word: str) -> str:
    lemma = table.get(word.lower())
    return recase(word, lemma) if lemma else word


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
