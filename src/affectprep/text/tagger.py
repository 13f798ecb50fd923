"""NLTK's averaged perceptron, compiled. Given the same words, it gives the same tags."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.files import map_array, pack_words, read_arrays, unpack_words, write_arrays
from affectprep.text.grammar import NEGATIVE
from affectprep.text.tag_repairs import repair_first_verbs, repair_like
from affectprep.text.tokens import KIND_BITS, TAGS, Kind, Tokens, offsets_of, ranges

PADDING = ("-START-", "-START2-", "-END-", "-END2-")
HISTORY = (*TAGS, "-START-", "-START2-")  # what can precede a word
START, START2 = len(TAGS), len(TAGS) + 1
WORD_FEATURES = ("i word", "i-1 word", "i-2 word", "i+1 word", "i+2 word")
SUFFIX_FEATURES = ("i suffix", "i-1 suffix", "i+1 suffix")
COMPILE_FROM = 4000  # words; fewer are tagged sooner than numba starts

_CLITIC = re.compile(r"(?i)(?<=.)(n't|'(?:s|m|d|re|ve|ll))$|(?<=^can)(not)$")
# The tagger would take these for nouns, and then mistake the verb that follows.
_RESPELT = {"i": "I", "u": "you", "im": "I'm", "ive": "I've"} | {
    word: re.sub(r"'?n'?t$", "n't", word) for word in NEGATIVE
}


@dataclass(frozen=True)
class Tagger:
    """Each feature is a row of `weights`. Row 0 holds zeros, for a feature that was never seen."""

    weights: np.ndarray
    keys: dict[str, int]  # words, suffixes and first letters; 0 for an unknown one
    features: np.ndarray  # per key: the word features, the suffix features, first letter
    after_tag: np.ndarray  # per key and previous tag
    history: np.ndarray  # per two previous tags: the bias and the three features of tags alone
    fixed: np.ndarray  # per key: the tag of an unambiguous word, or 0

    def tag(self, tokens: Tokens, sentences: np.ndarray | None = None) -> Tokens:
        """Tag all sentences, or these."""
        tokens = self._tag(tokens, sentences)
        if sentences is None:
            sentences = np.arange(len(tokens.sentences) - 1)
        return repair_like(repair_first_verbs(tokens, sentences, self._tag), sentences)

    def _tag(self, tokens: Tokens, sentences: np.ndarray | None) -> Tokens:
        """A token takes the tag of its first Treebank part."""
        starts, sizes = tokens.sentences[:-1], np.diff(tokens.sentences)
        at: np.ndarray | slice = slice(None)
        if sentences is not None:
            sizes = sizes[sentences]
            at = ranges(starts[sentences], sizes)
        ids = tokens.ids[at]

        used = np.flatnonzero(np.bincount(ids, minlength=len(tokens.types)))
        kinds = (tokens.kinds[used] & KIND_BITS).tolist()
        parts = [treebank(tokens.types[i], k) for i, k in zip(used.tolist(), kinds, strict=True)]
        part_counts = np.zeros(len(tokens.types), np.int32)
        part_counts[used] = list(map(len, parts))

        counts = part_counts.take(ids)
        offsets = offsets_of(counts)
        part_tags = self.tag_words(
            [word for words in parts for word in words],
            ranges(offsets_of(part_counts).take(ids), counts),
            offsets[offsets_of(sizes)],
        )
        tags = tokens.tags.copy()
        tags[at] = np.where(counts > 0, np.append(part_tags, np.uint8(0)).take(offsets[:-1]), 0)
        return replace(tokens, tags=tags)

    def tag_words(self, words: list[str], ids: np.ndarray, sentences: np.ndarray) -> np.ndarray:
        """The tags of `words[ids]`, in sentences with these offsets."""
        context = [*map(_normalise, words), *PADDING]
        words = [*words, *PADDING]

        def keys(texts: list[str]) -> np.ndarray:
            find = self.keys.get
            return np.array([find(text, 0) for text in texts], np.int32)

        word_keys = keys(context)
        rows = np.column_stack(
            [
                self.features[word_keys, :5],
                self.features[keys([word[-3:] for word in words]), 5],
                self.features[keys([word[-3:] for word in context]), 6:8],
                self.features[keys([word[0] for word in words]), 8],
                word_keys,
                self.fixed[keys(words)],
            ]
        )
        decode = (
            _compiled() if len(ids) >= COMPILE_FROM or _compiled.cache_info().currsize else _decode
        )
        return decode(ids, sentences, rows, self.after_tag, self.history, self.weights)

    @classmethod
    def load(cls, folder: Path) -> Tagger:
        arrays = read_arrays(folder / "tagger.npz")
        keys = unpack_words(arrays.pop("keys"))
        return cls(
            weights=map_array(folder / "tagger-weights.npy"),
            after_tag=map_array(folder / "tagger-after-tag.npy"),
            keys=dict(zip(keys, range(1, len(keys) + 1), strict=True)),
            **arrays,
        )


def save_tagger(weights: dict[str, Any], tagdict: dict[str, str], folder: Path) -> None:
    """Lay NLTK's weights out as arrays."""
    row = {feature: number for number, feature in enumerate(weights, 1)}
    matrix = np.zeros((len(weights) + 1, len(TAGS)))
    for feature, by_tag in weights.items():
        for tag, weight in by_tag.items():
            matrix[row[feature], TAGS.index(tag)] = weight

    keys = sorted({feature.rpartition(" ")[2] for feature in weights}.union(tagdict) - {""})

    def table(names: list[str]) -> np.ndarray:
        rows = [[row.get(f"{name} {key}", 0) for name in names] for key in keys]
        return np.array([[0] * len(names), *rows], np.int32)

    def history(last: str, before: str) -> list[int]:
        features = [
            "bias",
            f"i-1 tag {last}",
            f"i-2 tag {before}",
            f"i tag+i-2 tag {last} {before}",
        ]
        return [row.get(feature, 0) for feature in features]

    np.save(folder / "tagger-weights.npy", matrix)
    np.save(folder / "tagger-after-tag.npy", table([f"i-1 tag+i word {tag}" for tag in HISTORY]))
    write_arrays(
        folder / "tagger.npz",
        keys=pack_words(keys),
        features=table([*WORD_FEATURES, *SUFFIX_FEATURES, "i pref1"]),
        history=np.array([[history(a, b) for b in HISTORY] for a in HISTORY], np.int32),
        fixed=np.array([0] + [TAGS.index(tagdict.get(key, "")) for key in keys], np.int32),
    )


