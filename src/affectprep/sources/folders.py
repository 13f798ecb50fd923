"""Plain text files whose folders, names or companions give the labels."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from affectprep.errors import UserError
from affectprep.files import split_lines
from affectprep.sources.archives import Member
from affectprep.sources.labels import clean_label
from affectprep.sources.parts import distinctive, parts_named, whole_split, without_part
from affectprep.sources.tables.columns import USUAL_NAMES, name_words
from affectprep.sources.tables.sheets import TABLES

MAX_CLASS_FILES = 60  # more are likelier to be one text each

_NOTES = re.compile(r"(?i)(^|/)(read_?me|licen[cs]e|copying|citation)(\.(txt|md|rst))?$")
_LABEL_WORDS = {*USUAL_NAMES["label"], "y", "gold", "lab", "target", "rating"}
_TEXT_WORDS = {*USUAL_NAMES["text"], "x", "txt", "data", "input", "sent", "seq", "in", "us"}
_MAPPING_LINE = re.compile(r"\s*(-?\d+)[\s,:;=]+(\S.{0,60}?)\s*")


@dataclass(frozen=True)
class PlainFile:
    name: str
    place: str
    text: str


@dataclass(frozen=True)
class Texts:
    """Some texts from one file, with a label for each if the folder gives them."""

    place: str
    texts: list[str]
    labels: list[str]
    part: str = ""


def is_note(file: Member) -> bool:
    """A readme or licence that came along with the data."""
    return file.among_others and bool(_NOTES.search(file.name))


def holds_no_texts(file: Member, start: str) -> bool:
    """Whether a file in a folder is a note, or gives the labels of another's texts."""
    if not file.among_others or file.suffix in TABLES:
        return False
    return is_note(file) or _is_companion(PlainFile(file.name, file.place, start))


def _words(name: str) -> list[str]:
    return [word if word in _LABEL_WORDS else word.removesuffix("s") for word in name_words(name)]


def _are_labels(name: str, text: str) -> bool:
    """As in `train_labels.txt`, with a short label on each line."""
    if _LABEL_WORDS.isdisjoint(_words(PurePosixPath(name).name)):
        return False
    lines = text.split("\n", 200)[:200]
    are_short = all(len(line) < 40 and len(line.split()) <= 3 for line in lines)
    return are_short and len(set(lines)) <= max(10, 0.7 * len(lines))


def _mapping(name: str, text: str) -> dict[str, str]:
    """A file such as `mapping.txt`, which gives each label's number a name."""
    if not re.search(r"(?i)map|label|class", PurePosixPath(name).name):
        return {}
    pairs = [_MAPPING_LINE.fullmatch(line) for line in split_lines(text) if line.strip()]
    mapping = {clean_label(pair[1]): pair[2] for pair in pairs if pair}
    return mapping if len(mapping) == len(pairs) else {}


def in_parallel(files: list[PlainFile], place: str) -> list[Texts]:
    """`train_text.txt` and `train_labels.txt`, line by line. Empty if there is no such pair."""

    def key(file: PlainFile) -> tuple[str, ...]:
        return tuple(word for word in _words(file.name) if word not in _LABEL_WORDS | _TEXT_WORDS)

    mappings = {file: names for file in files if (names := _mapping(file.name, file.text))}
    rest = [file for file in files if file not in mappings]
    label_files = [file for file in rest if _are_labels(file.name, file.text)]
    text_files = [file for file in rest if file not in label_files]
    if len(label_files) == len(text_files) == 1:
        pairs = {text_files[0]: label_files}
    else:
        pairs = {
            file: [other for other in label_files if key(other) == key(file)] for file in text_files
        }
    if not any(pairs.values()):
        return []
    for file in rest:
        partners = pairs.get(file) or [text for text in pairs if file in pairs[text]]
        if len(partners) != 1:
            raise UserError(
                f"{file.place}: cannot tell which file it pairs with, line by line. Name them as"
                " in train_text.txt and train_labels.txt."
            )
    if len({PurePosixPath(file.name).parent for file in mappings}) > 1:
        raise UserError(f"{place} holds several datasets. Name the folder of one.")
    names = next(iter(mappings.values()), {})
    parts = whole_split([file.name for file in pairs], place)
    return [
        _paired(file, labels, names, parts.get(file.name, "")) for file, [labels] in pairs.items()
    ]


