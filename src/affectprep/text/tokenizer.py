"""Split documents into sentences and tokens.

Text is cut at white space, and each distinct chunk is taken apart once.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np
import regex

from affectprep.text.folding import fold
from affectprep.text.markup import BREAK, unwrap
from affectprep.text.patterns import JOINED_URL, PATTERNS, URL
from affectprep.text.spacing import respace
from affectprep.text.tokens import Kind, Tokens, intern, offsets_of, ranges

VERSION = 2  # raise it when any text's tokens or tags change
type Piece = tuple[str, int]  # a text and its kind

# Their stop ends no sentence.
ABBREVIATIONS = frozenset(
    """
    Mr Mrs Ms Dr Prof St Sen Rep Gov Gen Lt Col Sgt Capt Rev Jr Sr Mt Ft Inc Corp Co Ltd Bros vs
    Jan Feb Aug Sept Oct Nov Dec Calif Fla approx mr mrs dr v
    B C D E F G H J K L M N O P Q R S T U V W X Y Z
    """.split()
)

_KINDS = [0, *map(int, PATTERNS)]  # by group number
_PIECE = regex.compile("|".join(f"({pattern})" for pattern in PATTERNS.values()), regex.V1)
# Looking for an address takes most of the time, and few chunks could hold one.
_PIECE_NO_URL = regex.compile(_PIECE.pattern.replace(URL, "(?!)"), regex.V1)
_JOINED_URL = regex.compile(JOINED_URL, regex.V1)
_MAYBE_URL = re.compile(r"\.\w|://")
# Most of the rest: a word after a quote or bracket, or before one mark that cannot be a joiner.
_COMMON = re.compile(r"""(["(]?)([A-Za-z][a-z]++(?:'[a-z]++)?)([",;:!?)]?)""")
_WORD, _MARK_KIND = int(Kind.WORD), int(Kind.MARK)
_CLOSING = int(Kind.MARK), int(Kind.RUN)


def tokenize(documents: Iterable[str]) -> Tokens:
    """The tokens of the original, cased text. They have no tags yet."""
    chunk_ids: dict[str, int] = defaultdict(count().__next__)
    break_id = chunk_ids[BREAK]
    found: list[int] = []
    document_ends = [0]
    for document in documents:
        found.extend(map(chunk_ids.__getitem__, respace(unwrap(document)).split()))
        found.append(break_id)
        document_ends.append(len(found))
    chunks = np.array(found, np.int32)
    del found

    type_ids: dict[Piece, int] = defaultdict(count().__next__)
    piece_ids: list[int] = []
    chunk_sizes, closes = [], []
    for chunk in chunk_ids:
        pieces = split_chunk(chunk)
        piece_ids.extend(map(type_ids.__getitem__, pieces))
        chunk_sizes.append(len(pieces))
        closes.append(chunk == BREAK or _ends_sentence(pieces))

    sizes = np.array(chunk_sizes, np.int32)
    token_counts = sizes.take(chunks)
    ids = np.array(piece_ids, np.int32).take(ranges(offsets_of(sizes).take(chunks), token_counts))
    token_offsets = offsets_of(token_counts)
    sentence_ends = token_offsets[1:][np.array(closes).take(chunks)]
    sentences = np.unique(np.append(sentence_ends, 0))
    return Tokens(
        types=[text for text, _ in type_ids],
        kinds=np.array([kind for _, kind in type_ids], np.uint8),
        ids=ids,
        tags=np.zeros(len(ids), np.uint8),
        sentences=sentences,
        documents=np.searchsorted(sentences, token_offsets[document_ends]),
    )


def at_spaces(documents: Iterable[str]) -> Tokens:
    """The text untouched: whatever stands between two spaces is a token."""
    pieces = [document.split() for document in documents]
    types, ids = intern([piece for document in pieces for piece in document])
    ends = offsets_of(np.array(list(map(len, pieces))))
    kinds, tags = np.zeros(len(types), np.uint8), np.zeros(len(ids), np.uint8)
    return Tokens(types, kinds, ids, tags, sentences=ends, documents=np.arange(len(ends)))


def split_chunk(chunk: str) -> list[Piece]:
    # Most chunks are a plain word, with at most a comma or stop after it.
    if _is_plain(chunk):
        return [(chunk, _WORD)]
    if chunk[-1] in ",." and _is_plain(word := chunk[:-1]) and word not in ABBREVIATIONS:
        return [(word, _WORD), (chunk[-1], _MARK_KIND)]

    chunk = fold(chunk)
    if common := _COMMON.fullmatch(chunk):
        parts = zip(common.groups(), (_MARK_KIND, _WORD, _MARK_KIND), strict=True)
        return [(text, kind) for text, kind in parts if text]

    pattern = _PIECE_NO_URL
    if _MAYBE_URL.search(chunk):
        pattern, chunk = _PIECE, _JOINED_URL.sub(" ", chunk)
    pieces = [(match[0], _KINDS[match.lastindex or 0]) for match in pattern.finditer(chunk)]
    if len(pieces) > 1 and pieces[-1][0] == "." and pieces[-2][0] in ABBREVIATIONS:
        pieces[-1] = (".", int(Kind.JOINER))
    return pieces


def _is_plain(chunk: str) -> bool:
    return chunk.isalpha() and chunk.isascii() and chunk[-1] != "D"  # xD is an emoticon


def _ends_sentence(pieces: list[Piece]) -> bool:
    if not pieces or pieces[-1][1] not in _CLOSING:
        return False
    marks = pieces[-1][0].rstrip("\"')]")
    return marks.endswith((".", "!", "?")) and not marks.endswith("..")
