"""The same made-up rows, in the forms in which labelled data is passed around."""

import json

import pandas as pd

from tests.sources.test_own import excel, written

OPINIONS = {
    "positive": ["was a treat", "is quick, clean and kind", "made my week", "beat all; go now"],
    "negative": ["wasn't worth it", "left us cold, wet", "ignored @help", 'was "fine" at best'],
    "neutral": ["opens at 9", "takes cards, not cash", "is near the café", "sells tea | coffee"],
}
ROWS = [
    (f"The {thing} {OPINIONS[label][index]}.", label)
    for thing in ("pool", "ferry")
    for index in range(4)
    for label in OPINIONS
]
TEXTS, LABELS = map(list, zip(*ROWS, strict=True))
NUMBERS = [str(list(OPINIONS).index(label)) for label in LABELS]
TABLE = [("text", "label"), *ROWS]
WITH_IDS = [("id", "text", "label"), *((n, *row) for n, row in enumerate(ROWS, 100))]
RECORDS = [{"text": text, "label": label} for text, label in ROWS]


def lines(form, rows=ROWS):
    return "".join(form.format(*row) + "\n" for row in rows)


def of_class(label):
    return lines("{}", [row for row in ROWS if row[1] == label])


def arff(head, quote, form="{},{}"):
    rows = [(quote + t.replace(quote, "\\" + quote) + quote, label) for t, label in ROWS]
    return head + lines(form, rows)


NUMBERED = list(zip(TEXTS, NUMBERS, strict=True))
CLASSES = "{positive,negative,neutral}"

