"""What a study found, in plain words."""

from collections.abc import Iterator

from affectprep.evaluation.scores import METRICS
from affectprep.report import words
from affectprep.report.grid import (
    CLASS_HEADER,
    Grid,
    Item,
    Value,
    class_columns,
    difference,
    number,
    points,
)
from affectprep.study import claims
from affectprep.study.recommendation import Answer, Recommendation
from affectprep.study.results import Results
from affectprep.text.descriptions import in_words

# Each with its opening words apart. Several lines are a list.
type Paragraphs = list[tuple[str, str]]
IN_FULL = 3  # datasets; each of more gets one line


def on_datasets(results: Results, answers: list[Answer]) -> Paragraphs:
    begun = [answer for answer in answers if answer.models]
    if len(begun) <= IN_FULL:
        return [(_opening(results, answer), _reasons(results, answer)) for answer in begun]
    lines = (f"{_opening(results, answer)} {_score(answer)}".strip() for answer in begun)
    return [("What to do with each dataset:", "\n".join(lines))]


def on_claims(results: Results, verdicts: list[claims.Verdict]) -> Paragraphs:
    return [*_verdicts(verdicts), *_disputes(results.study.second_classifier, verdicts)]


def as_text(paragraphs: Paragraphs) -> str:
    parts = (
        "\n  ".join([opening, *rest.split("\n")]) if opening and rest else opening or rest
        for opening, rest in paragraphs
    )
    return "\n".join(parts) + "\n"


def _name(answer: Answer, found: Recommendation) -> str:
    return words.distinct_name(found.cell, [each.cell for each in answer.models])


def _opening(results: Results, answer: Answer) -> str:
    name = f"{answer.dataset}, so far" if answer.missing else answer.dataset
    if not answer.best:
        return f"{name}: no answer."
    cell = answer.best.advised
    model = f"{words.model_in_words(cell)} ({_name(answer, answer.best)})"
    return f"{name}: use {model}. {words.cleaning_in_words(results.study, cell)}"


def _reasons(results: Results, answer: Answer) -> str:
    lines = []
    if best := answer.best:
        lines += [f"{_score(answer)} {_on_recipes(results, best)}", _example(results, best)]
        others = [found for found in answer.models if found is not best and not found.weakness]
        others.sort(key=lambda found: -found.score.value)
        if each := [f"{_name(answer, o)} {points(answer.lead(o))}" for o in others[:2]]:
            lines.append(f"Against it, on the same rows: {'; '.join(each)}.")
    weak: dict[str, list[str]] = {}
    for found in answer.models:
        if found.weakness:
            weak.setdefault(found.weakness, []).append(_name(answer, found))
    lines += [
        f"Nothing is concluded from {', '.join(names)}: {why}." for why, names in weak.items()
    ]
    return "\n".join(filter(None, lines))


def _score(answer: Answer) -> str:
    if not answer.best:
        return ""
    score = answer.best.score.estimate()
    return (
        f"It scores {score.value:.1f} {METRICS[answer.metric]} on test rows (95% interval"
        f" {max(score.low, 0):.1f} to {min(score.high, 100):.1f})."
    )


def _on_recipes(results: Results, found: Recommendation) -> str:
    if not found.others:
        return "No other cleaning was compared under it; the command “affectprep advise” does that."
    times, folds = found.folds
    if found.is_recommended:
        baseline = _baseline_in_words(results, found)
        chosen = f", and the best in {times} of {folds} folds" if times < folds else ""
        return f"That is {points(found.gain)} over the baseline ({baseline}){chosen}."
    if ahead := [name.split("/")[2] for name, gain in found.others.items() if gain.sign > 0]:
        why = (
            "there are no validation rows"
            if found.validation is None
            else "validation rows did not bear that out"
        )
        named = ", ".join(dict.fromkeys(ahead))
        return f"On test rows {named} did better, but {why}, so take it only as a lead."
    most = (
        f", and none gains more than {max(found.most, 0):.1f} points"
        if found.most is not None
        else ""
    )
    others = (
        f"None of {len(found.others)} other recipes" if len(found.others) > 1 else "No other recipe"
    )
    return f"{others} clearly helps{most}."


def _baseline_in_words(results: Results, found: Recommendation) -> str:
    return in_words(results.study.cookbook.recipe(next(iter(found.baseline.candidates))))


