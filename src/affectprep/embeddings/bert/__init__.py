"""BERT (Devlin and others, 2019), trained on a study's corpus."""

from pathlib import Path
from typing import Literal

from affectprep.embeddings.base import Training
from affectprep.embeddings.bert.settings import BertSettings
from affectprep.embeddings.token_vectors import Contextual
from affectprep.settings import Facts


class Bert(BertSettings):
    type: Literal["bert"]

    def train(self, job: Training[BertSettings]) -> Facts:
        from affectprep.embeddings.bert import training

        return training.train(job)

    def load_model(self, folder: Path) -> Contextual:
        from affectprep.embeddings.bert import training

        return training.load(self, folder)
