"""The stages of the flow, by their folders in the store."""

from typing import NamedTuple

from affectprep.text import lexicons


class Stage(NamedTuple):
    rule: str  # in workflow/rules
    job: str  # in affectprep.jobs: it fills a folder, and may return facts for the entry's record
    version: int  # raise it whenever the output changes; tests/test_golden.py holds us to that


STAGES = {
    "sources": Stage("fetch", "texts.fetch", 1),
    "lexicons": Stage("lexicons", "texts.lexicons", lexicons.VERSION),
    "texts": Stage("read", "texts.read", 2),
    "splits": Stage("split", "texts.split", 2),
    "annotated": Stage("annotate", "tokens.annotate", 2),
    "tokens": Stage("apply", "tokens.apply", 2),
    "audits": Stage("measure", "tokens.measure", 1),
    "statistics": Stage("describe", "tokens.describe", 1),
    "cooccurrences": Stage("cooccur", "embeddings.cooccur", 1),
    "embeddings": Stage("embed", "embeddings.embed", 2),
    "probes": Stage("probe", "embeddings.probe", 1),
    "features": Stage("features", "embeddings.features", 1),
    "runs": Stage("classify", "runs.classify", 1),
}
RULES = [stage.rule for stage in STAGES.values()]
