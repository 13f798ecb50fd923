"""Texts whose label one thing carries."""

import random

from tests import tiny

FILLER = [
    *tiny.THINGS,
    *"table river window garden market paper engine letter doctor bridge".split(),
]
VERBS = "walk jump paint cook clean open call help watch visit".split()
CARRIERS = {
    "stop words": lambda rng, label: rng.choice([["we", "our"], ["they", "their"]][label]),
    "punctuation": lambda rng, label: "?!"[label],
    "word forms": lambda rng, label: rng.choice(VERBS) + ["ed", "ing"][label],
    # Only a reader who knows that `not good` is `bad` can tell these.
    "negation": lambda rng, label: rng.choice(
        ["is really very good", "is not very bad"]
        if label
        else ["is really very bad", "is not very good"]
    ),
}


def planted(carrier, rows=300, seed=0):
    rng = random.Random(seed)
    labels = [rng.randrange(2) for _ in range(rows)]
    texts = [
        " ".join(
            [*rng.choices(FILLER, k=4), CARRIERS[carrier](rng, label), *rng.choices(FILLER, k=2)]
        )
        for label in labels
    ]
    return texts, labels
