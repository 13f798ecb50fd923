"""What the names in a study mean, in words and on one of its own texts."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from affectprep import extras
from affectprep.report.grid import Grid, Item
from affectprep.sources.raw import read_documents
from affectprep.study.cells import Cell
from affectprep.study.config import Study
from affectprep.study.plan import Plan
from affectprep.study.tables import CONTROL, CONTROLS, RANDOM
from affectprep.text import engine
from affectprep.text.descriptions import in_words, step_in_words, steps_in_words
from affectprep.text.lexicons import Lexicons

TYPES = {
    "cbow": "word2vec's CBOW vectors",
    "skipgram": "word2vec's skip-gram vectors",
    "fasttext-cbow": "fastText's CBOW vectors",
    "fasttext-skipgram": "fastText's skip-gram vectors",
    "glove": "GloVe vectors",
    "elmo": "ELMo",
    "bert": "BERT",
    "vectors": "pretrained word vectors",
    "sswe": "word vectors pretrained for sentiment",
    "ewe": "word vectors pretrained for emotion",
    "deepmoji": "word vectors pretrained on emoji",
    "pretrained-bert": "a pretrained BERT",
    "lstm": "an LSTM",
    "lstm-paper": "the first paper's LSTM",
    "authors": "the LSTM of the first paper's code",
    "pooled": "a linear model",
    "ngrams": "an SVM on word and character n-grams",
    "encoder": "an SVM on a pretrained sentence encoder",
    "combined": "an SVM on n-grams and a pretrained sentence encoder",
    "finetuned": "a fine-tuned transformer",
    "linear-svc": "an SVM on words",
    "naive-bayes": "naive Bayes on words",
    "logistic-regression": "logistic regression on words",
    "majority": "always the commonest class",
}
CORPUS, DATASET = "the corpus that the vectors learn from", "the labelled texts"
SHORT, LOOKED_AT = 140, 300  # characters of an example, and the texts that it is chosen among
type Sides = list[tuple[str, list[str]]]  # what gets cleaned, and by which recipe or recipes


def model_name(cell: Cell) -> str:
    return CONTROLS[cell.row] if cell.model == CONTROL else cell.model


def distinct_name(cell: Cell, among: list[Cell]) -> str:
    """With its corpus or classifier, where another model would have the same name."""
    same = [other for other in among if model_name(other) == model_name(cell)]
    corpus = f" on {cell.corpus}" if len({other.corpus for other in same}) > 1 else ""
    classifier = f" under {cell.classifier}" if len({o.classifier for o in same}) > 1 else ""
    return model_name(cell) + corpus + classifier


def model_in_words(cell: Cell) -> str:
    run = cell.runs[0]
    classifier = TYPES.get(run.classifier.type, run.classifier.type)
    if not run.vectors:
        return classifier
    vectors = TYPES.get(run.vectors.model.type, run.vectors.model.type)
    return f"{classifier} on {vectors}" + (f" from {cell.corpus}" if cell.corpus else "")


def sides(study: Study, cell: Cell, as_applied: bool = True) -> Sides:
    """Both at once, where they get the same. As applied, a side has the other's stemming too."""

    def applied(name: str, other: str) -> str:
        own = study.cookbook.recipe(name)
        added = own.matched_to(study.cookbook.recipe(other)).factors - own.factors
        return "+".join([name, *sorted(added)]) if as_applied else name

    if not cell.corpus:
        return [(DATASET, list(cell.candidates))]
    own = [applied(name, cell.corpus_recipe) for name in cell.candidates]
    corpus = list(dict.fromkeys(applied(cell.corpus_recipe, name) for name in cell.candidates))
    if own == corpus:
        return [("both the corpus and the labelled texts", own)]
    return [(CORPUS, corpus), (DATASET, own)]


def cleaning_in_words(study: Study, cell: Cell) -> str:
    """One sentence for each side."""
    return " ".join(
        f"For {side}: {', or else '.join(in_words(study.cookbook.recipe(r)) for r in recipes)}."
        for side, recipes in sides(study, cell)
    )


class InShort(NamedTuple):
    what: str
    where: str = ""  # said only of a model that has a corpus

    def __str__(self) -> str:
        return f"{self.what}, on {self.where}" if self.where else self.what


BASELINE = InShort("the baseline")


