"""From a model in Hugging Face's layout to a folder that `SentenceEncoder` reads."""

import json
import shutil
from pathlib import Path

from filelock import FileLock

from affectprep.embeddings.sentences import MODEL, TOKENIZER, VERSION, SentenceEncoder
from affectprep.errors import UserError
from affectprep.files import cache_folder, content_digest, digest, whole_folder
from affectprep.sources.fetch import fetch_model, is_of_berts_family
from affectprep.sources.records import Hub


def convert(origin: Path, folder: Path, name: object) -> None:
    """A model of BERT's family is written anew, to be three times as fast. Any other needs ONNX."""
    ready = [file for file in (origin / MODEL, origin / "onnx" / MODEL) if file.is_file()]
    is_known = is_of_berts_family(origin) and (origin / "model.safetensors").is_file()
    if not (origin / TOKENIZER).is_file() or not (ready or is_known):
        raise UserError(
            f"{name} is no encoder that can be read. It needs {TOKENIZER}, and either {MODEL} or,"
            " for a BERT, DistilBERT or RoBERTa, config.json and model.safetensors."
        )
    shutil.copyfile(origin / TOKENIZER, folder / TOKENIZER)
    try:
        if is_known:
            _write_graph(origin, folder)
        else:
            for file in ready[0].parent.glob(f"{MODEL}*"):  # large weights lie beside the graph
                shutil.copyfile(file, folder / file.name)
        SentenceEncoder(folder).vectors(["A test."], 8)
    except OSError:
        raise
    except Exception as error:  # the three libraries' errors share no base class
        raise UserError(f"{name} cannot be used as an encoder: {error!s:.300}") from error


def cached_encoder(origin: Path | Hub) -> Path:
    """For work outside a study. A model stays as first fetched, and then needs no network."""
    if isinstance(origin, Path):
        name, known_by = str(origin), content_digest(origin)
    else:
        name, known_by = origin.name, f"{origin.name}@{origin.revision}"
    folder = cache_folder() / "encoders" / digest([VERSION, known_by])
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with whole_folder(folder) as fresh:
                convert(origin if isinstance(origin, Path) else fetch_model(origin), fresh, name)
    return folder


def _write_graph(origin: Path, folder: Path) -> None:
    from safetensors.numpy import load_file

    from affectprep.embeddings.sentences.graph import encoder_graph

    config = json.loads((origin / "config.json").read_bytes())
    graph = encoder_graph(config, load_file(origin / "model.safetensors"))
    (folder / MODEL).write_bytes(graph.SerializeToString())
