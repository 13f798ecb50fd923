"""The `affectprep` command. Each command imports what it needs, so that all start quickly."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from affectprep import __version__
from affectprep.errors import UserError
from affectprep.extras import naming_extras

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

ConfigFile = Annotated[Path, Option("--configfile", help="The study.")]
TextColumn = Annotated[
    str,
    Option("--text", help="The text's column: its name, or its number from 1.", metavar="COLUMN"),
]
LabelColumn = Annotated[
    str, Option("--label", help="The label's column: its name or number.", metavar="COLUMN")
]
SplitColumn = Annotated[
    str, Option("--split", help="A column that says train, validation or test.", metavar="COLUMN")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
DEFAULT = Path("config.yaml")


def _version(asked: bool) -> None:
    if asked:
        print(f"affectprep {__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Which text preprocessing helps your classifier, and where it should go.

    \b
    affectprep advise reviews.csv --to model
    affectprep init study --dataset reviews.csv && cd study && snakemake --cores 4
    """


@app.command()
def advise(
    name_or_file: Annotated[str, Argument(help="Your labelled texts, or a built-in dataset.")],
    to: Annotated[Path | None, Option(help="A new folder, for the model.")] = None,
    report: Annotated[Path | None, Option(help="An HTML file to write.")] = None,
    as_json: AsJson = False,
    text: TextColumn = "",
    label: LabelColumn = "",
    split: SplitColumn = "",
    model: Annotated[
        list[str] | None, Option(help="Only ngrams, encoder or combined. It can be repeated.")
    ] = None,
    metric: Annotated[str, Option(help="weighted_f1, macro_f1 or accuracy.")] = "weighted_f1",
    encoder: Annotated[
        str, Option(help="Another sentence encoder: its name on Hugging Face, or a folder.")
    ] = "",
    factor: Annotated[
        list[str] | None,
        Option(help="A function of your own from word to word.", metavar="FILE.py:FUNCTION"),
    ] = None,
    configfile: Annotated[
        Path | None, Option(help="A study file, for its `factors` and `lists`.")
    ] = None,
    rows: Annotated[
        int | None, Option(help="Search on so many rows. More take longer, and show smaller gains.")
    ] = None,
    seed: Annotated[int, Option(help="Of the split and the folds.")] = 0,
) -> None:
    """Say which cleaning steps suit your texts, and train a model on them.

    \b
    affectprep advise reviews.csv --to model --report advice.html
    affectprep advise tweets.xlsx --text body --label mood --model ngrams
    """
    from affectprep.advice.request import Request
    from affectprep.cli.advise import advise

    request = Request(model, metric, encoder or None, factor or (), configfile, rows, seed)
    advise(
        name_or_file, {"text": text, "label": label, "split": split}, request, to, report, as_json
    )


@app.command()
def init(
    folder: Annotated[Path, Argument(help="Where to write it. Nothing there is overwritten.")],
    dataset: Annotated[Path | None, Option(help="Your labelled texts.")] = None,
    corpus: Annotated[Path | None, Option(help="Your text for the embeddings.")] = None,
    study: Annotated[
        str, Option(help="A built-in study to copy (quick, laptop, paper), or a name for yours.")
    ] = "",
    text: TextColumn = "",
    label: LabelColumn = "",
    split: SplitColumn = "",
) -> None:
    """Make a folder in which plain `snakemake` runs a study.

    \b
    affectprep init mine --dataset reviews.csv
    affectprep init mine --dataset tweets.xlsx --text body --label mood --corpus forum.txt
    affectprep init replication --study laptop
    """
    from affectprep.cli.init import init

    init(folder, study, dataset, corpus, {"text": text, "label": label, "split": split})


@app.command()
def clean(
    file: Annotated[
        Path | None, Argument(help="One text a line, or a table. Standard input, unless given.")
    ] = None,
    recipe: Annotated[str, Option(help="A recipe's name. [default: basic]")] = "",
    factors: Annotated[str, Option(help="Or factors, separated by commas.")] = "",
    explain: Annotated[bool, Option("--explain", help="Show the text after each factor.")] = False,
    configfile: Annotated[
        Path | None,
        Option(
            help="A study that defines recipes of its own. [default: config.yaml, if it is one]"
        ),
    ] = None,
    text: TextColumn = "",
) -> None:
    """Print each document as one line of tokens.

    \b
    affectprep clean --recipe all-stop reviews.txt
    affectprep clean reviews.csv --text body
    echo "I don't like it" | affectprep clean --factors basic,neg --explain
    """
    from affectprep.cli.clean import clean

    clean(file, recipe, factors, explain, configfile, text)


@app.command()
def inspect(
    name_or_file: Annotated[str, Argument(help="A built-in dataset, or your file or folder.")],
    text: TextColumn = "",
    label: LabelColumn = "",
    split: SplitColumn = "",
    as_json: AsJson = False,
) -> None:
    """Show a dataset as affectprep reads it.

    \b
    affectprep inspect airline --json
    affectprep inspect reviews.xlsx --text body --label stars
    """
    from affectprep.cli.inspect import inspect

    inspect(name_or_file, {"text": text, "label": label, "split": split}, as_json)