def _example(results: Results, found: Recommendation) -> str:
    _, (name, *_) = words.sides(results.study, found.advised)[-1]
    text, cleaned = words.example(
        results.plan, found.chosen.dataset, {name, *found.baseline.candidates}
    )
    is_changed = cleaned.get(name, text) != text
    return f"For example, “{text}” becomes “{cleaned[name]}”." if is_changed else ""


def each_model(results: Results, answers: list[Answer]) -> Grid:
    def row(answer: Answer, found: Recommendation) -> list[Item]:
        is_rival = answer.best and found is not answer.best
        cleaning = (
            str(words.row_in_short(results.study, found.advised))
            if found.is_recommended
            else f"only the baseline: {_baseline_in_words(results, found)}"
        )
        return [
            answer.dataset,
            Value(_name(answer, found), details=(words.model_in_words(found.cell),)),
            f"none: {found.weakness}" if found.weakness else cleaning,
            number(found.score.value, ".2f"),
            difference(found.gain) if found.is_recommended else "",
            difference(answer.lead(found)) if is_rival else "the answer" if answer.best else "",
        ]

    header = ["dataset", "model", "advice", "score", "gain over its baseline", "against the answer"]
    note = (
        "Validation rows put a model's best recipe forward, and it is advised if it clearly beats"
        " the baseline on test rows. A model is the answer only if it clearly beats n-grams,"
        " which need no corpus. The intervals are 95%."
    )
    rows = [row(answer, found) for answer in answers for found in answer.models]
    return Grid("The advice for each model", header, rows, 3, [note])


def each_class(results: Results, answers: list[Answer]) -> Grid:
    rows: list[list[Item]] = []
    for answer in answers:
        if answer.best and (result := results.of(answer.best.chosen)):
            rows += [
                [answer.dataset, name, *class_columns(scores)]
                for name, scores in result.data["classes"].items()
            ]
    return Grid(
        "Each class, under the answer's model", ["dataset", "class", *CLASS_HEADER], rows, 2
    )


def _verdicts(verdicts: list[claims.Verdict]) -> Iterator[tuple[str, str]]:
    openings = {
        claims.SUPPORTED: "Supported:",
        claims.CONTRADICTED: "Contradicted:",
        claims.NEGLIGIBLE: "Too small to matter:",
        claims.UNDECIDED: "Undecided at this size:",
    }
    for verdict, opening in openings.items():
        if said := [_said(found) for found in verdicts if found.verdict == verdict]:
            yield opening, "\n".join(said)
    if untested := sum(found.verdict == claims.UNTESTED for found in verdicts):
        yield (
            "",
            f"{untested} of {len(verdicts)} claims could not be tested; claims.md says why.",
        )


def _said(found: claims.Verdict) -> str:
    only = f" (for {', '.join(found.models)} only)" if found.models and found.left_out else ""
    says = f"{found.claim.says.rstrip('.')}{only}"
    assert found.estimate
    against = f" against {found.against}" if found.against else ""
    measured = f"The difference{against} is {points(found.estimate)}"
    is_near = found.estimate.low > -found.claim.margin or found.estimate.high < -found.claim.margin
    doubt = ", which could be chance among so many comparisons" if is_near else ""
    return {
        claims.SUPPORTED: f"{says}. {measured}.",
        claims.CONTRADICTED: f"{says}? No. {measured}.",
        claims.NEGLIGIBLE: f"{says}? {measured}, within {found.claim.band:g} either way.",
        claims.UNDECIDED: f"{says}? {measured}{doubt}.",
    }[found.verdict]


def _disputes(second: str, verdicts: list[claims.Verdict]) -> Iterator[tuple[str, str]]:
    asked = [(found, found.second) for found in verdicts if found.estimate and found.second]
    disputed = [
        f"{found.claim.says.rstrip('.')}: {found.verdict} above, but {twin.verdict} under {second},"
        f" at {points(twin.estimate)}"
        + ("." if twin.models in (found.models, [second]) else f", for {', '.join(twin.models)}.")
        for found, twin in asked
        if found.is_disputed and twin.estimate
    ]
    if disputed:
        yield f"Where {second} disagrees:", "\n".join(disputed)
    if second:
        tested = sum(twin.estimate is not None for _, twin in asked)
        agreed = f"It gives the same verdict on {tested - len(disputed)}." if tested else ""
        yield f"{second} could test {tested} of the {len(verdicts)} claims.", agreed
