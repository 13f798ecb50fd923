"""A BERT, DistilBERT or RoBERTa in Hugging Face's layout, as keras-hub and `tokenizers` read it."""

import json
import shutil
from pathlib import Path
from typing import Any

from affectprep.errors import UserError
from affectprep.files import link

BACKBONES = {
    "bert": "BertBackbone",
    "distilbert": "DistilBertBackbone",
    "roberta": "RobertaBackbone",
}
WEIGHTS = "model.safetensors"
GELUS = "gelu", "gelu_new", "gelu_pytorch_tanh"
# keras-hub computes these whatever config.json says.
USUAL = {"hidden_act": GELUS, "activation": GELUS, "position_embedding_type": ("absolute",)}


def family(config: Path, name: object) -> str:
    try:
        settings = json.loads(config.read_bytes())
        found = settings["model_type"]
    except OSError, ValueError, KeyError, TypeError:
        raise UserError(f"{name} needs config.json, with the key model_type.") from None
    if found not in BACKBONES:
        raise UserError(
            f"{name} is a model of the type '{found}', not a BERT, DistilBERT or RoBERTa."
        )
    for key, usual in USUAL.items():
        if settings.get(key, usual[0]) not in usual:
            raise UserError(f"{name} has the {key} '{settings[key]}', and needs '{usual[0]}'.")
    return str(found)


def take(origin: Path, folder: Path, name: object, may_link: bool) -> None:
    kind = family(origin / "config.json", name)
    weights = [*origin.glob(WEIGHTS)] or sorted(origin.glob("model-*-of-*.safetensors"))
    vocabularies = [f for f in (origin / "vocab.txt", origin / "tokenizer.json") if f.is_file()]
    if not (weights and vocabularies):
        raise UserError(f"{name} needs {WEIGHTS}, and vocab.txt or tokenizer.json.")
    if kind != "bert" or weights != [origin / WEIGHTS]:
        _rewrite(kind, weights, folder / WEIGHTS)
        weights = []
    for file in [*weights, *origin.glob("*config.json"), vocabularies[0]]:
        (link if may_link else shutil.copyfile)(file, folder / file.name)


def _rewrite(kind: str, shards: list[Path], target: Path) -> None:
    """keras-hub wants the names' prefix, and has no place for RoBERTa's one type of segment."""
    from safetensors.numpy import load_file, save_file

    weights = {
        f"{kind}.{name.removeprefix(f'{kind}.')}": values
        for shard in shards
        for name, values in load_file(shard).items()
    }
    segments = weights.pop("roberta.embeddings.token_type_embeddings.weight", None)
    if segments is not None:
        weights["roberta.embeddings.position_embeddings.weight"] += segments[0]
    save_file(weights, target)


def load_backbone(folder: Path) -> Any:
    return backbone_class(family(folder / "config.json", folder)).from_preset(str(folder.resolve()))


def backbone_class(kind: str) -> Any:
    from keras_hub import models

    return getattr(models, BACKBONES[kind])


def load_tokenizer(folder: Path, word_by_word: bool = False) -> Any:
    """RoBERTa tells a word's start by the space before it, which a word alone must be given."""
    from tokenizers import BertWordPieceTokenizer, Tokenizer, pre_tokenizers

    if (folder / "vocab.txt").exists():
        file = folder / "tokenizer_config.json"
        lowercase = (json.loads(file.read_bytes()) if file.exists() else {}).get(
            "do_lower_case", True
        )
        written = BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lowercase).to_str()
    else:
        written = (folder / "tokenizer.json").read_text("utf-8")
    tokenizer = Tokenizer.from_str(written)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if word_by_word and isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel):
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    return tokenizer


def inputs_of(backbone: Any, ids: Any, is_real: Any) -> dict[str, Any]:
    given = {"token_ids": ids, "segment_ids": 0 * ids, "padding_mask": is_real}
    return {name: given[name] for name in backbone.input}
