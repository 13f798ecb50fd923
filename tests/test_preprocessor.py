import pickle
import sys
from pathlib import Path

import pytest
from joblib import Parallel, delayed
from sklearn.base import clone

from affectprep import Preprocessor
from affectprep.errors import UserError
from affectprep.files import cache_folder
from affectprep.sources.lexicons import shared_lexicons
from affectprep.text import engine
from affectprep.text.lexicons import Lexicons
from affectprep.text.recipes import RECIPES
from tests import tiny

TEXTS = ["I don't like teh films", "A  well-known <b>café</b>: $5.99!"]


def test_it_pickles_clones_and_runs_in_other_processes(lexicons):
    first = Preprocessor("all")
    expected = first.fit_transform(TEXTS)
    assert len(pickle.dumps(first)) < 1000
    assert pickle.loads(pickle.dumps(first)).transform(TEXTS) == clone(first).transform(TEXTS)
    assert Parallel(n_jobs=2)(delayed(first.transform)(TEXTS) for _ in "ab") == [expected] * 2


def test_it_reads_only_its_recipes_lists_and_only_once(project, monkeypatch):
    Path("stop.txt").write_text("like")
    tiny.write_config(tiny.config(lists__stopwords="stop.txt"))
    read, cells = [], Lexicons.cells
    monkeypatch.setattr(
        Lexicons, "cells", lambda self, name: read.append(name) or cells(self, name)
    )
    for _ in range(3):
        assert Preprocessor("stop", "config.yaml").transform(["I like it"]) == ["i it"]
    assert read == ["stopwords"]
    Path("stop.txt").write_text("it")
    assert Preprocessor("stop", "config.yaml").transform(["I like it"]) == ["i like"]


def test_stemming_leaves_the_users_modules_alone():
    script = """
import sys
from affectprep.text.engine import clean
from affectprep.text.lexicons import Lexicons
from affectprep.text.recipes import RECIPES
before = dict(sys.modules)
print(clean(["running"], RECIPES["stem"], Lexicons(None)), end=" ")
print(before.items() <= sys.modules.items(), "nltk" in sys.modules)
"""
    assert tiny.command(sys.executable, "-c", script).stdout == "['run'] True False\n"


def test_raw_is_the_text_untouched():
    assert Preprocessor("raw").transform(TEXTS) == TEXTS
    assert Preprocessor("raw+tweet-numbers").transform(TEXTS)[1] == "A well - known café : $ !"


def test_raw_text_is_cut_where_its_tokens_would_be():
    tokens = engine.tokens_of(["a-b-c $5.99 d e", "f"], RECIPES["raw"], shared_lexicons(), 7)
    assert list(tokens.lines()) == ["a-b-c $5.99", "f"]


def test_word_vectors_cannot_read_raw_text(project):
    with pytest.raises(UserError, match="cbow cannot read `raw` text"):
        tiny.run(tiny.config(tables__main__recipes=["raw"]))


def test_a_recipe_builds_only_the_lists_that_it_reads(tmp_path):
    (tmp_path / "sources").symlink_to(cache_folder() / "sources")
    options = {"env": tiny.environment(AFFECTPREP_CACHE=str(tmp_path)), "input": "It is a won game"}
    assert tiny.command("affectprep", "clean", "--recipe", "stop", **options).stdout == "won game\n"
    assert [path.name for path in tmp_path.glob("lexicons-*/*.t*")] == ["stopwords.txt"]
