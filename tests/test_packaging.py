"""What each install holds, and what is said to someone who lacks a part."""

import os
import re
import shlex
import sys
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest
import yaml
from packaging.requirements import Requirement

from affectprep import extras
from affectprep.errors import UserError
from affectprep.exports.write import export
from affectprep.files import file_digest
from affectprep.study.plan import Plan
from tests import tiny

PROJECT = tomllib.loads((tiny.ROOT / "pyproject.toml").read_text())["project"]
CONSTRAINTS = tiny.ROOT / "constraints.txt"


def required(*names):
    """By name. No extra's name stands for the base install."""
    lists = [PROJECT["optional-dependencies"][n] if n else PROJECT["dependencies"] for n in names]
    found = [Requirement(line) for lines in lists for line in lines]
    return {each.name: each.specifier for each in found if each.name not in ("affectprep", "pip")}


def test_the_constraints_pin_every_requirement_within_its_range():
    pins = dict(re.findall(r"(?m)^([\w-]+)==(.+)$", CONSTRAINTS.read_text()))
    ranges = required("", *PROJECT["optional-dependencies"])
    assert pins.keys() == ranges.keys()
    assert [name for name, version in pins.items() if version not in ranges[name]] == []


@pytest.mark.parametrize(
    ("device", "parts"),
    [("cpu", ["study", "negex", "parquet"]), ("gpu", []), ("tpu", [])],
)
def test_a_conda_environment_has_what_its_jobs_import(device, parts):
    text = (tiny.ROOT / f"envs/{device}.yaml").read_text()
    assert file_digest(CONSTRAINTS)[:12] in text
    _, *packages = yaml.safe_load(text)["dependencies"][-1]["pip"]
    outside_jobs = r"snakemake.*|typer|pandas|joblib|psutil"
    wanted = {n for n in required("", "neural", "jax", *parts) if not re.fullmatch(outside_jobs, n)}
    assert {Requirement(package).name for package in packages} == wanted


def test_no_module_imports_itself_by_way_of_others():
    graph = grimp.build_graph("affectprep", cache_dir=None)
    graph.remove_import(importer="affectprep", imported="affectprep.api")  # only on first use
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)


HIDING = """
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in {hidden} else find(name, *rest)
"""


def without(*names):
    """The environment of a command that cannot find the modules of these extras."""
    hidden = [module for name in names for module in extras.MODULES[name]]
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(HIDING.format(hidden=hidden))
    path = os.pathsep.join([str(Path("site").resolve()), os.environ.get("PYTHONPATH", "")])
    return tiny.environment(PYTHONPATH=path)


def test_the_base_install_cleans_inspects_and_predicts(project):
    base_install = without(*extras.MODULES)
    models = {"fasttext-cbow": {"dimensions": 12, "epochs": 20}}
    table = {"models": [*models, "naive-bayes"], "controls": False}
    tiny.write_config(tiny.config(models=models, tables={"main": table}, claims={}, replicates=1))
    script = "import pathlib, affectprep.study.running as r; r.run(pathlib.Path('config.yaml'))"
    tiny.command(sys.executable, "-c", script, env=base_install)

    def said(*arguments, **options):
        return tiny.command("affectprep", *arguments, env=base_install, **options).output

    for cell in Plan.of(Path("config.yaml")).default_cells:
        export(cell.runs[0], Path(cell.model))
        assert said("predict", cell.model, input="The films were lovely") == "positive\n"
    assert said("clean", "--recipe", "all", input="It isn't good") == "bad\n"
    assert "400" in said("inspect", "reviews.csv")
    assert "pip install 'affectprep[study]'" in said("init", "new", "--dataset", "reviews.csv")
    assert "'affectprep[negex]'" in said("clean", "--recipe", "neg-negex", input="a", ok=False)
    assert "'affectprep[study]'" in said("report", ok=False)


@pytest.mark.parametrize(
    ("changes", "extra"),
    [
        ({"models__bert": None}, "neural"),
        ({"classifiers__lstm__trainer": "keras"}, "neural"),
        ({"models__elmo": {"backend": "jax"}}, "jax"),
        ({"tables__main__recipes": ["neg-negex"]}, "negex"),
        ({"datasets__reviews__path": "reviews.parquet"}, "parquet"),
    ],
)
def test_a_missing_extra_is_named_before_any_job(project, monkeypatch, changes, extra):
    Path("reviews.parquet").touch()
    monkeypatch.setitem(extras.MODULES, extra, ("not_installed",))
    with pytest.raises(UserError, match=re.escape(f"pip install 'affectprep[{extra}]'")):
        tiny.run(tiny.config(**changes))
    assert not Path("results/store/texts").exists()


@pytest.mark.parametrize(
    "changes",
    [
        {"models__cbow__backend": "gensim"},
        {"models__own": {"type": "vectors", "path": "own.bin.gz"}},
        {"tables__near": {"kind": "probes", "tables": ["main"]}},
    ],
)
def test_a_missing_gensim_is_named_with_the_script_that_builds_it(project, monkeypatch, changes):
    Path("own.bin.gz").touch()
    monkeypatch.setitem(extras.MODULES, "gensim", ("not_installed",))
    with pytest.raises(UserError, match="needs more than is installed") as refusal:
        tiny.run(tiny.config(**changes))
    shell, script, python = shlex.split(str(refusal.value).partition("Run: ")[2])
    assert (shell, python) == ("bash", sys.executable)
    assert "gensim==" in Path(script).read_text()
    assert not Path("results/store/texts").exists()


def test_training_by_glove_python_is_refused_before_any_job(project):
    with pytest.raises(UserError, match="Remove `backend: glove-python`"):
        tiny.run(tiny.config(models__glove={"backend": "glove-python"}))
    assert not Path("results/store/texts").exists()


def test_snakemake_asks_only_for_what_its_targets_need(project):
    light = without("neural")
    tiny.write_config(tiny.config(models__bert=None))
    assert "'affectprep[neural]'" in tiny.command("snakemake", "-n", ok=False, env=light).output
    assert "rule embed" in tiny.command("snakemake", "main:cbow", "-n", env=light).output


@pytest.mark.parametrize("model", ["bert", "elmo", "taken", "finetuned"])
def test_jax_needs_no_tensorflow(project, monkeypatch, encoder, model):
    monkeypatch.setitem(extras.MODULES, "neural", ("not_installed",))
    jax = {"backend": "jax"}
    taken = jax | {"path": str(encoder)}
    study = tiny.config(
        models={"bert": jax, "elmo": jax, "taken": taken | {"type": "pretrained-bert"}},
        classifiers={"lstm": jax | {"trainer": "keras"}, "finetuned": taken},
        tables={"main": {"models": [model]}},
        claims={},
    )
    plan = Plan.of(study)
    assert extras.missing(plan.extras(plan.goals(["main"]))) == []
