"""Which text preprocessing helps an affective task, and where it should be applied."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from affectprep.api import Advice, Preprocessor, TextClassifier, advise, load_model, read_scores

__version__ = "0.2.0"
__all__ = ["Advice", "Preprocessor", "TextClassifier", "advise", "load_model", "read_scores"]


def __getattr__(name: str) -> Any:
    """The API needs scikit-learn and pandas, which most jobs should not wait for."""
    if name not in __all__:
        raise AttributeError(f"module 'affectprep' has no attribute '{name}'")
    from affectprep import api

    return getattr(api, name)
