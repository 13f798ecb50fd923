import csv
import json
from pathlib import Path

import pytest

from affectprep.errors import UserError
from affectprep.sources.own import read_own, read_texts
from affectprep.study.data import Corpus, Dataset
from tests.sources.forms import FORMS, NUMBERED, ROWS, TABLE, TEXTS, lines, of_class, saved
from tests.sources.test_corpora import documents
from tests.sources.test_own import excel, written

CASES = Path(__file__).with_name("cases")
with (CASES / "files.tsv").open() as file:
    _, *EXPECTED = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def pairs(path, **columns):
    return [row[:2] for row in read_own(path, **columns).rows]


@pytest.mark.parametrize(("name", "rows", "labels", "test_rows", "refusal"), EXPECTED)
def test_files_of_each_kind(name, rows, labels, test_rows, refusal):
    if refusal:
        with pytest.raises(UserError, match=refusal):
            read_own(CASES / "files" / name)
        return
    summary = read_own(CASES / "files" / name).summary()
    assert (summary["rows"], summary["labels"]) == (int(rows), json.loads(labels))
    assert summary["parts"].get("test", 0) == int(test_rows or 0)


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_rows(tmp_path, name):
    path = saved(tmp_path, name, FORMS[name])
    data = read_own(path)
    assert sorted(pairs(path)) in (sorted(ROWS), sorted(NUMBERED))
    assert not data.left_out
    assert read_own(path, **data.columns).rows == data.rows  # as `init` writes them into a study
    assert bool(data.summary()["parts"]) == ("part" in name or name == "parallel-folders")


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("a.csv", written(ROWS), {"text": "1", "label": "2"}),
        ("a.csv", written(TABLE), {"text": "1", "label": "2"}),
        ("a.csv", written([("Satz", "Stimmung"), *ROWS]), {"text": "1", "label": "2"}),
        ("a.txt", lines("{}\t{}", [("Satz", "Urteil"), *ROWS]), {"text": "Satz", "label": "2"}),
        ("a.csv", written([("2", "1"), *ROWS]), {"text": "2", "label": "1"}),
        ("a.csv", written([("0", "1"), *ROWS]), {"text": "0", "label": "1"}),
        ("a.csv", written((*row, row[0].upper()) for row in ROWS), {"text": "1"}),
        (
            "a.csv",
            written([("How was your stay with us?", "Mood"), *ROWS]),
            {"label": "Mood", "text": "1"},
        ),
    ],
    ids=range(8),
)
def test_columns_by_number(tmp_path, name, content, columns):
    assert pairs(saved(tmp_path, name, content), **columns) == ROWS


def test_a_study_takes_a_number():
    assert (Dataset(path="a", text=6, label=1).label, Corpus(text=6).text) == ("1", "6")


@pytest.mark.parametrize(
    "first",
    [
        ("Great review", "positive"),
        ("review", "negative"),
        ("ok", "neutral"),
        ("It was odd, I must say.", "mixed"),
    ],
)
def test_a_first_row_is_no_header(tmp_path, first):
    path = saved(tmp_path, "a.csv", written([first, *ROWS]))
    assert pairs(path) == [first, *ROWS]
    assert read_texts(path) == [first[0], *TEXTS]


def test_tweets_before_an_at_sign(tmp_path):
    rows = [(f"@airline {text}", label) for text, label in ROWS]
    assert pairs(saved(tmp_path, "a.txt", lines("{}@{}", rows))) == rows


@pytest.mark.parametrize("label", ["NA", ""])
def test_a_first_row_with_no_label_is_counted(tmp_path, label):
    data = read_own(saved(tmp_path, "a.txt", lines("{}\t{}", [("It was fine.", label), *NUMBERED])))
    assert (len(data.rows), data.skipped) == (24, 1)


def labelled(*labels):
    return written([TABLE[0], *((f"Text {n}", label) for n, label in enumerate(labels))])


