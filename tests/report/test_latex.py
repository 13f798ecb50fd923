import re
import shutil
import subprocess
from pathlib import Path

import pytest

from affectprep.report.grid import UP, Grid, Value
from affectprep.report.latex import latex
from tests import tiny

WIDE = Grid(
    r"\input{x} $a_b$ 100% #1 ~^ <[*]>",
    ["model", "row", *(f"dataset-{column}" for column in range(9))],
    [
        ["fasttext-skipgram", "neg × stem"]
        + [Value(f"{10 + row}.{column}0 {UP}", aside="48.0%") for column in range(9)]
        for row in range(80)
    ],
    labels=2,
)


def test_a_wide_table_is_set_in_parts_that_each_have_the_labels():
    text = latex([WIDE], "wide")
    parts = text.count(r"\begin{longtable}")
    assert parts > 1
    assert text.count("fasttext-skipgram & neg × stem &") == 80 * parts
    assert sorted(re.findall(r"& (\d\d\.\d0) ", text)) == sorted(
        item.text[:5] for row in WIDE.rows for item in row[2:]
    )


@pytest.mark.skipif(not (tiny.EVERYTHING or shutil.which("pdflatex")), reason="needs pdflatex")
def test_it_compiles_and_stays_on_the_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
        + latex([WIDE, Grid("Empty", ["model", "score"], [])], "my_table:a+b")
        + r"\typeout{tables: \thetable}\end{document}",
        "utf-8",
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Overfull" not in log
    assert "tables: 2" in log
