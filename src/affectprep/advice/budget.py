"""How many rows a search takes, so that its answer comes soon."""

from affectprep.advice.cleaning import Cleaner
from affectprep.advice.data import Data
from affectprep.advice.search import first_round
from affectprep.embeddings.sentences import SentenceEncoder
from affectprep.study.cookbook import Cookbook

MOST_ROWS, MOST_CHARACTERS = 10_000, 4_000_000
FEWEST_ROWS = 400  # whatever the other limits say
# The encoder's first round may read so many times the pieces of all texts, and so many in all.
PASSES, MOST_PIECES = 5, 400_000
FOR_COMBINATIONS = 0.2  # of what the first round read
PILOT_ROWS = 150


def rows_for_ngrams(data: Data) -> float:
    characters = sum(map(len, data.texts)) / len(data.texts)
    return max(FEWEST_ROWS, min(MOST_ROWS, MOST_CHARACTERS / characters))


def rows_for_encoder(
    data: Data, cookbook: Cookbook, encoder: SentenceEncoder, max_pieces: int
) -> float:
    """By what the first round would read of a few rows."""
    pilot = Cleaner(data.texts_of(data.sample(PILOT_ROWS).rows), cookbook)
    versions = [line for steps in first_round(pilot) for line in pilot.under(steps).strings()]
    one_pass = encoder.to_read(pilot.texts, max_pieces) / len(pilot.texts) * len(data.texts)
    each_row = encoder.to_read(versions, max_pieces) / len(pilot.texts)
    rows = min(PASSES * one_pass, MOST_PIECES) / each_row
    return max(FEWEST_ROWS, min(rows, rows_for_ngrams(data)))
