import csv
import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest

from affectprep.errors import UserError
from affectprep.sources import own
from affectprep.sources.own import read_own, read_texts
from affectprep.sources.rows import Row

TEXTS = ['Good, "really"; café', "null", "NA", "two\nlines", "It’s 5 €", "007", "=1+1"]
ROWS = [Row(text, str(i % 2)) for i, text in enumerate(TEXTS)]
TABLE = [("text", "label"), *((row.text, row.label) for row in ROWS)]


def written(table=TABLE, **options):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | options).writerows(table)
    return text.getvalue()


def excel(table):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in table:
        book.active.append(row)
        for cell in book.active[book.active.max_row]:
            cell.data_type = "s" if isinstance(cell.value, str) else cell.data_type
    book.save(data)
    return data.getvalue()


FORMS = {
    "clean.csv": written().encode(),
    "semicolons.csv": written(delimiter=";").encode(),
    "pipes.txt": written(delimiter="|").encode(),
    "tabs.tsv": written(delimiter="\t").encode(),
    "bom.csv": written().encode("utf-8-sig"),
    "unicode.txt": written(delimiter="\t").encode("utf-16"),
    "windows.csv": written().replace("\n", "\r\n").encode("cp1252"),
    "all-quoted.csv": written(quoting=csv.QUOTE_ALL).encode(),
    "title.csv": written([("My reviews, 2024",), (), *TABLE]).encode(),
    "padded-title.csv": written([("Review", ""), ("", ""), *TABLE]).encode(),
    "sep-line.csv": ("sep=;\n" + written(delimiter=";")).encode(),
    "blank-rows.csv": written([row for line in TABLE for row in (line, (), ("", " "))]).encode(),
    "headers.csv": written([(" Review Text ", "LABEL "), *TABLE[1:]]).encode(),
    "decimals.csv": written([TABLE[0], *((t, f" {n}.0") for t, n in TABLE[1:])]).encode(),
    "more-columns.csv": written(
        [("id", "label", "text", ""), *((i, r.label, r.text, "") for i, r in enumerate(ROWS))]
    ).encode(),
    "joined.csv": written([*TABLE[:3], TABLE[0], *TABLE[3:]]).encode(),
    "packed.csv.gz": gzip.compress(written().encode()),
    "lines.jsonl": "\n".join(
        json.dumps({"text": r.text, "label": float(r.label)}) for r in ROWS
    ).encode(),
    "list.json": json.dumps(
        [{"Text": r.text, "Label": int(r.label)} for r in ROWS], indent=2
    ).encode(),
    "book.xlsx": excel([("Reviews",), (), TABLE[0], *((r.text, int(r.label)) for r in ROWS)]),
    "frame.parquet": pd.DataFrame(
        {"text": TEXTS, "label": [float(r.label) for r in ROWS]}
    ).to_parquet(),
}


def read(tmp_path, name, data, **columns):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_own(tmp_path / name, **columns)


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_rows(tmp_path, name):
    data = read(tmp_path, name, FORMS[name])
    assert (data.rows, data.skipped) == (ROWS, 0)


