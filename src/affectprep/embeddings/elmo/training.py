"""Train ELMo on a stream of shuffled sentences."""

from collections.abc import Callable, Iterator
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any

import keras
import numpy as np
from scipy.special import logsumexp

from affectprep.embeddings.base import Training
from affectprep.embeddings.elmo.features import Features
from affectprep.embeddings.elmo.model import Encoder, LanguageModel
from affectprep.embeddings.elmo.settings import ElmoSettings
from affectprep.embeddings.elmo.words import (
    END,
    MARKS,
    START,
    Vocabulary,
    numbers,
    spell,
    vocabulary_of,
)
from affectprep.embeddings.neural import pretraining
from affectprep.embeddings.neural.seeding import skipgram_vectors
from affectprep.embeddings.neural.steps import optimizer_of
from affectprep.embeddings.vectors import frequent
from affectprep.files import pack_words, read_arrays, unpack_words, write_arrays
from affectprep.text.tokens import Tokens, offsets_of, ranges

WEIGHTS, WORDS = "encoder.npz", "words.npz"


def train(job: Training[ElmoSettings]) -> dict[str, Any]:
    settings, counts = job.settings, job.corpus.counts
    common = list(frequent(counts, settings.min_count))[: settings.max_vocabulary - len(MARKS)]
    vocabulary = vocabulary_of(common)
    devices = pretraining.start(settings, job.seed, job.threads)
    with devices.scope():
        model = build(settings, len(vocabulary), devices.count)
        if settings.from_skipgram:
            _start_from_skipgram(job, model, common)
            write_arrays(job.folder / WORDS, words=pack_words(common))

    tokens_a_step = settings.batch * settings.unroll
    steps = ceil((settings.tokens or settings.epochs * sum(counts.values())) / tokens_a_step)
    facts = pretraining.pretrain(
        model, partial(_rounds, job, vocabulary), steps, tokens_a_step, job
    )
    pretraining.save_weights(job.folder / WEIGHTS, model.encoder)
    return (
        facts
        | _held_out_losses(job, model, vocabulary)
        | {"parameters": model.encoder.count_params(), "devices": devices.count}
    )


def _start_from_skipgram(
    job: Training[ElmoSettings], model: LanguageModel, words: list[str]
) -> None:
    """The characters' network is too small to hold the words' vectors, so they get a table."""
    vocabulary, width = vocabulary_of(words), job.settings.projection
    counts, one_each = {word: job.corpus.counts[word] for word in words}, np.arange(len(words) + 1)
    shape = len(vocabulary), width
    vectors = skipgram_vectors(job, counts, numbers(words, vocabulary), one_each, shape)
    model.encoder.table.assign(vectors)
    model.softmax.assign(vectors * width**-0.5)
    spelling = model.encoder.words.layers[0].projection.kernel
    spelling.assign(spelling * 0.1)  # so that it does not drown them at first
    seen = _counts_of(job, vocabulary)
    seen[[vocabulary[START], vocabulary[END]]] = seen.sum() / 25  # a sentence's usual length
    model.softmax_bias.assign(pretraining.log_frequencies(seen))


def _counts_of(job: Training[ElmoSettings], vocabulary: Vocabulary) -> np.ndarray:
    seen = pretraining.training_counts(job.corpus)
    return np.bincount(numbers(list(seen), vocabulary), list(seen.values()), len(vocabulary))


def build(settings: ElmoSettings, vocabulary: int, devices: int = 1) -> LanguageModel:
    rows = settings.batch // devices if keras.backend.backend() == "tensorflow" else settings.batch
    model = LanguageModel(settings, vocabulary, rows)
    # The original sums the loss over a row's steps, with accumulators from 1 and a clip at 10.
    # These are the same updates for the mean loss.
    scale = settings.unroll
    optimizer = optimizer_of(
        keras.optimizers.Adagrad, settings.learning_rate, 1 / scale**2, global_clipnorm=10 / scale
    )
    model.compile(optimizer)
    optimizer.build(model.trainable_variables)
    return model


def load(settings: ElmoSettings, folder: Path) -> Features:
    words = unpack_words(read_arrays(folder / WORDS)["words"]) if settings.from_skipgram else []
    vocabulary = vocabulary_of(words)
    encoder = Encoder(settings, len(vocabulary))
    pretraining.load_weights(folder / WEIGHTS, encoder)
    return Features(settings, encoder, vocabulary)


