import pytest

from affectprep.cli.inspect import describe
from affectprep.errors import UserError
from affectprep.sources.own import read_own

TABLE = "text,label\nA fine day.,a\nA dull day.,b\n"


def folder(root, names, text=TABLE):
    for name in names.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def table(root, text, **columns):
    (root / "a.csv").write_text(text)
    return read_own(root / "a.csv", **columns)


@pytest.mark.parametrize(
    "names",
    [
        "reviews_train.csv reviews_test.csv",
        "train/data.csv test/data.csv",
        "data/train-00000-of-00001.csv data/test-00000-of-00001.csv",
        "train.csv test_data.csv",
        "training.1600000.processed.csv testdata.manual.2009.csv",
        "drugsComTrain_raw.csv drugsComTest_raw.csv",
        "imdbtrain.csv imdbtest.csv",
        "TRAIN2016.CSV Test2017.csv",
        "train_test/train.csv train_test/test.csv",
        "train_delays_train.csv train_delays_test.csv",
        "contest_train.csv latest_test.csv",
    ],
)
def test_names_give_the_split(tmp_path, names):
    data = read_own(folder(tmp_path, names))
    assert data.summary()["parts"] == {"train": 2, "test": 2}
    assert "train 2, test 2" in describe(data)


@pytest.mark.parametrize(
    "names",
    ["contest.csv latest.csv", "constraint.csv protest.csv", "test_1.csv test_2.csv", "test.csv"],
)
def test_other_names_give_none(tmp_path, names):
    assert read_own(folder(tmp_path, names)).summary()["parts"] == {}


@pytest.mark.parametrize(
    "names", ["train.csv holdout.csv", "data.csv test.csv", "train.csv test.csv train_test.csv"]
)
def test_a_split_that_is_partly_named_is_refused(tmp_path, names):
    with pytest.raises(UserError, match="in every name, or in none"):
        read_own(folder(tmp_path, names))


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        ("train_set/pos/1 test_set/neg/1", [("neg", "test"), ("pos", "train")]),
        ("train/1 bus/1", [("bus", ""), ("train", "")]),
        ("train/train/1 test/bus/1", [("bus", "test"), ("train", "train")]),
    ],
)
def test_folders_name_parts_and_labels(tmp_path, names, rows):
    assert [row[1:] for row in read_own(folder(tmp_path, names, "Text")).rows] == rows


@pytest.mark.parametrize("column", ["split", "Set", "partition", "data_subset", "usage"])
def test_a_column_gives_the_split(tmp_path, column):
    data = table(tmp_path, f"text,label,{column}\na,x,Train\nb,y,dev\nc,y,test_set\n")
    assert data.summary()["parts"] == {"train": 1, "validation": 1, "test": 1}


@pytest.mark.parametrize("value", ["holdout", ""])
def test_a_column_that_is_partly_a_split_is_refused(tmp_path, value):
    with pytest.raises(UserError, match=f"line 3: the split '{value}'"):
        table(tmp_path, f"text,label,split\na,x,train\nb,y,{value}\n")


def test_a_train_that_is_no_part(tmp_path):
    data = table(tmp_path, "text,label,vehicle,set\na,train,train,A\nb,test,bus,B\n")
    assert data.summary()["parts"] == {}


def test_only_whole_numbers_merge(tmp_path):
    data = table(tmp_path, 'text,label\na,1.1\nb,1.10\nc,1\nd,1.0\ne,"1,0"\n')
    assert data.summary()["labels"] == {"1": 3, "1.1": 1, "1.10": 1}


def test_rows_left_out_are_counted_by_reason(tmp_path):
    data = table(tmp_path, "text,label\na,x\n,x\n ,y\nb,\nc,NA\nd,na\n")
    assert data.summary()["left_out"] == {"no text": 2, "no label": 1, "the label NA": 2}
    assert "no text 2, no label 1, the label NA 2" in describe(data)
