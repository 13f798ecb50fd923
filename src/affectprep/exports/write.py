"""Write a run as a folder that needs no study: JSON, plain text and arrays, and no pickle."""

import os
import shutil
from pathlib import Path
from typing import Any

from affectprep import __version__
from affectprep.errors import UserError
from affectprep.evaluation.splits import TEST
from affectprep.exports import FORMAT
from affectprep.files import visible_files, whole_folder, write_json, write_text
from affectprep.report.grid import comma_separated
from affectprep.store.runs import WEIGHTS, Run
from affectprep.text.lexicons import file_name
from affectprep.text.own_factors import OwnFactor
from affectprep.text.recipes import Recipe


def export(run: Run, target: Path) -> None:
    """Under cross-validation, it is the first fold's classifier."""
    if run.classifier.is_control or run.random:
        raise UserError("that cell is there for comparison only, and cannot be exported.")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UserError(f"{target} exists already. Name a new folder.")
    vectors = run.vectors
    for entry in filter(None, [run, run.tokens.lexicons, vectors]):
        entry.verify()
    if vectors and vectors.contents() != run.record()["embedding"]:
        raise UserError(
            f"{vectors.path} was trained again after the classifier, and came out otherwise."
            f" Run: snakemake {run.path} -R {(run.features or run).rule} --cores 4"
        )

    with whole_folder(target) as folder:
        classes, model = run.record()["classes"], None
        if vectors:
            vectors.model.export(vectors.path, folder)
            model = vectors.model.model_dump(mode="json")
            if model.get("path"):
                model["path"] = "embedding"
        about = {
            "format": FORMAT,
            "affectprep": __version__,
            "run": run.key,
            "classes": classes,
            "max_tokens": run.tokens.max_tokens,
            "recipe": _write_recipe(run.tokens.recipe, run.tokens.lexicons.path, folder),
            "classifier": run.classifier.model_dump(mode="json"),
            "model": model,
        }
        write_json(folder / "model.json", about)
        shutil.copyfile(run.path / WEIGHTS, folder / WEIGHTS)

        stored = run.predictions()
        test = stored.where((stored.role == TEST) & (stored.fold == 0))
        rows = [
            (int(r), classes[a], classes[b])
            for r, a, b in zip(test.row, test.label, test.predicted, strict=True)
        ]
        write_text(
            folder / "test-predictions.csv", comma_separated(["row", "label", "predicted"], rows)
        )


def _write_recipe(recipe: Recipe, built: Path, folder: Path) -> dict[str, Any]:
    wanted = ["digests.json", *map(file_name, recipe.reads - recipe.lists.keys())]
    if recipe.reads_tags:
        wanted.append("tagger*")
    if "spell" in recipe.factors:
        wanted.append("spelling-index.npy")
    files = {f"lexicons/{file.name}": file for pattern in wanted for file in built.glob(pattern)}
    lists = {name: f"lists/{file_name(name)}" for name in recipe.lists}
    files |= {lists[name]: path for name, path in recipe.lists.items()}
    for name, file in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(file, folder / name)
    return {
        "factors": [factor for factor in recipe.ordered if factor in recipe.factors],
        "options": {step.factor: recipe.options_of(step) for step in recipe.steps if step.options},
        "lists": lists,
        "raw": recipe.raw,
        "own": [_write_factor(own, folder) for own in recipe.own],
    }


def _write_factor(own: OwnFactor, folder: Path) -> dict[str, Any]:
    """With the files that it needs, which lie around it as they do around the study."""
    home, paths = Path.cwd(), [Path(os.path.abspath(path)) for path in own.files]  # noqa: PTH100
    root = os.path.commonpath([home, *paths])

    def place(path: Path) -> str:
        return Path("factors", own.name, path.relative_to(root)).as_posix()

    (folder / place(home)).mkdir(parents=True)
    for file in (file for path in paths for file in visible_files(path)):
        (folder / place(file)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / place(file))
    described = {name: getattr(own, name) for name in ("name", "function", "after", "takes")}
    return described | {"home": place(home), "files": list(map(place, paths))}