def test_a_folder_per_label(tmp_path):
    for name in (
        "train/Pos/1.txt",
        "train/neg/1.txt",
        "test/neg/2.txt",
        "README.txt",
        "train/neg/.DS_Store",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("Text\r\n")
    assert read_own(tmp_path).rows == [
        Row("Text", "neg", "test"),
        Row("Text", "pos", "train"),
        Row("Text", "neg", "train"),
    ]


def test_labels_in_any_case_are_one_and_incomplete_rows_are_counted(tmp_path):
    data = read(
        tmp_path,
        "a.csv",
        "tweet,airline_sentiment\na,Positive\nb, POSITIVE \n,negative\nc,\nd\na,None\n",
    )
    assert data.summary() | {"fingerprint": ""} == {
        "rows": 3,
        "labels": {"none": 1, "positive": 2},
        "duplicates": 1,
        "parts": {},
        "empty": 3,
        "left_out": {"no text": 1, "no label": 2},
        "fingerprint": "",
    }


def test_stray_quotes_in_unquoted_tabs_lose_no_row(tmp_path):
    data = read(tmp_path, "a.tsv", 'label\ttext\nyes\t"open\nno\tmiddle\nyes\tclose"\n')
    assert [row.text for row in data.rows] == ['"open', "middle", 'close"']


def test_own_split_column(tmp_path):
    data = read(
        tmp_path,
        "a.csv",
        "body,mood,Set\na,x,Train\nb,y,dev\nc,y,TEST\n",
        label="mood",
        split="set",
    )
    assert [row.part for row in data.rows] == ["train", "validation", "test"]


@pytest.mark.parametrize(
    ("data", "columns", "message"),
    [
        ("a,b\nx,y\n", {}, "which column holds the text.*--text.*'a', 'b'"),
        ("text,label,sentiment\nx,y,z\n", {}, "which column holds the label"),
        ("How was it?,mood\nfine,a\ndull,b\n", {}, "add a header row"),
        ("text,label\nx,y\n", {"label": "mood"}, "no column is named 'mood'"),
        ("text,label\nfine,a\ngood, really,a\nbad,b\n", {}, "line 3: 3 fields"),
        (
            "text,label,note\nfine,a,x\nok,b,x\n" + '"open,a,x\nbad,b,x\n',
            {},
            "line 4: a quote opens",
        ),
        (
            'text,label\nfine,a\nok,b\n"open,a\nbad,b\nclose",a\n',
            {},
            "line 4: a quote opens here and takes in",
        ),
        ("text,label,set\nx,y,holdout\n", {"split": "set"}, "line 2: the split 'holdout'"),
        ("", {}, "is empty"),
        ("text,label\n", {}, "no row"),
        (b"\x89PNG\0\0\0", {}, "not plain text"),
        (
            b"text,label\n" + "café,a\n".encode() * 3 + "café,b\n".encode("cp1252"),
            {},
            "line 5.*mixes",
        ),
        ("text,label\n" + "".join(f"x,{i}\n" for i in range(501)), {}, "501 different labels"),
        (
            "text,label\n" + "x" * (own.MAX_CHARACTERS + 1) + ",a\n",
            {},
            "line 2: a text of 5,000,001",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_ambiguous_or_too_big_is_named(tmp_path, data, columns, message):
    with pytest.raises(UserError, match=f"a.csv.*{message}"):
        read(tmp_path, "a.csv", data, **columns)


def test_unlabelled_texts_keep_their_places(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,a\n2,\n3,text\n")
    (tmp_path / "b.csv").write_text('text\n"a, b"\n\ntext\nc\n')
    (tmp_path / "a.txt").write_text("a\n\nb, c\n")
    assert read_texts(tmp_path / "a.csv") == ["a", "", "text"]
    assert read_texts(tmp_path / "b.csv") == ["a, b", "", "text", "c"]
    assert read_texts(tmp_path / "a.txt") == ["a", "", "b, c"]


@pytest.mark.parametrize(
    "header",
    ["text,label,airline_sentiment", "review_body,review_category,stars", "Tweet,Target,Stance"],
)
def test_a_label_that_is_not_evident_is_asked_for(tmp_path, header):
    with pytest.raises(UserError, match="which column holds the label"):
        read(tmp_path, "a.csv", f"{header}\nx,y,z\n")


def test_missing_labels_and_repeated_headers_are_no_classes(tmp_path):
    data = read(tmp_path, "a.csv", "text,target\na,x\nb,NA\nc,#N/A\n\ufeffText,Target\nd,NaN\n")
    assert (data.rows, data.skipped) == ([Row("a", "x")], 3)


def test_labels_lie_at_one_depth_in_every_archive(tmp_path):
    for name in ("a.zip", "b.zip"):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for member in (
                "d/README",
                "d/train/urls.txt",
                "d/train/pos/2020/1.txt",
                "d/test/neg/1",
            ):
                archive.writestr(member, name)
    assert sorted(read_own(tmp_path).rows) == [
        Row(name, *rest)
        for name in ("a.zip", "b.zip")
        for rest in (("neg", "test"), ("pos", "train"))
    ]
    with zipfile.ZipFile(tmp_path / "c.docx", "w") as archive:
        archive.writestr("[Content_Types].xml", "")
    with pytest.raises(UserError, match="office document"):
        read_own(tmp_path)


def test_files_named_for_their_part(tmp_path):
    for name in ("train.csv", "test.csv"):
        (tmp_path / name).write_text("text,label\na,x\n")
    assert [row.part for row in read_own(tmp_path).rows] == ["test", "train"]
