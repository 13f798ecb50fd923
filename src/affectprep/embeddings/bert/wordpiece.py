"""BERT's vocabulary of word pieces, trained on one recipe's tokens."""

from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from affectprep.text.tokens import offsets_of, ranges

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
PAD, UNK, CLS, SEP, MASK = range(5)
SAMPLE = 5_000_000  # words; a larger corpus's counts are scaled down to this


def train_vocabulary(counts: dict[str, int], size: int) -> list[str]:
    """The special pieces, and then the others from the commonest on."""
    letters: dict[str, int] = {}
    for word, count in counts.items():
        for letter in word:
            letters[letter] = letters.get(letter, 0) + count
    alphabet = sorted(letters, key=lambda letter: (-letters[letter], letter))[
        : min(1000, size // 8)
    ]
    known, scale = set(alphabet), max(1.0, sum(counts.values()) / SAMPLE)

    def text() -> Iterator[str]:
        for word, count in counts.items():
            if count >= scale / 2 and len(word) <= 100 and known.issuperset(word):
                yield f"{word} " * ceil(count / scale)

    # Left to the trainer, these get their numbers in hash order, and ties fall anew on each run.
    given = [*SPECIAL, *alphabet, *(f"##{letter}" for letter in alphabet)]
    tokenizer = tokenizer_of(SPECIAL)
    tokenizer.train_from_iterator(
        text(),
        trainers.WordPieceTrainer(vocab_size=size, special_tokens=given, show_progress=False),
    )
    numbers = tokenizer.get_vocab()
    vocabulary = sorted(numbers, key=numbers.__getitem__)
    uses = piece_counts(tokenizer_of(vocabulary), counts)  # the trained one would spell words out
    uses[: len(SPECIAL)] = np.inf
    return [vocabulary[number] for number in np.argsort(-uses, kind="stable")]


def piece_counts(tokenizer: Any, counts: dict[str, int]) -> np.ndarray:
    found, starts = pieces(tokenizer, list(counts), np.arange(len(counts)))
    uses = np.repeat(list(counts.values()), np.diff(starts))
    return np.bincount(found, uses, tokenizer.get_vocab_size())


def tokenizer_of(vocabulary: list[str]) -> Any:
    """It splits our tokens into pieces, and does nothing else to them."""
    tokenizer = Tokenizer(
        models.WordPiece({piece: i for i, piece in enumerate(vocabulary)}, unk_token="[UNK]")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return tokenizer


def pieces(tokenizer: Any, types: list[str], ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pieces of some tokens, and where each token's start. Every token has at least one."""
    unknown = [tokenizer.token_to_id("[UNK]") or 0]  # RoBERTa has none, and needs none
    split = [
        found.ids or unknown for found in tokenizer.encode_batch(types, add_special_tokens=False)
    ]
    sizes = np.array([len(parts) for parts in split], np.int64)
    flat = np.array([piece for parts in split for piece in parts], np.int32)
    return flat[ranges(offsets_of(sizes)[ids], sizes[ids])], offsets_of(sizes[ids])
