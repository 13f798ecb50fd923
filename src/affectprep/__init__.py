"""Which text preprocessing helps an affective task, and where it should be applied."""
