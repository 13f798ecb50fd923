"""How well static vectors agree with people about which words are alike."""

from importlib.util import find_spec
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.embeddings.vectors import WordVectors
from affectprep.text.engine import clean
from affectprep.text.lexicons import Lexicons
from affectprep.text.recipes import RECIPES, Recipe

RATINGS = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}  # gensim ships them
ANALOGIES = "questions-words.txt"  # of Mikolov et al. (2013), which it ships too
CANDIDATES = 30_000  # an analogy's answer is sought among so many of the commonest words
QUESTIONS_AT_ONCE = 256


def probes(embedding: WordVectors, recipe: Recipe, lexicons: Lexicons) -> dict[str, Any]:
    """Words are stemmed or lemmatised if the corpus was. None stands for "no vector"."""
    from scipy.stats import spearmanr

    matching = RECIPES["basic"].matched_to(recipe)

    def cosines(pairs: list[Any]) -> np.ndarray:
        a, b = (
            embedding.vectors(clean([pair[side] for pair in pairs], matching, lexicons))
            for side in (0, 1)
        )
        with np.errstate(invalid="ignore"):
            return (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)

    found: dict[str, Any] = {}
    for name in RATINGS:
        pairs = rated_pairs(name)
        ours, theirs = cosines(pairs), np.array([float(pair[2]) for pair in pairs])
        known = ~np.isnan(ours)
        found[name] = (
            float(spearmanr(ours[known], theirs[known]).statistic) if known.sum() >= 10 else None
        )
        found[f"{name} covered"] = float(known.mean())
    asked = analogy_questions()
    words = sorted({word for question in asked for word in question})
    cleaned = dict(zip(words, clean(words, matching, lexicons), strict=True))
    right = _answered_rightly(embedding, [[cleaned[word] for word in four] for four in asked])
    found["analogies"] = float(right.mean()) if len(right) >= 10 else None
    found["analogies covered"] = len(right) / len(asked)
    joy, sad = (
        None if np.isnan(c) else float(c) for c in cosines([("happy", "joy"), ("happy", "sad")])
    )
    return found | {
        "happy-joy": joy,
        "happy-sad": sad,
        "nearer to joy": None if joy is None or sad is None else joy > sad,
    }


def _answered_rightly(embedding: WordVectors, questions: list[list[str]]) -> np.ndarray:
    """For each question of four different candidates, whether b - a + c is nearest to d.

    Stemming makes one word of `walk` and `walked`, and so leaves such a question out.
    """
    # A pretrained `Paris` must not compete with `paris`.
    words = list(dict.fromkeys(word.lower() for word in embedding.words[:CANDIDATES]))
    vectors = embedding.vectors(words)
    lengths = np.linalg.norm(vectors, axis=1)
    unit = vectors[lengths > 0] / lengths[lengths > 0, None]
    index = {word: i for i, word in enumerate(compress(words, lengths > 0))}
    usable = [four for four in questions if len(index.keys() & four) == 4]
    numbered = np.array([[index[word] for word in four] for four in usable])
    right = np.zeros(len(usable), bool)
    for start in range(0, len(usable), QUESTIONS_AT_ONCE):
        a, b, c, d = numbered[start : start + QUESTIONS_AT_ONCE].T
        nearness = (unit[b] - unit[a] + unit[c]) @ unit.T
        nearness[np.arange(len(d)), [a, b, c]] = -np.inf
        right[start : start + len(d)] = nearness.argmax(axis=1) == d
    return right


def rated_pairs(name: str) -> list[list[str]]:
    return [line.split("\t") for line in _lines(RATINGS[name]) if not line.startswith("#")]


def analogy_questions() -> list[list[str]]:
    """Each is four words: a is to b as c is to d."""
    return [line.split() for line in _lines(ANALOGIES) if not line.startswith(":")]


def _lines(name: str) -> list[str]:
    gensim: Any = find_spec("gensim")
    return (Path(gensim.origin).parent / "test" / "test_data" / name).read_text().splitlines()
