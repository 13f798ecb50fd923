"""See that every name in a study means something, before any job is planned."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from affectprep.classifiers.base import classifier_types
from affectprep.embeddings.base import embedding_types
from affectprep.errors import UserError, unknown
from affectprep.sources.records import names_of
from affectprep.store.stages import STAGES
from affectprep.study import tables
from affectprep.study.config import Study
from affectprep.study.cookbook import SET_A, SET_C
from affectprep.study.second_opinion import twin_claims, with_twin_tables
from affectprep.study.tables import CONTROL, PRETRAINED, RANDOM
from affectprep.text.factors import SHARED_BY_BOTH_SIDES
from affectprep.text.lexicons import read_list

# A table is a target, so it cannot have the name of a rule.
RESERVED = [*STAGES, "all", "cell", "table", "scores", "audit", "claims", "report"]


def checked(study: Study) -> Study:
    """With the tables that its second classifier adds."""
    with _within(""):
        if study.name == "store":
            raise UserError("name: 'store' is the store's own folder.")
        cookbook = study.cookbook
        for lists in (cookbook.lists, *(recipe.lists for recipe in cookbook.recipes.values())):
            for name, path in lists.items():
                if name not in ("frequencies", "lemmas") or not path.is_file():  # those are long
                    read_list(name, path)
    for section, kind in (("corpora", "corpus"), ("datasets", "dataset")):
        for name, settings in getattr(study, section).items():
            with _within(section):
                for source in settings.built_in(name):
                    _require(kind, source, names_of(kind))
    for name, model in study.models.items():
        with _within(f"models.{name}"):
            cookbook.recipe(model.set_a or model.best_set_a)
            if name == CONTROL or name in _standing_alone(study, classifier_types()):
                raise UserError("that name is built in; give yours another.")
    study = _with_usual_baselines(study)
    for name, table in study.tables.items():
        with _within(f"tables.{name}"):
            if name in RESERVED:
                raise UserError("that is the name of a rule; give the table another.")
            _check_table(study, table)
    for name, claim in study.claims.items():
        with _within(f"claims.{name}"):
            _check_claim(study, claim)
    with _within("second_tables"):
        if study.second_tables and not study.second_classifier:
            raise UserError("they need a `second_classifier`.")
        for part in study.second_tables:
            _check_part(study, part)
    if not study.second_classifier:
        return study
    with _within("second_classifier"):
        _require("classifier", study.second_classifier, [*study.classifiers, *classifier_types()])
        if not twin_claims(study):
            raise UserError(f"{study.second_classifier} can be asked none of the study's claims.")
        whole = with_twin_tables(study)
        for name in whole.tables.keys() - study.tables.keys():
            _check_table(whole, whole.tables[name])
    return whole


def _with_usual_baselines(study: Study) -> Study:
    changed = {}
    for name, table in study.tables.items():
        if isinstance(table, tables.CellTable) and "baseline" not in table.model_fields_set:
            for model in filter(study.stands_alone, study.models_of(table)):
                if baseline := study.classifier(model).usual_baseline:
                    changed[name] = table.model_copy(update={"baseline": baseline})
    return study.model_copy(update={"tables": study.tables | changed})


def _check_claim(study: Study, claim: tables.Claim) -> None:
    both = [study.cell_table(side.table) for side in (claim.better, claim.worse)]
    if both[0].metric != both[1].metric:
        raise UserError("its two tables have different metrics.")
    for key in ("tasks", "models"):
        if bool(getattr(claim.better, key)) != bool(getattr(claim.worse, key)):
            raise UserError(f"only one side has `{key}`. Give both sides theirs, even if the same.")
    shared = set(study.datasets_of(both[0])) & set(study.datasets_of(both[1]))
    for side, table in zip((claim.better, claim.worse), both, strict=True):
        if table.optional:
            raise UserError(f"{side.table} is optional, so the claim might never be tested.")
        if not any(not side.tasks or study.task(name) in side.tasks for name in shared):
            wanted = "dataset of that task" if side.tasks else "dataset"
            raise UserError(f"its two tables share no {wanted}.")
        for row in side.all_rows:
            _require("row", row, [*table.all_rows(), PRETRAINED, RANDOM])
        for model in side.models or ():
            _require("model", model, study.models_of(table))


def _check_table(study: Study, table: tables.Table) -> None:
    corpora, datasets = (
        {*study.corpora, *names_of("corpus")},
        {*study.datasets, *names_of("dataset")},
    )
    if isinstance(table, tables.CellTable | tables.Datasets):
        if not study.datasets_of(table):
            raise UserError("it has no dataset. List some under `datasets`.")
        for dataset in study.datasets_of(table):
            _require("dataset", dataset, sorted(datasets))
    if isinstance(table, tables.CellTable):
        _check_cells(study, table, sorted(corpora))
    elif isinstance(table, tables.Sizes):
        for text, recipes in table.texts.items():
            _require("corpus or dataset", text, sorted(corpora | datasets))
            for recipe in recipes:
                study.cookbook.recipe(recipe)
    elif isinstance(table, tables.Gains):
        _require("row", table.row, study.cell_table(table.table).all_rows())
    elif isinstance(table, tables.Tasks):
        _check_tasks(study, table)
    elif isinstance(table, tables.Categories):
        study.cell_table(table.table)
    elif isinstance(table, tables.Probes):
        for name in table.tables:
            study.cell_table(name)


def _check_tasks(study: Study, table: tables.Tasks) -> None:
    for part in table.groups.values():
        _check_part(study, part)
    sources = [study.cell_table(part.table) for part in table.groups.values()]
    if len({(source.metric, *sorted(study.datasets_of(source))) for source in sources}) > 1:
        raise UserError("its groups' tables need the same datasets and metric.")
    if table.trend and len(sources) < 2:
        raise UserError("a trend needs two groups.")


def _check_part(study: Study, part: tables.Part) -> None:
    for model in study.models_in(part):
        _require("model", model, study.models_of(study.cell_table(part.table)))


def _check_cells(study: Study, table: tables.CellTable, corpora: list[str]) -> None:
    for model in table.replicates:
        _require("model", model, study.models_of(table))
    baseline = study.cookbook.recipe(table.baseline)
    for factor in getattr(table, "factors", ()):
        if study.cookbook.recipe(f"{table.baseline}+{factor}").ordered == baseline.ordered:
            raise UserError(f"{table.baseline} has {factor} already, so it could have no effect.")
    for row in table.all_rows().values():
        for recipe in {row.corpus, row.dataset} - {"", SET_A}:
            if recipe != SET_C or row.corpus == SET_C:
                study.cookbook.recipe(recipe)
    if not study.models_of(table):
        raise UserError("it has no model. List some under `models`.")
    classifiers = dict.fromkeys([*study.classifiers, *classifier_types()])
    _require("classifier", table.classifier, classifiers)
    models = dict.fromkeys(
        [*study.models, *embedding_types(), *_standing_alone(study, classifiers)]
    )
    for name in study.models_of(table):
        _require("model", name, models)
        if study.stands_alone(name):
            _check_alone(table, name)
        else:
            _check_embedding(study, table, name, corpora)
        _check_classifier(study, table, name)


def _standing_alone(study: Study, classifiers: Iterable[str]) -> list[str]:
    return [name for name in classifiers if not study.classifier(name).reads_vectors]


def _check_alone(table: tables.CellTable, name: str) -> None:
    rows = table.own_rows().values()
    if any(row.dataset == SET_A for row in rows):
        raise UserError(f"{name} has no `set_a`. Name the recipe itself.")
    if rows and all(row.corpus for row in rows):
        raise UserError(f"{name} has no corpus, so it needs the placement `post`.")


def _check_embedding(study: Study, table: tables.CellTable, name: str, corpora: list[str]) -> None:
    classifier, embedding = study.classifier(table.classifier), study.embedding(name)
    if not classifier.reads_vectors:
        raise UserError(f"{table.classifier} reads no vectors. Name it under `models` instead.")
    if embedding and embedding.layers_apart and not classifier.mixes_layers:
        raise UserError(f"{name}'s `mix: learned` needs a classifier with `trainer: keras`.")
    if embedding and not embedding.pretrained:
        if not study.corpus_of(table):
            raise UserError(f"{name} needs a corpus. List one under `corpora`.")
        _require("corpus", study.corpus_of(table), corpora)
    elif not study.cookbook.recipe(table.baseline).factors.isdisjoint(SHARED_BY_BOTH_SIDES):
        raise UserError(f"{name} was not trained on stems or lemmas, as the baseline needs.")


def _check_classifier(study: Study, table: tables.CellTable, model: str) -> None:
    name = model if study.stands_alone(model) else table.classifier
    classifier = study.classifier(name)
    for dataset in study.datasets_of(table):
        if classifier.needs_validation and not study.dataset(dataset).validation:
            raise UserError(f"{name} needs validation rows, but {dataset} has none.")
    recipes = {side for row in table.own_rows().values() for _, side in row} - {"", SET_A, SET_C}
    if any(study.cookbook.recipe(r).raw for r in recipes) and not study.reads_raw(table, model):
        reader = model if classifier.reads_raw else name
        raise UserError(f"{reader} cannot read `raw` text. `tweet-basic` has the bare tokens.")


def _require(what: str, name: str, valid: Collection[str]) -> None:
    if name not in valid:
        raise UserError(unknown(what, name, valid))


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        cause = f"{place}: {error}" if place else error
        raise UserError(f"The study is not valid.\n  {cause}") from None
