import csv
import io
import shutil
from pathlib import Path

from affectprep.cli.report import report
from affectprep.report import outputs
from affectprep.report.grid import Grid, Value, comma_separated, markdown
from affectprep.report.latex import latex
from affectprep.report.page import write_report
from affectprep.report.sizes import sizes
from affectprep.study import cells, ledger
from affectprep.study.ledger import Ledger
from affectprep.study.plan import Plan
from affectprep.study.results import Results
from tests import tiny

HOSTILE = '=1+1 <img src=x onerror="document.title=1"> </td> \\input{x} $a_b$ 100% | [a](b)'
EVERY_KIND = {
    "main": tiny.STUDY["tables"]["main"] | {"title": HOSTILE},
    "linear": {
        "models": ["naive-bayes", "linear-svc"],
        "recipes": ["tweet-antonyms", "tweet-punc"],
        "baseline": "tweet-basic",
        "placements": ["post"],
        "metric": "accuracy",
    },
    "mixed": {
        "kind": "factorial",
        "models": ["naive-bayes"],
        "factors": ["neg", "punc"],
        "controls": False,
    },
    "sizes": {"kind": "sizes", "texts": {"forum": ["basic", "neg"], "reviews": ["basic", "neg"]}},
    "sets": {"kind": "datasets", "habits": True},
    "gains": {"kind": "gains", "table": "main", "row": "post"},
    "tasks": {"kind": "tasks", "groups": {HOSTILE: "main", "again": "main:cbow"}, "trend": True},
    "grades": {"kind": "categories", "table": "linear"},
    "vectors": {"kind": "probes", "tables": ["main"]},
}


def test_text_stays_text_in_every_format():
    grid = Grid("Title", ["name", "value"], [[HOSTILE, Value("-1.50", -1.5)], ["@me", "-1"]])
    assert list(csv.reader(io.StringIO(comma_separated(grid.header, grid.rows))))[1:] == [
        ["'" + HOSTILE, "-1.5"],
        ["'@me", "-1"],
    ]
    assert r"\textbackslash{}input\{x\} \$a\_b\$ 100\% \textbar{} {[}a{]}(b) & -1.50 \\" in latex(
        [grid], "name"
    )
    assert r"\</td\> \\input{x} \$a\_b\$ 100% \| [a\](b)" in markdown([grid])


def test_every_kind_of_table_before_and_after_it_is_run(finished):
    claim = {"says": "It helps", "better": "linear/tweet-antonyms", "worse": "linear/tweet-basic"}
    study = tiny.config(tables=EVERY_KIND, claims={"helps": claim})
    empty = Results(Plan.of(study | {"name": "empty", "store": "nowhere"}))
    for name in EVERY_KIND:
        assert "missing" in markdown(outputs.grids(empty, name))
    assert "It is not finished" in write_report(empty).read_text()

    results = tiny.run(study)
    for name in EVERY_KIND:
        outputs.write_table(results, name)
        assert "missing" not in Path(f"results/tiny/tables/{name}.md").read_text()
    rows = {
        name: list(csv.DictReader(Path(f"results/tiny/tables/{name}.csv").read_text().splitlines()))
        for name in EVERY_KIND
    }
    assert rows["sets"][0]["rows"] == "400"
    assert [float(row["tokens, %"]) < 100 for row in rows["sizes"]] == [False, True] * 2
    assert (rows["grades"][0]["technique"], rows["grades"][0]["grade"]) == (
        "tweet-antonyms",
        "best",
    )
    assert (rows["mixed"][0]["term"], float(rows["mixed"][0]["low"]) > 0) == ("neg", True)
    write_report(results)
    assert {path.name for path in Path("results/tiny/figures").glob("*.pdf")} == {
        f"{name}.pdf"
        for name in "claims main-effects linear-effects mixed-effects sizes gains tasks".split()
    }


def test_a_half_finished_study_shows_what_is_missing(finished):
    plan = Plan.of(tiny.config())
    shutil.rmtree(plan.cell("main/cbow/post/reviews").runs[1].path)
    shutil.rmtree("results/tiny")
    assert "5 of 6 cells are finished" in tiny.command("affectprep", "report").stdout
    page = Path("results/tiny/report.html").read_text()
    assert all(
        said in page for said in ("has 5 of its 6 scores", "reviews, so far", "could not be tested")
    )
    means = {row[1]: row[2].text for row in outputs.grids(Results(plan), "main")[2].rows}
    assert (means["post"], means["pre"] == "missing") == ("missing", False)
    assert len(Path("results/tiny/scores.csv").read_text().splitlines()) == 1 + 5
    assert "missing" in Path("results/tiny/tables/main.tex").read_text()
    assert tiny.planned("report").keys() >= {"classify", "cell", "table", "scores", "report"}
    tiny.snakemake("claims")
    assert len(Path("results/tiny/scores.csv").read_text().splitlines()) == 1 + 6
    assert tiny.planned("main") == {"table": 1, "main": 1}  # it is still there, but not finished


