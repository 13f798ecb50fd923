"""BERT's pretraining examples: sequences of word pieces, some of them hidden."""

from collections.abc import Iterator

import numpy as np

from affectprep.embeddings.bert.wordpiece import CLS, MASK, PAD, SEP, SPECIAL, UNK

type Example = tuple[np.ndarray, np.ndarray, bool]  # two segments, and whether the second follows


def packed(pieces: np.ndarray, length: int) -> Iterator[Example]:
    """Running text, with no padding and no second segment."""
    for start in range(0, len(pieces), length - 2):
        yield pieces[start : start + length - 2], pieces[:0], True


def sentence_pairs(
    pieces: np.ndarray,
    sentences: np.ndarray,
    documents: np.ndarray,
    length: int,
    rng: np.random.Generator,
) -> Iterator[Example]:
    """Some sentences and, half the time, those that follow; otherwise some from elsewhere."""
    room = length - 3
    for first, last in zip(sentences[documents[:-1]], sentences[documents[1:]], strict=True):
        start = first
        while start < last:
            end = min(start + room, last)
            inner = sentences[
                np.searchsorted(sentences, start, "right") : np.searchsorted(sentences, end)
            ]
            if len(inner):
                cut = rng.choice(inner)
            else:  # one sentence, which has to be parted somewhere
                cut = rng.integers(start + 1, end) if end - start > 1 else end
            if cut < end and rng.random() < 0.5:
                yield pieces[start:cut], pieces[cut:end], True
                start = end
                continue
            # Another document, unless the block has no other. The unused text comes next.
            others = len(pieces) - (last - first)
            place = rng.integers(others or len(pieces))
            place += (last - first) * (others and place >= first)
            other = (
                sentences[np.searchsorted(sentences, place, "right") - 1] if len(inner) else place
            )
            yield pieces[start:cut], pieces[other : other + max(1, end - cut)], False
            start = cut


def as_arrays(examples: list[Example], length: int) -> dict[str, np.ndarray]:
    tokens, segments = np.full((2, len(examples), length), PAD, np.int32)
    for row, (a, b, _) in enumerate(examples):
        sequence = np.concatenate([[CLS], a, [SEP], *([b, [SEP]] if len(b) else [])])[:length]
        tokens[row, : len(sequence)] = sequence
        segments[row, len(a) + 2 : len(sequence)] = 1
    follows = np.array([example[2] for example in examples], np.int32)
    return {
        "token_ids": tokens,
        "segment_ids": segments,
        "padding_mask": (tokens != PAD).astype(np.int32),
        "follows": follows,
    }


def masked(
    batch: dict[str, np.ndarray],
    share: float,
    vocabulary: int,
    rng: np.random.Generator,
    hide_all: bool = False,
) -> dict[str, np.ndarray]:
    """As in the original, 80% of the chosen become [MASK], 10% a random piece, and 10% stay."""
    tokens = batch["token_ids"].copy()
    is_text = ~np.isin(tokens, (PAD, UNK, CLS, SEP))
    most = max(1, round(share * tokens.shape[1]))
    places = np.argsort(rng.random(tokens.shape, np.float32) - is_text, axis=1)[:, :most]
    chosen = np.arange(most) < np.maximum(1, np.round(share * is_text.sum(axis=1, keepdims=True)))
    answers = np.take_along_axis(tokens, places, axis=1)
    draw = np.zeros(places.shape) if hide_all else rng.random(places.shape)
    shown = np.select(
        [~chosen | (draw >= 0.9), draw < 0.8],
        [answers, MASK],
        rng.integers(len(SPECIAL), vocabulary, places.shape),
    )
    np.put_along_axis(tokens, places, shown, axis=1)
    return batch | {
        "token_ids": tokens,
        "places": places.astype(np.int32),
        "answers": answers,
        "chosen": chosen.astype(np.float32),
    }
