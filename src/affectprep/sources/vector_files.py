"""Readers of word vectors that others trained."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from affectprep.errors import UserError
from affectprep.sources.archives import Member
from affectprep.sources.streams import WINDOWS_1252

type Vectors = Iterator[tuple[str, np.ndarray]]


def text_vectors(files: Iterable[Member]) -> Vectors:
    """A word and its numbers on each line, with spaces or tabs between; perhaps a header.

    Lines are split as bytes, so that a no-break space within a word stays within it.
    """
    for file in files:
        lines = (
            (number, line.split()) for number, line in enumerate(file.stream, 1) if line.strip()
        )
        if not (head := list(islice(lines, 100))):
            raise UserError(f"{file.place} is empty.")
        head[0][1][0] = head[0][1][0].removeprefix(b"\xef\xbb\xbf")
        promised = None
        if re.fullmatch(rb"\d+ \d+", b" ".join(head[0][1])):
            promised, width = map(int, head.pop(0)[1])
        else:
            widths = [len(fields) - 1 for _, fields in head]
            width = max(set(widths), key=widths.count)
        count = 0
        for count, (number, fields) in enumerate(chain(head, lines), 1):  # noqa: B007
            yield _entry(fields, width, f"{file.place}, line {number}")
        if promised not in (None, count):
            raise UserError(
                f"{file.place} is cut off or joined: its header says {promised:,} words, and it"
                f" has {count:,}."
            )


def _entry(fields: list[bytes], width: int, place: str) -> tuple[str, np.ndarray]:
    """The last fields are the numbers. A word that is itself a space has no field."""
    try:
        vector = np.array(list(map(float, fields[-width:])), np.float32)
    except ValueError:
        vector = np.zeros(0, np.float32)
    if not width or len(vector) != width or not np.isfinite(vector).all():
        raise UserError(f"{place}: expected a word and {width or 'some'} numbers.")
    return b" ".join(fields[:-width]).decode(errors=WINDOWS_1252), vector


def deepmoji(files: Iterable[Member]) -> Vectors:
    """The layer `embedding`, through the tanh that follows it. The vocabulary names its rows."""
    import h5py

    vocabulary, matrix = {}, np.zeros(0)
    for file in files:
        if file.name.endswith(".json"):
            vocabulary = json.load(file.stream)
            continue
        try:
            with file.on_disk() as path, h5py.File(path) as weights:
                node = weights.get("model_weights", weights)["embedding"]
                while isinstance(node, h5py.Group):
                    (node,) = node.values()
                matrix = np.tanh(np.asarray(node, np.float32))
        except (OSError, KeyError, ValueError) as error:
            raise UserError(
                f"{file.place} does not hold DeepMoji's Keras weights ({error})."
            ) from error
    if len(vocabulary) != len(matrix):
        raise UserError(
            f"DeepMoji's vocabulary has {len(vocabulary):,} words, but its weights have"
            f" {len(matrix):,}."
        )
    return (
        (word, matrix[row]) for word, row in vocabulary.items() if not word.startswith("CUSTOM_")
    )
