import bz2
import gzip
import json
import lzma
import os
import shutil
import sqlite3
import zipfile
from contextlib import closing
from itertools import chain
from pathlib import Path

import pytest

from affectprep.errors import UserError
from affectprep.sources import corpora
from affectprep.sources.archives import members
from affectprep.sources.vector_files import text_vectors
from affectprep.sources.wikitext import plain
from tests import tiny

DOCUMENTS = ['One, "two"\x85 café.', "null"]
PAGE = "<page><ns>{}</ns>{}<revision><text>{}</text></revision></page>"
FILES = {
    "a.txt": "\ufeff" + "\r\n\r\n".join(DOCUMENTS),
    "a.jsonl": "\n".join(json.dumps({"id": 1, "text": text}) for text in DOCUMENTS),
    "a.json": json.dumps([{"Content": text} for text in DOCUMENTS], indent=1),
    "a.csv": ',id,title,content\n0,1,T,"One, ""two""\x85 café."\n  \n1,2,T,null\n',
    "wiki_00": "".join(f'<doc id="1" title="a">\n{text}\n</doc>\n' for text in DOCUMENTS),
    "dump": '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">'
    + PAGE.format(
        0,
        "",
        "{{Box|a=b}}'''One''', [[2|\"two\"]]\x85 café."
        "&lt;ref&gt;Note&lt;/ref&gt;[[File:a.png|thumb|A [[b]]]][[Category:C]]",
    )
    + PAGE.format(0, '<redirect title="a"/>', "#REDIRECT")
    + PAGE.format(1, "", "Talk")
    + PAGE.format(0, "", "null\n{|\n|cell\n|}")
    + "</mediawiki>",
}


def shares(path, shards):
    return [
        list(map(plain, corpora.documents(members(path, "*", shard, shards))))
        for shard in range(shards)
    ]


def documents(path):
    """However many shards share the reading. With 50, nearly every byte is a boundary."""
    (whole,) = shares(path, 1)
    for shards in (2, 3, 50):
        assert list(chain(*shares(path, shards))) == whole
    return whole


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("wrapping", ["", "gz", "bz2", "xz", "folder", "zip", "gztar"])
def test_every_format_in_every_wrapping(tmp_path, name, wrapping):
    data, folder = FILES[name].encode(), tmp_path / "texts"
    folder.mkdir()
    (folder / ".DS_Store").write_bytes(b"\0\1")
    path = folder / name
    if compressor := {"gz": gzip, "bz2": bz2, "xz": lzma}.get(wrapping):
        path, data = folder / f"{name}.{wrapping}", compressor.compress(data)
    path.write_bytes(data)
    if wrapping in ("zip", "gztar"):
        path = Path(shutil.make_archive(tmp_path / "archive", wrapping, folder))
    assert documents(folder if wrapping == "folder" else path) == DOCUMENTS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "{}\r\n{}"),
        ("a.csv", "id,text\n1,{}\n2,{}"),
        ("a.jsonl", '{{"text": "{}"}}\n' * 2),
    ],
)
def test_other_encodings(tmp_path, name, text, encoding):
    texts = ["It’s a café", "5 €"]
    (tmp_path / name).write_bytes(text.format(*texts).encode(encoding))
    assert documents(tmp_path / name) == texts


def test_a_named_column_leaves_plain_files_alone(tmp_path):
    (tmp_path / "a.csv").write_text("id,prose\n1,One\n")
    (tmp_path / "b.txt").write_text("Two, three\n")
    assert list(corpora.documents(members(tmp_path), "prose")) == ["One", "Two, three"]


def test_vectors_in_windows_1252(tmp_path):
    (tmp_path / "a.txt").write_bytes("café 1 2\nit’s 3 4\n".encode("cp1252"))
    assert list(dict(text_vectors(members(tmp_path / "a.txt")))) == ["café", "it’s"]


