"""bicleaner-ai-glove on a file of sentences. It runs by itself, under Python 3.12.

Prints the seconds of counting and the updates a second, and writes the vectors to a file.
"""

import sys
import time
from pathlib import Path

import glove
import numpy as np

UPDATES = 1_500_000


def seconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


sentences, vectors = map(Path, sys.argv[1:])
lines = [line.split() for line in sentences.read_text("utf-8").split("\n")]
counts = glove.Corpus()
print(seconds(counts.fit, lines, window=10))

# A random part of the counts, shuffling included, set-up left out.
matrix = counts.matrix
kept = np.random.default_rng(0).permutation(matrix.nnz)[:UPDATES]
part = type(matrix)((matrix.data[kept], (matrix.row[kept], matrix.col[kept])), matrix.shape)
model = glove.Glove(300)
print(UPDATES / (seconds(model.fit, part, 1, 1) - seconds(model.fit, part, 0, 1)))

model = glove.Glove(100, random_state=1)
model.fit(matrix, epochs=15, no_threads=1)
with vectors.open("w", encoding="utf-8") as file:
    for word, row in counts.dictionary.items():
        print(word, *model.word_vectors[row], file=file)