# Each is one file, or a folder's files by name.
FORMS = {
    "tabs.txt": lines("{}\t{}"),
    "digits.txt": lines("{}  \t{}", NUMBERED),
    "SMSCollection": lines("{1}\t{0}"),
    "semicolons.txt": lines("{};{}"),
    "commas.txt": lines("{},{}"),
    "label-first.txt": lines("{1}|{0}"),
    "at.txt": lines("{}@{}").encode("latin-1"),
    "at.csv": lines("{}@{}"),
    "sorted.txt": lines("{}@{}", sorted(ROWS, key=lambda row: row[1])),
    "no-header.csv": written(ROWS),
    "no-header-label-first.csv": written([row[::-1] for row in NUMBERED], delimiter=";"),
    "no-header-ids.tsv": lines("{2}\t{1}\t{0}", [(*row, f"e{n}x") for n, row in enumerate(ROWS)]),
    "no-header.xlsx": excel(ROWS),
    "six-columns.csv": written(
        (label, 900 + n, f"Mon Apr 06 22:{n:02}:45 PDT 2009", "NO_QUERY", "ab" + "c" * n, text)
        for n, (text, label) in enumerate(NUMBERED)
    ),
    "fasttext.train": lines("__label__{1} {0}"),
    "fasttext-last.txt": lines("{}\t__label__{}"),
    "fasttext-comma.txt": lines("__label__{1} , {0}"),
    "fasttext.csv": lines("__label__{1} {0}"),
    "plain.arff": arff(
        f"@relation r\n@attribute text string\n@attribute class {CLASSES}\n@data\n", "'"
    ),
    "comments.arff": arff(
        f"% By us\n@RELATION r\n\n@ATTRIBUTE 'the words' STRING\n% So\n"
        f"@ATTRIBUTE mood {CLASSES}\n@DATA\n%\n",
        '"',
        "{} , {} % seen",
    ),
    "arff.txt": arff(
        f"@relation r\n@attribute @@class@@ {CLASSES}\n@attribute Document string\n@data\n",
        "'",
        "'{1}',{0}",
    ),
    "by-id.json": json.dumps({f"1_{n}": r | {"context": ["Hi"]} for n, r in enumerate(RECORDS)}),
    "by-id-indented.json": json.dumps(dict(enumerate(RECORDS)), indent=2),
    "wrapped.json": json.dumps({"version": "1", "data": RECORDS}),
    "by-column.json": pd.DataFrame(RECORDS).to_json(),
    "columns.json": json.dumps({"text": TEXTS, "label": LABELS}),
    "lists-of-one.jsonl": "\n".join(json.dumps({"text": t, "labels": [n]}) for t, n in ROWS),
    "one-hot.csv": written(
        [("text", *OPINIONS), *((t, *(int(n == each) for each in OPINIONS)) for t, n in ROWS)]
    ),
    "title.csv": written([("Customer feedback",), *WITH_IDS]),
    "padded-title.csv": written([("Customer feedback", "", ""), (), *WITH_IDS]),
    "two-titles.csv": written([("Customer feedback", "March"), ("Rows", "24"), (), *TABLE]),
    "title.xlsx": excel([("Customer feedback",), *WITH_IDS]),
    "title.txt": "Customer feedback\n" + written(WITH_IDS, delimiter="\t"),
    "excel.txt": written(WITH_IDS, delimiter="\t").encode("utf-16"),
    "sep.csv": "sep=;\n" + written(TABLE, delimiter=";"),
    "spaced.txt": written(TABLE, delimiter=";", quoting=1).replace('";"', '"; "'),
    "index.csv": pd.DataFrame(RECORDS).to_csv(),
    "windows.csv": written(TABLE, lineterminator="\r\n").encode("cp1252"),
    "joined.csv": written([*TABLE[:9], *TABLE[:1], *TABLE[9:]]),
    "frame.parquet": pd.DataFrame(RECORDS).to_parquet(),
    "parallel": {"texts.txt": lines("{}"), "labels.txt": lines("{1}"), "README.md": "Ours"},
    "parallel-suffixes": {"all.text": lines("{}"), "all.labels": lines("{1}")},
    "parallel-parts": {
        "x_test.txt": lines("{}", ROWS[:6]),
        "y_test.txt": lines("{1}", NUMBERED[:6]),
        "x_train.txt": lines("{}", ROWS[6:]),
        "y_train.txt": lines("{1}", NUMBERED[6:]),
        "mapping.txt": "0\tpositive\n1\tnegative\n2\tneutral",
    },
    "parallel-parts-of-two": {
        "train_text.txt": lines("{}", ROWS[6:]),
        "train_labels.txt": lines("{1}", ROWS[6:]),
        "val_text.txt": lines("{}", ROWS[:6]),
        "val_labels.txt": lines("{1}", ROWS[:6]),
        "mapping.txt": "0\tnon_irony\n1\tirony\n",
    },
    "parallel-folders": {
        f"{part}/{name}": lines(form, rows)
        for part, rows in {"test": ROWS[:6], "train": ROWS[6:]}.items()
        for name, form in {"sentences.txt": "{}", "labels.txt": "{1}"}.items()
    },
    "parts": {"train.txt": lines("{};{}", ROWS[6:]), "test.txt": lines("{};{}", ROWS[:6])},
    "sites": {"a/data.txt": lines("{}\t{}", ROWS[:12]), "b/data.txt": lines("{}\t{}", ROWS[12:])},
    "class-names": {f"{label}.txt": of_class(label) for label in OPINIONS},
    "class-suffixes": {f"rt-polarity.{label}": of_class(label) for label in OPINIONS},
    "class-words": {f"data/{label}_tweets.txt": of_class(label) for label in OPINIONS},
    "class-tables": {
        f"{label}.csv": written([("text",), *((t,) for t, n in ROWS if n == label)])
        for label in OPINIONS
    },
    "class-parts": {
        f"{part}_{label}.txt": lines("{}", [row for row in rows if row[1] == label])
        for part, rows in {"test": ROWS[:6], "train": ROWS[6:]}.items()
        for label in OPINIONS
    },
    "class-folders": {f"{label}/{n}.txt": text for n, (text, label) in enumerate(ROWS)},
}


def saved(root, name, content):
    if isinstance(content, dict):
        for inner, text in content.items():
            saved(root / name, inner, text)
    else:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root / name
