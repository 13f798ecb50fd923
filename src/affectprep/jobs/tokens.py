"""From raw text to tokens under a recipe, and what can be counted about them."""

from pathlib import Path
from typing import Any

from affectprep.errors import UserError
from affectprep.files import read_json, write_json
from affectprep.study.store import Entry
from affectprep.text import engine
from affectprep.text.audit import Audit
from affectprep.text.blocks import Corpus, blocks_of, write_shard
from affectprep.text.habits import habits
from affectprep.text.lexicons import Lexicons
from affectprep.text.raw import RawBlock, raw_blocks
from affectprep.text.tokens import Tokens


def annotate(entry: Entry, folder: Path, threads: int) -> dict[str, Any]:
    lexicons = Lexicons(entry.input("lexicons"))

    def annotated(block: RawBlock) -> tuple[str, Tokens]:
        tokens = engine.annotate(block, lexicons)
        write_json(folder / f"answers-{block.name}.json", engine.slow_answers(tokens, lexicons))
        return block.name, tokens

    if not (blocks := raw_blocks(entry.shards_of("text"))):
        raise UserError(f"{entry.inputs['text'][0].job.get('path', entry.name)} holds no text.")
    return {"tokens": write_shard(map(annotated, blocks[entry.shard :: entry.shards]), folder)}


def apply(entry: Entry, folder: Path, threads: int) -> None:
    recipe, audit = entry.job["recipe"], Audit()
    lexicons = Lexicons(entry.input("lexicons"), recipe.lists)

    def applied(block: Path) -> tuple[str, Tokens]:
        if not recipe.factors.isdisjoint(["spell", "stem"]):
            lexicons.answers = read_json(block.with_name(f"answers-{block.stem}.json"))
        return block.stem, audit.apply(
            Tokens.load(block), recipe, lexicons, entry.settings["max_tokens"]
        )

    write_shard(map(applied, blocks_of(entry.input("annotated"))), folder)
    write_json(folder / "audit.json", audit.as_json())


def measure(entry: Entry, folder: Path, threads: int) -> dict[str, Any]:
    audit = Audit()
    for shard in entry.shards_of("tokens"):
        audit.add(read_json(shard / "audit.json"))
    audit.totals["vocabulary_before"] = len(Corpus(entry.shards_of("annotated")).counts)
    audit.totals["vocabulary_after"] = len(Corpus(entry.shards_of("tokens")).counts)
    return {"audit": audit.as_json(rewrites=100)}


def describe(entry: Entry, folder: Path, threads: int) -> dict[str, Any]:
    corpus, lexicons = Corpus(entry.shards_of("annotated")), Lexicons(entry.input("lexicons"))
    sizes = {"tokens": sum(corpus.counts.values()), "vocabulary": len(corpus.counts)}
    return (
        entry.inputs["text"][0].record()["summary"] | sizes | {"habits": habits(corpus, lexicons)}
    )
