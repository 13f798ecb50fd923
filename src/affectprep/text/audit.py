"""What a recipe did to a text: sizes before and after, and each factor's rewrites."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from affectprep.text.engine import Change, changes, cut
from affectprep.text.lexicons import Lexicons
from affectprep.text.recipes import Recipe
from affectprep.text.tokens import KIND_BITS, PREFIXES, Tokens

KEPT_REWRITES = 1000  # per step and block, so the counts of rare rewrites are lower bounds


@dataclass
class Audit:
    totals: Counter[str] = field(default_factory=Counter)
    changed: Counter[str] = field(default_factory=Counter)  # tokens, by factor
    rewrites: dict[str, Counter[tuple[str, str]]] = field(
        default_factory=lambda: defaultdict(Counter)
    )

    def apply(
        self, tokens: Tokens, recipe: Recipe, lexicons: Lexicons, max_tokens: int | None = None
    ) -> Tokens:
        """Apply a recipe to a block, and count what it does.

        The cap on length comes first, so a recipe that drops words does not get to read further.
        """
        self.totals["texts"] += len(tokens.documents) - 1
        self.totals["tokens_before"] += len(tokens.ids)
        if max_tokens:
            whole, tokens = tokens, cut(tokens, recipe, max_tokens)
            shorter = np.diff(tokens.document_offsets) < np.diff(whole.document_offsets)
            self.totals["cut"] += int(shorter.sum())
        for change in changes(tokens, recipe, lexicons):
            self._count(change)
            tokens = change.result
        self.totals["tokens_after"] += len(tokens.ids)
        self.totals["empty"] += int((np.diff(tokens.document_offsets) == 0).sum())
        return tokens.written()

    def _count(self, change: Change) -> None:
        edit = change.edit
        self.changed[change.factor] += len(edit.at)
        uses = np.bincount(edit.choice, minlength=len(edit.after))
        often = np.flatnonzero(uses)
        if len(often) < len(edit.at):  # otherwise each token has a rewrite of its own to be summed
            often = often[np.argsort(-uses[often], kind="stable")[:KEPT_REWRITES]]
        for i in often.tolist():
            if edit.before[i]:
                prefix = PREFIXES[int(edit.kinds[i]) & ~KIND_BITS] if edit.after[i] else ""
                self.rewrites[change.factor][edit.before[i], prefix + edit.after[i]] += int(uses[i])

    def add(self, other: dict[str, Any]) -> None:
        """Take in another shard's `as_json`."""
        self.totals.update(other["totals"])
        for factor, found in other["factors"].items():
            self.changed[factor] += found["changed"]
            self.rewrites[factor].update({(old, new): n for old, new, n in found["rewrites"]})

    def as_json(self, rewrites: int = KEPT_REWRITES) -> dict[str, Any]:
        def commonest(factor: str) -> list[list[Any]]:
            ranked = sorted(self.rewrites[factor].items(), key=lambda item: (-item[1], item[0]))
            return [[old, new, count] for (old, new), count in ranked[:rewrites]]

        factors = {f: {"changed": n, "rewrites": commonest(f)} for f, n in self.changed.items()}
        return {"totals": dict(self.totals), "factors": factors}
