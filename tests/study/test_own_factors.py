from pathlib import Path

import pytest

import affectprep
from affectprep.errors import UserError
from affectprep.exports.write import export
from affectprep.study.plan import Plan
from tests import tiny

READERS = {
    "by the folder of the run": "open('words/drop.txt').read()",
    "by its own folder": "(Path(__file__).parents[1] / 'words/drop.txt').read_text()",
    "through a module": "__import__('helper').DROPPED",
}


def study(code, factors=("basic",), **settings):
    for folder in ("code", "words"):
        Path(folder).mkdir(exist_ok=True)
    Path("code/mine.py").write_text(f"from pathlib import Path\n{code}\n")
    config = tiny.config(
        factors__mine={"file": "code/mine.py", **settings},
        recipes__own=[*factors, "mine"],
        tables={"main": {"models": ["naive-bayes"], "baseline": "own", "controls": False}},
        claims={},
    )
    tiny.write_config(config)
    return config


def dropping(reader, **settings):
    config = study(f"def mine(word): return '' if word in {reader}.split() else word", **settings)
    drop("not")
    return config


def drop(words):
    Path("words/drop.txt").write_text(words)
    Path("code/helper.py").write_text(f"DROPPED = {words!r}")


def clean(text):
    return affectprep.Preprocessor("own", "config.yaml").transform([text])[0]


@pytest.mark.parametrize("how", READERS)
def test_a_file_that_it_reads_must_be_listed(project, how):
    with pytest.raises(UserError, match=r"mine.py reads (words/drop.txt|code/helper.py), which"):
        tiny.run(dropping(READERS[how]))


@pytest.mark.parametrize("how", READERS)
def test_an_export_takes_what_its_factor_needs(project, how, tmp_path, monkeypatch):
    plan = tiny.run(dropping(READERS[how], needs=["words", "code/helper.py"])).plan
    assert clean("not good") == "good"
    export(plan.default_cells[0].runs[0], tmp_path / "model")
    model, texts = affectprep.load_model(tmp_path / "model", True), ["not good", "good", "bad"]
    before = model.scores(texts).tolist()
    assert before[0] == before[1] != before[2]

    drop("good bad")
    assert clean("not good") == "not"
    assert model.scores(texts).tolist() == before
    monkeypatch.chdir(tmp_path)
    assert affectprep.load_model("model", True).scores(texts).tolist() == before


def test_an_export_refuses_an_original_that_it_names_in_full_once_that_changes(project):
    config = dropping(f"open({str(project / 'words/drop.txt')!r}).read()", needs=["words"])
    export(tiny.run(config).plan.default_cells[0].runs[0], Path("model"))
    assert len(affectprep.load_model("model", True).predict(["good"])) == 1
    drop("good")
    with pytest.raises(UserError, match="reads words/drop.txt"):
        affectprep.load_model("model", True).predict(["good"])


def test_a_needed_file_that_is_edited_during_a_run_is_not_stored(project):
    plan = Plan.of(dropping(READERS["by its own folder"], needs=["words/drop.txt"]))
    drop("good")
    with pytest.raises(UserError, match="drop.txt changed while the study ran"):
        tiny.build_all(plan.default_cells[0].runs)
    assert not list(Path("results/store/tokens").glob("*"))


def test_clean_imports_a_sibling_module(project):
    dropping(READERS["through a module"], needs=["code/helper.py"])
    arguments = "clean", "--recipe", "own", "--configfile", "config.yaml"
    assert tiny.command("affectprep", *arguments, input="not good").stdout == "good\n"


def test_a_library_needs_no_listing(project):
    results = tiny.run(study("import colorsys, tabulate\ndef mine(word): return word"))
    assert results.of(results.plan.default_cells[0])


@pytest.mark.parametrize(
    ("factors", "expected"),
    [
        (["basic", "stem"], "i am fume at the delay"),
        (["basic", "stop"], "fuming delays"),
        (["basic", "pos", "lemma"], "be fume delay"),
    ],
)
def test_a_word_that_it_makes_goes_through_the_later_factors(project, factors, expected):
    study("def mine(word): return word.lstrip('#')", factors)
    assert clean("I am #fuming at #the #delays") == expected


NEGATION = """
def mine(tokens):
    for before, token in zip(["", *tokens], tokens):
        if token == "hardly":
            continue
        if before == "hardly" and token.tag.startswith("JJ"):
            yield "not"
        yield token
"""


def test_a_factor_of_whole_sentences(project):
    study(NEGATION, ["basic", "neg"], takes="sentence", after="spell")
    assert clean("It is hardly good. We hardly slept") == "it is bad . we slept"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("['<s>', *tokens, 'end']", "<s> a b . end <s> c end"),
        ("tokens[::-1]", ". b a c"),
        ("[]", ""),
        ("[t for t in tokens for _ in 'xx']", "a a b b . . c c"),
    ],
)
def test_a_sentence_becomes_what_its_factor_gives(project, body, expected):
    study(f"def mine(tokens): return {body}", takes="sentence")
    assert clean("a b. c") == expected


def test_a_sentence_that_comes_back_as_no_list_is_refused(project):
    study("def mine(tokens): return ' '.join(tokens)", takes="sentence")
    with pytest.raises(UserError, match="must give a list of strings"):
        clean("a b")
