"""Readers of the published data. Each undoes its file's quirks and leaves the writers' text."""

import csv
import hashlib
import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

from affectprep.sources.archives import Member
from affectprep.sources.rows import Row

Files = Iterable[Member]


def columns(files: Files, text: str, label: str) -> Iterator[Row]:
    """Well-formed CSV or JSON Lines."""
    for file in files:
        records: Iterable[dict[str, Any]]
        if file.name.endswith(".json"):
            records = map(json.loads, file.lines())
        else:
            records = csv.DictReader(io.TextIOWrapper(file.stream, encoding="utf-8"))
        yield from (Row(record[text].strip(), str(record[label])) for record in records)


def imdb(files: Files) -> Iterator[Row]:
    """In name order, which the official archive is not."""
    reviews = {file.name: file.stream.read().decode().strip() for file in files}
    for name in sorted(reviews):
        yield Row(reviews[name], "positive" if "/pos/" in name else "negative")


def semeval(files: Files) -> Iterator[Row]:
    """Split at tabs alone: a CSV reader loses the rows that follow an unbalanced quote."""
    for file in files:
        for line in file.lines():
            label, text = (
                line.split("\t", 3)[2:] if "_gold" in file.name else line.split("\t", 2)[1:]
            )
            text = text.strip()
            if re.fullmatch(r'"(?:[^"]|"")*"', text):  # quoted by a CSV writer, once or twice
                text = re.sub(r'\\?"+', '"', text[1:-1])
            yield Row(text, label)


def alm(files: Files) -> Iterator[Row]:
    names = {"2": "angry-disgusted", "3": "fearful", "4": "happy", "6": "sad", "7": "surprised"}
    for file in files:
        for line in file.lines():
            if not line.rstrip().endswith(".agree"):  # a story's name
                _, code, sentence = line.split("@", 2)
                yield Row(sentence.strip(), names[code])


def isear(files: Files) -> Iterator[Row]:
    """Its export wrote `á` at line wraps, and broke the texts that hold quotes into fields."""
    for file in files:
        for line in file.lines()[1:]:
            fields = line.split("|")
            text = " ".join(fields[40:-2]).replace("á", " ")
            if "\\" in text:
                text = re.sub(r'\\"?', '"', re.sub(r'(?<!\\)"', "", text))
            yield Row(" ".join(text.split()), fields[36])


def ssec(files: Files) -> Iterator[Row]:
    """The tweets that have exactly one emotion."""
    for file in files:
        for line in file.lines():
            fields = line.split("\t", 8)
            emotions = [name for name in fields[:8] if name != "---"]
            if len(fields) == 9 and len(emotions) == 1:
                yield Row(fields[8].strip(), emotions[0].lower())


def sst(files: Files) -> Iterator[Row]:
    """The leaves of each tree, with the Treebank's escapes and split contractions undone."""
    names = ("very negative", "negative", "neutral", "positive", "very positive")
    escapes = {"-LRB-": "(", "-RRB-": ")", "``": '"', "''": '"', "\\/": "/", "\\*": "*"}
    for file in files:
        part = PurePosixPath(file.name).stem.replace("dev", "validation")
        for tree in file.lines():
            text = " ".join(re.findall(r"\(\d ([^()]+)\)", tree))
            for escape, mark in escapes.items():
                text = text.replace(escape, mark)
            text = re.sub(r"(?i) (n't|'(?:s|m|d|re|ve|ll))\b", r"\1", text)
            yield Row(text, names[int(tree[1])], part)


def sentistrength(files: Files) -> Iterator[Row]:
    """Three classes from two strengths, by the second paper's rule."""
    for file in files:
        for line in file.lines():
            if not line.startswith("mean pos"):
                positive, negative, text = line.split("\t", 2)
                ratio = int(positive) / int(negative)
                label = "neutral" if ratio == 1 else "positive" if ratio > 1.5 else "negative"
                yield Row(text.strip(), label)


def sentence_polarity(files: Files) -> Iterator[Row]:
    for file in files:
        label = "positive" if file.name.endswith(".pos") else "negative"
        yield from (Row(line.strip(), label) for line in file.lines())


def pros_cons(files: Files) -> Iterator[Row]:
    for file in files:
        for side, text in re.findall(r"<(Pros|Cons)>(.*)</\1>", file.text()):
            yield Row(text.strip(), side.lower())


def tagger(files: Files) -> Iterator[tuple[str, Any]]:
    """Its classes, tagdict and weights."""
    for file in files:
        data = json.load(file.stream)
        yield file.name.split(".")[-2], sorted(data) if isinstance(data, list) else data


def stopwords(files: Files) -> Iterator[str]:
    """Without the contractions, in which NLTK's releases differ. `stop` derives them."""
    for file in files:
        yield from sorted(word for word in file.lines() if "'" not in word or word.endswith("n't"))


def contents(files: Files) -> Iterator[tuple[str, str]]:
    """For files that another library parses."""
    for file in files:
        yield file.name, hashlib.sha256(file.stream.read()).hexdigest()