def test_a_finished_table_outlives_the_report_of_an_unfinished_study(finished):
    config = tiny.config(tables__later={"models": ["naive-bayes"]})
    report(config)
    stale = {Path(path).name for path in Ledger(Plan.of(config)).outdated()}
    assert {"later.tex", "scores.csv"} <= stale
    assert "main.tex" not in stale
    assert "missing" not in Path("results/tiny/tables/main.tex").read_text()


def test_the_report_command_makes_again_all_that_a_new_version_removes(finished, monkeypatch):
    config = tiny.config(tables__extra={"optional": True})
    monkeypatch.setattr(ledger, "REPORT_VERSION", 0)
    report(config)
    assert "missing" not in Path("results/tiny/tables/extra.md").read_text()
    assert Path("results/tiny/audit.md").exists()
    assert Ledger(Plan.of(config)).stale() == []


def test_finished_files_outlive_their_store(finished):
    config = tiny.config(tables__sets={"kind": "datasets"})
    tiny.run(config)
    report(config)
    files = [Path("results/tiny", name) for name in ("tables/sets.md", "audit.md")]
    before = [file.read_text() for file in files]
    shutil.rmtree("results/store/statistics")
    shutil.rmtree("results/store/audits")
    for _ in range(2):
        report(config)
    assert [file.read_text() for file in files] == before


def test_the_sizes_name_every_departure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = {
        row[0]: row[1:] for row in sizes(Results(Plan.of(tiny.ROOT / "studies/laptop.yaml"))).rows
    }
    assert "pooling mean-max" in rows["lstm"][0]
    assert "pooling last" in rows["lstm"][1]
    assert rows["cbow on wikipedia-sample"] == [  # the paper's window there is 10 too
        "replicates 5, dimensions 100, min_count 5",
        "dimensions 300, min_count 100",
    ]
    assert rows["tuned-svc"] == ["the same", "the same"]


def test_a_cell_of_other_settings_counts_as_missing(finished):
    assert len(outputs.score_rows(Results(Plan.of(tiny.config())))) == 6
    rows = outputs.score_rows(Results(Plan.of(tiny.config(models__cbow__window=2))))
    assert [row["row"] for row in rows] == ["majority", "tfidf"]


def test_the_page_in_a_browser(project):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        tiny.unavailable("needs Chromium on the PATH")
    header, *rows = csv.reader(Path("reviews.csv").read_text().splitlines())
    with Path("reviews.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [header, *((f"{HOSTILE} {text}", f"<b>{label}") for text, label in rows)]
        )
    table = EVERY_KIND["linear"] | {"title": HOSTILE, "recommend": True}
    path = write_report(tiny.run(tiny.config(tables={"linear": table}, claims={}))).resolve()

    quiet = [
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    with sync_playwright() as playwright:
        page, events = (
            playwright.chromium.launch(executable_path=chromium, args=quiet).new_page(),
            [],
        )
        page.on(
            "request", lambda request: request.url.startswith("data:") or events.append(request.url)
        )
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", events.append)
        page.goto(path.as_uri())
        assert events == [path.as_uri()]
        assert page.title() == "tiny: which preprocessing helps?"
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]
        assert HOSTILE in page.inner_text("#table-linear")
        assert page.locator("td", has_text=HOSTILE).count() > 0
        assert page.locator("td", has_text="<b>positive").count() > 0
        page.locator("td[tabindex]").first.click()
        assert (
            page.inner_text(".target:visible")
            == "results/tiny/cells/linear/naive-bayes/tweet-basic/reviews.json"
        )


def test_a_cell_chooses_by_its_tables_metric(finished, monkeypatch):
    asked, evaluate = [], cells.evaluate
    monkeypatch.setattr(
        cells, "evaluate", lambda runs, metric: asked.append(metric) or evaluate(runs, metric)
    )
    cell = Plan.of(tiny.config(tables__main__metric="accuracy")).cell("main/cbow/basic/reviews")
    cells.write_cell(cell, Path("cell.json"))
    assert asked == ["accuracy"]
