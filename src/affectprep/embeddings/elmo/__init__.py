"""ELMo (Peters and others, 2018)."""

from pathlib import Path
from typing import Literal

from affectprep.embeddings.base import Training
from affectprep.embeddings.elmo.settings import ElmoSettings
from affectprep.embeddings.token_vectors import Contextual
from affectprep.settings import Facts


class Elmo(ElmoSettings):
    type: Literal["elmo"]

    def train(self, job: Training[ElmoSettings]) -> Facts:
        from affectprep.embeddings.elmo import training

        return training.train(job)

    def load_model(self, folder: Path) -> Contextual:
        from affectprep.embeddings.elmo import training

        return training.load(self, folder)
