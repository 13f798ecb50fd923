"""Annotate text once, then apply any recipe to it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from affectprep.text.edits import Edit
from affectprep.text.lexicons import Lexicons
from affectprep.text.recipes import Recipe, combine
from affectprep.text.tokenizer import at_spaces, tokenize
from affectprep.text.tokens import Tokens


class Change(NamedTuple):
    factor: str
    edit: Edit
    result: Tokens


def annotate(documents: Iterable[str], lexicons: Lexicons) -> Tokens:
    return lexicons.tagger.tag(tokenize(documents))


def slow_answers(tokens: Tokens, lexicons: Lexicons) -> dict[str, dict[str, str]]:
    """The corrections and stems of some text's types, which most recipes would each work out."""
    count = len(tokens.types)
    ends = np.array([0, count])
    each_once = Tokens(
        tokens.types, tokens.kinds, np.arange(count), np.zeros(count, np.uint8), ends, np.arange(2)
    )
    lexicons.answers = {}
    for factors in (["spell", "basic", "stem"], ["basic", "stem"]):
        apply(each_once, combine(factors), lexicons)
    return lexicons.answers


def changes(tokens: Tokens, recipe: Recipe, lexicons: Lexicons) -> Iterator[Change]:
    """Apply a recipe to annotated text, step by step."""
    steps = recipe.steps
    for number, step in enumerate(steps):
        edit = step.edit(tokens, lexicons, **recipe.options_of(step))
        before, tokens = tokens, edit.apply(tokens)
        if step.retag and len(edit.at) and any(later.reads_tags for later in steps[number + 1 :]):
            changed = np.unique(np.searchsorted(before.sentences, edit.at, "right") - 1)
            tags = lexicons.tagger.tag(tokens, changed).tags
            if step.retag == "words":  # the others' tags came from text that still had its case
                tags = np.where(tokens.ids >= len(before.types), tags, tokens.tags)
            tokens = replace(tokens, tags=tags)
        yield Change(step.factor, edit, tokens)


def apply(tokens: Tokens, recipe: Recipe, lexicons: Lexicons) -> Tokens:
    for change in changes(tokens, recipe, lexicons):
        tokens = change.result
    return tokens.written()


def prepare(documents: Iterable[str], recipe: Recipe, lexicons: Lexicons) -> Tokens:
    """Annotated as far as one recipe needs, so that `basic` needs no lexicon at all."""
    if recipe.raw:
        return at_spaces(documents)
    return annotate(documents, lexicons) if recipe.reads_tags else tokenize(documents)


def cut(tokens: Tokens, recipe: Recipe, max_tokens: int) -> Tokens:
    """Raw text ends where it would under any other recipe, to the nearest space."""
    sizes = np.diff(tokenize(tokens.types).document_offsets) if recipe.raw else None
    return tokens.cut(max_tokens, sizes)


def tokens_of(
    documents: Iterable[str], recipe: Recipe, lexicons: Lexicons, max_tokens: int | None
) -> Tokens:
    """As a classifier gets them."""
    tokens = prepare(documents, recipe, lexicons)
    return apply(cut(tokens, recipe, max_tokens) if max_tokens else tokens, recipe, lexicons)


def clean(documents: Iterable[str], recipe: Recipe, lexicons: Lexicons) -> list[str]:
    """Each document as one line of tokens, or under `raw` as it is."""
    if recipe.raw:
        return list(documents)
    return list(apply(prepare(documents, recipe, lexicons), recipe, lexicons).lines())


def explain(documents: Iterable[str], recipe: Recipe, lexicons: Lexicons) -> dict[str, list[str]]:
    """The documents as tokenised, and after each factor."""
    tokens = prepare(documents, recipe, lexicons)
    stages = {"tokens": tokens} | {c.factor: c.result for c in changes(tokens, recipe, lexicons)}
    return {name: list(stage.written().lines()) for name, stage in stages.items()}
