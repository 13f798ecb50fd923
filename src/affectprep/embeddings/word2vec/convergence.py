"""Whether word2vec or fastText diverged. Their vectors then grow large, but seldom turn NaN."""

import numpy as np

from affectprep.embeddings.word2vec.settings import Word2VecSettings
from affectprep.errors import check_converged

SAMPLE, LATEST = 2000, 10_000  # tokens


def check_fit(
    settings: Word2VecSettings,
    ending: np.ndarray,
    frequencies: np.ndarray,
    vectors: np.ndarray,
    outputs: np.ndarray,
) -> None:
    """Compare the loss with an untrained model's, on the corpus's end in the form of a piece.

    Not on its start, which a sound model may have unlearnt if the corpus is sorted by topic.
    """
    piece = ending[-LATEST:]
    rng, words, is_last = np.random.default_rng(0), np.maximum(piece, ~piece), piece < 0
    sentences: np.ndarray = np.cumsum(is_last) - is_last
    followed = np.flatnonzero(~is_last[:-1])
    if not len(followed):
        return
    centres = rng.choice(followed, SAMPLE)
    offsets = [1]  # skip-gram predicts from one word
    if settings.is_cbow:
        offsets += [-1, -2, 2, -3, 3][: 2 * settings.window - 1]
    places = np.clip(centres[:, None] + offsets, 0, len(piece) - 1)
    seen = (sentences[places] == sentences[centres, None]) & (places != centres[:, None])
    weights = frequencies**0.75
    noise = rng.choice(len(weights), SAMPLE, p=weights / weights.sum())
    with np.errstate(all="ignore"):
        hidden = vectors[words[places]].mean(axis=1, where=seen[:, :, None])
        as_true = np.logaddexp(0, -np.vecdot(hidden, outputs[words[centres]])).mean()
        as_noise = np.logaddexp(0, np.vecdot(hidden, outputs[noise])).mean()
        loss = as_true + settings.negatives * as_noise
    check_converged(settings.type, loss, (1 + settings.negatives) * np.log(2))
