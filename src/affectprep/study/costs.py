"""What a job takes: time on one slow core, memory and disk. See docs/benchmarks.md."""

from dataclasses import dataclass
from math import ceil
from typing import Any

from affectprep.study.store import Entry

START = 1.0  # seconds for a job to start
BLOCK = 4.3  # million words that a text job holds at once
FLOPS = {"cpu": 37e9, "gpu": 50e12, "tpu": 50e12}  # a second; the accelerators' are assumed
OVERHEAD = 0.9e6  # what a token costs ELMo or BERT besides its parameters, as if more of them
WORK = {  # relative to gensim's CBOW; for the skip-grams, at a window of five
    "cbow": {"gensim": 1, "numba": 0.35},
    "skipgram": {"gensim": 3.4, "numba": 0.8},
    "fasttext-cbow": {"gensim": 2.2, "numba": 1.15},
    "fasttext-skipgram": {"gensim": 4.5, "numba": 0.95},
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory_mb: float
    disk_mb: float
    at_worst: int = 1  # times as long

    def minutes(self, threads: int, attempt: int) -> int:
        """To ask a scheduler for: with room for a slower node, and doubled on each retry."""
        return ceil((10 + 3 * self.at_worst * self.seconds / 60 / threads) * 2 ** (attempt - 1))

    def megabytes(self, attempt: int) -> int:
        return ceil(self.memory_mb * 1.5 ** (attempt - 1))


CELL = Cost(START, 700, 0.1)


def threads(entry: Entry) -> int:
    if entry.stage in ("embeddings", "features") and (
        entry.stage == "features" or not entry.job["model"].pretrained
    ):
        return int(entry.job["model"].threads)
    return int(getattr(entry.job.get("classifier"), "threads", 1))


def accelerators(entry: Entry) -> int:
    if entry.device == "cpu":
        return 0
    return int(getattr(entry.job["model"], "devices", 1)) if entry.stage == "embeddings" else 1


def cost(entry: Entry) -> Cost:
    millions = entry.words / 1e6
    held = min(millions, BLOCK)
    vocabulary = _types(entry.words) / 1e6
    seconds: float
    memory: float
    disk: float
    match entry.stage:
        case "sources" if not entry.words:  # language data or a pretrained model
            seconds, memory, disk = 5, 600, 450 if "hub" in entry.settings else 10
        case "sources":
            seconds, memory, disk = (
                1 + 0.4 * millions,
                300 + 40 * min(millions, 12),
                5 + 3 * millions,
            )
        case "lexicons":
            seconds, memory, disk = 30, 900, 66
        case "texts":
            is_dataset = entry.settings["kind"] == "dataset"
            seconds, memory, disk = (
                0.5 * millions,
                300 + 50 * (millions if is_dataset else min(millions * entry.shards, BLOCK)),
                6.3 * millions,
            )
        case "splits":
            seconds, memory, disk = 0.4 * millions, 250 + 60 * millions, 0.1 + 0.3 * millions
        case "annotated":
            seconds, memory, disk = (
                1 + 3 * millions,
                400 + 110 * held + 200 * vocabulary,
                7 * millions,
            )
        case "tokens":
            steps = len(entry.job["recipe"].factors)
            seconds = 0.2 * steps + 0.08 * steps * millions
            memory, disk = 400 + 110 * held + 200 * vocabulary, 6 * millions
        case "audits" | "statistics":
            seconds, memory, disk = 0.1 * millions, 300 + 60 * held + 400 * vocabulary, 0.01
        case "cooccurrences":
            seconds, memory, disk = (
                1 + 0.5 * millions,
                500 + entry.job["memory_mb"],
                10 * _pairs(entry.words) / 1e6,
            )
        case "embeddings":
            seconds, memory, disk = _embedding(entry.job["model"], entry.words)
        case "probes":
            seconds, memory, disk = 2, 600, 0.01
        case "features":
            model, tokens = entry.job["model"], 1.2 * entry.words * _share_used(entry)
            seconds = 10 + 2 * 1.3 * tokens * (_parameters(model) + OVERHEAD) / FLOPS[model.device]
            memory, disk = 2000 + 12e-6 * _parameters(model), 2e-6 * tokens * model.dimensions
        case _:
            seconds, memory, disk = _run(entry)
    # One shard reads all of a file that cannot be parted.
    return Cost(START + seconds, memory, disk, entry.shards if entry.stage == "texts" else 1)


def _embedding(model: Any, words: int) -> tuple[float, float, float]:
    if model.pretrained:
        return 60, 4000, 500
    table = (
        4e-6 * _types(words) / max(1, getattr(model, "min_count", 1)) ** 0.65 * model.dimensions
    )  # MB
    text = 500 + 100 * min(words / 1e6, BLOCK) + 200e-6 * _types(words)
    if model.type == "glove":
        updates = _pairs(words) * model.epochs
        return (
            3 + updates * (80 + 2 * model.dimensions) * 1e-9,
            text + 6 * table + model.memory_mb,
            table,
        )
    if model.contextual:
        tokens = model.tokens or 1.2 * words * model.epochs
        size = _parameters(model)
        softmax = (
            model.vocabulary * model.dimensions
            if model.type == "bert"
            else min(model.max_vocabulary, _types(words) / 2) * model.projection
        )
        steps = model.batch * (
            model.length * model.layers * model.dimensions * 30
            if model.type == "bert"
            else model.unroll
            * (model.layers * model.cells * 40 + sum(model.filters) * 150 + 4 * model.negatives)
        )
        activations = 4e-6 * steps if model.device == "cpu" else 0
        return (
            30 + 6 * tokens * (size + OVERHEAD) / FLOPS[model.device] / model.devices,
            text + 1500 + 20e-6 * (size + softmax) + activations,
            4e-6 * (size + softmax * (model.type == "bert")),
        )
    work = WORK[model.type][model.backend] * (model.window / 5 if "skipgram" in model.type else 1)
    seconds = 2 + words * model.epochs * work * (1.3 + model.dimensions / 120) * 1e-6
    subwords = 1.5 * model.dimensions if model.type.startswith("fasttext") else 0
    return seconds, text + 3 * table + subwords, table + subwords / 20


def _run(entry: Entry) -> tuple[float, float, float]:
    classifier, split = entry.job["classifier"], entry.inputs["splits"][0].settings
    folds, millions = max(1, split["folds"]), 1.2 * entry.words / 1e6
    if "model" not in entry.job:
        seconds = 0 if classifier.type == "majority" else 2 + 2 * millions * folds
        return seconds, 400 + 100 * millions, 0.1 + millions
    model, units = entry.job["model"], classifier.units or 128
    epochs = min(classifier.epochs, 8)
    flops = 4 * units * (6 * units + (4 if model.contextual else 1.6) * model.dimensions)
    seconds = 1 + folds * epochs * 0.8e6 * millions * _share_used(entry) * flops / 25e9
    memory = 500 + 60 * millions + 12e-6 * _types(entry.words) * model.dimensions
    if model.contextual and "features" not in entry.inputs:
        seconds += folds * epochs * 2.6e6 * millions * _parameters(model) / FLOPS[model.device]
        memory += 2000 + 12e-6 * _parameters(model)
    if classifier.trainer == "keras":
        seconds, memory = 15 + 5 * seconds, memory + 1800
    return seconds, memory, 1 + millions


def _share_used(entry: Entry) -> float:
    """Of a dataset's rows, under a limit on training rows."""
    split = entry.inputs["splits"][0]
    source = split.inputs["text"][0].inputs.get("source")
    rows = source[0].settings["count"] if source else entry.words / 20
    return min(1.0, 0.1 + (split.settings["train_rows"] or rows) / max(rows, 1))


def _parameters(model: Any) -> float:
    """Those that every token passes through."""
    if model.type == "elmo":
        filters = sum(model.filters)
        return (
            2 * model.highways * filters**2
            + filters * model.projection
            + 18 * model.layers * model.cells * model.projection
        )
    return 12 * getattr(model, "layers", 12) * model.dimensions**2


def _types(words: int) -> float:
    """By Heaps' law."""
    return 10 * words**0.58


def _pairs(words: int) -> float:
    """Distinct pairs of words within ten of each other."""
    return 70 * words**0.77