def row_in_short(study: Study, cell: Cell) -> InShort:
    """What it adds to the baseline, in a few words."""
    if cell.row == RANDOM:
        return InShort("random vectors")
    if cell.model == CONTROL:
        controls = {"majority": "the commonest class", "tfidf": "n-grams, no vectors"}
        return InShort(controls[cell.row])
    baseline = study.baseline_recipe(study.cell_table(cell.table), cell.model)
    changed = {
        side: recipes for side, recipes in sides(study, cell, False) if recipes != [baseline]
    }
    if len(changed) != 1:
        return InShort("a recipe for each side") if changed else BASELINE
    ((side, (name, *others)),) = changed.items()
    recipe, base = study.cookbook.recipe(name), study.cookbook.recipe(baseline)
    added = [factor for factor in recipe.ordered if factor not in base.ordered]
    if recipe.raw or not added:
        what = in_words(recipe)
    elif len(added) == 1 and not others:
        what = steps_in_words(added)
    else:
        left_out = name.removeprefix("all-")
        is_all_but = name.startswith("all-") and name not in study.recipes and "+" not in name
        what = f"{len(added)} steps" + (
            f", without “{step_in_words(left_out)}”" if is_all_but else ""
        )
    where = {CORPUS: "the corpus", DATASET: "the labelled texts"}.get(side, "both")
    return InShort(what, where if cell.corpus else "")


def meanings(plan: Plan, cells: list[Cell], with_example: bool = False) -> Grid:
    """Of each model, row and recipe among some cells."""
    study, found = plan.study, dict[tuple[str, str], str]()
    for cell in cells:
        name = f"{CONTROL}/{cell.row}" if cell.model == CONTROL else cell.model
        found["model", name] = model_in_words(cell)
    recipes = list(dict.fromkeys(r for cell in cells for _, own in sides(study, cell) for r in own))
    rows: dict[str, dict[str, list[str]]] = {}
    for cell in cells:
        if cell.model != CONTROL and (cell.corpus or cell.row not in recipes):
            said = "; ".join(f"{' or '.join(own)} for {side}" for side, own in sides(study, cell))
            said = (
                "the baseline, with random vectors in place of the model's"
                if cell.row == RANDOM
                else said
            )
            rows.setdefault(cell.row, {}).setdefault(said, []).append(cell.model)
    for row, kinds in rows.items():
        each = (f"under {', '.join(dict.fromkeys(m))}, {said}" for said, m in kinds.items())
        found["row", row] = ". ".join(each) if len(kinds) > 1 else next(iter(kinds))
    found |= {("recipe", name): in_words(study.cookbook.recipe(name)) for name in recipes}

    text, cleaned = example(plan, cells[0].dataset, recipes) if with_example and cells else ("", {})
    lines: list[list[Item]] = [
        [kind, name, said, *([cleaned.get(name, "") if kind == "recipe" else ""] if text else [])]
        for (kind, name), said in found.items()
    ]
    header = ["", "name", "means", *([f"“{text}” becomes"] if text else [])]
    return Grid("What the names mean", header, lines, len(header))


def as_lines(grid: Grid) -> str:
    """Those meanings, for a terminal."""
    lines = [f"{grid.title}, and what {grid.header[3]}:" if grid.header[3:] else f"{grid.title}:"]
    for kind, name, said, *after in grid.rows:
        lines += [f"  {kind} {name}: {said}", *(f"      “{text}”" for text in after if text)]
    return "\n".join(lines)


def example(plan: Plan, dataset: str, recipes: Iterable[str]) -> tuple[str, dict[str, str]]:
    """A short text of the dataset that tells the recipes apart, and what each makes of it."""
    source, lists = plan.entries.text("dataset", dataset), plan.entries.lexicons()
    if not (source.path.exists() and lists.path.exists()):
        return "", {}
    some = (" ".join(text.split()) for text in islice(read_documents(source.path), LOOKED_AT))
    texts = [_start_of(text) for text in some if text]
    versions = {}
    for name in recipes:
        recipe = plan.study.cookbook.recipe(name)
        if not extras.missing(recipe.extras):
            folder = lists.path.resolve()
            lexicons = (
                Lexicons(folder, recipe.lists) if recipe.lists else _built_in_lexicons(folder)
            )
            versions[name] = engine.clean(texts, recipe, lexicons)

    def merit(i: int) -> tuple[int, int]:
        return len({texts[i], *(each[i] for each in versions.values())}), -abs(len(texts[i]) - 60)

    if not texts:
        return "", {}
    best = max(range(len(texts)), key=merit)
    return texts[best], {name: each[best] or "(nothing)" for name, each in versions.items()}


def _start_of(text: str) -> str:
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= SHORT else text[:SHORT].rpartition(" ")[0] or text[:SHORT]


@lru_cache(maxsize=2)
def _built_in_lexicons(folder: Path) -> Lexicons:
    return Lexicons(folder)
