"""The second paper's five grades of a technique, by a stated rule."""

import numpy as np

RULE = (
    "A technique helps on a dataset if it beats the baseline under most classifiers. Best: it beats"
    " the baseline everywhere. Worst: it is the lowest, and below the baseline, everywhere. High:"
    " it"
    " helps on every dataset. Poor: it helps on none. Varying: the rest. As in the paper, the rule"
    " reads signs alone, whether or not a difference is beyond chance."
)
GRADES = ("best", "high", "varying", "poor", "worst")

# The paper's own Table 3
PUBLISHED = {
    "best": "numbers repeats stem",
    "high": "not lemma urls",
    "varying": "lowercase elongated contractions",
    "poor": "caps slang antonyms stop spell",
    "worst": "punc",
}


def grade(gains: dict[str, np.ndarray]) -> dict[str, str]:
    """`gains` has each technique's gain over the baseline, per dataset and classifier."""
    lowest = np.min(list(gains.values()), axis=0)

    def of(gain: np.ndarray) -> str:
        helps = (gain > 0).mean(axis=1) > 0.5
        if (gain > 0).all():
            return "best"
        if ((gain == lowest) & (gain < 0)).all():
            return "worst"
        return "high" if helps.all() else "varying" if helps.any() else "poor"

    return {name: of(gain) for name, gain in gains.items()}


def published_grade(row: str) -> str:
    return next(
        (
            g
            for g, names in PUBLISHED.items()
            if row.removeprefix("tweet-") in names.split() and row.startswith("tweet-")
        ),
        "",
    )
