"""Raw text on disk, in blocks of bounded size. Each of n shards works on every n-th block.

Blocks are cut without regard to shards, so their number changes no result.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from affectprep.files import read_arrays, write_arrays
from affectprep.sources.wikitext import Wikitext, plain
from affectprep.text.blocks import BLOCK_CHARACTERS, blocks_of, in_blocks
from affectprep.text.tokens import offsets_of

LENGTHS = "lengths.npz"


@dataclass(frozen=True)
class RawBlock:
    name: str
    lines: list[tuple[Path, int, int | None]]  # from and to which, in each of its files

    def __iter__(self) -> Iterator[str]:
        for path, start, stop in self.lines:
            with path.open() as file:
                for record in map(json.loads, islice(file, start, stop)):
                    yield record if isinstance(record, str) else plain(Wikitext(record["wikitext"]))


def write_documents(documents: Iterable[str], folder: Path, size: int = BLOCK_CHARACTERS) -> int:
    """Returns how many there were."""
    lengths = {}
    for number, block in enumerate(in_blocks(documents, size)):
        with (folder / f"block-{number:06}.jsonl").open("w") as file:
            for document in block:
                record = {"wikitext": document} if isinstance(document, Wikitext) else document
                file.write(json.dumps(record) + "\n")
        lengths[f"block-{number:06}.jsonl"] = np.array([len(text) + 1 for text in block], np.int32)
    write_arrays(folder / LENGTHS, **lengths)
    return sum(map(len, lengths.values()))


def read_documents(folder: Path) -> Iterator[str]:
    return (document for block in raw_blocks([folder]) for document in block)


def raw_blocks(folders: list[Path], size: int = BLOCK_CHARACTERS) -> list[RawBlock]:
    """Where several jobs have read a text, the blocks that a single one would have cut."""
    if len(folders) == 1:
        return [RawBlock(path.stem, [(path, 0, None)]) for path in blocks_of(folders[0])]
    blocks: list[RawBlock] = []
    room = 0
    for folder in folders:
        for name, lengths in read_arrays(folder / LENGTHS).items():
            offsets, start = offsets_of(lengths), 0
            while start < len(lengths):
                if room <= 0:
                    blocks.append(RawBlock(f"block-{len(blocks):06}", []))
                    room = size
                stop = min(int(np.searchsorted(offsets, offsets[start] + room)), len(lengths))
                blocks[-1].lines.append((folder / name, start, stop))
                room, start = room - int(offsets[stop] - offsets[start]), stop
    return blocks
