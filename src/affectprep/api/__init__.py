"""affectprep from Python."""

from affectprep.api.advising import Advice, advise
from affectprep.api.estimators import Preprocessor, TextClassifier
from affectprep.api.stored import load_model, read_scores

__all__ = ["Advice", "Preprocessor", "TextClassifier", "advise", "load_model", "read_scores"]
