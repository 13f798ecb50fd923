"""Run each stage beside its peer, on one core and real text, and print the ratios.

`make bench ONLY="text lstm"` runs some of them.
"""

import os
import sys
import tempfile
from contextlib import chdir
from importlib import import_module
from pathlib import Path

PARTS = ("text", "lstm", "ngrams", "word2vec", "glove", "study", "advise")
ON_REQUEST = ("advice_quality", "advice_intervals")

os.environ |= dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")
os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
ROOT = Path(__file__).parents[1]  # jobs must run this checkout's code, whichever is installed
os.environ["PYTHONPATH"] = os.pathsep.join([str(ROOT), str(ROOT / "src")])
if Path(mirror := os.environ.get("AFFECTPREP_MIRROR") or "none").is_dir():
    os.environ["AFFECTPREP_MIRROR"] = str(Path(mirror).resolve())
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
if unknown := set(sys.argv[1:]) - {*PARTS, *ON_REQUEST}:
    sys.exit(f"unknown: {', '.join(unknown)}. The parts are: {', '.join(PARTS + ON_REQUEST)}.")

modules = [import_module(f"benchmarks.{part}") for part in sys.argv[1:] or PARTS]
with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
    print(f"{'':52}{'ours':>12}{'peer':>12}{'ratio':>9}")
    for module in modules:
        module.run()
