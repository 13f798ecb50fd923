import sys
from pathlib import Path

from affectprep.commands.clean import read_lines
from affectprep.exports.model import Model


def predict(folder: Path, file: Path | None, column: str, scores: bool, trust_code: bool) -> None:
    from affectprep.report.grid import comma_separated
    from affectprep.sources.own import read_texts

    model = Model(folder, trust_code)
    is_file = file is not None and file.exists() and not file.is_fifo()
    texts = read_texts(file, column) if file and is_file else read_lines(file)
    found = model.scores(texts)
    labels = [model.classes[index] for index in found.argmax(axis=1)]
    if scores:
        rows = ([label, *row] for label, row in zip(labels, found.tolist(), strict=True))
        sys.stdout.write(comma_separated(["predicted", *model.classes], rows))
    else:
        sys.stdout.writelines(label + "\n" for label in labels)
