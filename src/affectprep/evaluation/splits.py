"""Split a dataset once, on its raw rows, for every run to share."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from affectprep.classifiers.base import Fold
from affectprep.errors import UserError
from affectprep.sources.rows import PARTS, Row
from affectprep.text import sameness

TRAIN, VALIDATION, TEST, UNUSED = range(4)
FEWEST_COPIES = 10  # of one text that count; in large data, up to a two-hundredth of the rows


@dataclass(frozen=True)
class Splits:
    classes: list[str]
    labels: np.ndarray  # per row, an index into the classes
    roles: np.ndarray  # per fold and row
    groups: np.ndarray  # per row; equal texts have one
    left_out: dict[str, int] = field(default_factory=dict)  # rows, by the reason

    def rows(self, fold: int, role: int) -> np.ndarray:
        return np.flatnonzero(self.roles[fold] == role)

    def fold(self, number: int) -> Fold:
        train, validation = self.rows(number, TRAIN), self.rows(number, VALIDATION)
        labels = np.where(self.roles[number] <= VALIDATION, self.labels, -1)
        return Fold(train, validation, labels, len(self.classes))

    def redrawn(self, validation: float, train_rows: int | None, seed: int) -> Splits:
        """As many folds of the same rows, dealt anew."""
        dealer = _Dealer(self.groups, self.labels, np.random.default_rng(seed))
        roles = dealer.folds(len(self.roles), self._tested)
        dealer.set_aside(roles, validation, train_rows)
        _check_classes(self.classes, self.labels, self.groups, roles, [TRAIN])
        return replace(self, roles=roles)

    def without_test(self, validation: float, seed: int) -> Splits:
        """One fold, of all the rows that cross-validation used."""
        roles = np.where([self._tested], TRAIN, UNUSED).astype(np.uint8)
        _Dealer(self.groups, self.labels, np.random.default_rng(seed)).set_aside(
            roles, validation, None
        )
        return replace(self, roles=roles)

    @property
    def _tested(self) -> np.ndarray:
        return np.any(self.roles == TEST, axis=0)


def split(
    rows: list[Row],
    *,
    folds: int = 0,
    test: float = 0.2,
    validation: float = 0.1,
    train_rows: int | None = None,
    seed: int = 0,
    tests_every_class: bool = True,
) -> Splits:
    """Stratified, with equal texts on one side. A split that the rows bring is kept, but
    for the rows whose text a later part has too. A text's copies count up to a limit.

    `validation` is a share of what is not test. `train_rows` limits the training part alone.
    """
    classes = sorted({row.label for row in rows})
    if len(classes) < 2:
        raise UserError(f"every row has the label '{classes[0]}'; a classifier needs two.")
    index = {name: number for number, name in enumerate(classes)}
    labels = np.array([index[row.label] for row in rows], np.int16)
    groups = sameness.groups(row.text for row in rows)
    dealer = _Dealer(groups, labels, np.random.default_rng(seed))

    roles = np.array([[PARTS.index(row.part or "train") for row in rows]], np.uint8)
    left_out = _leave_out_copies(roles[0], groups, labels) | _leave_out_repeats(roles[0], groups)
    if folds:
        if any(row.part for row in rows):
            raise UserError("it brings its own split, so it cannot also have `folds`.")
        roles = dealer.folds(folds, roles[0] == TRAIN)
    elif TEST not in roles:
        roles[0, dealer.places(roles[0] == TRAIN) < test] = TEST
    dealer.set_aside(roles, validation, train_rows)

    needed = [TRAIN, *([TEST] if tests_every_class else []), *([VALIDATION] if validation else [])]
    _check_classes(classes, labels, groups, roles, needed)
    return Splits(classes, labels, roles, groups, left_out)


@dataclass(frozen=True)
class _Dealer:
    groups: np.ndarray
    labels: np.ndarray
    rng: np.random.Generator

    def places(self, among: np.ndarray) -> np.ndarray:
        result = np.full(len(self.labels), np.nan)
        result[among] = _places(self.groups[among], self.labels[among], self.rng)
        return result

    def folds(self, count: int, among: np.ndarray) -> np.ndarray:
        is_test = np.floor(self.places(among) * count) == np.arange(count)[:, None]
        return np.where(among, np.where(is_test, TEST, TRAIN), UNUSED).astype(np.uint8)

    def set_aside(self, roles: np.ndarray, validation: float, train_rows: int | None) -> None:
        """Of each fold's training rows: those to validate on, and those past the limit."""
        for role in roles:
            if VALIDATION not in role:
                role[self.places(role == TRAIN) < validation] = VALIDATION
            if train_rows and train_rows < (available := np.count_nonzero(role == TRAIN)):
                role[self.places(role == TRAIN) >= train_rows / available] = UNUSED


def _leave_out_copies(roles: np.ndarray, groups: np.ndarray, labels: np.ndarray) -> dict[str, int]:
    """Or one text, such as [deleted], would fill a fold and sway every figure."""
    most, seen = max(FEWEST_COPIES, len(roles) // 200), Counter[tuple[int, int, int]]()
    for row, key in enumerate(zip(groups.tolist(), labels.tolist(), roles.tolist(), strict=True)):
        seen[key] += 1
        if seen[key] > most:
            roles[row] = UNUSED
    surplus = int(np.count_nonzero(roles == UNUSED))
    return {f"a copy of a text after its first {most:,}": surplus} if surplus else {}


def _leave_out_repeats(roles: np.ndarray, groups: np.ndarray) -> dict[str, int]:
    left_out = {}
    for part, later in ((TRAIN, TEST), (VALIDATION, TEST), (TRAIN, VALIDATION)):
        repeats = (roles == part) & np.isin(groups, groups[roles == later])
        if repeats.any():
            roles[repeats] = UNUSED
            left_out[f"a {PARTS[part]} row that repeats a {PARTS[later]} text"] = int(repeats.sum())
    return left_out


def _places(groups: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Lay each class's groups out at random from 0 to 1. A range is then a stratified sample."""
    _, first, group_of, sizes = np.unique(groups, True, True, True)
    place = np.empty(len(sizes))
    for label in np.unique(labels):
        members = rng.permutation(np.flatnonzero(labels[first] == label))
        ends = np.cumsum(sizes[members])
        place[members] = (ends - sizes[members] / 2) / sizes[members].sum()
    return place[group_of]


def _check_classes(
    classes: list[str], labels: np.ndarray, groups: np.ndarray, roles: np.ndarray, parts: list[int]
) -> None:
    counts = Counter(labels.tolist())
    for role in roles:
        for part in parts:
            for label in sorted(counts.keys() - set(labels[role == part].tolist())):
                texts = len(np.unique(groups[labels == label]))
                equal = f" but only {texts} different texts" if texts < counts[label] else ""
                raise UserError(
                    f"the class '{classes[label]}' has {counts[label]} rows{equal}, which leaves"
                    f" none for the {PARTS[part]} part{' of some fold' if len(roles) > 1 else ''}."
                    " Add rows to it, merge it with another, or remove it."
                )
