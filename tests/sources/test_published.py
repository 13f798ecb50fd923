import json
from collections import Counter

import pytest

from affectprep.errors import UserError
from affectprep.sources import published
from affectprep.sources.archives import members
from affectprep.sources.reading import verify
from affectprep.sources.records import sources
from affectprep.sources.rows import Row
from tests import tiny

LABELS = {
    "imdb": {"negative": 25000, "positive": 25000},
    "semeval": {"negative": 4094, "positive": 10153},
    "airline": {"negative": 9178, "positive": 2363},
    "iac": {"notsarc": 3260, "sarc": 3260},
    "onion": {"0": 14985, "1": 13634},
    "reddit-10k": {"0": 5000, "1": 5000},
    "alm": {"angry-disgusted": 218, "fearful": 166, "happy": 445, "sad": 264, "surprised": 114},
    "isear": {"anger": 1096, "disgust": 1096, "fear": 1095, "joy": 1094, "sadness": 1096},
    "ssec": {"anger": 506, "fear": 54, "joy": 358, "sadness": 68, "surprise": 31},
    "sst5": {
        "very negative": 1510,
        "negative": 3140,
        "neutral": 2242,
        "positive": 3111,
        "very positive": 1852,
    },
    "ss-twitter": {"negative": 1037, "neutral": 1953, "positive": 1252},
    "semeval-3way": {"negative": 12510, "neutral": 30147, "positive": 23197},
}


@pytest.mark.parametrize("name", LABELS)
def test_counts(name):
    assert Counter(row.label for row in tiny.real(name)) == LABELS[name]


def test_inspect_prints_json():
    tiny.real("airline")
    found = json.loads(tiny.command("affectprep", "inspect", "airline", "--json").stdout)
    assert found == {
        "rows": 11541,
        "labels": LABELS["airline"],
        "duplicates": 222,
        "empty": 0,
        "parts": {},
        "left_out": {},
        "fingerprint": sources()["airline"].fingerprint,
    }


def test_the_sample_never_passes_for_reddit():
    with pytest.raises(UserError, match="10,000 rows, but reddit has 1,010,826"):
        verify(sources()["reddit"], tiny.real("reddit-10k"))


@pytest.mark.parametrize(
    ("reader", "name", "content", "expected"),
    [
        (
            "semeval",
            "a.tsv",
            '1\tpositive\t"Say ""hi"", ok"\t\n2\tneutral\t"open',
            [Row('Say "hi", ok', "positive"), Row('"open', "neutral")],
        ),
        (
            "sentistrength",
            "a.txt",
            "mean pos\tmean neg\tTweet\r\n3\t2\tcaf\xe9\r\n4\t2\tb\r\n",
            [Row("café", "negative"), Row("b", "positive")],
        ),
        (
            "sst",
            "dev.txt",
            "(1 (2 -LRB-) (2 (2 ca) (2 n't)) (2 a\\/b))\n",
            [Row("( can't a/b", "negative", "validation")],
        ),
        ("alm", "a.txt", "x/story.agree\n8@4@Me @ home\n", [Row("Me @ home", "happy")]),
    ],
)
def test_quirks(tmp_path, reader, name, content, expected):
    (tmp_path / name).write_bytes(content.encode("cp1252"))
    assert list(getattr(published, reader)(members(tmp_path))) == expected