@pytest.mark.parametrize(
    "labels",
    [
        ["angry-disgusted", "angry", "disgusted"],
        ["neither agree, nor disagree", "agree", "disagree"],
        ["agree, strongly", "agree", "disagree, strongly", "disagree"],
        ["1", "1,5", "2", "5"],
        ["1/5", "5/5", "3/5"],
        ["very negative", "negative", "not negative"],
        ["sci/tech", "sport", "joy/happiness"],
    ],
)
def test_a_comma_or_slash_alone_makes_no_combination(tmp_path, labels):
    assert [label for _, label in pairs(saved(tmp_path, "a.csv", labelled(*labels)))] == labels


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", labelled("joy", "anger", "joy,anger")),
        ("a.csv", labelled("joy", "anger", "Joy, Anger")),
        ("a.csv", labelled("joy", "anger", "joy|fear")),
        ("a.csv", labelled("joy", "anger", "joy anger")),
        ("a.csv", labelled("joy;anger", "anger;fear")),
        ("a.csv", labelled("['joy']", "['anger', 'fear']")),
        ("a.csv", labelled("3", "27", "3,10")),
        ("a.tsv", lines("{}\t{}\tid", [*NUMBERED, ("Both at once.", "0,2")])),
        ("a.jsonl", '{"text": "a", "labels": [3]}\n{"text": "b", "labels": [3, 10]}'),
        ("a.txt", "__label__joy Good.\n__label__joy __label__fear Wild.\n"),
        ("a.csv", "text,joy,fear\na,1,0\nb,0,1\nc,1,1\n"),
    ],
    ids=range(11),
)
def test_several_labels_are_refused(tmp_path, name, content):
    with pytest.raises(UserError, match="several labels.*Keep only"):
        read_own(saved(tmp_path, name, content))


