"""A factor from a user's Python file: a function from a word to its replacement."""

import runpy
from dataclasses import dataclass
from pathlib import Path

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

    def __call__(self, tokens: Tokens, lexicons: Lexicons) -> Edit:
        defined = runpy.run_path(str(self.file))
        if not callable(function := defined.get(self.function)):
            functions = [name for name, value in defined.items() if callable(value)]
            raise UserError(f"{self.file}: {unknown('function', self.function, functions)}")

        def change(word: str) -> str:
            # None is refused, not read as "drop": it is what a forgotten `return` gives.
            if not isinstance(new := function(word), str):
                raise UserError(
                    f"{self.file}: {self.function}({word!r}) gave {new!r}. It must give a string:"
                    " the word, its replacement, or '' to drop it."
                )
            return new

        return rewrite(tokens, [*WORDS, Kind.HASHTAG, Kind.MENTION, Kind.URL], change)
