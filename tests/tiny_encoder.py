"""A BERT of random weights that knows the tiny study's words, and its arithmetic in NumPy."""

import json

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax
from tokenizers import BertWordPieceTokenizer

from tests import tiny

WIDTH, HEADS, LAYERS = 64, 2, 2
WORDS = [
    *"[PAD] [UNK] [CLS] [SEP] [MASK] the was not we , . ! positive negative".split(),
    *tiny.THINGS,
    *(word for words in tiny.OPINIONS.values() for word in words),
]


def write(folder, seed=0):
    rng = np.random.default_rng(seed)
    tables = {"word": len(WORDS), "position": 512, "token_type": 2}
    weights = {
        f"embeddings.{name}_embeddings.weight": rng.normal(
            0, 1 if name == "word" else 0.1, (rows, WIDTH)
        )
        for name, rows in tables.items()
    }
    norms = ["embeddings.LayerNorm"]
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
        dense = "attention.self.query attention.self.key attention.self.value"
        for name in f"{dense} attention.output.dense intermediate.dense output.dense".split():
            weights[f"{layer}.{name}.weight"] = rng.normal(0, 0.1, (WIDTH, WIDTH))
            weights[f"{layer}.{name}.bias"] = rng.normal(0, 0.1, WIDTH)
    for name in norms:
        weights[f"{name}.weight"], weights[f"{name}.bias"] = rng.normal([[1], [0]], 0.1, (2, WIDTH))
    weights["pooler.dense.weight"], weights["pooler.dense.bias"] = np.eye(WIDTH), np.zeros(WIDTH)
    folder.mkdir()
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "num_attention_heads": HEADS}
    sizes = {
        "vocab_size": len(WORDS),
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "max_position_embeddings": 512,
    }
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": LAYERS} | sizes))
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    BertWordPieceTokenizer(vocabulary).save(str(folder / "tokenizer.json"))
    return folder


def exact_vector(folder, words):
    return np.concatenate([states.mean(axis=0) for states in exact_states(folder, words)])


def exact_states(folder, words):
    """Of each layer."""
    weights = load_file(folder / "model.safetensors")

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    ids = [WORDS.index(word) for word in ["[CLS]", *words, "[SEP]"]]
    rows = {"word": ids, "position": range(len(ids)), "token_type": [0]}
    x = norm(
        sum(weights[f"embeddings.{n}_embeddings.weight"][r] for n, r in rows.items()), "embeddings"
    )
    states = []
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        q, k, v = (
            np.stack(np.hsplit(dense(x, f"{layer}.attention.self.{name}"), HEADS))
            for name in ("query", "key", "value")
        )
        attended = np.hstack(softmax(q @ k.mT / (WIDTH / HEADS) ** 0.5, axis=-1) @ v)
        x = norm(
            x + dense(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output"
        )
        wide = dense(x, f"{layer}.intermediate.dense")
        wide *= (1 + erf(wide / 2**0.5)) / 2
        x = norm(x + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
        states.append(x)
    return states
