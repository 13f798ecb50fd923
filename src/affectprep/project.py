"""Where the workflow's own files are: inside an installed wheel, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "carried" if (_PACKAGE / "carried").exists() else _PACKAGE.parents[1]
SNAKEFILE = str(ROOT / "Snakefile")


def built_in_studies() -> dict[str, Path]:
    return {"quick": ROOT / "config.yaml"} | {
        path.stem: path for path in sorted(ROOT.glob("studies/*.yaml"))
    }
