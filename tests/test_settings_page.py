"""docs/settings.md is made from the settings' docstrings. `UPDATE_GOLDEN=1` writes it anew."""

import ast
import inspect
import json
import os
from functools import cache
from itertools import pairwise
from typing import Literal, get_args, get_origin

from affectprep.classifiers.base import classifier_types
from affectprep.embeddings.base import Embedding, embedding_types
from affectprep.study import data, tables
from affectprep.study.config import Study
from tests import tiny

PAGE = tiny.ROOT / "docs/settings.md"
OPENING = """# Settings

Every key of a study file. [Config](config.md) shows how they fit together, and
[Models](models.md) says what the models do. These tables are made from the code,
by `UPDATE_GOLDEN=1 pytest tests/test_settings_page.py`.
"""
MODELS, CLASSIFIERS = embedding_types(), classifier_types()
# A title; its class, or several side by side; and the base whose keys stand in another section.
SECTIONS = [
    ("## A study", Study, None),
    ("## A corpus", data.Corpus, None),
    ("## A dataset", data.Dataset, None),
    ("## A recipe", data.OwnRecipe, None),
    ("## A factor of your own", data.PythonFactor, None),
    ("## Any table", tables.Table, None),
    ("### `scores` and `factorial`", tables.CellTable, tables.Table),
    ("### `scores`", tables.Scores, tables.CellTable),
    ("### `factorial`", tables.Factorial, tables.CellTable),
    ("### `sizes`", tables.Sizes, tables.Table),
    ("### `datasets`", tables.Datasets, tables.Table),
    ("### `gains`", tables.Gains, tables.Table),
    ("### `tasks`", tables.Tasks, tables.Table),
    ("### A part of a table\n\n`table5` and `table5:cbow` are short for these.", tables.Part, None),
    ("### `categories`", tables.Categories, tables.Table),
    ("### `probes`", tables.Probes, tables.Table),
    ("## A claim", tables.Claim, None),
    ("### A side of a claim", tables.Side, None),
    ("## Any model", Embedding, None),
    ("### `cbow`, `skipgram`", MODELS["cbow"], Embedding),
    (
        "### `fasttext-cbow`, `fasttext-skipgram`\n\nThey have word2vec's keys, and these.",
        MODELS["fasttext-cbow"],
        MODELS["cbow"],
    ),
    *(
        (f"### `{name}`", MODELS[name], Embedding)
        for name in ("glove", "elmo", "bert", "vectors", "pretrained-bert")
    ),
    (
        "## Classifiers\n\n### The LSTM",
        {name: CLASSIFIERS[name] for name in ("lstm", "lstm-paper", "authors")},
        None,
    ),
    (
        "### Linear classifiers\n\n`naive-bayes` and `logistic-regression` are like `linear-svc`.",
        {name: CLASSIFIERS[name] for name in ("ngrams", "linear-svc")},
        None,
    ),
    ("### `encoder`, `combined`", CLASSIFIERS["encoder"], None),
    *((f"### `{name}`", CLASSIFIERS[name], None) for name in ("pooled", "finetuned")),
]


@cache
def docstrings(kind):
    """pydantic could read them too, but every job would then parse the source at its start."""
    (definition,) = ast.parse(inspect.getsource(kind)).body
    return {
        field.target.id: " ".join(after.value.value.split())
        for field, after in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def description(kind, key):
    owners = [base for base in kind.__mro__ if key in inspect.get_annotations(base)]
    said = [docstrings(base)[key] for base in owners if key in docstrings(base)]
    assert said, f"{kind.__name__}.{key} needs a docstring"
    annotation = kind.model_fields[key].annotation
    literals = [each for each in (annotation, *get_args(annotation)) if get_origin(each) is Literal]
    choices = [
        f"`{choice}`" for each in literals for choice in get_args(each) if isinstance(choice, str)
    ]
    return f"{said[0]} One of {', '.join(choices)}." if len(choices) > 1 else said[0]


def default(field):
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if value in (None, "", (), [], {}):
        return ""
    if type(value) in (int, float):
        return f"{value:,}"
    return "`" + json.dumps(value, default=str).replace('"', "") + "`"


def table(kinds, base):
    columns = kinds if isinstance(kinds, dict) else {"Default": kinds}
    first = next(iter(columns.values()))
    rows = [["Key", *columns, ""], ["---"] * (len(columns) + 2)]
    for key in first.model_fields:
        if key not in ("type", "kind", *(base.model_fields if base else ())):
            defaults = (default(kind.model_fields[key]) for kind in columns.values())
            rows.append([f"`{key}`", *defaults, description(first, key)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def test_the_page_is_current():
    page = OPENING + "".join(f"\n{title}\n\n{table(*rest)}" for title, *rest in SECTIONS)
    if os.environ.get("UPDATE_GOLDEN"):
        PAGE.write_text(page)
    assert PAGE.read_text() == page


def test_it_names_every_type_that_has_keys_of_its_own():
    page, shared = PAGE.read_text(), Embedding.model_fields.keys()
    with_keys = [
        n for n, kind in (MODELS | CLASSIFIERS).items() if kind.model_fields.keys() - shared
    ]
    assert [
        name for name in with_keys if f"`{name}`" not in page and f"| {name} " not in page
    ] == []
