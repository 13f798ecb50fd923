"""Write a run as a folder that needs no study: JSON, plain text and arrays, and no pickle."""

import shutil
from pathlib import Path
from typing import Any

from affectprep import __version__
from affectprep.classifiers.predictions import Predictions
from affectprep.embeddings.vectors import WordVectors
from affectprep.errors import UserError
from affectprep.files import whole_folder, write_json, write_text
from affectprep.report.grid import comma_separated
from affectprep.sources.splits import TEST
from affectprep.study.store import RECORD, Entry
from affectprep.text.lexicons import file_name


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

    with whole_folder(target) as folder:
        classes = run.record()["classes"]
        about = {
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
    files |= {f"factors/{own.name}.py": own.file for own in recipe.own}
    for name, file in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(file, folder / name)
    return {
        "factors": [factor for factor in recipe.ordered if factor in recipe.factors],
        "options": {step.factor: recipe.options_of(step) for step in recipe.steps if step.options},
        "lists": lists,
        "own": [
            {"name": own.name, "function": own.function, "after": own.after} for own in recipe.own
        ],
    }


def _write_word2vec(vectors: WordVectors, path: Path) -> None:
    """With nine digits, which give back the same float32."""
    numbers = " %.9g" * vectors.matrix.shape[1]
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(f"{len(vectors.words)} {vectors.matrix.shape[1]}\n")
        for word, row in zip(vectors.words, vectors.matrix, strict=True):
            file.write(word + numbers % tuple(row.tolist()) + "\n")
