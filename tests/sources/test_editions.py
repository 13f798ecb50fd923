"""A source with no fingerprint is known by its content."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from affectprep.errors import UserError
from affectprep.sources.raw import read_documents
from affectprep.sources.records import sources
from affectprep.study.plan import Plan
from tests import tiny

SSWE = tiny.config(models=["sswe"], tables={"main": {"controls": False}}, claims={}, replicates=1)
CELL = "results/tiny/cells/main/sswe/pretrained/reviews.json"


@pytest.fixture
def mirror(project, monkeypatch):
    monkeypatch.setenv("AFFECTPREP_MIRROR", str(project / "mirror"))
    monkeypatch.setenv("AFFECTPREP_CACHE", str(project / "cache"))
    return project / "mirror"


def write_sswe(mirror, sign=1, others=137_000):
    (mirror / "sswe").mkdir(parents=True, exist_ok=True)
    lines = [f"{word}\t{sign}\n" for word in tiny.OPINIONS["positive"]]
    (mirror / "sswe/sswe-u.txt").write_text("".join(lines + [f"w{i}\t1\n" for i in range(others)]))


@pytest.mark.parametrize("name", [name for name, s in sources().items() if not s.fingerprint])
def test_other_content_is_another_entry(mirror, name):
    keys = []
    for content in ("one", "two", "one"):
        for file in sources()[name].file_names():
            (mirror / name).mkdir(parents=True, exist_ok=True)
            (mirror / name / file).write_text(content)
        keys.append(Plan.of(tiny.config()).entries.source(name).key)
    assert keys[0] == keys[2] != keys[1]


def test_a_cut_off_file_is_refused(mirror):
    write_sswe(mirror, others=14)
    with pytest.raises(UserError, match="it has 20 words"):
        tiny.run(SSWE)


def test_replaced_files_win_over_the_cache(mirror):
    by_hand = Path("cache/by-hand/news")
    by_hand.mkdir(parents=True)
    for word in ("good", "evil"):
        for name in sources()["news"].file_names():
            (by_hand / name).unlink(missing_ok=True)
            (by_hand / name).write_text("content\n" + f"{word}\n" * 47_500)
        text = Plan.of(tiny.config()).entries.text("corpus", "news")
        tiny.build_all([text])
        assert set(read_documents(text.path)) == {word}


def test_a_download_is_known_by_its_content_also_once_it_is_gone(mirror, monkeypatch):
    write_sswe(mirror)
    tiny.write_config(SSWE)
    local = Plan.of(SSWE).default_cells[0].digest
    handler = partial(SimpleHTTPRequestHandler, directory=mirror)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("AFFECTPREP_MIRROR", f"http://127.0.0.1:{site.server_port}")
        assert tiny.planned(CELL)["fetch"] == 1
        assert not Path("cache/sources").exists()
        tiny.snakemake(CELL)
        site.shutdown()
    assert local in Path(CELL).read_text()
    shutil.rmtree("cache")
    shutil.rmtree("results/store/sources")
    assert tiny.planned(CELL) == {}