def batches(
    characters: np.ndarray, ids: np.ndarray, rows: int, unroll: int, steps: int
) -> pretraining.Arrays:
    """Cut a stream into `rows` lanes. One model walks each lane forward, the other backward."""
    lane = steps * unroll + 1
    places = np.arange(rows * lane).reshape(rows, lane)
    places = np.stack([places, places[:, ::-1]], axis=1)

    def in_steps(part: np.ndarray) -> np.ndarray:
        return part.reshape(rows, 2, steps, unroll).transpose(2, 0, 1, 3).reshape(-1, 2, unroll)

    return {
        "characters": characters[in_steps(places[..., :-1])].astype(np.int32),
        "words": ids[in_steps(places[..., :-1])],
        "next": ids[in_steps(places[..., 1:])],
        "goes_on": (np.arange(steps * rows) >= rows).astype(np.float32),
    }


def on_made_up_text(
    settings: ElmoSettings, steps: int, devices: int
) -> tuple[Any, pretraining.Arrays]:
    """An untrained model, and batches for it."""
    ids = pretraining.made_up(
        settings.batch * (steps * settings.unroll + 1), 3, settings.max_vocabulary
    )
    words, places = np.unique(ids, return_inverse=True)
    characters = spell([f"w{word}" for word in words.tolist()], settings.characters)[places]
    arrays = batches(characters, ids, settings.batch, settings.unroll, steps)
    return build(settings, settings.max_vocabulary, devices), arrays


def _rounds(
    job: Training[ElmoSettings], vocabulary: Vocabulary, steps: int
) -> Iterator[Callable[[int], pretraining.Arrays]]:
    settings = job.settings
    needed = settings.batch * (steps * settings.unroll + 1)
    held: list[tuple[np.ndarray, np.ndarray]] = []
    for block, rng in pretraining.epochs(job.corpus, job.seed):
        types = [*block.types, START, END]
        characters, ids = spell(types, settings.characters), numbers(types, vocabulary)
        stream = _shuffled(block, rng)
        while len(stream):
            room = needed - sum(len(part) for _, part in held)
            held.append((characters[stream[:room]], ids[stream[:room]]))
            stream, full = stream[room:], len(stream) >= room
            if full:
                spelled, numbered = (np.concatenate(parts) for parts in zip(*held, strict=True))
                yield partial(batches, spelled, numbered, settings.batch, settings.unroll)
                held = []


def _shuffled(block: Tokens, rng: np.random.Generator) -> np.ndarray:
    """Its sentences in random order, each between the two types after the block's own."""
    sizes = np.diff(block.sentences)
    order = rng.permutation(np.flatnonzero(sizes))
    ends = offsets_of(sizes[order] + 2)
    stream = np.full(ends[-1], len(block.types), np.int32)
    stream[ends[1:] - 1] += 1
    stream[ranges(ends[:-1] + 1, sizes[order])] = block.ids[
        ranges(block.sentences[order], sizes[order])
    ]
    return stream


def _held_out_losses(
    job: Training[ElmoSettings], model: LanguageModel, vocabulary: Vocabulary
) -> dict[str, float]:
    """Per word, under the full softmax and under the words' bare frequencies."""
    block = pretraining.held_out(job.corpus)
    texts = [[START, *line.split()[:200], END] for line in block.lines(block.sentences) if line]
    if not texts:
        return {}
    top_alone = np.eye(job.settings.layers + 1)[-1:]
    top = Features(job.settings, model.encoder, vocabulary).mixes(texts, top_alone)[:, 0]
    ids = numbers([word for text in texts for word in text], vocabulary)
    at, half = np.flatnonzero(ids > vocabulary[END]), job.settings.projection
    states, targets = np.concatenate([top[at - 1, :half], top[at + 1, half:]]), np.tile(ids[at], 2)
    weights, bias = (keras.ops.convert_to_numpy(v) for v in (model.softmax, model.softmax_bias))
    total = 0.0
    for start in range(0, len(states), 256):
        logits = states[start : start + 256] @ weights.T + bias
        total += (
            logsumexp(logits, axis=1) - logits[np.arange(len(logits)), targets[start : start + 256]]
        ).sum()

    counts = _counts_of(job, vocabulary)
    return pretraining.beside_unigrams("ELMo", float(total / len(states)), counts, targets)
