"""word2vec and fastText, each as CBOW and as skip-gram, by our own trainer or by gensim."""

from pathlib import Path
from typing import Literal

from affectprep.embeddings.base import Training
from affectprep.embeddings.vectors import frequent, save_vectors
from affectprep.embeddings.word2vec import fasttext, gensim_backend
from affectprep.embeddings.word2vec.settings import FastTextSettings, Word2VecSettings
from affectprep.settings import Facts


class Word2Vec(Word2VecSettings):
    type: Literal["cbow", "skipgram"]

    def train(self, job: Training[Word2VecSettings]) -> Facts:
        if self.backend == "gensim":
            vectors = gensim_backend.fit("Word2Vec", job)
            save_vectors(job.folder, vectors.index_to_key, vectors.vectors)
            return {}
        from scipy.sparse import eye_array

        from affectprep.embeddings.word2vec import negative_sampling

        counts = frequent(job.corpus.counts, self.min_count)
        whole_words = eye_array(len(counts), dtype=bool, format="csr")
        save_vectors(job.folder, list(counts), negative_sampling.fit(job, counts, whole_words))
        return {}


class FastText(FastTextSettings):
    type: Literal["fasttext-cbow", "fasttext-skipgram"]

    def train(self, job: Training[FastTextSettings]) -> Facts:
        fasttext.train(job)
        return {}

    def load(self, folder: Path, threads: int = 1) -> fasttext.SubwordVectors:
        return fasttext.SubwordVectors(folder)
