"""From tokens to embeddings, and from those to features and probes."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np

from affectprep import embeddings
from affectprep.classifiers.inputs import word_lists
from affectprep.files import write_arrays
from affectprep.sources.splits import UNUSED, Splits
from affectprep.study.store import FILES, Entry
from affectprep.text.blocks import Corpus
from affectprep.text.tokens import offsets_of

TEXTS_AT_ONCE = 2048


def cooccur(entry: Entry, folder: Path, threads: int) -> None:
    from affectprep.embeddings.cooccurrence import count_shard

    shards = entry.shards_of("tokens")
    count_shard(
        Corpus(shards), Corpus([shards[entry.shard]]), folder, **entry.settings, **entry.job
    )


def embed(entry: Entry, folder: Path, threads: int) -> dict[str, Any] | None:
    model = entry.job["model"]
    module = embeddings.module_of(model)
    if model.pretrained:
        return module.take(
            model, entry.input("source") / FILES if entry.inputs else model.path, folder
        )
    # Named by the entry's digest, so those of other settings or other text are never found.
    checkpoints = entry.store / "checkpoints" / entry.key
    corpus, seed = Corpus(entry.shards_of("tokens")), entry.settings["seed"]
    facts = module.train(
        embeddings.Training(
            model, corpus, seed, threads, folder, checkpoints, entry.shards_of("prepared")
        )
    )
    shutil.rmtree(checkpoints, ignore_errors=True)
    return facts


def probe(entry: Entry, folder: Path, threads: int) -> dict[str, Any]:
    from affectprep.embeddings.probes import probes
    from affectprep.text.lexicons import Lexicons

    recipe = entry.job["recipe"]
    embedding = embeddings.load(entry.job["model"], entry.input("embedding"))
    return {"probes": probes(embedding, recipe, Lexicons(entry.input("lexicons"), recipe.lists))}


def features(entry: Entry, folder: Path, threads: int) -> dict[str, Any]:
    """Each token's vector, in float16. Rows that no fold uses get none."""
    embedding = embeddings.load(entry.job["model"], entry.input("embedding"), threads)
    used = (Splits.load(entry.input("splits")).roles != UNUSED).any(axis=0)
    texts = word_lists(Corpus(entry.shards_of("tokens")).whole())
    texts = [text if wanted else [] for text, wanted in zip(texts, used, strict=True)]
    offsets = offsets_of(np.array([len(text) for text in texts]))
    shape = embedding.features([["a"]]).shape[1:]
    # Written, not mapped: a full disk is then an error, and the pages do not count as memory.
    with (folder / "features.npy").open("wb") as file:
        header = {"descr": "<f2", "fortran_order": False, "shape": (int(offsets[-1]) + 1, *shape)}
        np.lib.format.write_array_header_1_0(file, header)
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            file.write(
                embedding.features(texts[start : start + TEXTS_AT_ONCE]).astype("<f2").tobytes()
            )
        file.write(np.zeros(shape, "<f2").tobytes())  # the placeholder
    write_arrays(folder / "offsets.npz", offsets=offsets)
    return {"embedding": entry.inputs["embedding"][0].contents()}
