"""What `advise` found, as a page."""

from collections.abc import Callable
from typing import Any

import numpy as np

from affectprep.advice import wording
from affectprep.advice.findings import Findings
from affectprep.advice.request import MODELS
from affectprep.advice.search import Effect
from affectprep.evaluation.scores import class_scores
from affectprep.report.examples import changed_rows, clipped
from affectprep.report.grid import (
    BLUE,
    CLASS_HEADER,
    GREY,
    ORANGE,
    Grid,
    Item,
    class_columns,
    difference,
)
from affectprep.report.html import render
from affectprep.text.descriptions import step_in_words, steps_in_words

COLOURS = {"helps": BLUE, "hurts": ORANGE}


def page(found: Findings, whole: bool = True) -> str:
    gains = [effect.gain for each in found.models.values() for effect in each.effects.values()]
    low = int(np.floor(min(-1, *(gain.low for gain in gains))))
    high = int(np.ceil(max(1, *(gain.high for gain in gains))))

    def place(points: float) -> float:
        """In percent of an axis that all models share."""
        return round(100 * (points - low) / (high - low), 1)

    plots = [
        {
            "title": f"{MODELS[name]} ({name})",
            "method": wording.method(found, name),
            "lines": [_line(*item, place) for item in wording.by_gain(found.models[name])],
        }
        for name in sorted(found.models, key=found.model.__ne__)
    ]
    ends = [(f"{end:+}", place(end)) for end in (low, high) if abs(place(end) - place(0)) > 15]
    return render(
        "advice.html",
        whole,
        rows=len(found.data.texts),
        answer=list(wording.answer(found)),
        footnotes=list(wording.footnotes(found)),
        plots=plots,
        zero=place(0),
        ticks=[("0", place(0)), *ends],
        grids=[_changes(found), _recipes(found), _classes(found), _examples(found)],
    )


def _line(factor: str, effect: Effect, place: Callable[[float], float]) -> dict[str, Any]:
    return {
        "step": step_in_words(factor),
        "gain": f"{effect.gain.value:+z.1f}",
        "interval": wording.interval(effect),
        "verdict": wording.verdict(effect),
        "colour": COLOURS.get(effect.verdict, GREY),
        "low": place(effect.gain.low),
        "at": place(effect.gain.value),
        "high": place(effect.gain.high),
    }


def _changes(found: Findings) -> Grid:
    rows: list[list[Item]] = [
        [step_in_words(factor), wording.share(change), wording.example(change), factor]
        for factor, change in found.changes.items()
    ]
    return Grid("What each step changes", ["step", "texts", "for example", "factor"], rows, 4)


def _recipes(found: Findings) -> Grid:
    several = [(steps, effect) for steps, effect in found.chosen.recipes.items() if len(steps) > 1]
    rows: list[list[Item]] = [
        [steps_in_words(steps), wording.verdict(effect), difference(effect.gain)]
        for steps, effect in sorted(several, key=lambda item: -item[1].gain.value)
    ]
    note = (
        f"For {found.model}, against the untouched text: the papers' recipes, and the steps that"
        " seemed to gain. The best of many looks better than it is."
    )
    return Grid("Several steps together", ["steps", "verdict", "gain"], rows, 2, [note])


def _classes(found: Findings) -> Grid:
    labels = found.data.splits.labels[found.data.held_out]
    each = class_scores(labels, found.chosen.held_out.predicted)
    classes = zip(found.data.splits.classes, each, strict=False)
    rows = [[name, *class_columns(scores)] for name, scores in classes]
    note = "On the rows that took no part in the search."
    return Grid("Each class", ["class", *CLASS_HEADER], rows, 1, [note])


def _examples(found: Findings) -> Grid:
    """Under the recipe or, if there is none, under the step that does the most."""
    shown = found.compared
    classes, texts = found.data.splits.classes, found.data.texts_of(shown.rows)
    labels = found.data.splits.labels[shown.rows]
    ways = changed_rows(texts, labels, shown.before, shown.after)
    rows: list[list[Item]] = []
    for way, (_, places) in ways.items():
        cleaned = found.cleaned(shown.steps, [texts[i] for i in places])
        for i, line in zip(places, cleaned, strict=True):
            said = (classes[each[i]] for each in (labels, shown.before, shown.after))
            rows.append([way, clipped(texts[i]), clipped(line), *said])
    which = (
        "the recipe"
        if found.chosen.recipe
        else "the step with the largest effect, which is not advised"
    )
    note = (
        f"Under {which}: {steps_in_words(shown.steps)}. Of {len(texts):,} texts, it mended"
        f" {ways['mended'][0]:,} and broke {ways['broken'][0]:,}."
    )
    header = ["", "text", "cleaned", "true label", "said before", "said after"]
    return Grid("Texts that cleaning mended and broke", header, rows, 6, [note])
