"""Every address here is a server on loopback."""

import gzip
import hashlib
import io
import pickle
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from affectprep.cli import storage
from affectprep.errors import UserError
from affectprep.files import visible_files
from affectprep.sources import conda, download
from affectprep.sources.fetch import fetch
from affectprep.sources.reading import read
from affectprep.sources.records import sources
from affectprep.sources.rows import Row, fingerprint

CSV = b"text,label\ngood,yes\nbad,no\n"
ROWS = [Row("good", "yes"), Row("bad", "no")]


@pytest.fixture
def server(tmp_path, monkeypatch):
    """`files` maps a path to its answers in turn: bytes, a status, or "cut"."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.asked.append(self.path)
            answers = site.files.get(self.path, [404])
            answer = answers.pop(0) if len(answers) > 1 else answers[0]
            body = answer if isinstance(answer, bytes) else CSV[:15]
            self.send_response(answer if isinstance(answer, int) else 200)
            self.send_header("Content-Length", str(len(body) + 10 * (answer == "cut")))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("AFFECTPREP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("AFFECTPREP_MIRROR", raising=False)
    monkeypatch.setattr(download.time, "sleep", lambda _: None)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.files, site.asked, site.url = {}, [], f"http://127.0.0.1:{site.server_port}"
        monkeypatch.setattr(conda, "package_address", lambda: f"{site.url}/package")
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        yield site
        site.shutdown()


@pytest.fixture
def source(server):
    changes = {
        "files": ["a.csv"],
        "origin": f"{server.url}/",
        "options": {"text": "text", "label": "label"},
    }
    return sources()["iac"].model_copy(
        update=changes | {"count": 2, "fingerprint": fingerprint(ROWS)[0]}
    )


def kept(tmp_path):
    return [
        file
        for file in (tmp_path / "cache").rglob("*")
        if file.is_file() and file.suffix != ".lock"
    ]


def test_the_origin_is_retried_and_asked_once(server, source):
    server.files["/a.csv"] = [503, "cut", CSV]
    assert list(read(source, fetch(source))) == ROWS
    fetch(source)
    assert len(server.asked) == 3


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (404, "answered 404"),
        (CSV.replace(b"bad", b"sad"), "was altered"),
        (CSV[:20], "has 1 rows"),
        (b"<html>\nLog in\n", "not in the format"),
        (gzip.compress(CSV, mtime=0)[:-9], "cut off"),
    ],
)
def test_a_bad_download_gives_one_message_and_leaves_nothing(
    server, source, tmp_path, answer, message
):
    server.files["/a.csv"] = [answer]
    with pytest.raises(UserError, match=f"(?s)Could not get iac.*{message}"):
        fetch(source)
    assert kept(tmp_path) == []


def test_a_damaged_cache_is_fetched_again(server, source):
    server.files["/a.csv"] = [CSV]
    (fetch(source) / "a.csv").write_bytes(CSV[:20])
    assert list(read(source, fetch(source))) == ROWS


def test_a_mirror_replaces_every_route_and_may_wrap_files_otherwise(server, source, monkeypatch):
    monkeypatch.setenv("AFFECTPREP_MIRROR", f"{server.url}/m")
    server.files["/a.csv"] = [CSV]
    with pytest.raises(UserError, match="iac/a.csv is missing"):
        fetch(source)
    server.files["/m/iac/a.csv.gz"] = [gzip.compress(CSV.replace(b"\n", b"\r\n"))]
    assert list(read(source, fetch(source))) == ROWS
    assert all(path.startswith("/m/") for path in server.asked)


def test_fetch_to_makes_a_mirror(server, source, tmp_path, monkeypatch):
    server.files["/a.csv"] = [CSV]
    monkeypatch.setitem(sources(), "iac", source)
    storage.mirror(tmp_path / "mirror", ["iac"], None)
    monkeypatch.setenv("AFFECTPREP_CACHE", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("AFFECTPREP_MIRROR", str(tmp_path / "mirror"))
    assert list(read(source, fetch(source))) == ROWS
    assert len(server.asked) == 1


@pytest.fixture
def tagger(server):
    parts = [
        ("classes", ["DT", "NN"]),
        ("tagdict", {"a": "DT"}),
        ("weights", {"bias": {"NN": 0.5}}),
    ]
    data, package = pickle.dumps((parts[2][1], parts[1][1], {"NN", "DT"})), io.BytesIO()
    with tarfile.open(fileobj=package, mode="w:bz2") as tar:
        entry = tarfile.TarInfo(
            "lib/nltk_data/taggers/averaged_perceptron_tagger/averaged_perceptron_tagger.pickle"
        )
        entry.size = len(data)
        tar.addfile(entry, io.BytesIO(data))
    server.files["/package"] = [package.getvalue()]
    return sources()["tagger"].model_copy(
        update={"origin": f"{server.url}/", "fingerprint": fingerprint(parts)[0]}
    )


def test_a_failed_origin_falls_to_conda_forge(server, tagger, monkeypatch):
    monkeypatch.setattr(conda, "SHA256", hashlib.sha256(server.files["/package"][0]).hexdigest())
    assert dict(read(tagger, fetch(tagger)))["tagdict"] == {"a": "DT"}
    assert server.asked == ["/averaged_perceptron_tagger_eng.zip", "/package"]


def test_an_altered_package_is_never_unpickled(server, tagger, monkeypatch, tmp_path):
    monkeypatch.setenv("AFFECTPREP_MIRROR", "conda-forge")
    monkeypatch.setattr(pickle, "loads", lambda _: pytest.fail("unpickled"))
    with pytest.raises(UserError, match="nltk_data was altered"):
        fetch(tagger)
    assert (server.asked, kept(tmp_path)) == (["/package"], [])


def test_a_source_behind_a_login_says_what_to_put_where(server, tmp_path):
    news, place = sources()["news"].model_copy(update={"count": 3}), tmp_path / "cache/by-hand/news"
    with pytest.raises(
        UserError, match=f"(?s)articles1.csv, articles2.csv, articles3.csv.*kaggle.*{place}"
    ):
        fetch(news)
    place.mkdir(parents=True)
    for name in news.file_names():
        (place / name).write_text(",id,title,content\n0,1,Title,The text\n")
    assert list(read(news, fetch(news))) == ["The text"] * 3
    assert len(visible_files(place)) == 3
    assert server.asked == []
