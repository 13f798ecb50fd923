"""Every validation and test prediction of a run."""

from dataclasses import dataclass, fields

import numpy as np

from affectprep.evaluation.splits import TEST


@dataclass(frozen=True)
class Predictions:
    """Parallel arrays. Under cross-validation a row is tested once, and may validate often."""

    row: np.ndarray
    fold: np.ndarray
    role: np.ndarray  # VALIDATION or TEST
    label: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray  # per class: the LSTM's probabilities, or a linear model's decision values

    @property
    def tested(self) -> np.ndarray:
        """The places of the test rows, in the dataset's order, however the folds were drawn."""
        places = np.flatnonzero(self.role == TEST)
        return places[np.argsort(self.row[places])]

    def where(self, mask: np.ndarray) -> Predictions:
        return Predictions(**{name: array[mask] for name, array in vars(self).items()})

    @classmethod
    def join(cls, parts: list[Predictions]) -> Predictions:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))
