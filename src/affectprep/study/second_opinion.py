"""The same claims under a second classifier, to show which verdicts depend on the first."""

from affectprep.errors import UserError
from affectprep.study.config import Study
from affectprep.study.cookbook import SET_A
from affectprep.study.tables import Claim, Row, Scores, Side


def twin_claims(study: Study) -> dict[str, Claim]:
    """Those that the second classifier can be asked, about the twins of their tables."""
    twins = {}
    for name, claim in study.claims.items() if study.second_classifier else ():
        better, worse = _twin_side(study, claim.better), _twin_side(study, claim.worse)
        if better and worse and not _is_about_what_it_replaces(study, claim):
            twins[name] = claim.model_copy(update={"better": better, "worse": worse})
    return twins


def _is_about_what_it_replaces(study: Study, claim: Claim) -> bool:
    """Then its twin would compare a run with itself."""

    def replaced(side: Side) -> object:
        table = study.cell_table(side.table)
        vectors = study.corpus_of(table), side.models
        return table.classifier if _reads_vectors(study) else (table.classifier, vectors)

    return replaced(claim.better) != replaced(claim.worse)


def with_twin_tables(study: Study) -> Study:
    """A twin has only the rows that the claims need, unless it was asked for by name."""
    rows = {
        part.table: list(study.cell_table(part.table).own_rows()) for part in study.second_tables
    }
    for name in twin_claims(study):
        for side in (study.claims[name].better, study.claims[name].worse):
            rows.setdefault(side.table, []).extend(side.all_rows)
    twins = {_twin_name(study, name): _twin(study, name, needed) for name, needed in rows.items()}
    if taken := {name for name, twin in twins.items() if study.tables.get(name, twin) != twin}:
        raise UserError(f"`second_classifier` makes the table '{min(taken)}'. Rename yours.")
    return study.model_copy(update={"tables": study.tables | twins})


def _twin(study: Study, name: str, rows: list[str]) -> Scores:
    table = study.cell_table(name)
    models = _twin_models(study, _asked(study, name, study.models_of(table)))
    return Scores(
        title=f"{table.title or name}, under {study.second_classifier}",
        models=models,
        replicates=table.replicates_of(models),
        classifier=study.second_classifier if _reads_vectors(study) else table.classifier,
        rows={row: recipes for row, recipes in table.own_rows().items() if row in rows},
        **table.model_dump(
            include={"corpus", "datasets", "baseline", "metric", "controls", "recommend"}
        ),
    )


def _twin_side(study: Study, side: Side) -> Side | None:
    table = study.cell_table(side.table)
    if not (models := _asked(study, side.table, side.models or study.models_of(table))):
        return None
    twins = _twin_models(study, models)
    if _reads_vectors(study):
        applies = bool(twins) and table.classifier != study.second_classifier
    else:
        rows = [table.all_rows().get(name) for name in side.all_rows]
        applies = twins != models and all(map(_needs_no_embedding, rows))
    changes = {"table": _twin_name(study, side.table), "models": side.models and twins}
    return side.model_copy(update=changes) if applies else None


def _asked(study: Study, table: str, models: list[str]) -> list[str]:
    """Those of a table's models that the second classifier is to run."""
    parts = [part for part in study.second_tables if part.table == table]
    named = {model for part in parts for model in study.models_in(part)}
    return [model for model in models if model in named or not study.second_tables]


def _needs_no_embedding(row: Row | None) -> bool:
    return row is not None and not row.corpus and row.dataset != SET_A


def _twin_models(study: Study, models: list[str]) -> list[str]:
    if _reads_vectors(study):
        return [model for model in models if not study.stands_alone(model)]
    return [study.second_classifier]


def _twin_name(study: Study, table: str) -> str:
    return f"{table}-{study.second_classifier}"


def _reads_vectors(study: Study) -> bool:
    return study.classifier(study.second_classifier).reads_vectors
