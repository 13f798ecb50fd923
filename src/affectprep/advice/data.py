"""The labelled texts, parted into rows to search on and rows to judge the search by."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from affectprep.advice.language import check_english
from affectprep.errors import UserError
from affectprep.evaluation.splits import TEST, TRAIN, UNUSED, VALIDATION, Splits, places_of, split
from affectprep.sources.labels import MAX_LABELS
from affectprep.sources.rows import Labelled

FEWEST_TEXTS = 50
FOLDS = 5


@dataclass(frozen=True)
class Sample:
    """Some of the rows to search on."""

    rows: np.ndarray
    training: np.ndarray  # a mask, per fold and row of the sample


@dataclass(frozen=True)
class Data:
    texts: list[str]
    splits: Splits
    seed: int
    has_own_test: bool
    notes: list[str]

    @classmethod
    def of(cls, given: Labelled, seed: int) -> "Data":
        texts, labels = [row.text for row in given.rows], {row.label for row in given.rows}
        if (count := len(set(texts))) < FEWEST_TEXTS:
            raise UserError(
                f"there are only {count} different texts with a label. Advice needs at least"
                f" {FEWEST_TEXTS}, and some thousands to show a gain of a point or two."
            )
        if len(labels) > MAX_LABELS:
            raise UserError(
                f"there are {len(labels):,} different labels; the limit is {MAX_LABELS}."
            )
        check_english(texts)
        splits = split(given.rows, validation=0, seed=seed)
        if len(np.unique(splits.groups[splits.rows(0, TRAIN)])) < 2 * FOLDS:
            raise UserError("too few training texts differ in more than case and punctuation.")
        left_out = [f"{reason}: {count:,}" for reason, count in given.left_out.items()]
        notes = [f"Some rows are left out ({'; '.join(left_out)})."] if left_out else []
        if repeats := sum(splits.left_out.values()):
            notes.append(
                f"{repeats:,} rows repeat a text of a later part; only the final fit has them."
            )
        has_own_test = any(row.part == "test" for row in given.rows)
        return cls(texts, splits, seed, has_own_test, notes + given.notes)

    @cached_property
    def held_out(self) -> np.ndarray:
        return self.splits.rows(0, TEST)

    @cached_property
    def searchable(self) -> np.ndarray:
        return np.flatnonzero(~np.isin(self.splits.roles[0], [TEST, UNUSED]))

    def texts_of(self, rows: np.ndarray) -> list[str]:
        return [self.texts[row] for row in rows.tolist()]

    def sample(self, size: float) -> Sample:
        """Stratified, with equal texts in one fold. A smaller sample is part of a larger one.

        Where the data brings validation rows, those are the only fold.
        """
        train, validation = (self.splits.rows(0, role) for role in (TRAIN, VALIDATION))
        if not len(validation):
            rows, places = self._some(train, size)
            folds = (places * FOLDS).astype(int)
            return Sample(rows, folds != np.unique(folds)[:, None])
        validation, _ = self._some(validation, max(size / 2, size - len(train)))
        train, _ = self._some(train, size - len(validation))
        rows = np.concatenate([train, validation])
        return Sample(rows, np.arange(len(rows))[None] < len(train))

    def _some(self, rows: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
        """With a place from 0 to 1 for each."""
        rng, share = np.random.default_rng([self.seed, 1]), min(1.0, size / len(rows))
        places = places_of(self.splits.groups[rows], self.splits.labels[rows], rng) / share
        return rows[places < 1], places[places < 1]
