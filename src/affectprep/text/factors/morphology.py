"""Stems and lemmas."""

import builtins
from collections.abc import Callable
from functools import cache, partial
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from affectprep.text.edits import Edit, recase, rewrite
from affectprep.text.lexicons import Lexicons
from affectprep.text.tokens import TAGS, WORDS, Tokens


def snowball(tokens: Tokens, lexicons: Lexicons) -> Edit:
    return _stem(tokens, lexicons, "snowball", "SnowballStemmer", "english")


def porter(tokens: Tokens, lexicons: Lexicons) -> Edit:
    return _stem(tokens, lexicons, "porter", "PorterStemmer")


def lemmatize(tokens: Tokens, lexicons: Lexicons) -> Edit:
    """A word of any other class, such as the pronoun `us`, stays as it is. So does a name."""
    tables = lexicons.by_form("lemmas")
    # "To found" is no form of `find`, but the tagger also gives these tags to some inflected verbs.
    by_tags = {
        ("NN", "NNS"): tables["noun"],
        ("VB", "VBP"): lexicons.inflected_verbs,
        ("VBD", "VBG", "VBN", "VBZ"): tables["verb"],
        ("JJ", "JJR", "JJS"): tables["adjective"],
        ("RB", "RBR", "RBS"): tables["adverb"],
    }

    def edit(tags: tuple[str, ...], change: Callable[[str], str]) -> Edit:
        return rewrite(
            tokens, WORDS, change, where=np.array([tag in tags for tag in TAGS]).take(tokens.tags)
        )

    edits = [edit(tags, partial(_lemma, table)) for tags, table in by_tags.items()]
    in_lower_case = edit(("NNP", "NNPS"), lambda word: tables["noun"].get(word, word))
    return Edit.union([*edits, in_lower_case])


def _lemma(table: dict[str, str], word: str) -> str:
    lemma = table.get(word.lower())
    return recase(word, lemma) if lemma else word


def _stem(tokens: Tokens, lexicons: Lexicons, module: str, name: str, *arguments: str) -> Edit:
    """NLTK's stemmers also lower-case, which is another factor's job."""
    stemmer = cache(lambda: getattr(_private(f"nltk.stem.{module}"), name)(*arguments))
    stem = lexicons.remembering(name, lambda word: recase(word, stemmer().stem(word)))
    return rewrite(tokens, WORDS, stem)


@cache
def _private(name: str) -> Any:
    """A copy of one of NLTK's modules, made without running its packages, which takes a second."""
    nltk: Any = find_spec("nltk")
    path = Path(nltk.origin).parents[1].joinpath(*name.split("."))
    module: Any = ModuleType(name)
    if not (file := path.with_suffix(".py")).exists():  # a package
        module.__getattr__ = lambda member: _private(f"{name}.{member}")
        return module

    def importing(wanted: str, *rest: Any) -> Any:
        return _private(wanted) if wanted.startswith("nltk") else __import__(wanted, *rest)

    module.__builtins__ = vars(builtins) | {"__import__": importing}
    SourceFileLoader(name, str(file)).exec_module(module)
    return module
