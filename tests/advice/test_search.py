from types import SimpleNamespace

import numpy as np
import pytest

import affectprep
from affectprep.advice import budget
from affectprep.advice.advising import find
from affectprep.advice.data import Data
from affectprep.advice.request import Request
from affectprep.advice.search import PAPERS, Rows
from affectprep.embeddings.sentences import SentenceEncoder
from affectprep.errors import UserError
from affectprep.evaluation.bootstrap import resampled
from affectprep.sources.rows import Labelled, Row
from affectprep.text.descriptions import TOKENS, WORDS
from affectprep.text.factors import FACTORS
from affectprep.text.recipes import RECIPES
from tests import tiny
from tests.advice.made_up import planted


def advise(texts, labels, **options):
    return affectprep.advise(texts, labels, **{"model": "ngrams"} | options)


def verdicts(advice):
    return dict(zip(advice.effects["factor"], advice.effects["verdict"], strict=True))


@pytest.mark.parametrize(
    ("carrier", "factor"), [("stop words", "stop"), ("punctuation", "punc"), ("word forms", "stem")]
)
def test_a_step_that_destroys_the_label_hurts(carrier, factor):
    advice = advise(*planted(carrier))
    assert (verdicts(advice)[factor], advice.recipe, advice.gain) == ("hurts", [], 0)
    assert advice.score > 95
    assert "Leave your text alone" in str(advice)


def test_the_one_step_that_helps_is_advised_without_any_other():
    advice = advise(*planted("negation"))
    assert (len(advice.recipe), verdicts(advice)["neg"]) == (1, "helps")
    assert advice.gain > 20
    assert str(advice).startswith("Clean your text so: split into tokens, without HTML; turn neg")
    assert advice.predict(["the film is not very good", "the film is not very bad"]) == [0, 1]


def test_steps_that_each_help_are_combined():
    """Each function reads the label of half of the texts, from a word that occurs only once."""
    rng, (filler, _) = np.random.default_rng(0), planted("punctuation", 400)
    codes = {"".join(rng.choice(list("bcdfgh"), 12)): int(rng.integers(2)) for _ in filler}
    halves = [dict(list(codes.items())[start::2]) for start in (0, 1)]
    factors = {
        f"half{n}": lambda w, h=h: ["no", "yes"][h[w]] if w in h else w
        for n, h in enumerate(halves)
    }
    texts = [f"{text} {code}" for text, code in zip(filler, codes, strict=True)]
    assert advise(texts, codes.values(), factors=factors).recipe == ["half0", "half1"]


def test_no_step_gets_credit_for_what_all_begin_with():
    texts, labels = planted("stop words")
    shift = {ord(letter): 0x1D5EE + n for n, letter in enumerate("abcdefghijklmnopqrstuvwxyz")}
    styles = [{a: b + 26 * 2 * style - 104 for a, b in shift.items()} for style in range(6)]
    rng = np.random.default_rng(0)
    styled = ["".join(c.translate(styles[rng.integers(6)]) for c in text) for text in texts]
    advice = advise([f"The plain words here {text} 7" for text in styled], labels)
    assert advice.recipe == [TOKENS]
    assert [factor for factor, said in verdicts(advice).items() if said == "helps"] == [TOKENS]


def test_shuffled_labels_get_no_advice():
    texts, labels = planted("negation", 120)
    for seed in range(8):
        advice = advise(texts, np.random.default_rng(seed).permutation(labels), seed=seed)
        assert (advice.recipe, "helps" in verdicts(advice).values()) == ([], False)
    assert "No model is clearly better than guessing" in str(advice)


def test_every_factor_and_the_papers_recipes_are_tried_under_each_model(encoder):
    advice = affectprep.advise(*planted("negation", 100), encoder=encoder)
    assert list(WORDS) == [TOKENS, *FACTORS]
    for model in ("ngrams", "encoder", "combined"):
        assert list(advice.effects.set_index("model")["factor"][model]) == list(WORDS)
        tried = list(advice.recipes.set_index("model")["recipe"][model])
        assert all(RECIPES[name].ordered in tried for name in PAPERS)


def test_held_out_rows_have_no_part_in_the_search_and_all_are_in_the_model():
    texts, labels = planted("negation")
    parts = ["train"] * 220 + ["test"] * 80
    flipped = labels[:220] + [1 - label for label in labels[220:]]
    honest, misled = (advise(texts, y, split=parts) for y in (labels, flipped))
    assert (honest.recipe, honest.effects.equals(misled.effects)) == (misled.recipe, True)
    assert (honest.score > 95, misled.score < 5) == (True, True)
    assert "your 80 test rows" in " ".join(str(honest).split())
    assert (
        honest.pipeline.decision_function(texts) != misled.pipeline.decision_function(texts)
    ).all()


def test_validation_rows_that_the_data_brings_judge_the_search():
    texts, labels = planted("punctuation", 420)
    parts = ["train"] * 160 + ["dev"] * 200 + ["test"] * 60
    flipped = [
        1 - label if part == "dev" else label for label, part in zip(labels, parts, strict=True)
    ]
    effects = advise(texts, flipped, split=parts).effects.set_index("factor")
    assert effects["gain"]["punc"] > 30  # to know nothing is better than to be always wrong


@pytest.mark.parametrize("validation", [1, 30])
def test_too_few_validation_rows_are_pooled_with_the_training_rows(validation):
    parts = ["dev"] * validation + ["train"] * (240 - validation) + ["test"] * 60
    advice = advise(*planted("punctuation"), split=parts)
    assert (verdicts(advice)["punc"], "too few to search by" in str(advice)) == ("hurts", True)


