"""A factor from a user's Python file: a function from a word to its replacement."""

import runpy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from traceback import extract_tb

from affectprep.errors import UserError, unknown
from affectprep.text.edits import Edit, rewrite
from affectprep.text.lexicons import Lexicons
from affectprep.text.tokens import WORDS, Kind, Tokens


@dataclass(frozen=True)
class OwnFactor:
    name: str
    file: Path
    function: str
    after: str  # the built-in factor whose place in the order it follows
    needs: tuple[Path, ...] = ()  # other files that it reads

    def __call__(self, tokens: Tokens, lexicons: Lexicons) -> Edit:
        with _blaming(self.file, "it cannot be loaded"):
            defined = runpy.run_path(str(self.file))
        if not callable(function := defined.get(self.function)):
            functions = [name for name, value in defined.items() if callable(value)]
            raise UserError(f"{self.file}: {unknown('function', self.function, functions)}")

        def change(word: str) -> str:
            with _blaming(self.file, f"{self.function}({word!r}) failed"):
                new = function(word)
            # None is refused, not read as "drop": it is what a forgotten `return` gives.
            if not isinstance(new, str):
                raise UserError(
                    f"{self.file}: {self.function}({word!r}) gave {new!r}. It must give a string:"
                    " the word, its replacement, or '' to drop it."
                )
            return new

        return rewrite(tokens, [*WORDS, Kind.HASHTAG, Kind.MENTION, Kind.URL], change)


@contextmanager
def _blaming(file: Path, what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the user's own code may raise anything
        lines = [f.lineno for f in extract_tb(error.__traceback__) if f.filename == str(file)]
        raise UserError(
            f"{file}{f', line {lines[-1]}' if lines else ''}: {what}: {error!r}"
        ) from error
