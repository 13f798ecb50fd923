import json
import shutil
import sys

import numpy as np
import pytest
from onnx import parser
from safetensors.numpy import load_file, save_file

from affectprep.classifiers.encoder import Encoder
from affectprep.embeddings.sentences import SentenceEncoder
from affectprep.embeddings.sentences.converting import cached_encoder, convert
from affectprep.errors import UserError
from tests import tiny, tiny_encoder

TEXTS = list(dict.fromkeys(tiny.forum(40)))


def converted(origin, folder, **options):
    (folder := folder / "converted").mkdir()
    convert(origin, folder, origin)
    return SentenceEncoder(folder, **options)


def test_it_computes_what_bert_does_but_for_rounding(encoder, tmp_path):
    words = "the film was not good !".split()
    ours, other = converted(encoder, tmp_path).vectors([" ".join(words), "the film was good !"], 99)
    exact = tiny_encoder.exact_vector(encoder, words)
    assert np.linalg.norm(ours - exact) < 0.03 * np.linalg.norm(exact)
    assert np.linalg.norm(other - exact) > 0.2 * np.linalg.norm(exact)


def test_a_vector_depends_on_no_other_text(encoder, tmp_path):
    model = converted(encoder, tmp_path, threads=2)
    alone = np.concatenate([model.vectors([text], 128) for text in TEXTS])
    assert (model.vectors(["", *TEXTS[::-1], "film " * 999], 128)[1:-1] == alone[::-1]).all()


def test_a_long_text_loses_its_middle(encoder, tmp_path):
    long, short = f"bad {'film ' * 600}we was not good !", "bad we was not good !"
    assert np.ptp(converted(encoder, tmp_path).vectors([long, short], 8), axis=0).max() == 0


def test_texts_with_the_same_pieces_are_read_once(encoder, tmp_path):
    model = converted(encoder, tmp_path, remembers=True)
    model.vectors(["Good film!", "good film !"], 128)
    model.vectors(["GOOD FILM!", "bad"], 128)
    assert model.pieces_read == 5 + 3


def test_roberta_counts_positions_from_after_its_padding(encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "roberta")
    weights, name = load_file(folder / "model.safetensors"), "embeddings.position_embeddings.weight"
    weights[name] = np.roll(weights[name], 2, axis=0)
    save_file({f"roberta.{k}": v for k, v in weights.items()}, folder / "model.safetensors")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(
        json.dumps(config | {"model_type": "roberta", "pad_token_id": 1})
    )
    assert (
        converted(folder, folder).vectors(TEXTS, 99)
        == converted(encoder, tmp_path).vectors(TEXTS, 99)
    ).all()


def test_any_other_model_is_taken_as_onnx(encoder, tmp_path):
    (tmp_path / "onnx").mkdir()
    shutil.copy(encoder / "tokenizer.json", tmp_path)
    graph = """<ir_version: 8, opset_import: ["" : 11]>
        ids (int64[1, n] input_ids, int64[1, n] attention_mask) => (float[1, n, 1] states) {
            masked = Mul(input_ids, attention_mask)
            numbers = Cast<to = 1>(masked)
            states = Unsqueeze<axes = [2]>(numbers)
        }"""
    (tmp_path / "onnx/model.onnx").write_bytes(parser.parse_model(graph).SerializeToString())
    assert converted(tmp_path, tmp_path).vectors(["the was"], 8).tolist() == [[(2 + 5 + 6 + 3) / 4]]


@pytest.mark.parametrize("name", ["tokenizer.json", "model.safetensors", "config.json"])
@pytest.mark.parametrize("content", [None, b"{"], ids=["missing", "damaged"])
def test_a_bad_folder_is_named(encoder, tmp_path, name, content):
    folder = shutil.copytree(encoder, tmp_path / "mine")
    (folder / name).write_bytes(content) if content else (folder / name).unlink()
    with pytest.raises(UserError, match="mine"):
        converted(folder, tmp_path)


def test_the_runtime_is_told_to_report_to_nobody(encoder, tmp_path):
    """It reads that setting as it is imported."""
    script = f"""
import os, pathlib, sys
def check(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(check)
from affectprep.embeddings.sentences import SentenceEncoder
SentenceEncoder(pathlib.Path({str(encoder)!r})).vectors(["a"], 8)
"""
    env = {k: v for k, v in tiny.environment().items() if k != "ORT_DISABLE_TELEMETRY"}
    assert tiny.command(sys.executable, "-c", script, env=env).stdout == "1\n"


@pytest.mark.skipif(not tiny.EVERYTHING, reason="downloads a model; set AFFECTPREP_TEST_ALL=1")
def test_the_default_encoder_knows_a_paraphrase():
    texts = ["I adored this film.", "A wonderful movie, I loved it.", "The train leaves at noon."]
    first, like, unlike = SentenceEncoder(cached_encoder(Encoder().encoder)).vectors(texts, 128)
    assert np.linalg.norm(first - like) < 0.8 * np.linalg.norm(first - unlike)
