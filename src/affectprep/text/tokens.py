"""Text as flat arrays, on which every factor works."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import compress, pairwise
from pathlib import Path

import numpy as np

from affectprep.files import pack_words, read_arrays, unpack_words, write_arrays


class Kind(IntEnum):
    WORD = 0
    NUMBER = 1
    MARK = 2
    RUN = 3  # several marks in a row
    JOINER = 4  # the hyphen of a compound or the stop of an abbreviation: it ends no clause
    EMOTICON = 5
    EMOJI = 6
    URL = 7
    MENTION = 8
    HASHTAG = 9
    EMOJI_WORD = 10  # a word that `emojis` made
    MARKER = 11  # such as AT_USER; no factor alters one


WORDS = (Kind.WORD, Kind.EMOJI_WORD)
PUNCTUATION = (Kind.MARK, Kind.RUN, Kind.JOINER, Kind.EMOTICON, Kind.EMOJI)

# A prefix is a flag beside the kind until the text is written, so later factors see the bare word.
KIND_BITS, ALL_CAPS, NEGATED = 15, 16, 32
PREFIXES = {0: "", ALL_CAPS: "ALL_CAPS_", NEGATED: "NOT_", NEGATED | ALL_CAPS: "NOT_ALL_CAPS_"}

# The Penn Treebank's tags, after one for the tokens that the tagger does not see.
TAGS = ("", *"""
# $ '' ( ) , . : CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP
SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB ``
""".split())  # fmt: skip


@dataclass(frozen=True)
class Tokens:
    """Some documents. A type is a text with its kind; a token is a type's index and a tag."""

    types: list[str]
    kinds: np.ndarray  # per type
    ids: np.ndarray  # per token
    tags: np.ndarray  # per token
    sentences: np.ndarray  # offsets into the tokens
    documents: np.ndarray  # offsets into the sentences, which no factor adds or removes

    @cached_property
    def counts(self) -> np.ndarray:
        """Per type. Edits leave types behind that no token uses."""
        return np.bincount(self.ids, minlength=len(self.types))

    @property
    def document_offsets(self) -> np.ndarray:
        return self.sentences[self.documents]

    def of_kind(self, kinds: Collection[int]) -> np.ndarray:
        """Per type, whether it has one of these kinds."""
        is_wanted = np.zeros(KIND_BITS + 1, bool)
        is_wanted[list(kinds)] = True
        return is_wanted.take(self.kinds & KIND_BITS)

    def among(self, words: Collection[str]) -> np.ndarray:
        """Per type, whether it is one of these lower-case words, in any case."""
        found = np.fromiter(map(words.__contains__, map(str.lower, self.types)), bool)
        return found & self.of_kind(WORDS)

    def used(self, kinds: Collection[int]) -> tuple[np.ndarray, list[str]]:
        """The indices and texts of the types of these kinds that occur."""
        chosen = self.of_kind(kinds) & (self.counts > 0)
        return np.flatnonzero(chosen), list(compress(self.types, chosen.tolist()))

    def tagged(self, starts: tuple[str, ...]) -> np.ndarray:
        """Per token, whether its tag begins in one of these ways."""
        return tags_starting(starts).take(self.tags)

    def in_sentences(self, places: np.ndarray) -> Iterator[tuple[int, int, int]]:
        """Each of these places, between the start and the end of its sentence."""
        following = np.searchsorted(self.sentences, places, "right")
        starts, ends = self.sentences[following - 1], self.sentences[following]
        return zip(starts.tolist(), places.tolist(), ends.tolist(), strict=True)

    def written(self) -> Tokens:
        """With prefixes written out, and with each text that occurs as one type."""
        indices, texts = self.used(list(Kind))
        flags = self.kinds[indices] & ~np.uint8(KIND_BITS)
        for i in np.flatnonzero(flags).tolist():
            texts[i] = PREFIXES[flags[i]] + texts[i]
        types, merged = intern(texts)
        new_id = np.zeros(len(self.types), np.int32)
        new_id[indices] = merged
        kinds = np.zeros(len(types), np.uint8)
        kinds[merged] = self.kinds[indices] & KIND_BITS
        return replace(self, types=types, kinds=kinds, ids=new_id.take(self.ids))

    def cut(self, max_tokens: int, sizes: np.ndarray | None = None) -> Tokens:
        """Only the first tokens of each document. `sizes` says how many each type counts as."""
        offsets = self.document_offsets
        before = np.arange(len(self.ids) + 1) if sizes is None else offsets_of(sizes[self.ids])
        keep = before[:-1] - np.repeat(before[offsets[:-1]], np.diff(offsets)) < max_tokens
        sentences = offsets_of(keep)[self.sentences]
        return replace(self, ids=self.ids[keep], tags=self.tags[keep], sentences=sentences)

    def part(self, first: int, end: int) -> Tokens:
        """The sentences from `first` up to `end`."""
        start, stop = self.sentences[first], self.sentences[end]
        documents = np.unique(np.clip(self.documents, first, end)) - first
        sentences = self.sentences[first : end + 1] - start
        return replace(
            self,
            ids=self.ids[start:stop],
            tags=self.tags[start:stop],
            sentences=sentences,
            documents=documents,
        )

    def words(self) -> list[list[str]]:
        """Each document's tokens."""
        return list(self._spans(self.document_offsets))

    def lines(self, offsets: np.ndarray | None = None) -> Iterator[str]:
        """Each document, or each span between offsets, as space-separated tokens."""
        return map(" ".join, self._spans(self.document_offsets if offsets is None else offsets))

    def _spans(self, offsets: np.ndarray) -> Iterator[list[str]]:
        words = np.array(self.types, object)[self.ids].tolist()
        return (words[start:end] for start, end in pairwise(offsets.tolist()))

    def save(self, path: Path) -> None:
        write_arrays(
            path,
            types=pack_words(self.types),
            kinds=self.kinds,
            ids=self.ids,
            tags=self.tags,
            sentences=self.sentences,
            documents=self.documents,
        )

    @classmethod
    def load(cls, path: Path) -> Tokens:
        arrays = read_arrays(path)
        return cls(types=unpack_words(arrays.pop("types")), **arrays)


def tags_starting(starts: tuple[str, ...]) -> np.ndarray:
    """Per tag, whether it begins in one of these ways."""
    return np.array([tag.startswith(starts) for tag in TAGS])


def intern(texts: list[str]) -> tuple[list[str], np.ndarray]:
    """The distinct texts in order of appearance, and each text's index among them."""
    index: dict[str, int] = {}
    ids = [index.setdefault(text, len(index)) for text in texts]
    return list(index), np.array(ids, np.int32)


def offsets_of(sizes: np.ndarray) -> np.ndarray:
    """Where runs of these sizes start, and where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges `start, ..., start + size - 1`, one after another."""
    offsets = offsets_of(sizes)
    indices = np.repeat(starts - offsets[:-1], sizes)
    indices += np.arange(offsets[-1])
    return indices
