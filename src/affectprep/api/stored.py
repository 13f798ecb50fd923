"""Read what a study or a command wrote."""

from pathlib import Path
from typing import TYPE_CHECKING

from affectprep.errors import UserError
from affectprep.exports.model import Model, read_model
from affectprep.files import FORMAT

if TYPE_CHECKING:
    import pandas as pd


def read_scores(folder: str | Path) -> pd.DataFrame:
    """The `scores.csv` of a study's folder, such as `results/quick`: one row for each cell."""
    import pandas as pd

    names = ("table", "corpus", "model", "row", "dataset", "classifier")
    scores = pd.read_csv(Path(folder, "scores.csv"), converters=dict.fromkeys(names, str))
    if (scores["format"] > FORMAT).any():
        raise UserError(f"{folder} was written by a newer affectprep. Upgrade.")
    return scores.drop(columns="format")


def load_model(folder: str | Path, trust_code: bool = False) -> Model:
    """What `advise` saved or `export` wrote. Its `predict(texts)` gives a label for each text."""
    return read_model(Path(folder), trust_code)
