"""A BERT that others trained, in Hugging Face's layout."""

import json
import shutil
from pathlib import Path

from affectprep.embeddings import Contextual
from affectprep.embeddings.settings import PretrainedBert
from affectprep.errors import UserError
from affectprep.files import link


def take(settings: PretrainedBert, origin: Path, folder: Path) -> None:
    name, weights = settings.name or origin, sorted(origin.glob("model*.safetensors*"))
    if not weights or not all((origin / file).is_file() for file in ("config.json", "vocab.txt")):
        raise UserError(f"{name} needs config.json, vocab.txt and model.safetensors.")
    if (kind := json.loads((origin / "config.json").read_bytes()).get("model_type")) != "bert":
        raise UserError(f"{name} is a model of the type '{kind}', not a BERT.")
    for file in [*weights, *origin.glob("*config.json"), origin / "vocab.txt"]:
        # A user's folder may be edited in place, which a link would pass on.
        (shutil.copyfile if settings.path else link)(file, folder / file.name)


def load(settings: PretrainedBert, folder: Path) -> Contextual:
    from keras_hub.models import BertBackbone
    from tokenizers import BertWordPieceTokenizer

    from affectprep.embeddings.bert_features import Features

    options = folder / "tokenizer_config.json"
    lowercase = (
        json.loads(options.read_bytes()).get("do_lower_case", True) if options.exists() else True
    )
    tokenizer = BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lowercase)
    return Features(
        BertBackbone.from_preset(str(folder.resolve())), tokenizer, settings.feature_layers
    )
