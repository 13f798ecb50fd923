"""Masked-word and next-sentence pretraining."""

from collections.abc import Callable, Iterator
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any

import keras
import numpy as np

from affectprep.embeddings.base import Training
from affectprep.embeddings.bert import start, wordpiece
from affectprep.embeddings.bert.examples import Example, as_arrays, masked, packed, sentence_pairs
from affectprep.embeddings.bert.features import Features
from affectprep.embeddings.bert.model import Pretrainer, backbone_of
from affectprep.embeddings.bert.settings import BertSettings
from affectprep.embeddings.neural import pretraining
from affectprep.embeddings.neural.seeding import skipgram_vectors
from affectprep.embeddings.neural.steps import RiseAndFall, optimizer_of
from affectprep.embeddings.vectors import frequent
from affectprep.files import write_text
from affectprep.text.tokens import Tokens

WEIGHTS, VOCABULARY = "backbone.npz", "vocab.txt"


def train(job: Training[BertSettings]) -> dict[str, Any]:
    settings = job.settings
    vocabulary = wordpiece.train_vocabulary(job.corpus.counts, settings.vocabulary)
    write_text(job.folder / VOCABULARY, "\n".join(vocabulary) + "\n")
    tokenizer = wordpiece.tokenizer_of(vocabulary)

    tokens_a_step = settings.batch * settings.length
    steps = ceil(settings.tokens / tokens_a_step)
    devices = pretraining.start(settings, job.seed, job.threads)
    with devices.scope():
        model = build(settings, len(vocabulary), steps)
        if settings.head_start:
            model.bias.assign(pretraining.log_frequencies(_piece_counts(job, tokenizer)))
            start.attend_to_neighbours(model.backbone, settings.from_skipgram)
        if settings.from_skipgram:
            start.know_meanings(model.backbone, _piece_vectors(job, tokenizer))
    facts = pretraining.pretrain(model, partial(_rounds, job, tokenizer), steps, tokens_a_step, job)
    pretraining.save_weights(job.folder / WEIGHTS, model.backbone)
    return (
        facts
        | _held_out_losses(job, model, tokenizer)
        | {"parameters": model.backbone.count_params(), "devices": devices.count}
    )


def load(settings: BertSettings, folder: Path) -> Features:
    vocabulary = (folder / VOCABULARY).read_text("utf-8").split("\n")[:-1]
    backbone = backbone_of(settings, len(vocabulary))
    pretraining.load_weights(folder / WEIGHTS, backbone)
    tokenizer = wordpiece.tokenizer_of(vocabulary)
    return Features(
        backbone, tokenizer, settings.feature_layers, settings.width, settings.first_layer
    )


def build(settings: BertSettings, vocabulary: int, steps: int) -> Pretrainer:
    model = Pretrainer(settings, vocabulary)
    rate = RiseAndFall(settings.learning_rate, max(1, round(settings.warmup * steps)), steps)
    optimizer = optimizer_of(
        keras.optimizers.AdamW,
        rate,
        settings.weight_decay,
        parts=settings.accumulate,
        epsilon=1e-6,
        global_clipnorm=1.0,
    )
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    model.compile(optimizer)
    optimizer.build(model.trainable_variables)
    return model


def _examples(
    block: Tokens, tokenizer: Any, settings: BertSettings, rng: np.random.Generator
) -> list[Example]:
    pieces, starts = wordpiece.pieces(tokenizer, block.types, block.ids)
    if not settings.next_sentence:
        return list(packed(pieces, settings.length))
    return list(
        sentence_pairs(pieces, starts[block.sentences], block.documents, settings.length, rng)
    )


def _batches(
    settings: BertSettings, examples: list[Example], vocabulary: int, rng: np.random.Generator
) -> pretraining.Arrays:
    """Every chosen piece of a batch weighs the same, however its rows are then shared out."""
    arrays = masked(as_arrays(examples, settings.length), settings.masking, vocabulary, rng)
    chosen = arrays["chosen"].reshape(-1, settings.batch, arrays["chosen"].shape[1])
    chosen /= chosen.sum(axis=(1, 2), keepdims=True) / settings.batch
    return arrays


def on_made_up_text(
    settings: BertSettings, steps: int, devices: int
) -> tuple[Any, pretraining.Arrays]:
    """An untrained model, and batches for it."""
    rng = np.random.default_rng(0)
    pieces = pretraining.made_up(
        steps * settings.batch * (settings.length - 2), len(wordpiece.SPECIAL), settings.vocabulary
    )
    examples = list(packed(pieces, settings.length))
    return build(settings, settings.vocabulary, steps), _batches(
        settings, examples, settings.vocabulary, rng
    )


def _rounds(
    job: Training[BertSettings], tokenizer: Any, steps: int
) -> Iterator[Callable[[int], pretraining.Arrays]]:
    """The pieces to hide are drawn anew on each pass."""
    settings, held = job.settings, []

    def batches(examples: list[Example], seed: int, steps: int) -> pretraining.Arrays:
        some, size = examples[: steps * settings.batch], tokenizer.get_vocab_size()
        return _batches(settings, some, size, np.random.default_rng(seed))

    for block, rng in pretraining.epochs(job.corpus, job.seed):
        examples = _examples(block, tokenizer, settings, rng)
        for index in rng.permutation(len(examples)):
            held.append(examples[index])
            if len(held) == steps * settings.batch:
                yield partial(batches, held, int(rng.integers(2**63)))
                held = []


def _held_out_losses(
    job: Training[BertSettings], model: Pretrainer, tokenizer: Any
) -> dict[str, float]:
    """Per hidden piece, all of them really hidden, beside the loss of their bare frequencies."""
    settings, size, rng = job.settings, tokenizer.get_vocab_size(), np.random.default_rng(0)
    if not (examples := _examples(pretraining.held_out(job.corpus), tokenizer, settings, rng)):
        return {}
    examples = [
        examples[i % len(examples)]
        for i in range(-(-len(examples) // settings.batch) * settings.batch)
    ]
    batch = masked(as_arrays(examples, settings.length), 0.15, size, rng, hide_all=True)
    chosen = batch["chosen"] > 0
    losses = model.predict(batch, batch_size=settings.batch, verbose=0)
    return pretraining.beside_unigrams(
        "BERT",
        float(losses[chosen].mean()),
        _piece_counts(job, tokenizer),
        batch["answers"][chosen],
    )


def _piece_vectors(job: Training[BertSettings], tokenizer: Any) -> np.ndarray:
    counts = frequent(job.corpus.counts, 2)
    pieces, starts = wordpiece.pieces(tokenizer, list(counts), np.arange(len(counts)))
    shape = tokenizer.get_vocab_size(), job.settings.width
    return skipgram_vectors(job, counts, pieces, starts, shape)


def _piece_counts(job: Training[BertSettings], tokenizer: Any) -> np.ndarray:
    return wordpiece.piece_counts(tokenizer, pretraining.training_counts(job.corpus))
