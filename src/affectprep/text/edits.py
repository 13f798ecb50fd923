"""What a factor returns: which tokens to replace, and by what."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from itertools import chain, compress

import numpy as np

from affectprep.text.tokens import KIND_BITS, Kind, Tokens, offsets_of, ranges


@dataclass(frozen=True)
class Edit:
    """The token at `at[i]` gets rewrite `choice[i]`. The other fields are per rewrite."""

    at: np.ndarray  # ascending
    choice: np.ndarray
    before: list[str]  # for the audit; empty for a token that another rewrite speaks for
    after: list[str]  # no, one or several tokens, separated by spaces
    kinds: np.ndarray
    tags: np.ndarray | None = None  # of the last new token; otherwise tags are inherited

    @classmethod
    def union(cls, edits: list["Edit"]) -> "Edit":
        """Of edits that touch different tokens."""
        firsts = offsets_of(np.array([len(edit.after) for edit in edits]))[:-1]
        at = np.concatenate([edit.at for edit in edits])
        choice = np.concatenate([e.choice + first for e, first in zip(edits, firsts, strict=True)])
        order = np.argsort(at)
        return cls(
            at[order],
            choice[order],
            [text for edit in edits for text in edit.before],
            [text for edit in edits for text in edit.after],
            np.concatenate([edit.kinds for edit in edits]),
        )

    def apply(self, tokens: Tokens) -> Tokens:
        if not len(self.at):
            return tokens
        pieces = list(map(str.split, self.after))
        sizes = np.fromiter(map(len, pieces), np.int32, len(pieces))
        first = (len(tokens.types) + offsets_of(sizes)[:-1]).astype(np.int32)
        ids, tags, sentences = tokens.ids.copy(), tokens.tags, tokens.sentences
        ids[self.at] = first.take(self.choice)
        size, start = sizes.take(self.choice), self.at

        if (sizes != 1).any():
            growth = offsets_of(size - 1)
            sentences = sentences + growth[np.searchsorted(self.at, sentences)]
            start = self.at + growth[:-1]
            if (sizes == 0).any():
                kept = np.ones(len(ids), bool)
                kept[self.at] = size
                ids, tags = ids.compress(kept), tags.compress(kept)
            if len(several := np.flatnonzero(size > 1)):
                extra = size[several] - 1
                places = np.repeat(start[several] - offsets_of(extra)[:-1] + 1, extra)
                ids = np.insert(ids, places, ranges(first[self.choice[several]] + 1, extra))
                tags = np.insert(tags, places, tags[places - 1])
        if self.tags is not None:
            tags = tags.copy()
            tags[(start + size - 1)[size > 0]] = self.tags[self.choice[size > 0]]

        types = [*tokens.types, *chain.from_iterable(pieces)]
        kinds = np.concatenate([tokens.kinds, np.repeat(self.kinds, sizes)])
        return replace(tokens, types=types, kinds=kinds, ids=ids, tags=tags, sentences=sentences)


def rewrite(
    tokens: Tokens,
    kinds: Collection[int],
    change: Callable[[str], str],
    *,
    into: Kind | None = None,
    where: np.ndarray | None = None,
) -> Edit:
    """Ask `change` once about each type of these kinds, and look its answer up for every token.

    Changed types become the kind `into`, if given. `where` limits the edit to some tokens.
    """
    indices, texts = tokens.used(kinds)
    answers = list(map(change, texts))
    changed = list(map(str.__ne__, texts, answers))
    edit = select(tokens, indices[changed], where)
    edit = replace(edit, after=list(compress(answers, changed)))
    if into is None:
        return edit
    return replace(edit, kinds=(edit.kinds & ~np.uint8(KIND_BITS)) | np.uint8(into))


def drop(tokens: Tokens, types: np.ndarray, where: np.ndarray | None = None) -> Edit:
    """Remove the tokens of the types in a mask."""
    edit = select(tokens, np.flatnonzero(types), where)
    return replace(edit, after=[""] * len(edit.before))


def prefix(tokens: Tokens, types: np.ndarray, flag: int, where: np.ndarray | None = None) -> Edit:
    """Give a prefix to the tokens of the types in a mask."""
    edit = select(tokens, np.flatnonzero(types), where)
    return replace(edit, kinds=edit.kinds | np.uint8(flag))


def select(tokens: Tokens, indices: np.ndarray, where: np.ndarray | None = None) -> Edit:
    """An edit that replaces each token of these types by itself."""
    chosen = np.zeros(len(tokens.types), bool)
    chosen[indices] = True
    hit = chosen.take(tokens.ids)
    at = np.flatnonzero(hit if where is None else hit & where)
    rewrite_of = np.zeros(len(tokens.types), np.int32)
    rewrite_of[indices] = np.arange(len(indices))
    texts = [tokens.types[i] for i in indices.tolist()]
    return Edit(at, rewrite_of.take(tokens.ids.take(at)), texts, texts, tokens.kinds[indices])


def recase(original: str, new: str) -> str:
    """A lower-case replacement in the case of what it replaces."""
    if original.islower():
        return new
    if original.isupper() and len(original) > 1:
        return new.upper()
    shared = 0
    while shared < min(len(original), len(new)) and original[shared].lower() == new[shared]:
        shared += 1
    if shared:
        return original[:shared] + new[shared:]
    return new[:1].upper() + new[1:] if original[0].isupper() else new