def test_own_test_rows_may_lack_a_class():
    texts, labels = planted("punctuation")
    advice = advise(texts, [2] * 20 + labels[20:], split=["train"] * 240 + ["test"] * 60)
    assert "The test rows lack 1 of the classes" in str(advice)


@pytest.mark.parametrize("copy", ["[deleted]", "Win now http://t.co/{}"])
def test_one_text_with_many_copies_sways_no_split(copy):
    texts, labels = planted("punctuation")
    copies = [Row(copy.format(number), "0") for number in range(300)]
    given = Labelled([*map(Row, texts, map(str, labels), strict=True), *copies])
    for seed in range(8):
        data = Data.of(given, seed)
        assert 55 <= len(data.held_out) <= 70
        assert np.ptp(data.sample(1000).training.sum(axis=1)) < 15


def test_a_sample_of_many_small_classes_has_its_size():
    texts, _ = planted("punctuation", 1200)
    data = Data.of(Labelled([Row(text, str(n % 300)) for n, text in enumerate(texts)]), 0)
    assert len(data.sample(100).rows) == pytest.approx(100, abs=25)


def test_copies_of_a_text_narrow_no_interval():
    rng = np.random.default_rng(0)
    labels, said = rng.integers(2, size=(2, 100))
    once = resampled(labels, said, np.arange(100), 0)["accuracy"]
    tiled = resampled(*np.tile([labels, said], 9), np.tile(np.arange(100), 9), 0)
    np.testing.assert_allclose(tiled["accuracy"], once)

    def estimates(copies):
        rows = np.tile(np.arange(100), copies)
        data = SimpleNamespace(seed=0, splits=SimpleNamespace(labels=labels, groups=np.arange(100)))
        (score,) = Rows(data, rows).scored([said[rows]], "accuracy")
        return [score.estimate().margin, (score - score).estimate().margin]

    assert estimates(9) == pytest.approx(estimates(1))


def test_the_same_seed_gives_the_same_advice(encoder):
    texts, labels = planted("negation", 100)
    first, again, other = (
        affectprep.advise(texts, labels, encoder=encoder, model="combined", seed=seed)
        for seed in (1, 1, 2)
    )
    assert first.as_json() == again.as_json() != other.as_json()
    together = first.pipeline.decision_function(texts[:20])
    assert together.tolist() == [again.pipeline.decision_function([text])[0] for text in texts[:20]]


def test_large_data_is_searched_on_a_sample_and_it_says_so(monkeypatch):
    monkeypatch.setattr(budget, "MOST_ROWS", 400)
    advice = advise(*planted("punctuation", 1000))
    assert advice.as_json()["models"]["ngrams"]["searched_rows"] == pytest.approx(400, abs=2)
    assert "a sample of 400 of the 800 rows" in " ".join(str(advice).split())


def test_the_encoder_reads_at_most_eight_times_the_texts(encoder, monkeypatch):
    made, real = [], SentenceEncoder.on_all_cores
    monkeypatch.setattr(
        SentenceEncoder, "on_all_cores", lambda *a, **k: made.append(real(*a, **k)) or made[-1]
    )
    monkeypatch.setattr(budget, "FEWEST_ROWS", 50)
    texts = list(tiny.forum(400))
    given = Labelled([Row(text, str("lov" in text)) for text in texts])
    find(given, Request("encoder", encoder=encoder))
    assert 2 < made[0].pieces_read / made[1].to_read(texts, 128) < 8


TEXTS, LABELS = planted("stop words", 80)
SPANISH = [f"La comida de este sitio no es muy buena y el servicio es lento {n}" for n in range(80)]
GERMAN = [f"Das Essen war nicht gut und der Kellner ist sehr langsam {n}" for n in range(80)]


@pytest.mark.parametrize(
    ("texts", "labels", "options", "message"),
    [
        (TEXTS[:20], LABELS[:20], {}, "only 20 different texts"),
        (
            [f"{text} http://t.co/{n}" for n in range(5) for text in TEXTS[:20]],
            LABELS[:20] * 5,
            {},
            "only 20 different texts",
        ),
        ([], [], {}, "only 0 different texts"),
        (TEXTS, ["good"] * 80, {}, "every row has the label 'good'"),
        (TEXTS, ["rare", *LABELS[1:]], {}, "the class 'rare' has 1 rows"),
        (TEXTS, LABELS[1:], {}, "80 texts, but 79 labels"),
        (TEXTS, [[1, 2]] * 80, {}, "one label"),
        (SPANISH, LABELS, {}, "look like Spanish"),
        (GERMAN, LABELS, {}, "look like German"),
        ([f"Еда была невкусной {n}" for n in range(80)], LABELS, {}, "not in English"),
        (TEXTS, LABELS, {"model": "ngram"}, "Did you mean: ngrams"),
        (TEXTS, LABELS, {"metric": "f1"}, "unknown metric"),
        (TEXTS, LABELS, {"factors": ["stop"]}, "FILE.py:FUNCTION"),
        (TEXTS, LABELS, {"model": "encoder", "encoder": "./nowhere"}, "nowhere does not exist"),
        (TEXTS, LABELS, {"split": ["a"] * 80}, "not train, validation or test"),
    ],
)
def test_bad_input_gets_a_clear_message(texts, labels, options, message):
    with pytest.raises(UserError, match=message):
        advise(texts, labels, **options)
