"""Word vectors that others trained: a published baseline, or a user's file."""

import re
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import numpy as np

from affectprep.costs import Cost
from affectprep.embeddings.base import Pretrained
from affectprep.embeddings.vectors import WordVectors, save_vectors
from affectprep.embeddings.word2vec.fasttext import SubwordVectors, save_gensim_vectors
from affectprep.errors import UserError
from affectprep.files import visible_files
from affectprep.settings import Facts
from affectprep.sources.archives import members
from affectprep.sources.reading import read
from affectprep.sources.records import sources
from affectprep.sources.vector_files import text_vectors

FASTTEXT_MAGIC = struct.pack("<i", 793712314)
# What a byte of a file becomes in memory, by its suffix. Any other may be compressed.
GROWTH = {".txt": 0.6, ".vec": 0.6, ".bin": 1}


class PretrainedVectors(Pretrained):
    @property
    def width(self) -> int:
        return 300

    def load(self, folder: Path, threads: int = 1) -> WordVectors:
        return SubwordVectors(folder) if (folder / "subwords.npy").exists() else WordVectors(folder)


class PublishedVectors(PretrainedVectors):
    opt_in = True

    type: Literal["sswe", "ewe", "deepmoji"]

    @property
    def origin(self) -> str:
        return self.type

    def take(self, origin: Path, folder: Path) -> Facts:
        return _save(read(sources()[self.type], origin), folder)

    def cost(self, words: int) -> Cost:
        return _cost(4e-6 * sources()[self.type].count * self.width)


class VectorFile(PretrainedVectors):
    type: Literal["vectors"]
    path: Path
    """A file of word2vec (text or binary), GloVe, or fastText (`.vec` or `.bin`)."""

    @property
    def origin(self) -> Path:
        return self.path

    @property
    def extras(self) -> set[str]:
        return {"gensim"} if ".bin" in self.path.suffixes else set()

    def take(self, origin: Path, folder: Path) -> Facts:
        return _take_file(origin, folder)

    def cost(self, words: int) -> Cost:
        files = visible_files(self.path)
        return _cost(
            sum(1e-6 * file.stat().st_size * GROWTH.get(file.suffix, 2.5) for file in files)
        )


def _cost(megabytes: float) -> Cost:
    """Of so many in float32, which are held as rows and again as a matrix."""
    return Cost(1 + megabytes / 30, 500 + 4 * megabytes, 1.5 * megabytes)


def _take_file(origin: Path, folder: Path) -> Facts:
    facts = None
    for file in members(origin):
        if facts:
            raise UserError(f"{origin} holds several files. Unpack it, and name the one you mean.")
        head = file.stream.peek(4096)
        if not (head.startswith(FASTTEXT_MAGIC) or re.match(rb"(?s)\d+ \d+\n.*[\0-\x08]", head)):
            facts = _save(text_vectors([file]), folder)
            continue
        from gensim.models import KeyedVectors, fasttext

        try:
            with file.on_disk() as path:
                if head.startswith(FASTTEXT_MAGIC):
                    found = fasttext.load_facebook_vectors(str(path))
                    save_gensim_vectors(folder, found, np.arange(found.bucket))
                    facts = {"words": len(found)}
                else:
                    found = KeyedVectors.load_word2vec_format(
                        str(path), binary=True, unicode_errors="replace"
                    )
                    facts = _save(zip(found.index_to_key, found.vectors, strict=True), folder)
        except (EOFError, ValueError, AssertionError, NotImplementedError, struct.error) as error:
            raise UserError(f"{file.place} is damaged or cut off ({error}).") from error
    if not facts:
        raise UserError(f"{origin} holds no file.")
    return facts


def _save(entries: Iterable[tuple[str, np.ndarray]], folder: Path) -> Facts:
    """`basic` lower-cases, so a word that the file has only with capitals also serves that form."""
    vectors: dict[str, np.ndarray] = {}
    for word, vector in entries:
        if word and " " not in word:  # no token holds a space
            vectors.setdefault(word, vector)
    if not (count := len(vectors)):
        raise UserError("the file holds no vectors.")
    for word, vector in list(vectors.items()):
        vectors.setdefault(word.lower(), vector)
    save_vectors(folder, list(vectors), np.array(list(vectors.values())))
    return {"words": count}
