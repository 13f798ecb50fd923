"""GloVe (Pennington, Socher and Manning, 2014)."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from affectprep.costs import Cost
from affectprep.embeddings.base import Training
from affectprep.embeddings.glove.settings import GloveSettings, pairs
from affectprep.settings import Facts
from affectprep.text.blocks import Corpus


@dataclass(frozen=True)
class Counting:
    window: int
    min_count: int
    memory_mb: int

    def identity(self) -> dict[str, Any]:
        return {"window": self.window, "min_count": self.min_count}

    def run(self, corpus: Corpus, shard: Corpus, folder: Path) -> None:
        from affectprep.embeddings.glove.cooccurrence import count_shard

        count_shard(corpus, shard, folder, self.window, self.min_count, self.memory_mb)

    def cost(self, words: int) -> Cost:
        return Cost(0.2 + 0.2e-6 * words, 500 + self.memory_mb, 10e-6 * pairs(words))


class Glove(GloveSettings):
    type: Literal["glove"]

    @property
    def preparation(self) -> Counting | None:
        counting = Counting(self.window, self.min_count, self.memory_mb)
        return counting if self.backend == "numba" else None

    def train(self, job: Training[GloveSettings]) -> Facts:
        from affectprep.embeddings.glove import training

        self.check()
        return training.train(job)