@app.command()
def plan(
    tables: Annotated[list[str] | None, Argument(help="Only these tables, or table:model.")] = None,
    configfile: ConfigFile = DEFAULT,
    as_json: AsJson = False,
) -> None:
    """Estimate a study's jobs, core-hours, memory and disk, before it runs.

    \b
    affectprep plan --configfile studies/paper.yaml
    affectprep plan table5 table7:cbow
    """
    from affectprep.cli.plan import plan

    plan(configfile, tables or [], as_json)


@app.command()
def check(
    device: Annotated[str, Option(help="gpu, tpu or cpu.")] = "cpu",
    backend: Annotated[str, Option(help="tensorflow or jax. [default: jax only on a TPU]")] = "",
    devices: Annotated[int, Option(min=1, help="How many to train on at once.")] = 1,
    configfile: Annotated[
        Path | None,
        Option(help="The study whose sizes to time. [default: paper, or laptop on the CPU]"),
    ] = None,
) -> None:
    """Try ELMo, BERT and the Keras LSTM on a device, before you queue days of work.

    \b
    srun --partition gpu --gpus 1 --mem 16G affectprep check --device gpu
    """
    from affectprep.cli.check import check

    check(device, backend, devices, configfile)


@app.command()
def status(configfile: ConfigFile = DEFAULT, as_json: AsJson = False) -> None:
    """Say what is finished, running and failed in each table, also while Snakemake runs.

    \b
    affectprep status --configfile studies/laptop.yaml
    """
    from affectprep.cli.status import status

    status(configfile, as_json)


@app.command()
def report(configfile: ConfigFile = DEFAULT) -> None:
    """Write the report, tables, scores and claims from whatever has finished so far.

    \b
    affectprep report --configfile studies/laptop.yaml
    """
    from affectprep.cli.report import report

    report(configfile)


@app.command()
def fetch(
    to: Annotated[Path, Option(help="The folder to fill.")],
    names: Annotated[
        list[str] | None, Argument(help="Sources to fetch, in place of a study's.")
    ] = None,
    configfile: ConfigFile = DEFAULT,
) -> None:
    """Make a mirror of a study's sources, to carry to a machine with no internet.

    \b
    affectprep fetch --to mirror --configfile studies/laptop.yaml
    AFFECTPREP_MIRROR=mirror snakemake --profile slurm
    """
    from affectprep.cli.storage import mirror

    mirror(to, names or [], configfile)


@app.command()
def prune(
    configfile: Annotated[
        list[Path] | None, Option(help="The study; repeat it for each that shares the store.")
    ] = None,
    unused: Annotated[
        bool,
        Option("--unused", help="Also the embeddings and runs that none of these studies uses."),
    ] = False,
    delete: Annotated[
        bool, Option("--delete", help="Do it. Otherwise it only says what would go.")
    ] = False,
) -> None:
    """Free the store's disk. By default, only what is quick to make again goes.

    \b
    affectprep prune --delete
    affectprep prune --unused --configfile a.yaml --configfile b.yaml
    """
    from affectprep.cli.storage import prune

    prune(configfile or [DEFAULT], unused, delete)


@app.command()
def export(
    cell: Annotated[
        str,
        Argument(help="A dataset, for its answer's model; or a cell, by enough of its name."),
    ] = "",
    to: Annotated[Path, Option(help="A new folder.")] = Path("model"),
    replicate: Annotated[int, Option(min=1, help="Which of the cell's replicates.")] = 1,
    configfile: ConfigFile = DEFAULT,
) -> None:
    """Write a run's recipe, word lists, vectors and classifier to a folder.

    \b
    affectprep export --to model
    affectprep export pros-cons --to model
    affectprep export skipgram/pre/pros-cons --to model
    """
    from affectprep.cli.export import export

    export(configfile, cell, replicate, to)


@app.command()
def predict(
    model: Annotated[Path, Argument(help="What `advise --to` or `export` wrote.")],
    file: Annotated[
        Path | None, Argument(help="One text a line, or a table. Standard input, unless given.")
    ] = None,
    text: TextColumn = "",
    scores: Annotated[
        bool, Option("--scores", help="Print CSV: a table's own columns, then each class's score.")
    ] = False,
    trust_code: Annotated[
        bool, Option("--trust-code", help="Run the export's own Python factors.")
    ] = False,
) -> None:
    """Print a label for each text.

    \b
    echo "Lost my bag again" | affectprep predict model
    affectprep predict model new.csv --scores
    """
    from affectprep.cli.predict import predict

    predict(model, file, text, scores, trust_code)


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        with naming_extras():
            app(prog_name="affectprep")
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UserError, OSError) as error:
        sys.exit(f"affectprep: {error}")
