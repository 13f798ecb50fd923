"""Write a run as a folder that needs no study: JSON, plain text and arrays, and no pickle."""

import os
import shutil
from pathlib import Path
from typing import Any

from affectprep import __version__
from affectprep.classifiers.base import Weights
from affectprep.embeddings.sentences import SentenceEncoder
from affectprep.errors import UserError
from affectprep.exports import ENCODER, FORMAT
from affectprep.exports.model import Model, Reader
from affectprep.files import (
    read_arrays,
    visible_files,
    whole_folder,
    write_arrays,
    write_json,
    write_text,
)
from affectprep.report.grid import comma_separated
from affectprep.store.building import build_all
from affectprep.store.entry import RECORD
from affectprep.store.runs import WEIGHTS, Run
from affectprep.text.lexicons import Lexicons, file_name
from affectprep.text.own_factors import OwnFactor
from affectprep.text.recipes import Recipe


def export(run: Run, target: Path) -> None:
    """Under cross-validation, its classifier is fitted again on all rows."""
    if run.classifier.is_control or run.random:
        raise UserError("that cell is there for comparison only, and cannot be exported.")
    check_free(target)
    vectors = run.vectors
    for entry in filter(None, [run, run.tokens.lexicons, vectors, run.encoder]):
        entry.verify()
    if vectors and vectors.contents() != run.record()["embedding"]:
        raise UserError(
            f"{vectors.path} was trained again after the classifier, and came out otherwise."
            f" Run: snakemake {run.path} -R {(run.features or run).rule} --cores 4"
        )

    stored = run.predictions()
    test = stored.where(stored.tested)
    if len(set(test.predicted.tolist())) == 1:
        raise UserError("that model gives every test row the same label, so it is of no use.")

    with whole_folder(target) as folder:
        classes, model = run.record()["classes"], None
        if vectors:
            vectors.model.export(vectors.path, folder)
            model = vectors.model.model_dump(mode="json")
            if model.get("path"):
                model["path"] = "embedding"
        encoder = SentenceEncoder(run.encoder.path) if run.encoder else None
        reader = Reader(
            run.tokens.recipe, run.tokens.word_lists(), run.tokens.max_tokens, None, encoder
        )
        weights = _on_all_rows(run) if run.splits.folds else read_arrays(run.path / WEIGHTS)
        write_model(
            Model(classes, reader, run.classifier, weights), folder, run=run.key, model=model
        )

        rows = [
            (int(r), classes[a], classes[b])
            for r, a, b in zip(test.row, test.label, test.predicted, strict=True)
        ]
        write_text(
            folder / "test-predictions.csv", comma_separated(["row", "label", "predicted"], rows)
        )


def _on_all_rows(run: Run) -> Weights:
    build_all(run.upstream)  # `prune` may have taken its tokens
    run.verify_inputs()
    return run.fit_on_all_rows()


def check_free(target: Path) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UserError(f"{target} exists already. Name a new folder.")


def write_model(trained: Model, folder: Path, **more: Any) -> None:
    """All but an embedding."""
    reader, classifier = trained.reader, trained.classifier.model_dump(mode="json")
    if reader.encoder:
        unwanted = shutil.ignore_patterns(".*", RECORD)
        shutil.copytree(reader.encoder.folder, folder / ENCODER, ignore=unwanted)
        if classifier["path"]:
            classifier["path"] = ENCODER
    about = {
        "format": FORMAT,
        "affectprep": __version__,
        "classes": trained.classes,
        "max_tokens": reader.max_tokens,
        "recipe": _write_recipe(reader.recipe, reader.lexicons, folder),
        "classifier": classifier,
        "model": None,
    }
    write_json(folder / "model.json", about | more)
    write_arrays(folder / WEIGHTS, **trained.weights)


def _write_recipe(recipe: Recipe, lexicons: Lexicons, folder: Path) -> dict[str, Any]:
    patterns = {name: file_name(name) for name in recipe.reads - recipe.lists.keys()}
    if recipe.reads_tags:
        patterns["tagger"] = "tagger*"
    if "spell" in recipe.factors:
        patterns["spelling-index"] = "spelling-index.npy"
    files = {
        f"lexicons/{file.name}": file
        for part, pattern in patterns.items()
        for wanted in (pattern, "digests.json")
        for file in lexicons.folder_with(part).glob(wanted)
    }
    lists = {name: f"lists/{file_name(name)}" for name in recipe.lists if name in recipe.reads}
    files |= {lists[name]: recipe.lists[name] for name in lists}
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
    if own.given:
        raise UserError(
            f"the recipe has your function {own.name}, and a saved model needs its file. Put it in"
            f" a file of its own, and pass 'that_file.py:{own.function}' in its place."
        )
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
