"""Train ELMo on a stream of shuffled sentences, and take its layers as features."""

from collections.abc import Callable, Iterator
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any

import keras
import numpy as np
from scipy.special import logsumexp

from affectprep.embeddings.base import Training
from affectprep.embeddings.elmo.model import Encoder, LanguageModel
from affectprep.embeddings.elmo.settings import ElmoSettings
from affectprep.embeddings.neural import pretraining
from affectprep.embeddings.neural.batching import in_batches
from affectprep.embeddings.neural.steps import optimizer_of
from affectprep.embeddings.token_vectors import Contextual
from affectprep.embeddings.vectors import frequent
from affectprep.text.tokens import Tokens, intern, offsets_of, ranges

# No token holds a space, so no text can spell these.
START, END, UNKNOWN = " start", " end", " unknown"
WORD_START, WORD_END, PADDING = 258, 259, 260
WEIGHTS = "encoder.npz"


def train(job: Training[ElmoSettings]) -> dict[str, Any]:
    settings, counts = job.settings, job.corpus.counts
    common = list(frequent(counts, settings.min_count))
    vocabulary = {
        word: i for i, word in enumerate([START, END, UNKNOWN, *common][: settings.max_vocabulary])
    }
    devices = pretraining.start(settings, job.seed, job.threads)
    with devices.scope():
        model = build(settings, len(vocabulary), devices.count)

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


def load(settings: ElmoSettings, folder: Path) -> "Features":
    encoder = Encoder(settings)
    pretraining.load_weights(folder / WEIGHTS, encoder)
    return Features(settings, encoder)


class Features(Contextual):
    def __init__(self, settings: ElmoSettings, encoder: Encoder) -> None:
        self.settings, self.encoder = settings, encoder

    def features(self, texts: list[list[str]]) -> np.ndarray:
        """The layers' mean or, for a classifier that learns their mix, all of them."""
        layers = self.layers([[START, *text, END] for text in texts])
        ends = offsets_of(np.array([len(text) + 2 for text in texts]))
        layers = np.delete(layers, np.concatenate([ends[:-1], ends[1:] - 1]), axis=0)
        return layers if self.settings.mix == "learned" else layers.mean(axis=1)

    def layers(self, texts: list[list[str]]) -> np.ndarray:
        """Per token and layer: the forward half, then the backward. Each text starts afresh."""
        types, ids = intern([word for text in texts for word in text])
        spelled = spell(types, self.settings.characters)
        padded = np.resize(spelled, (-(-len(types) // 256), 256, spelled.shape[1]))
        words = np.concatenate(
            [self.encoder.words.predict_on_batch(part)[:256] for part in padded]
        ).astype(np.float32)

        half = self.settings.projection
        found = np.empty((len(ids), self.settings.layers + 1, 2 * half), np.float32)
        found[:, 0, :half] = found[:, 0, half:] = words[ids]
        for places, real in in_batches(offsets_of(np.array([len(text) for text in texts]))):
            # Padding comes last in both directions, where no real token can see it.
            mirrored = np.where(real, places[:, :1] + places.max(axis=1, keepdims=True) - places, 0)
            forward, backward = self.encoder.predict_on_batch(
                [words[ids[places]], words[ids[mirrored]]]
            )
            # Under a TensorFlow strategy, every device gives the whole batch.
            found[places[real], 1:, :half] = forward[: len(real)][real]
            found[mirrored[real], 1:, half:] = backward[: len(real)][real]
        return found


def spell(words: list[str], length: int) -> np.ndarray:
    """Each word's bytes between two marks, padded or cut to a length."""
    characters = np.full((len(words), length), PADDING, np.int16)
    for row, word in zip(characters, words, strict=True):
        body = {START: [256], END: [257]}.get(word) or list(word.encode()[: length - 2])
        row[: len(body) + 2] = [WORD_START, *body, WORD_END]
    return characters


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
    job: Training[ElmoSettings], vocabulary: dict[str, int], steps: int
) -> Iterator[Callable[[int], pretraining.Arrays]]:
    settings = job.settings
    needed = settings.batch * (steps * settings.unroll + 1)
    held: list[tuple[np.ndarray, np.ndarray]] = []
    for block, rng in pretraining.epochs(job.corpus, job.seed):
        types = [*block.types, START, END]
        characters, ids = spell(types, settings.characters), _numbers(types, vocabulary)
        stream = _shuffled(block, rng)
        while len(stream):
            room = needed - sum(len(part) for _, part in held)
            held.append((characters[stream[:room]], ids[stream[:room]]))
            stream, full = stream[room:], len(stream) >= room
            if full:
                spelled, numbers = (np.concatenate(parts) for parts in zip(*held, strict=True))
                yield partial(batches, spelled, numbers, settings.batch, settings.unroll)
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


def _numbers(words: list[str], vocabulary: dict[str, int]) -> np.ndarray:
    return np.array([vocabulary.get(word, vocabulary[UNKNOWN]) for word in words], np.int32)


def _held_out_losses(
    job: Training[ElmoSettings], model: LanguageModel, vocabulary: dict[str, int]
) -> dict[str, float]:
    """Per word, under the full softmax and under the words' bare frequencies."""
    block = pretraining.held_out(job.corpus)
    texts = [[START, *line.split()[:200], END] for line in block.lines(block.sentences) if line]
    if not texts:
        return {}
    top = Features(job.settings, model.encoder).layers(texts)[:, -1]
    ids = _numbers([word for text in texts for word in text], vocabulary)
    at, half = np.flatnonzero(ids > vocabulary[END]), job.settings.projection
    states, targets = np.concatenate([top[at - 1, :half], top[at + 1, half:]]), np.tile(ids[at], 2)
    weights, bias = (keras.ops.convert_to_numpy(v) for v in (model.softmax, model.softmax_bias))
    total = 0.0
    for start in range(0, len(states), 256):
        logits = states[start : start + 256] @ weights.T + bias
        total += (
            logsumexp(logits, axis=1) - logits[np.arange(len(logits)), targets[start : start + 256]]
        ).sum()

    seen = pretraining.training_counts(job.corpus)
    counts = np.bincount(_numbers(list(seen), vocabulary), list(seen.values()))
    return pretraining.beside_unigrams("ELMo", float(total / len(states)), counts, targets)
