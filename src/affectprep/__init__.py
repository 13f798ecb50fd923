"""Which text preprocessing helps an affective task, and where it should be applied."""

__version__ = "0.1.0"