def _paired(file: PlainFile, label_file: PlainFile, names: dict[str, str], part: str) -> Texts:
    texts, labels = split_lines(file.text), split_lines(label_file.text)
    if len(texts) != len(labels):  # blank lines at the end mean nothing
        texts, labels = split_lines(file.text.rstrip()), split_lines(label_file.text.rstrip())
    if len(texts) != len(labels):
        raise UserError(
            f"{file.place} has {len(texts):,} lines, but {label_file.place} has {len(labels):,}."
            " Each text needs one line, and so does its label."
        )
    if len(labels) > 1 and labels[0].strip().lower() in _LABEL_WORDS - set(labels[1:]):
        texts, labels = texts[1:], labels[1:]  # each file has a header
    return Texts(file.place, texts, [names.get(clean_label(each), each) for each in labels], part)


def by_folder(files: list[PlainFile], place: str) -> list[Texts]:
    """`label/text.txt` or `train/label/text.txt`. Empty if no folders are named for labels."""
    paths = {file: file.name.split("/")[:-1] for file in sorted(files, key=_order)}
    while len({folders[0] for folders in paths.values() if folders}) == 1:
        paths = {file: folders[1:] for file, folders in paths.items()}
    paths = {file: folders for file, folders in paths.items() if folders}  # the rest are notes
    tops = sorted({folders[0] for folders in paths.values()})
    if any(len(folders) > 1 for folders in paths.values()):
        parts = whole_split(tops, place)
    else:
        parts = _unless_labels(tops, place)
    if parts:
        return [
            Texts(file.place, [file.text], [folders[1]], parts[folders[0]])
            for file, folders in paths.items()
            if len(folders) > 1
        ]
    below = {file: "/".join(folders[1:2]) for file, folders in paths.items()}  # label/train/
    parts = _unless_labels(sorted(set(below.values())), place)
    return [
        Texts(file.place, [file.text], [folders[0]], parts.get(below[file], ""))
        for file, folders in paths.items()
    ]


def _order(file: PlainFile) -> tuple[list[str], str]:
    return file.name.split("/"), file.text


def _unless_labels(names: list[str], place: str) -> dict[str, str]:
    """The split, among names that may be labels: a `train` beside a `bus` is one."""
    if len(set(parts_named(names).values())) < 2:
        return {}
    return whole_split(names, place)


def by_name(files: dict[str, list[str]], place: str) -> list[Texts]:
    """`positive.txt`, `reviews.pos` or `train/pos.txt`, from each file's place and texts.

    Empty if the names give no labels.
    """
    if not 1 < len(files) <= MAX_CLASS_FILES or all(len(texts) < 2 for texts in files.values()):
        return []
    names = distinctive(list(files))
    parts = _unless_labels(names, place)
    labels = distinctive([without_part(name) if parts else name for name in names])
    labels = [re.sub(r"\.(txt|csv|tsv)$", "", label) for label in labels]
    unnumbered = [re.sub(r"(?<=[^\W\d_])[ _-]*\d+$", "", label) for label in labels]
    if len(set(unnumbered)) > 1:  # pos_1.txt and pos_2.txt
        labels = unnumbered
    if len(set(labels)) < 2 or not all(labels):
        return []
    return [
        Texts(file, texts, [label] * len(texts), parts.get(name, ""))
        for (file, texts), name, label in zip(files.items(), names, labels, strict=True)
    ]


def unread(files: list[PlainFile], found: list[Texts]) -> list[str]:
    """A note of the files that lie beside the data, if any do."""
    used = {each.place for each in found}
    names = [file.name for file in files if file.place not in used and not _is_companion(file)]
    return [f"not read: {', '.join(names[:10])}"] if names else []


def _is_companion(file: PlainFile) -> bool:
    return _are_labels(file.name, file.text) or bool(_mapping(file.name, file.text))
