"""What a factor returns: which tokens to replace, and by what."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from itertools import chain, compress

import numpy as np

from affectprep.text.tokens import KIND_BITS, Kind, Tokens, offsets_of, ranges

CONTEXT = 5  # tokens on either side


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
    def union(cls, edits: list[Edit]) -> Edit:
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

        made, made_kinds = list(chain.from_iterable(pieces)), np.repeat(self.kinds, sizes)
        # Such as the 10 of `#Top10`, which later factors must take for a number.
        if (sizes > 1).any():
            is_number = np.fromiter(map(str.isdecimal, made), bool, len(made))
            made_kinds[is_number & (made_kinds == Kind.WORD)] = Kind.NUMBER
        types, kinds = tokens.types + made, np.concatenate([tokens.kinds, made_kinds])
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
    changed = list(map(str.__ne__, texts, answers, strict=True))
    edit = select(tokens, indices[changed], where)
    edit = replace(edit, after=list(compress(answers, changed)))
    if into is None:
        return edit
    return replace(edit, kinds=(edit.kinds & ~np.uint8(KIND_BITS)) | np.uint8(into))


def rewrite_in_context(
    tokens: Tokens, where: np.ndarray, change: Callable[[list[str], str, list[str]], str]
) -> Edit:
    """Ask `change` about each token in a mask.

    It gets the token between its nearest neighbours in the sentence, which are in lower case.
    """

    def words(start: int, end: int) -> list[str]:
        return [tokens.types[i].lower() for i in tokens.ids[start:end].tolist()]

    at, choice = [], []
    rewrites: dict[tuple[int, str], int] = {}
    for start, place, end in tokens.in_sentences(np.flatnonzero(where)):
        before = words(max(start, place - CONTEXT), place)
        after = words(place + 1, min(end, place + 1 + CONTEXT))
        old = int(tokens.ids[place])
        if (new := change(before, tokens.types[old], after)) != tokens.types[old]:
            at.append(place)
            choice.append(rewrites.setdefault((old, new), len(rewrites)))
    olds = [old for old, _ in rewrites]
    return Edit(
        np.array(at, np.int64),
        np.array(choice, np.int32),
        [tokens.types[old] for old in olds],
        [new for _, new in rewrites],
        tokens.kinds[olds],
    )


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
