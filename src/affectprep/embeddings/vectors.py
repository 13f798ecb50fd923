"""Word vectors in the store."""

from pathlib import Path

import numpy as np

from affectprep.embeddings.token_vectors import Lookup, by_type
from affectprep.errors import UserError
from affectprep.files import map_array, pack_words, read_arrays, unpack_words, write_arrays
from affectprep.sources.archives import members
from affectprep.sources.vector_files import text_vectors
from affectprep.text.tokens import Tokens


class WordVectors:
    """Only the rows that are asked for are read from disk."""

    def __init__(self, folder: Path) -> None:
        self.words = unpack_words(read_arrays(folder / "words.npz")["words"])
        self.index = dict(zip(self.words, range(len(self.words)), strict=True))
        self.matrix = map_array(folder / "vectors.npy")

    def vectors(self, words: list[str]) -> np.ndarray:
        rows = np.array([self.index.get(word, -1) for word in words], np.int64)
        found = np.zeros((len(words), self.matrix.shape[1]), np.float32)
        found[rows >= 0] = self.matrix[rows[rows >= 0]]
        return found

    def of(self, tokens: Tokens) -> Lookup:
        return by_type(tokens, self.vectors(tokens.types))

    def write_text(self, path: Path) -> None:
        """With nine digits, which give back the same float32."""
        numbers = " %.9g" * self.matrix.shape[1]
        with path.open("w", encoding="utf-8", newline="") as file:
            file.write(f"{len(self.words)} {self.matrix.shape[1]}\n")
            for word, row in zip(self.words, self.matrix, strict=True):
                file.write(word + numbers % tuple(row.tolist()) + "\n")


class TextVectors(WordVectors):
    """From a file that `write_text` wrote."""

    def __init__(self, path: Path) -> None:
        self.words, rows = map(list, zip(*text_vectors(members(path)), strict=True))
        self.index = dict(zip(self.words, range(len(self.words)), strict=True))
        self.matrix = np.array(rows)


def save_vectors(folder: Path, words: list[str], matrix: np.ndarray) -> None:
    if not np.isfinite(matrix).all():
        raise UserError("some of the vectors are NaN or infinite.")
    write_arrays(folder / "words.npz", words=pack_words(words))
    np.save(folder / "vectors.npy", matrix.astype(np.float32, copy=False))


def check_read(read: int, given: int) -> None:
    """Words that a trainer passes over keep their random vectors, which nothing else shows."""
    if read != given:
        raise UserError(f"the trainer read {read:,} tokens, but was given {given:,}.")


def numbered(block: Tokens, index: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of its tokens that the index has, and its sentences' offsets into those."""
    ids = np.array([index.get(word, -1) for word in block.types], np.int32).take(block.ids)
    known = ids >= 0
    dropped_before = np.searchsorted(np.flatnonzero(~known), block.sentences)
    return ids[known], block.sentences - dropped_before


def frequent(counts: dict[str, int], min_count: int) -> dict[str, int]:
    kept = {word: count for word, count in counts.items() if count >= min_count}
    if len(kept) < 2:
        raise UserError(
            f"the corpus is too small: {len(kept)} words occur {min_count} times or more."
        )
    return kept