def test_kaggles_database_joins_an_articles_sections(tmp_path):
    with closing(sqlite3.connect(tmp_path / "wiki.db")) as database:
        database.execute("CREATE TABLE ARTICLES (ARTICLE_ID, TITLE, SECTION_TITLE, SECTION_TEXT)")
        database.executemany(
            "INSERT INTO ARTICLES VALUES (?, 'T', 'S', ?)", [(0, "'''A''' b"), (0, "c"), (1, "d")]
        )
        database.commit()
    with zipfile.ZipFile(tmp_path / "wiki.zip", "w") as archive:
        archive.write(tmp_path / "wiki.db", "wiki.db")
    assert documents(tmp_path / "wiki.db") == documents(tmp_path / "wiki.zip") == ["A b\n\nc", "d"]


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "wiki.db", "folder"])
def test_shards_share_the_reading_evenly(tmp_path, name):
    texts, path = [f"é {number:03}" for number in range(120)], tmp_path / name
    if name == "wiki.db":
        with closing(sqlite3.connect(path)) as database:
            database.execute("CREATE TABLE ARTICLES (ARTICLE_ID, SECTION_TEXT)")
            rows = [(text, section) for text in texts for section in (text, "", None)]
            database.executemany("INSERT INTO ARTICLES VALUES (?, ?)", rows)
            database.execute("UPDATE ARTICLES SET rowid = rowid - 1000")
            database.commit()
    elif name == "folder":
        path.mkdir()
        for text in texts:
            (path / f"{text}.gz").write_bytes(gzip.compress(text.encode()))
    else:
        lines = texts if name == "a.txt" else [json.dumps({"text": text}) for text in texts]
        path.write_text("\r\n".join(lines), "utf-8-sig")
    assert documents(path) == texts
    assert list(map(len, shares(path, 7))) == pytest.approx([120 / 7] * 7, abs=1.5)


def test_an_object_laid_out_over_long_lines_is_not_parted(tmp_path):
    (tmp_path / "a.jsonl").write_text(f'{{"id": "{"1" * 20_000}",\n"text": "a"}}')
    assert documents(tmp_path / "a.jsonl") == ["a"]


def test_real_dump_and_news_files():
    samples = Path(os.environ.get("AFFECTPREP_MIRROR", ""), "format-samples")
    if not samples.is_dir():
        tiny.unavailable("the mirror has no format-samples")
    pages = list(corpora.documents(members(next(samples.glob("enwiki*")))))
    assert len(pages) == 106
    assert plain(pages[0]).startswith("Anarchism is a political philosophy")
    assert not any(mark in plain(pages[0]) for mark in ("{{", "[[", "<ref", "thumb|"))
    assert len(shares(samples / "articles1.csv", 1)[0][0]) > 5000


def test_a_very_long_line_is_parted_between_words(tmp_path):
    (tmp_path / "a.txt").write_text("abcdefg hi " * 300_000)
    found = documents(tmp_path / "a.txt")
    assert len(found) == 4
    assert " ".join(found).split() == ["abcdefg", "hi"] * 300_000


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", b"\x89PNG\0\0", "not plain text"),
        ("a.txt", "cafe".encode("utf-16")[:-1], "cut off"),
        ("a.gz", gzip.compress(b"text " * 1000, mtime=0)[:-12], "cut off"),
        ("a.jsonl", b'{"text": "a"}\n{"text": \n', "line 2: not valid JSON"),
        ("a.jsonl", b'{"text": "a"}\n' * 80 + b'{"text"}\n', "line 81: not valid JSON"),
        ("a.jsonl", b'{"words": "a"}\n', "cannot tell which column holds the text.*'words'"),
        ("a.csv", b'id,text\n1,"open\n2,b\n', "line 3"),
        ("wiki_00", b'<doc id="1">\ntext\n', "cut off"),
        ("dump.xml", b"<mediawiki><page>", "cut off"),
    ],
)
def test_bad_input_is_named(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    for shards in (1, 4):
        with pytest.raises(UserError, match=f"{name}.*{message}"):
            shares(tmp_path / name, shards)


def test_an_archive_that_expands_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("affectprep.sources.archives.FREE_EXPANSION", 1000)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"a\n" * 10**6))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", "a\n" * 10**6)
    for name in ("a.gz", "a.zip"):
        with pytest.raises(UserError, match="expands to over 100 times"):
            documents(tmp_path / name)
