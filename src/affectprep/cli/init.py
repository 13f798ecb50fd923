import json
import os
import re
import shlex
from contextlib import chdir
from itertools import islice
from pathlib import Path

import yaml

from affectprep import extras
from affectprep.cli.inspect import describe
from affectprep.cli.plan import estimate
from affectprep.costs import duration
from affectprep.errors import UserError, unknown
from affectprep.evaluation.splits import split
from affectprep.project import ROOT, built_in_studies
from affectprep.sources.archives import members
from affectprep.sources.corpora import documents
from affectprep.sources.own import read_own
from affectprep.study.plan import Plan

FEW_ROWS = 10_000  # up to this, it is cheap to test every row in turn, and that halves an interval

SNAKEFILE = '''\
"""Runs the study in config.yaml, with the workflow that is installed with affectprep."""

from affectprep.project import SNAKEFILE


include: SNAKEFILE
'''

STUDY = """\
# Which preprocessing suits {dataset_name}? Run `snakemake --cores 4` in this folder.
# After any change here, only what the change touches is computed again.

name: {name} # the results go to results/<name>
replicates: 3 # more give narrower intervals
classifier_seeds: 2 # classifiers on each replicate's vectors

datasets:
{datasets}
corpora: # what the word vectors learn from; much text like yours is best
{corpora}
models:
  skipgram: {{ dimensions: 100, window: 10, epochs: 10 }}

tables: # see what a recipe does with `affectprep clean --recipe NAME --explain`
  factors: # seconds, and no corpus: `snakemake factors --cores 4`
    title: Each factor alone, under word and character n-grams
    models: [ngrams]
    recipes: [raw, stop, punc, pos, neg, spell, stem, basic+lemma]
    placements: [post]
  main:
    title: A recipe on the corpus (pre), on the labelled data (post) and on both
    models: [skipgram]
    recipes: [all-stop]
    placements: [pre, post, both]
"""


def init(
    folder: Path, study: str, dataset: Path | None, corpus: Path | None, columns: dict[str, str]
) -> None:
    profiles = {
        path.relative_to(ROOT): path.read_text() for path in ROOT.glob("profiles/*/config.yaml")
    }
    links = {Path(path.parent.name): path.parent for path in profiles}  # where --profile looks
    for name in (Path("config.yaml"), Path("Snakefile"), *profiles, *links):
        if os.path.lexists(folder / name):
            raise UserError(
                f"{folder / name} exists already, and is never overwritten. Name another folder."
            )
    if any(columns.values()) and not dataset:
        raise UserError("--text, --label and --split name the columns of a --dataset.")

    if dataset or corpus:
        if study in ("laptop", "paper"):
            raise UserError(
                f"the {study} study has its own data. Copy it first, then add yours to its"
                " config.yaml."
            )
        config = _own_study(folder, study, dataset, corpus, columns)
    elif (study or "quick") in built_in_studies():
        config = built_in_studies()[study or "quick"].read_text()
    else:
        raise UserError(unknown("study", study, built_in_studies()))

    folder.mkdir(parents=True, exist_ok=True)
    with chdir(folder):  # a study's paths start from its folder
        plan = Plan.of(yaml.safe_load(config))
        hours = estimate(plan, [])["total"]["core_hours"]
        absent = extras.missing({"study", *plan.extras(plan.goals(plan.default_tables))})
    for name, text in {
        Path("config.yaml"): config,
        Path("Snakefile"): SNAKEFILE,
        **profiles,
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    for name, target in links.items():
        (folder / name).symlink_to(target)
    print(
        f"Wrote {folder / 'config.yaml'}. It should take about {duration(3600 * hours)} of one"
        " core. Next:\n"
    )
    if absent:
        print(f"  {extras.install_command(absent)}")
    print(f"  cd {shlex.quote(str(folder))} && snakemake --cores {os.process_cpu_count()}")


def _own_study(
    folder: Path, study: str, dataset: Path | None, corpus: Path | None, columns: dict[str, str]
) -> str:
    def entry(path: Path, **settings: object) -> str:
        inside = path.resolve().is_relative_to(folder.resolve())
        place = path.resolve().relative_to(folder.resolve()) if inside else path.resolve()
        lines = [
            f"    {key}: {_quoted(value)}\n"
            for key, value in {"path": str(place), **settings}.items()
        ]
        return f"  {_quoted(_name(path))}:\n{''.join(lines)}"

    datasets = "  sentence-polarity: { folds: 3 }\n"
    if dataset:
        data = read_own(dataset, **columns)
        few = len(data.rows) <= FEW_ROWS and not any(row.part for row in data.rows)
        folds = {"folds": 5} if few else {}
        split(
            data.rows, folds=folds.get("folds", 0)
        )  # a class that is too small is refused now, not mid-run
        print(describe(data), end="\n\n")
        datasets = entry(dataset, **data.columns, **folds)
        datasets += "    # train_rows: 5000 # fewer rows, for a faster first look\n"
    corpora = "  nltk-text: # built in: 2.5 M words of news, film reviews and web text\n"
    if corpus:
        if not (first := list(islice(documents(members(corpus)), 100))):
            raise UserError(f"{corpus} holds no text.")
        print(f"The corpus begins: {first[0][:70]!r}\n")
        corpora = entry(corpus)
    name = _name(dataset) if dataset else "sentence-polarity"
    return STUDY.format(
        name=_quoted(study or (name if dataset and name != "store" else "mine")),
        dataset_name=name,
        datasets=datasets,
        corpora=corpora,
    )


def _name(path: Path) -> str:
    return (
        re.sub(r"[^a-z0-9]+", "-", path.resolve().name.partition(".")[0].lower()).strip("-")[:40]
        or "mine"
    )


def _quoted(value: object) -> str:
    """So that `no`, `1.0` and `a: b` stay text. JSON's strings are YAML's too."""
    plain = (
        isinstance(value, str)
        and re.fullmatch(r"[\w./-]+", value, re.ASCII)
        and yaml.safe_load(value) == value
    )
    return str(value) if plain else json.dumps(value, ensure_ascii=False)