REFUSED = {
    "unfamiliar.csv": (written([("Satz", "Stimmung"), *ROWS]), "'Satz', 'Stimmung'"),
    "unfamiliar.txt": (lines("{}\t{}", [("Satz", "Wert"), *NUMBERED]), "'Satz', 'Wert'"),
    "two-texts.csv": (
        written((*row, row[0].upper()) for row in ROWS),
        r"--text.* 2 \('positive'\)",
    ),
    "two-labels.csv": (
        written((*row, n % 2) for n, row in enumerate(ROWS)),
        r"--label.* 3 \('0'\)",
    ),
    "second.csv": (written([ROWS[0], *TABLE]), "line 2: this is the header"),
    "last.csv": (written([*ROWS, TABLE[0]]), "line 25: this is the header"),
    "far.csv": (written([*ROWS * 10, *TABLE]), "line 241: this is the header"),
    "sorted.xlsx": (excel([*NUMBERED[:5], TABLE[0], *NUMBERED[5:]]), "line 6: this is the header"),
    "sorted.csv": (written([*ROWS, ("Review Text", "Sentiment"), *ROWS]), "line 25: this is"),
    "lines.txt": (lines("{}"), "no labels"),
    "uneven": ({"text.txt": lines("{}"), "labels.txt": "a\nb\n"}, "24 lines, but .* has 2"),
    "unpaired": (
        {
            "train_text.txt": lines("{}"),
            "train_labels.txt": lines("{1}"),
            "test_text.txt": lines("{}"),
        },
        "test_text.txt: cannot tell which file it pairs with",
    ),
    "unlabelled-parts": ({"train.txt": lines("{}"), "test.txt": lines("{}")}, "no labels"),
    "unlabelled-test": (
        {"train.txt": lines("{};{}"), "test.txt": lines("{}")},
        "test.txt is named like the data",
    ),
    "unlabelled-holdout": ({"train/a/1": "x", "train/b/1": "x", "holdout/a/1": "x"}, "every name"),
    "sparse.arff": ("@relation r\n@attribute text string\n@data\n{0 a}\n", "line 4: a sparse"),
    "quote.arff": ("@relation r\n@attribute text string\n@data\n'it's'\n", "line 4: expected 1"),
    "tokens.jsonl": ('{"text": ["a", "b"], "label": 1}', "is a list"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_is_named(tmp_path, name):
    content, message = REFUSED[name]
    with pytest.raises(UserError, match=message):
        read_own(saved(tmp_path, name, content))


def test_a_file_may_be_named_for_the_class_train(tmp_path):
    path = saved(tmp_path, "a", {"train.txt": of_class("neutral"), "bus.txt": of_class("positive")})
    assert read_own(path).summary()["labels"] == {"bus": 8, "train": 8}


TWEETS = ["lol", "so good; so fast", "meh | whatever", "a;b", 'He said "no", twice', "Great review"]
UNLABELLED = {
    "tweets.csv": (written([("tweet",), *zip(TWEETS)]), TWEETS),
    "unquoted.csv": (lines("{}", [("text",), *ROWS]), TEXTS),
    "no-header.csv": (written(zip(TEXTS)), TEXTS),
    "title.csv": (written([("Customer feedback",), (), ("text",), *zip(TWEETS)]), TWEETS),
    "index.csv": (written([("", "text"), *enumerate(TWEETS)]), TWEETS),
    "ids.csv": (written(enumerate(TEXTS)), TEXTS),
    "tweets.xlsx": (excel([("Review Text",), *zip(TWEETS)]), TWEETS),
    "quote.tsv": (
        'id\ttext\n1\t"Great" he said\n2\t"open\n3\tok\n',
        ['"Great" he said', '"open', "ok"],
    ),
    "two-lines.tsv": ('id\ttext\n1\t"a\n\nb"\n2\tc\n', ["a\n\nb", "c"]),
    "prose.csv": (
        written([("id", "text"), (1, "Hi, you\n2,000 is a lot")]),
        ["Hi, you\n2,000 is a lot"],
    ),
}


@pytest.mark.parametrize("name", UNLABELLED)
def test_tables_with_no_labels(tmp_path, name):
    content, texts = UNLABELLED[name]
    path = saved(tmp_path, name, content)
    assert read_texts(path) == documents(path) == texts


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,fine\n2,"open\n3,close"\n4,last\n',
        'text,user_id\nfine,u1\n"open,u2\nmiddle, too,u3\nclose",u4\n',
        'text,label\nfine,a\nok,b\n"open,a\nbad,b\nclose",a\n',
    ],
)
def test_stray_quotes_merge_no_texts(tmp_path, content):
    for read in (read_texts, documents):
        with pytest.raises(UserError, match="takes in the next rows"):
            read(saved(tmp_path, "a.csv", content))


@pytest.mark.parametrize(
    "texts",
    [
        TEXTS,
        [f"The {n} was late, really" for n in range(20)],
        [f"Bag {n} is lost; sad" for n in range(20)],
        [f"Flight {n} was late @united" for n in range(20)],
        [f"@united flight {n} was late" for n in range(20)],
        [f"Write to user{n}@example.com" for n in range(20)],
        [f"It cost {n},000" for n in range(1, 20)],
        [f"Item {n}\tIt was really number {n}" for n in range(20)],
        [f"\tLine number {n}" for n in range(20)],
        ["Great review, thanks", "Bad food, slow service", "Nice view, good beds"],
        ["Review, in short: bad", "Bad food, slow service", "Nice view, good beds"],
        ["good,cheap", "bad,dear"],
        ["text", "Hello, world", "a;b"],
        ['"Open, and never closed', "Next; line", "@relation is a word"],
        ["{sigh} not again", "[deleted]"],
    ],
    ids=lambda texts: texts[0],
)
def test_plain_lines_stay_plain(tmp_path, texts):
    path = saved(tmp_path, "a.txt", "\n".join(texts) + "\n")
    assert read_texts(path) == texts
    assert documents(path) == list(map(str.strip, texts))
