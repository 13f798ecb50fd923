"""What `advise` found, in plain words."""

import textwrap
from collections.abc import Iterator

from tabulate import tabulate

from affectprep.advice.cleaning import Change
from affectprep.advice.findings import Findings, ModelFindings, score_interval
from affectprep.advice.request import MODELS, Steps
from affectprep.advice.search import NEGLIGIBLE, Effect
from affectprep.evaluation.scores import METRICS
from affectprep.report.grid import points
from affectprep.text.descriptions import TOKENS, step_in_words, steps_in_words

WIDTH = 100
NOTHING = "changes nothing"


def answer(found: Findings) -> Iterator[tuple[str, str]]:
    """Paragraphs, each with its opening words apart."""
    if found.warning:
        yield found.warning, ""
    model, score = f"{MODELS[found.model]} ({found.model})", _score(found)
    if not found.has_learnt:
        yield (
            "No model is clearly better than guessing, so there is no advice.",
            (f"Check the labels, or add rows. The model is {model}, on untouched text. {score}"),
        )
        return
    if recipe := found.chosen.recipe:
        gain = f"There the cleaning changes the score by {points(found.gain)}"
        doubt = "." if found.gain.sign > 0 else ", so those rows alone do not confirm its gain."
        yield (
            f"Clean your text so: {_in_full(recipe)}.",
            f"Use {model}. {score} {gain}{doubt}",
        )
    else:
        most = max(
            0, *(effect.gain.high for steps, effect in found.chosen.recipes.items() if steps)
        )
        tried = (
            f"None of {found.chosen.fits - 1} ways to clean it clearly helps, and by their"
            f" intervals none gains more than {most:.1f} points."
        )
        yield "Leave your text alone.", f"{tried} Use {model}. {score}"
    others = {name: each for name, each in found.models.items() if name != found.model}
    scores = [_other(name, each) for name, each in others.items()]
    scores.append(f"always saying the commonest label scores {found.guess:.1f}")
    is_led = any(
        each.held_out.score.value > found.chosen.held_out.score.value for each in others.values()
    )
    why = (
        f" On the rows that chose the model, none was clearly better than {found.model}."
        if is_led
        else ""
    )
    yield "", f"On the same rows, {'; '.join(scores)}.{why}"


def method(found: Findings, model: str) -> str:
    """Of one model's effects."""
    each, metric = found.models[model], METRICS[found.request.measure]
    against = "the text split into tokens" if each.baseline else "the untouched text"
    rows = f"{each.rows:,} rows"
    if each.rows < len(found.data.searchable):
        rows = f"a sample of {each.rows:,} of the {len(found.data.searchable):,} rows to search on"
    if each.validation_rows:
        rows += f", of which your {each.validation_rows:,} validation rows are scored"
    return (
        f"What each step alone does to {model}, in points of {metric} against {against}, on {rows}."
    )


def by_gain(model: ModelFindings) -> list[tuple[str, Effect]]:
    tried = [item for item in model.effects.items() if item[1].verdict != NOTHING]
    return sorted(tried, key=lambda item: -item[1].gain.value)


def verdict(effect: Effect) -> str:
    return f"under {NEGLIGIBLE} point" if effect.verdict == "negligible" else effect.verdict


def interval(effect: Effect) -> str:
    return f"{effect.gain.low:+.1f} to {effect.gain.high:+.1f}"


def share(change: Change) -> str:
    return "<1%" if 0 < change.share < 0.005 else f"{change.share:.0%}"


def example(change: Change) -> str:
    shown = (text if len(text) <= 30 else text[:29] + "…" for text in (change.before, change.after))
    return (
        "".join(filter(str.isprintable, " → ".join(text or "(nothing)" for text in shown)))
        if change.share
        else ""
    )


def footnotes(found: Findings) -> Iterator[str]:
    yield "Every step begins with the splitting into tokens."
    if idle := [factor for factor, each in found.chosen.effects.items() if each.verdict == NOTHING]:
        yield f"These changed no text: {steps_in_words(idle)}."
    if any(effect.verdict.startswith("may") for effect in found.chosen.effects.values()):
        yield '"May help" and "may hurt" could be chance among so many steps.'
    yield from found.data.notes


def as_text(found: Findings) -> str:
    def wrapped(*parts: str) -> str:
        return textwrap.fill(" ".join(parts).strip(), WIDTH, break_on_hyphens=False)

    rows = [
        [
            step_in_words(factor),
            f"{effect.gain.value:+z.1f}",
            interval(effect),
            verdict(effect),
            share(found.changes[factor]),
            example(found.changes[factor]),
        ]
        for factor, effect in by_gain(found.chosen)
    ]
    header = ["step", "gain", "95% interval", "verdict", "texts", "for example"]
    align = ["left", "right", "right", "left", "right", "left"]
    table = tabulate(rows, header, "plain", disable_numparse=True, colalign=align)
    opening = "\n".join(wrapped(part) for parts in answer(found) for part in parts if part)
    closing = "\n".join(map(wrapped, footnotes(found)))
    return "\n\n".join([opening, wrapped(method(found, found.model)), table, closing]).rstrip()


def _score(found: Findings) -> str:
    score, count = found.chosen.held_out.score, len(found.data.held_out)
    low, high = score_interval(score)
    rows = f"your {count:,} test rows, which" if found.data.has_own_test else f"{count:,} rows that"
    return (
        f"It scores {score.value:.1f} {METRICS[found.request.measure]} (95% interval {low:.1f} to"
        f" {high:.1f}) on {rows} took no part in the search."
    )


def _other(name: str, found: ModelFindings) -> str:
    cleaning = f" ({_in_full(found.recipe)})" if found.recipe else ""
    return f"{name} scores {found.held_out.score.value:.1f}{cleaning}"


def _in_full(recipe: Steps) -> str:
    return steps_in_words(dict.fromkeys([TOKENS, *recipe]))
