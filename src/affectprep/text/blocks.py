"""Tokens on disk, in the blocks that their raw text was cut into."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from affectprep.files import pack_words, read_arrays, unpack_words, write_arrays
from affectprep.text.tokens import Kind, Tokens, intern, offsets_of

BLOCK_CHARACTERS = 26_000_000  # a little over four million words
VOCABULARY = "vocabulary.npz"


def in_blocks(documents: Iterable[str], size: int = BLOCK_CHARACTERS) -> Iterator[list[str]]:
    block, characters = [], 0
    for document in documents:
        block.append(document)
        characters += len(document) + 1
        if characters >= size:
            yield block
            block, characters = [], 0
    if block:
        yield block


def blocks_of(folder: Path) -> list[Path]:
    return sorted(folder.glob("block-*"))


def write_shard(blocks: Iterable[tuple[str, Tokens]], folder: Path) -> int:
    """Named blocks, and their vocabulary, so that no job need read them all to count words.

    Returns the number of tokens.
    """
    counts: Counter[str] = Counter()
    for name, tokens in blocks:
        tokens.save(folder / f"{name}.npz")
        for text, count in zip(tokens.types, tokens.counts.tolist(), strict=True):
            counts[text] += count
    words = pack_words(list(counts))
    write_arrays(folder / VOCABULARY, words=words, counts=np.array(list(counts.values()), np.int64))
    return counts.total()


@dataclass(frozen=True)
class Corpus:
    """The preprocessed shards of a text, read a block at a time in the documents' own order."""

    shards: list[Path]

    def __iter__(self) -> Iterator[Tokens]:
        return map(Tokens.load, self.blocks)

    @cached_property
    def blocks(self) -> list[Path]:
        return sorted(chain.from_iterable(map(blocks_of, self.shards)), key=lambda path: path.name)

    @cached_property
    def counts(self) -> dict[str, int]:
        """Commonest first, and in alphabetical order among equals."""
        counts: Counter[str] = Counter()
        for shard in self.shards:
            arrays = read_arrays(shard / VOCABULARY)
            counts.update(
                dict(zip(unpack_words(arrays["words"]), arrays["counts"].tolist(), strict=True))
            )
        words = sorted(counts)
        words.sort(key=counts.__getitem__, reverse=True)  # twice is faster than once by both keys
        return {word: counts[word] for word in words}

    def whole(self) -> Tokens:
        """All of it at once, as a dataset is used."""
        blocks = list(self)
        types, new_ids = intern([text for block in blocks for text in block.types])
        firsts = offsets_of(np.array([len(block.types) for block in blocks]))
        return Tokens(
            types=types,
            kinds=np.full(len(types), Kind.WORD, np.uint8),
            ids=np.concatenate(
                [new_ids[first + b.ids] for first, b in zip(firsts, blocks, strict=False)]
            ),
            tags=np.concatenate([block.tags for block in blocks]),
            sentences=offsets_of(np.concatenate([np.diff(block.sentences) for block in blocks])),
            documents=offsets_of(np.concatenate([np.diff(block.documents) for block in blocks])),
        )