def treebank(text: str, kind: int) -> list[str]:
    """A token as the tagger's training text would have it. What that text lacks is hidden."""
    if kind == Kind.WORD:
        if text.isupper() and len(text) > 1 and text not in ("US", "AM"):  # or it is a name
            text = text.lower()
        text = _RESPELT.get(text, text)
        if text.startswith("i'"):
            text = text.capitalize()
        if ("'" in text or text.lower() == "cannot") and (clitic := _CLITIC.search(text)):
            return [text[: clitic.start()], clitic[0]]
        return [text]
    if kind in (Kind.MARK, Kind.RUN):
        marks = text.replace('"', "").replace("'", "").replace("—", "--").replace("–", "--")
        return ["..." if ".." in marks else "--" if "--" in marks else marks[0]] if marks else []
    return [] if kind in (Kind.JOINER, Kind.EMOTICON, Kind.EMOJI) else [text]


def _normalise(word: str) -> str:
    if "-" in word and word[0] != "-":
        return "!HYPHEN"
    if word[0].isdigit():
        return "!YEAR" if len(word) == 4 and word.isdigit() else "!DIGITS"
    return word.lower()


def _decode(
    ids: np.ndarray,
    sentences: np.ndarray,
    rows: np.ndarray,
    after_tag: np.ndarray,
    history: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    tags = np.zeros(len(ids), np.uint8)
    scores = np.empty(weights.shape[1])
    padding = len(rows) - 4
    for sentence in range(len(sentences) - 1):
        start, end = sentences[sentence], sentences[sentence + 1]
        last, before = START, START2
        left2, left = padding, padding + 1
        for i in range(start, end):
            word = ids[i]
            tag = rows[word, 10]
            if not tag:
                right = ids[i + 1] if i + 1 < end else padding + 2
                right2 = ids[i + 2] if i + 2 < end else padding + 4 + i - end
                past = history[last, before]
                # Floats are added in NLTK's order, so that near ties fall the same way.
                a, b, c = weights[past[0]], weights[rows[word, 5]], weights[rows[word, 8]]
                d, e, f = weights[past[1]], weights[past[2]], weights[past[3]]
                g, h = weights[rows[word, 0]], weights[after_tag[rows[word, 9], last]]
                j, k, m = weights[rows[left, 1]], weights[rows[left, 6]], weights[rows[left2, 2]]
                n, p, q = weights[rows[right, 3]], weights[rows[right, 7]], weights[rows[right2, 4]]
                for t in range(len(scores)):
                    own = a[t] + b[t] + c[t] + d[t] + e[t] + f[t] + g[t] + h[t]
                    scores[t] = own + j[t] + k[t] + m[t] + n[t] + p[t] + q[t]
                tag = 1
                for t in range(2, len(scores)):
                    if scores[t] >= scores[tag]:  # a tie goes to the later name
                        tag = t
            tags[i] = tag
            before, last = last, tag
            left2, left = left, word
    return tags


@cache
def _compiled() -> Callable[..., np.ndarray]:
    from affectprep.compiled import kernel

    return kernel(_decode, exact=True)
