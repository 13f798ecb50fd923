"""A server on loopback that throttles, cuts connections, and may ignore `Range`."""

import gzip
import random
import threading
import time
from collections import Counter
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from affectprep.errors import UserError
from affectprep.files import digest
from affectprep.sources import download
from affectprep.sources.fetch import fetch
from affectprep.sources.reading import read
from affectprep.sources.records import sources
from affectprep.sources.rows import Row, fingerprint

ROWS = [Row(f"text {digest(n) * 8}", "ab"[n % 2]) for n in range(6000)]
FILES = {
    f"/{n}.csv": "".join(
        ["text,label\n", *(f"{r.text},{r.label}\n" for r in ROWS[n * 1000 :][:1000])]
    ).encode()
    for n in range(6)
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, headers = self.server, {}
        whole, start, act = site.files[self.path], 0, site.act(self.path)
        site.asked.append((self.path, self.headers["Range"]))
        if isinstance(act, tuple):
            return self.answer(*act, b"", 0)
        tag = f'"{digest(whole.hex())}"'
        headers |= {"ETag": tag} if site.has_tags else {}
        if self.headers["Range"] and site.knows_ranges and self.headers["If-Range"] in (None, tag):
            start = int(self.headers["Range"][6:-1])
            headers["Content-Range"] = f"bytes {start}-{len(whole) - 1}/{len(whole)}"
        body = whole[start:]
        if site.compresses and "gzip" in self.headers["Accept-Encoding"]:
            body, headers["Content-Encoding"] = gzip.compress(body, 0), "gzip"
        sent = min(len(body), 20_000) if act == "cut" else len(body)
        site.whole[self.path] += sent == len(body)
        return self.answer(206 if start else 200, headers, body, sent)

    def answer(self, status, headers, body, sent):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:sent])

    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("AFFECTPREP_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("AFFECTPREP_MIRROR", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.files, site.asked, site.whole, site.waits = dict(FILES), [], Counter(), []
        site.knows_ranges, site.has_tags, site.compresses = True, True, False
        monkeypatch.setattr(
            download, "time", SimpleNamespace(time=time.time, sleep=site.waits.append)
        )
        changes = {
            "files": ["{0..5}.csv"],
            "origin": f"http://127.0.0.1:{site.server_port}/",
            "options": {"text": "text", "label": "label"},
            "count": len(ROWS),
            "fingerprint": fingerprint(ROWS)[0],
        }
        site.source = sources()["iac"].model_copy(update=changes)
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        yield site
        site.shutdown()


def in_turn(path, *acts):
    left = list(acts)
    return lambda asked: left.pop(0) if asked == path and left else "whole"


@pytest.mark.parametrize("kind", ["ranges", "no ranges", "no tags", "compressed"])
@pytest.mark.parametrize("seed", range(3))
def test_it_gets_through_and_fetches_no_finished_file_twice(site, tmp_path, kind, seed):
    rng, acts = (
        random.Random(seed),
        ["whole", "cut", "cut", (429, {"Retry-After": 30}), (429, {}), (502, {})],
    )
    site.act, site.knows_ranges = lambda path: rng.choice(acts), kind != "no ranges"
    site.has_tags, site.compresses = kind != "no tags", kind == "compressed"
    for _ in range(20):  # a user runs it again when it gives up
        try:
            folder = fetch(site.source)
            break
        except UserError as error:
            assert "Run it again later" in str(error) or "Nothing was kept" in str(error)
    assert list(read(site.source, folder)) == ROWS
    assert site.whole == dict.fromkeys(FILES, 1)
    assert {f"/{file.name}" for file in tmp_path.rglob("*") if file.is_file()} == {
        *FILES,
        "/iac.lock",
    }


def test_a_file_that_is_always_cut_arrives_by_ranges(site):
    site.act = lambda path: "cut"
    assert list(read(site.source, fetch(site.source))) == ROWS
    assert site.asked[:2] == [("/0.csv", None), ("/0.csv", "bytes=16384-")]


@pytest.mark.parametrize("as_date", [False, True])
def test_it_waits_as_told_and_says_why(site, caplog, as_date):
    told = formatdate(time.time() + 70, usegmt=True) if as_date else 70
    site.act = in_turn("/2.csv", (429, {"Retry-After": told}))
    fetch(site.source)
    assert site.waits == [pytest.approx(70, abs=5)]
    assert "limits how fast we may ask. Waiting" in caplog.text


def test_a_long_wait_stops_it_and_the_next_run_goes_on(site):
    site.act = in_turn("/3.csv", "cut", (429, {"Retry-After": 7200}))
    with pytest.raises(UserError, match="(?s)wants us to wait 2.0 h.*What has come is kept"):
        fetch(site.source)
    site.asked.clear()
    assert list(read(site.source, fetch(site.source))) == ROWS
    assert site.asked == [("/3.csv", "bytes=16384-"), ("/4.csv", None), ("/5.csv", None)]


@pytest.mark.parametrize("has_tags", [True, False])
def test_two_editions_of_a_file_are_never_joined(site, tmp_path, has_tags):
    site.act, site.has_tags = in_turn("/0.csv", "cut", (403, {})), has_tags
    address, target = site.source.address("0.csv"), tmp_path / "file"
    with pytest.raises(UserError, match="answered 403"):
        download.download(address, target)
    site.files["/0.csv"] = FILES["/1.csv"] + b"more" * (not has_tags)
    download.download(address, target)
    assert target.read_bytes() == site.files["/0.csv"]


def test_a_bad_file_is_not_kept_for_the_next_run(site):
    site.act, site.files["/4.csv"] = lambda path: "whole", FILES["/4.csv"].replace(b",a", b",b")
    with pytest.raises(UserError, match="(?s)was altered.*Nothing was kept"):
        fetch(site.source)
    site.files = FILES
    assert list(read(site.source, fetch(site.source))) == ROWS
