"""Write what `advise` found."""

from pathlib import Path

from affectprep.advice.findings import Findings
from affectprep.exports.write import check_free, write_model
from affectprep.files import whole_folder, write_json


def save(found: Findings, target: Path) -> None:
    """As an export, for `affectprep predict`. The advice lies beside it, without any text."""
    check_free(target)
    advice = found.as_json()
    for effect in advice["effects"]:
        del effect["before"], effect["after"]
    with whole_folder(target) as folder:
        write_model(found.trained, folder)
        write_json(folder / "advice.json", advice)
