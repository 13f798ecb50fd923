"""The labelled texts, parted into rows to search on and rows to judge the search by."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from affectprep.advice.language import check_english
from affectprep.errors import UserError
from affectprep.evaluation.splits import TEST, TRAIN, UNUSED, VALIDATION, Splits, split
from affectprep.sources.labels import MAX_LABELS
from affectprep.sources.rows import Labelled, Row, by_reason

FEWEST_TEXTS = 50
FOLDS = 5
FEWEST_TO_VALIDATE = 200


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
    def of(cls, given: Labelled, seed: int) -> Data:
        texts, labels = [row.text for row in given.rows], {row.label for row in given.rows}
        _check_enough(len(set(texts)))
        if len(labels) > MAX_LABELS:
            raise UserError(
                f"there are {len(labels):,} different labels; the limit is {MAX_LABELS}."
            )
        check_english(texts)
        notes, has_own_test = list(given.notes), any(row.part == "test" for row in given.rows)
        if given.left_out:
            notes.append(f"Some rows are left out ({by_reason(given.left_out)}).")
        splits = _split(given.rows, seed, has_own_test, notes)
        _check_enough(len(np.unique(splits.groups)))  # some may differ only in their URLs, say
        if len(np.unique(splits.groups[splits.rows(0, TRAIN)])) < 2 * FOLDS:
            raise UserError("too few training texts differ in more than case and punctuation.")
        return cls(texts, splits, seed, has_own_test, notes)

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
        """With a place from 0 to 1 for each, so that any range of places is stratified."""
        rng, share = np.random.default_rng([self.seed, 1]), min(1.0, size / len(rows))
        _, first, group_of = np.unique(self.splits.groups[rows], True, True)
        labels, places = self.splits.labels[rows][first], np.empty(len(first))
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            # From a random start, so that even a class too small for its share has its chance.
            places[members] = (rng.permutation(len(members)) + rng.random()) / len(members)
        places = places[group_of] / share
        return rows[places < 1], places[places < 1]


def _check_enough(texts: int) -> None:
    if texts < FEWEST_TEXTS:
        raise UserError(
            f"there are only {texts} different texts with a label. Advice needs at least"
            f" {FEWEST_TEXTS}, and some thousands to show a gain of a point or two."
        )


def _split(rows: list[Row], seed: int, has_own_test: bool, notes: list[str]) -> Splits:
    """Adds to the notes. Rows that are unused here still count in the final fit."""
    made = split(rows, validation=0, seed=seed, tests_every_class=not has_own_test)
    if made.left_out:
        notes.append(f"Some rows count only in the final fit ({by_reason(made.left_out)}).")
    if absent := set(made.labels.tolist()) - set(made.labels[made.rows(0, TEST)].tolist()):
        notes.append(
            f"The test rows lack {len(absent)} of the classes, so the score says nothing of those."
        )
    validation = made.labels[made.rows(0, VALIDATION)]
    if len(validation) and (
        len(validation) < FEWEST_TO_VALIDATE or len(set(validation.tolist())) < len(made.classes)
    ):
        made.roles[made.roles == VALIDATION] = TRAIN
        notes.append(
            f"The {len(validation):,} validation rows are too few to search by, or lack a class. So"
            " they were cross-validated together with the training rows."
        )
    return made
