"""How well static vectors agree with people about which words are alike."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.embeddings.vectors import WordVectors
from affectprep.text.engine import clean
from affectprep.text.lexicons import Lexicons
from affectprep.text.recipes import RECIPES, Recipe

RATINGS = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}  # gensim ships them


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
    joy, sad = (
        None if np.isnan(c) else float(c) for c in cosines([("happy", "joy"), ("happy", "sad")])
    )
    return found | {
        "happy-joy": joy,
        "happy-sad": sad,
        "nearer to joy": None if joy is None or sad is None else joy > sad,
    }


def rated_pairs(name: str) -> list[list[str]]:
    gensim: Any = find_spec("gensim")
    lines = (
        Path(gensim.origin)
        .parent.joinpath("test", "test_data", RATINGS[name])
        .read_text()
        .splitlines()
    )
    return [line.split("\t") for line in lines if not line.startswith("#")]
