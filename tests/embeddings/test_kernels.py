"""The static models' kernels. test_compiled.py repeats these with bounds checks and four lanes."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit

from affectprep.embeddings.glove import Glove
from affectprep.embeddings.glove import training as glove
from affectprep.embeddings.word2vec import cbow, sampling, skipgram
from affectprep.embeddings.word2vec.negative_sampling import untrained
from affectprep.embeddings.word2vec.parts import parts_of
from affectprep.embeddings.word2vec.tiles import Lesson
from tests import tiny
from tests.embeddings.helpers import corpus, trained

KINDS = ["cbow", "skipgram", "fasttext-cbow", "fasttext-skipgram"]
PARTS = [[0, 7], [1], [2, 7, 8, 7], [3, 8], [4], [5, 9], [6]]  # of each word
PIECE = np.int32([0, 1, ~2, ~5, 3, 4, 3, 6, 0, 2, 1, ~5, 4, ~6])  # 5 is alone, which leaves 13
LONG = np.int32([*range(7)] * 5 + [~3] + [1, 2] * 9 + [*range(7)] * 3)  # of several stretches
WINDOW, CERTAIN = 3, 0.3  # so that some logits are too certain for a step
RATE, DECAY = 2e-4, 2e-6  # so small that the order of the steps hardly matters


def example(method, dimensions, piece=PIECE):
    """The arguments of `train`, and float64 copies of the model's two matrices."""
    rng, rows = np.random.default_rng(0), np.concatenate(PARTS)
    parts = csr_array((np.ones(len(rows)), rows, np.cumsum([0, *map(len, PARTS)])))
    model = untrained(parts, dimensions, rng)
    for matrix in model.inputs, model.outputs:
        matrix[:, :dimensions] = rng.normal(0, dimensions**-0.5, (len(matrix), dimensions))
    chances = sampling.chances_to_stay(np.ones(len(PARTS)), 0)
    windows = sampling.draw_windows(piece, chances, method.shortest_reach(WINDOW), WINDOW, 1)
    noise = rng.integers(len(PARTS), size=200, dtype=np.uint32)
    lesson = Lesson(WINDOW, 5, noise, 8, RATE, DECAY, CERTAIN)
    arguments = model, windows, parts_of(windows.words, parts), lesson
    return arguments, model.inputs.astype(float), model.outputs.astype(float)


def seen_by(windows, centre):
    return [p for p in range(windows.firsts[centre], windows.ends[centre]) if p != centre]


def step(examples, outputs, rate):
    """The changes of hidden vectors, each given with its targets' words, labels and weights."""
    before, changes = outputs.copy(), []
    for hidden, targets in examples:
        changes.append(np.zeros_like(hidden))
        for word, label, weight in targets:
            if abs(logit := hidden @ before[word]) < CERTAIN:
                size = rate * weight * (label - expit(logit))
                changes[-1] += size * before[word]
                outputs[word] += size * hidden
    return changes


def assert_same_steps(found, expected, first):
    assert np.linalg.norm(found - expected) < 0.01 * np.linalg.norm(expected - first)


