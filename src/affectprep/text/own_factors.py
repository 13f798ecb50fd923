"""A factor from a user's Python file: a function of a word, or of a sentence's tokens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path
from traceback import extract_tb
from typing import Any, Literal

import numpy as np

from affectprep.errors import UserError, unknown
from affectprep.text.edits import Edit, rewrite
from affectprep.text.factors import Step
from affectprep.text.lexicons import Lexicons
from affectprep.text.own_code import running
from affectprep.text.tokenizer import split_chunk
from affectprep.text.tokens import KIND_BITS, TAGS, WORDS, Kind, Tokens

Takes = Literal["word", "sentence"]


class Token(str):
    """What a factor of sentences is given: a token's text, which also knows its Treebank tag."""

    tag: str


@dataclass(frozen=True)
class OwnFactor:
    name: str
    file: Path
    function: str
    after: str  # the built-in factor whose place in the order it follows
    needs: tuple[Path, ...] = ()  # other files that it reads
    takes: Takes = "word"
    home: Path | None = None  # the folder to run it in, if not the current one
    strict: bool = False  # whether reading any other file is an error
    given: Callable[..., Any] | None = None  # the function itself, where it has no file

    @property
    def files(self) -> tuple[Path, ...]:
        return self.file, *self.needs

    @property
    def step(self) -> Step:
        return Step(self.name, self, reads_tags=self.takes == "sentence", retag="words")

    def __call__(self, tokens: Tokens, lexicons: Lexicons) -> Edit:
        by = self._by_word if self.takes == "word" else self._by_sentence
        with self._loaded() as function:
            edit = by(function, tokens)
        kinds = map(_kind_of, edit.after, edit.kinds.tolist(), strict=True)
        return replace(edit, kinds=np.fromiter(kinds, np.uint8))

    @contextmanager
    def _loaded(self) -> Iterator[Callable[..., Any]]:
        if self.given:
            yield self.given
            return
        with running(self.files, self.home, self.strict) as load:
            with self._blaming("it cannot be loaded"):
                defined = load()
            if not callable(function := defined.get(self.function)):
                functions = [name for name, value in defined.items() if callable(value)]
                raise UserError(f"{self.file}: {unknown('function', self.function, functions)}")
            yield function

    def _by_word(self, function: Callable[[str], Any], tokens: Tokens) -> Edit:
        def change(word: str) -> str:
            with self._blaming(f"{self.function}({word!r}) failed"):
                new = function(word)
            # None is refused, not read as "drop": it is what a forgotten `return` gives.
            if not isinstance(new, str):
                raise UserError(
                    f"{self.file}: {self.function}({word!r}) gave {new!r}. It must give a string:"
                    " the word, its replacement, or '' to drop it."
                )
            return new

        return rewrite(tokens, [*WORDS, Kind.HASHTAG, Kind.MENTION, Kind.URL], change)

    def _by_sentence(self, function: Callable[[list[Token]], Any], tokens: Tokens) -> Edit:
        changes: dict[int, str] = {}
        for start, end in pairwise(np.unique(tokens.sentences).tolist()):
            old = [Token(tokens.types[i]) for i in tokens.ids[start:end].tolist()]
            for token, tag in zip(old, tokens.tags[start:end].tolist(), strict=True):
                token.tag = TAGS[tag]
            call = f"{self.function}({old[:12]})"
            with self._blaming(f"{call} failed"):
                new = function(list(old))
                new = list(new) if isinstance(new, Iterator | tuple) else new
            if not (isinstance(new, list) and all(isinstance(word, str) for word in new)):
                raise UserError(
                    f"{self.file}: {call} gave {new!r}. It must give a list of strings."
                )
            if new != old:
                changes |= {start + at: text for at, text in _differences(old, new).items()}
        at = np.array(sorted(changes), np.int64)
        ids = tokens.ids[at]
        before, after = [tokens.types[i] for i in ids], [changes[place] for place in at.tolist()]
        return Edit(at, np.arange(len(at)), before, after, tokens.kinds[ids])

    @contextmanager
    def _blaming(self, what: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the user's own code may raise anything
            frames = extract_tb(error.__traceback__)
            lines = [f.lineno for f in frames if Path(f.filename).name == self.file.name]
            place = f"{self.file}, line {lines[-1]}" if lines else self.file
            raise UserError(f"{place}: {what}: {error!r}") from error


def _differences(old: list[Token], new: list[str]) -> dict[int, str]:
    """What takes the place of each token that changed. The others keep their kinds and tags."""
    becomes: list[list[str]] = [[] for _ in old]
    for _, first, end, start, stop in SequenceMatcher(None, old, new).get_opcodes():
        for offset, word in enumerate(new[start:stop]):
            # Words beyond those that they replace go with the last one, or the one before them.
            becomes[max(0, min(first + offset, end - 1))].append(word)
    return {at: " ".join(words) for at, words in enumerate(becomes) if words != [old[at]]}


def _kind_of(text: str, before: int) -> int:
    """As the tokenizer would have it: `#fuming` without its mark is a word like any other."""
    kinds = [kind for chunk in text.split() for _, kind in split_chunk(chunk)]
    if not kinds or (Kind.WORD in kinds and before & KIND_BITS in WORDS):
        return before
    kind = Kind.WORD if Kind.WORD in kinds else kinds[-1]
    return before & ~KIND_BITS | kind
