import numpy as np
import pytest

from affectprep.errors import UserError
from affectprep.evaluation.splits import TEST, TRAIN, UNUSED, VALIDATION, split
from affectprep.sources.rows import PARTS, Row
from affectprep.text import sameness

ROWS = [Row(f"text {i}", "rare" if i < 200 else "common") for i in range(1000)]


def counts(splits, role, fold=0):
    return np.bincount(splits.labels[splits.rows(fold, role)]).tolist()


def test_the_papers_shares_in_each_class():
    made = split(ROWS)
    assert [counts(made, role) for role in (TRAIN, VALIDATION, TEST)] == [
        [576, 144],
        [64, 16],
        [160, 40],
    ]
    assert (split(ROWS).roles == made.roles).all()
    assert (split(ROWS, seed=1).roles != made.roles).any()


def test_folds_test_each_row_once():
    made = split(ROWS, folds=5)
    assert ((made.roles == TEST).sum(axis=0) == 1).all()
    assert all(counts(made, TEST, fold) == [160, 40] for fold in range(5))


@pytest.mark.parametrize("folds", [0, 5])
def test_equal_texts_stay_on_one_side(folds):
    again = [Row(row.text.upper() + " ", "rare") for row in ROWS]
    roles = split(ROWS + again, folds=folds).roles
    assert (roles[:, :1000] == roles[:, 1000:]).all()


def test_a_limit_takes_training_rows_only():
    whole, limited = split(ROWS), split(ROWS, train_rows=100)
    assert counts(limited, TRAIN) == [80, 20]
    assert (np.where(limited.roles == UNUSED, TRAIN, limited.roles) == whole.roles).all()


def test_own_split_is_kept_and_completed():
    rows = [row._replace(part="test" if i % 4 == 0 else "train") for i, row in enumerate(ROWS)]
    made = split(rows)
    assert made.rows(0, TEST).tolist() == list(range(0, 1000, 4))
    assert len(made.rows(0, VALIDATION)) == 75


def test_a_class_with_too_few_rows_is_refused():
    with pytest.raises(UserError, match="the class 'odd' has 2 rows"):
        split([*ROWS, Row("a", "odd"), Row("b", "odd")])
    with pytest.raises(UserError, match="every row has the label 'rare'"):
        split(ROWS[:100])


def test_own_split_never_trains_on_a_test_text():
    rows = [row._replace(part="test" if i % 4 == 0 else "train") for i, row in enumerate(ROWS)]
    assert split([*rows, rows[0]._replace(part="train")]).roles[0, -1] == UNUSED
    with pytest.raises(UserError, match="cannot also have `folds`"):
        split(rows, folds=5)


@pytest.mark.parametrize(
    "again",
    [
        "It’s a well-known “fact”, number {}!",
        "IT'S A WELL KNOWN FACT NUMBER {}",
        "its a wellknown fact... number {} :)",
        "It&#39;s a <b>well-known</b> fact, number {} http://t.co/x{}",
        "It\\u2019s a well-known\u200b fact, number {}.",
    ],
)
@pytest.mark.parametrize("folds", [0, 5])
def test_texts_that_differ_only_in_form_stay_on_one_side(again, folds):
    forms = ["It's a well-known fact, number {}.", again]
    rows = [Row(form.format(i, i), "ab"[i % 2]) for form in forms for i in range(200)]
    roles = split(rows, folds=folds).roles
    assert (roles[:, :200] == roles[:, 200:]).all()


SPAM = [Row(f"Win now http://t.co/{i}", "rare") for i in range(300)]


def test_a_text_with_many_copies_fills_no_fold():
    made = split(ROWS + SPAM, folds=5)
    assert made.left_out == {"a copy of a text after its first 10": 290}
    for drawn in made, made.redrawn(0.1, None, seed=1):
        assert (drawn.roles == TEST).sum(axis=0).tolist() == [1] * 1010 + [0] * 290
        assert (drawn.roles == TEST).sum(axis=1) == pytest.approx([202] * 5, abs=10)
    for drawn in made, made.without_test(0.1, seed=1), split(ROWS + SPAM):
        assert (drawn.roles[:, 1010:] == UNUSED).all()
        assert (drawn.roles[:, :1010] != UNUSED).all()


def test_copies_in_the_training_rows_cost_no_test_row():
    rows = [row._replace(part=PARTS[i % 3]) for i, row in enumerate(ROWS)]
    made = split([*rows, *SPAM, SPAM[0]._replace(part="test")])
    assert made.roles[0, 1000:].tolist() == [UNUSED] * 300 + [TEST]
    assert sum(made.left_out.values()) == 300


def test_other_words_numbers_or_emoji_make_other_texts():
    texts = ["good 1", "good 2", "good 😀", "good 😢", "good", "not good", ":)", ":(", ""]
    assert sameness.groups(texts).tolist() == list(range(9))


def test_repeats_in_an_own_split_are_counted_by_cause():
    rows = [row._replace(part=PARTS[i % 3]) for i, row in enumerate(ROWS)]
    again = [Row("TEXT 2!", "rare", part) for part in ("train", "train", "validation")]
    made = split([*rows, *again, Row("text 1", "rare", "train")])
    assert made.roles[0, -4:].tolist() == [UNUSED] * 4
    assert made.left_out == {
        "a train row that repeats a test text": 2,
        "a validation row that repeats a test text": 1,
        "a train row that repeats a validation text": 1,
    }
