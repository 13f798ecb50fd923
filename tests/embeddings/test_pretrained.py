import gzip
import json
import struct

import h5py
import numpy as np
import pytest

from affectprep.embeddings.base import embedding_types
from affectprep.errors import UserError
from affectprep.report.outputs import grids
from tests import tiny

BINARY = (
    b"2 2\n" + b"good " + struct.pack("<2f", 1, 2) + b"\nParis " + struct.pack("<2f", 3, -4) + b"\n"
)


def taken(tmp_path, kind, origin):
    settings = embedding_types()[kind](type=kind, **({"path": origin} if kind == "vectors" else {}))
    (tmp_path / "out").mkdir()
    settings.take(origin, tmp_path / "out")
    return settings.load(tmp_path / "out")


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("sswe", b"good\t1\t2\nParis\t3.0\t-4e0\n"),
        ("ewe", b"good 1 2\n. . . 5 6\nParis 3 -4\n"),
        ("vectors", "\ufeff3 2\r\ngood 1 2 \r\na\xa0b 0 0\r\nParis 3 -4\r\n".encode()),
        ("vectors", gzip.compress(b"good 1 2\nParis 3 -4\ngood 9 9\n", mtime=0)),
        ("vectors", BINARY),
    ],
)
def test_formats(tmp_path, kind, data):
    (tmp_path / "file").write_bytes(data)
    assert taken(tmp_path, kind, tmp_path / "file").vectors(
        ["good", "paris", "other"]
    ).tolist() == [[1, 2], [3, -4], [0, 0]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a 1 2\nb 1 2\nc 1\n", "line 3: expected a word and 2"),
        (b"a 1 2\nb nan 2\n", "line 2"),
        (b"3 2\na 1 2\n", "cut off"),
        (BINARY[:-6], "cut off"),
        (b"", "empty"),
    ],
)
def test_a_bad_file_is_named(tmp_path, data, message):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(UserError, match=message):
        taken(tmp_path, "vectors", tmp_path / "file")


def test_deepmoji(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/vocabulary.json").write_text(
        json.dumps({"good": 2, "CUSTOM_MASK": 0, "bad": 1})
    )
    with h5py.File(tmp_path / "in/deepmoji_weights.hdf5", "w") as file:
        file["embedding/embedding/embeddings:0"] = np.arange(6).reshape(3, 2)
    found = taken(tmp_path, "deepmoji", tmp_path / "in")
    assert (found.words, found.vectors(["good"]).tolist()) == (
        ["good", "bad"],
        [pytest.approx([0.9993293, 0.9999092])],
    )


def test_a_fasttext_model_keeps_its_subwords(tmp_path):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText(
        [line.split() for line in tiny.forum(50)], vector_size=4, bucket=100, workers=1
    )
    save_facebook_model(model, str(tmp_path / "model.bin"))
    found = taken(tmp_path, "vectors", tmp_path / "model.bin").vectors(["the", "unseen"])
    np.testing.assert_allclose(found, model.wv[["the", "unseen"]], atol=1e-6)


def test_a_file_fills_cells_and_other_baselines_are_not_run(project):
    signs = [
        (word, sign)
        for sign, words in zip((1, -1), tiny.OPINIONS.values(), strict=True)
        for word in words
    ]
    (project / "mine.vec").write_text(
        "".join(f"{word} {sign} 0\n" for word, sign in signs) + "not 0 1\n"
    )
    results = tiny.run(
        tiny.config(
            models={"mine": {"type": "vectors", "path": "mine.vec"}},
            tables__main__models=["sswe", "mine"],
        )
    )
    rows = {(model, row): value for model, row, value in grids(results, "main")[0].rows}
    assert rows["sswe", "pretrained"].text == "not run"
    assert rows["mine", "post"].number > 90
    assert ("mine", "pre") not in rows


def test_a_large_file_asks_for_memory_by_its_size(tmp_path):
    with (tmp_path / "big.bin").open("wb") as file:
        file.truncate(7 * 10**9)  # sparse
    cost = embedding_types()["vectors"](type="vectors", path=tmp_path / "big.bin").cost(0)
    assert cost.memory_mb > 3 * 7000