@pytest.mark.parametrize("dimensions", [3, 16, 37])
def test_skipgram_follows_the_formula(dimensions):
    (model, windows, parts, lesson), inputs, outputs = example(skipgram, dimensions)
    first = inputs.copy(), outputs.copy()
    skipgram.train(model, windows, parts, lesson)
    for start in range(0, 16, 4):
        centres, examples = range(start, start + 4), []
        joint = windows.ends[centres].max() - windows.firsts[centres].min()
        noise = lesson.noise[: (joint + 10) // 4 * 4 - joint]
        for centre in centres:
            targets = [
                (windows.words[p], 1, (WINDOW + 1 - abs(p - centre)) / WINDOW)
                for p in seen_by(windows, centre)
            ]
            draws = 5 * sum(weight for _, _, weight in targets)
            targets += [(word, 0, draws / len(noise)) for word in noise]
            examples.append((inputs[PARTS[windows.words[centre]]].mean(axis=0), targets))
        changes = step(examples, outputs, lesson.rate - start * lesson.decay)
        for centre, change in zip(centres, changes, strict=True):
            np.add.at(inputs, PARTS[windows.words[centre]], change)
    assert_same_steps(model.inputs, inputs, first[0])
    assert_same_steps(model.outputs, outputs, first[1])
    assert not model.inputs[:, dimensions:].any()


@pytest.mark.parametrize("dimensions", [3, 16, 37])
@pytest.mark.parametrize("piece", [PIECE, LONG], ids=["short", "long"])
def test_cbow_follows_the_formula(dimensions, piece):
    (model, windows, parts, lesson), inputs, outputs = example(cbow, dimensions, piece)
    first = inputs.copy(), outputs.copy()
    cbow.train(model, windows, parts, lesson)
    for start in range(0, len(windows.words), 4):
        examples, read = [], []
        for centre in range(start, start + 4):
            if rows := [row for p in seen_by(windows, centre) for row in PARTS[windows.words[p]]]:
                targets = [(word, 0, 5 / 8) for word in lesson.noise[2 * start : 2 * start + 8]]
                targets.append((windows.words[centre], 1, 1))
                examples.append((inputs[rows].mean(axis=0), targets))
                read.append(rows)
        changes = step(examples, outputs, lesson.rate - start * lesson.decay)
        for rows, change in zip(read, changes, strict=True):
            np.add.at(inputs, rows, change)
    assert_same_steps(model.inputs, inputs, first[0])
    assert_same_steps(model.outputs, outputs, first[1])
    assert not model.inputs[:, dimensions:].any()


@pytest.mark.parametrize("size", [3, 14, 16])
def test_glove_follows_the_originals_formula(size):
    settings = Glove(type="glove", dimensions=size, learning_rate=0.1)
    state = glove.initial_state(3, settings, np.random.default_rng(0))
    examples = np.array([(0, 1, 2, 1), (2, 1, -1, 0.5), (0, 0, 3, 0.2)] * 3, glove.EXAMPLE)
    vectors, biases = state[:, :, 0, :size].astype(float), np.zeros((2, 3))
    squares, bias_squares, loss = np.ones_like(vectors), np.ones_like(biases), 0
    for word, context, target, weight in examples:
        pair = [0, 1], [word, context]
        error = vectors[pair].prod(axis=0).sum() + biases[pair].sum() - target
        loss += weight * error**2 / 2
        steps = 0.1 * weight * error * vectors[pair][::-1]
        vectors[pair] -= steps / np.sqrt(squares[pair])
        biases[pair] -= weight * error / np.sqrt(bias_squares[pair])
        squares[pair] += steps**2
        bias_squares[pair] += (weight * error) ** 2
    assert glove.update(*state.reshape(2, 3, -1), examples) == pytest.approx(loss, rel=0.01)
    assert state[:, :, 0, :size] == pytest.approx(vectors, abs=1e-3)
    assert state[[0, 1], :, 0, [size, size + 1]] == pytest.approx(biases, abs=0.01)
    assert (state[[0, 1], :, 0, [size + 1, size]] == 1).all()


@pytest.mark.parametrize("kind", KINDS)
def test_the_vectors_are_sound(tmp_path, kind):
    text = corpus(tmp_path, list(tiny.forum(1500)))
    model, _ = trained(tmp_path / "model", text, kind, dimensions=21, epochs=20)
    meal, hotel, loved = (v / np.linalg.norm(v) for v in model.vectors(["meal", "hotel", "loved"]))
    assert meal @ hotel > meal @ loved + 0.1


AWKWARD = {
    "one-word sentences": (["yes", "no", "yes no", "", "maybe"] * 20, {}),
    "nothing but one-word sentences": (["yes", "no"] * 20, {}),
    "a very long sentence": ([" ".join(f"w{i % 997}" for i in range(120_000))], {"subsample": 0}),
    "fewer words than negatives": (["yes no no", "no yes yes yes"] * 300, {"negatives": 15}),
    "one dimension": (list(tiny.forum(100)), {"dimensions": 1, "window": 1, "negatives": 1}),
    "a window wider than the text": (list(tiny.forum(100)), {"window": 500, "negatives": 1}),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_text_and_settings(tmp_path, kind, case):
    documents, settings = AWKWARD[case]
    settings = {"dimensions": 19, "epochs": 2} | settings
    model, _ = trained(tmp_path / "model", corpus(tmp_path, documents), kind, **settings)
    assert model.matrix.shape == (len(model.words), settings["dimensions"])
    assert 0 < abs(model.matrix).max() < 10
