"""Write a run as a folder that needs no study: JSON, plain text and arrays, and no pickle."""

import os
import shutil
from pathlib import Path
from typing import Any

from affectprep import __version__
from affectprep.classifiers.predictions import Predictions
from affectprep.embeddings.vectors import WordVectors
from affectprep.errors import UserError
from affectprep.exports import FORMAT
from affectprep.files import visible_files, whole_folder, write_json, write_text
from affectprep.report.grid import comma_separated
from affectprep.sources.splits import TEST
from affectprep.study.store import RECORD, Entry
from affectprep.text.lexicons import file_name
from affectprep.text.own_factors import OwnFactor


def export(run: Entry, target: Path) -> None:
    """Under cross-validation, it is the first fold's classifier."""
    classifier, model = run.job["classifier"], run.job.get("model")
    if classifier.type in ("majority", "authors") or run.settings.get("random"):
        raise UserError("that cell is there for comparison only, and cannot be exported.")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UserError(f"{target} exists already. Name a new folder.")
    tokens = run.inputs["tokens"][0]
    embedding = run.inputs.get("features", [run])[0].inputs.get("embedding", [])
    for entry in (run, *tokens.inputs["lexicons"], *embedding):
        entry.verify()
    if embedding and embedding[0].contents() != run.record()["embedding"]:
        rule = "features" if "features" in run.inputs else "classify"
        raise UserError(
            f"{embedding[0].path} was trained again after the classifier, and came out otherwise."
            f" Run: snakemake {run.path} -R {rule} --cores 4"
        )

    with whole_folder(target) as folder:
        classes = run.record()["classes"]
        about = {
            "format": FORMAT,
            "affectprep": __version__,
            "run": run.key,
            "classes": classes,
            "max_tokens": tokens.settings["max_tokens"],
            "recipe": _write_recipe(tokens, folder),
            "classifier": classifier.model_dump(mode="json"),
            "model": model
            and model.model_dump(mode="json")
            | ({"path": "embedding"} if getattr(model, "path", None) else {}),
        }
        write_json(folder / "model.json", about)
        shutil.copyfile(run.path / "classifier.npz", folder / "classifier.npz")
        if model and not model.contextual:
            _write_word2vec(WordVectors(embedding[0].path), folder / "vectors.txt")
        if model and (model.contextual or (embedding[0].path / "subwords.npy").exists()):
            shutil.copytree(
                embedding[0].path, folder / "embedding", ignore=shutil.ignore_patterns(".*", RECORD)
            )

        stored = Predictions.load(run.path)
        test = stored.where((stored.role == TEST) & (stored.fold == 0))
        rows = [
            (int(r), classes[a], classes[b])
            for r, a, b in zip(test.row, test.label, test.predicted, strict=True)
        ]
        write_text(
            folder / "test-predictions.csv", comma_separated(["row", "label", "predicted"], rows)
        )


def _write_recipe(tokens: Entry, folder: Path) -> dict[str, Any]:
    recipe, built = tokens.job["recipe"], tokens.input("lexicons")
    wanted = ["digests.json", *map(file_name, recipe.reads - recipe.lists.keys())]
    wanted += ["tagger*"] * any(step.reads_tags for step in recipe.steps)
    wanted += ["spelling-index.npy"] * ("spell" in recipe.factors)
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


def _write_word2vec(vectors: WordVectors, path: Path) -> None:
    """With nine digits, which give back the same float32."""
    numbers = " %.9g" * vectors.matrix.shape[1]
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(f"{len(vectors.words)} {vectors.matrix.shape[1]}\n")
        for word, row in zip(vectors.words, vectors.matrix, strict=True):
            file.write(word + numbers % tuple(row.tolist()) + "\n")
