"""The wheel outside the checkout, and the docs' own commands and examples."""

import csv
import os
import random
import re
import shutil
import sys
import sysconfig
import venv
from importlib.metadata import Distribution, distribution
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from affectprep.sources.own import read_own
from affectprep.study.plan import Plan
from tests import tiny

DOCS = [tiny.ROOT / "README.md", *sorted(tiny.ROOT.glob("docs/*.md"))]


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def with_all_they_need(requirements, found):
    for requirement in map(Requirement, requirements):
        package = None
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            package = distribution(requirement.name)
        if package and package.name not in found:
            found[package.name] = package
            with_all_they_need(package.requires or (), found)
    return found


@pytest.fixture
def installed(tmp_path, finished_template):
    """A new environment with the wheel, and links to just what the base install would bring.

    It is given the kernels that the tiny study and other tests have compiled by now.
    """
    tiny.command(
        sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=tiny.ROOT
    )
    venv.create(tmp_path / "env", symlinks=True)
    scripts, wheel = tmp_path / "env/bin", next(tmp_path.glob("*.whl"))
    tiny.command(
        sys.executable,
        "-m",
        "pip",
        "--python",
        scripts / "python",
        "install",
        "--no-deps",
        "--no-index",
        wheel,
    )
    site = next(tmp_path.glob("env/lib/*/site-packages"))
    for package in with_all_they_need(
        Distribution.at(next(site.glob("*.dist-info"))).requires, {}
    ).values():
        for name in {file.parts[0] for file in package.files} - {
            "..",
            *(p.name for p in site.iterdir()),
        }:
            (site / name).symlink_to(package.locate_file(name))
    # A kernel's file is named by a digest of its source, so one that is stale is never read.
    for kernel in (source := tiny.ROOT / "src").rglob("*.nb[ic]"):
        (target := site / kernel.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(kernel, target)
    (scripts / "snakemake").write_text('#!/bin/sh\nexec python -m snakemake "$@"\n')
    (scripts / "snakemake").chmod(0o755)
    return {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | {
        "PATH": f"{scripts}:{os.environ['PATH']}"
    }


@pytest.mark.skipif(not tiny.EVERYTHING, reason="takes some minutes; set AFFECTPREP_TEST_ALL=1")
def test_the_tutorial(installed, template, tmp_path):
    folder = tmp_path / "my work"
    folder.mkdir()
    shutil.copy(template / "forum.txt", folder)
    # Some labels are wrong, as in real data. With none, no LSTM would stop before its last epoch.
    rng, other = random.Random(0), {"positive": "negative", "negative": "positive"}
    reviews = (tiny.review(rng) for _ in range(300))
    rows = [(text, label if n % 12 else other[label]) for n, (text, label) in enumerate(reviews)]
    with (folder / "reviews.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    where = tiny.command(
        "python", "-c", "import affectprep.project as p; print(p.ROOT)", env=installed, cwd=folder
    )
    assert where.stdout.startswith(str(tmp_path))

    def follow(part, python_in):
        tiny.command("bash", "-ec", "\n".join(blocks(part, "bash")), env=installed, cwd=folder)
        tiny.command(
            "python", "-c", "\n".join(blocks(part, "python")), env=installed, cwd=python_in
        )

    advising, studying = (tiny.ROOT / "docs/tutorial.md").read_text().split("\n## Run a study")
    tiny.command("python", "-c", "import matplotlib", env=installed, ok=False)
    follow(advising, folder)
    assert "sentence encoder" in (folder / "advice.html").read_text()
    assert "out of reach" not in (folder / "advice.html").read_text()

    site = next(tmp_path.glob("env/lib/*/site-packages"))
    (site / "all-extras.pth").write_text(sysconfig.get_path("purelib"))
    follow(studying, folder / "study")
    assert "reviews: " in (folder / "study/results/reviews/report.html").read_text()

    rows = read_own(folder / "reviews.csv").rows
    stored = list(
        csv.DictReader((folder / "study/model/test-predictions.csv").read_text().splitlines())
    )
    texts = "".join(rows[int(row["row"])].text + "\n" for row in stored)
    again = tiny.command(
        "affectprep", "predict", "study/model", input=texts, env=installed, cwd=folder
    )
    # The export was fitted again on all rows, so it is near to the folds' models but not the same.
    same = [a == row["predicted"] for a, row in zip(again.stdout.split(), stored, strict=True)]
    assert len(same) == len(rows)
    assert sum(same) > 0.95 * len(rows)


@pytest.mark.parametrize(
    "example",
    [block for path in DOCS for block in blocks(path.read_text(), "yaml")],
    ids=lambda text: text[:20],
)
def test_each_example_of_config_is_valid(project, example):
    for name in re.findall(r"[\w-]+\.(?:txt|py|vec)\b", example):
        Path(name).write_text("word")
    Path("counts.tsv").write_text("word 1")
    study = tiny.config()
    for key, value in yaml.safe_load(example).items():
        study[key] = study.get(key, {}) | value if isinstance(value, dict) else value
    assert Plan.of(study).cells


@pytest.mark.parametrize(
    "example",
    [block for path in DOCS for block in blocks(path.read_text(), "console")],
    ids=lambda text: text[:20],
)
def test_each_console_example_prints_what_it_shows(lexicons, example):
    command, _, shown = example.removeprefix("$ ").partition("\n")
    assert tiny.command("bash", "-c", command).stdout.strip() == shown.strip()


def test_the_examples_of_the_api_hold(lexicons):
    examples = blocks((tiny.ROOT / "docs/api.md").read_text(), "python")
    assert examples
    tiny.command(sys.executable, "-c", "\n".join(examples))


def test_links_lead_somewhere():
    def anchors(page):
        titles = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    links = [
        (path.parent / (file or path.name), anchor)
        for path in DOCS
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", path.read_text())
    ]
    assert links
    assert [page for page, _ in links if not page.exists()] == []
    assert [(page, name) for page, name in links if name and name not in anchors(page)] == []
