"""What ELMo's and BERT's settings share."""

from typing import Annotated

from affectprep.costs import Cost
from affectprep.embeddings.base import Trained
from affectprep.embeddings.neural import Neural
from affectprep.embeddings.word2vec import Word2Vec
from affectprep.settings import Added


def skipgram(dimensions: int) -> Word2Vec:
    return Word2Vec(type="skipgram", dimensions=dimensions, window=10)


class LanguageModelSettings(Neural, Trained):
    from_skipgram: Annotated[bool, Added(was=False)] = False
    """Whether its words' vectors come from skip-gram on the same corpus, and stay fixed."""

    @property
    def overhead(self) -> float:
        """Fixed vectors take no updates."""
        return 0.35e6 if self.from_skipgram else super().overhead

    def starting_cost(self, words: int, dimensions: int) -> Cost:
        return skipgram(dimensions).cost(words) if self.from_skipgram else Cost(0, 0, 0)
