"""The stages from raw text to tokens under a recipe, and to what can be counted about them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from affectprep import costs
from affectprep.costs import Cost
from affectprep.errors import UserError
from affectprep.files import read_json, write_json
from affectprep.settings import Facts
from affectprep.sources.raw import LENGTHS, RawBlock, raw_blocks
from affectprep.store.downloads import WordLists
from affectprep.store.entry import Entry, readable
from affectprep.store.texts import RawText
from affectprep.text import engine, tokenizer
from affectprep.text.audit import Audit
from affectprep.text.blocks import VOCABULARY, Corpus, blocks_of, write_shard
from affectprep.text.habits import habits
from affectprep.text.lexicons import Lexicons
from affectprep.text.recipes import Recipe
from affectprep.text.tokens import Tokens


def corpus_of(shards: Iterable[Entry]) -> Corpus:
    return Corpus([shard.path for shard in shards])


@dataclass(frozen=True, eq=False, kw_only=True)
class Annotation(Entry):
    stage, rule, version, lasting = "annotated", "annotate", tokenizer.VERSION, False

    text: tuple[RawText, ...]
    lexicons: WordLists

    def identity(self) -> dict[str, Any]:
        return {"factors": Cleaned.version}  # it keeps the slow factors' answers

    def build(self, folder: Path, threads: int) -> Facts:
        lexicons = Lexicons(self.lexicons.path)

        def annotated(block: RawBlock) -> tuple[str, Tokens]:
            tokens = engine.annotate(block, lexicons)
            write_json(folder / f"answers-{block.name}.json", engine.slow_answers(tokens, lexicons))
            return block.name, tokens

        return {"tokens": write_shard(map(annotated, self.blocks()), folder)}

    def blocks(self) -> list[RawBlock]:
        """Those that fall to this shard."""
        if not (blocks := raw_blocks([text.path for text in self.text])):
            raise UserError(f"{self.text[0].file or self.name} holds no text.")
        return blocks[self.shard :: self.shards]

    def cost(self) -> Cost:
        return Cost(0.3 + 2e-6 * self.words, 400 + costs.block_mb(self.words), 7e-6 * self.words)

    def verify_inputs(self) -> None:
        """Checksums only of what the job reads, so that no shard's job reads the whole corpus."""
        self.lexicons.verify()
        if len({text.record().get("fetched") for text in self.text}) > 1:
            raise UserError(
                f"{self.name} was fetched again while its shards were being read. Delete the"
                f" folders {self.text[0].path.with_suffix('.*')} and run again."
            )
        used = [path for block in self.blocks() for path, _, _ in block.lines]
        for text in self.text:
            text.verify({LENGTHS, *(path.name for path in used if path.parent == text.path)})


@dataclass(frozen=True, eq=False, kw_only=True)
class Cleaned(Entry):
    stage, rule, version, lasting = "tokens", "apply", 2, False

    annotated: Annotation
    lexicons: WordLists
    text: tuple[RawText, ...] = ()  # which only `raw` goes back to
    recipe: Recipe
    digests: dict[Path, str]  # of the recipe's own lists and factors
    max_tokens: int | None

    def identity(self) -> dict[str, Any]:
        return {"recipe": self.recipe.identity(self.digests), "max_tokens": self.max_tokens}

    @cached_property
    def name(self) -> str:
        return f"{self.annotated.name}-{readable(self.recipe.label)}"

    @property
    def words(self) -> int:
        return self.annotated.words

    @property
    def files(self) -> dict[Path, str]:
        return self.digests

    @property
    def extras(self) -> set[str]:
        return self.recipe.extras

    def word_lists(self) -> Lexicons:
        return Lexicons(self.lexicons.path, self.recipe.lists)

    def build(self, folder: Path, threads: int) -> None:
        audit, lexicons = Audit(), self.word_lists()

        def annotated(block: Path) -> tuple[str, Tokens]:
            if not self.recipe.factors.isdisjoint(["spell", "stem"]):
                lexicons.answers = read_json(block.with_name(f"answers-{block.stem}.json"))
            return block.stem, Tokens.load(block)

        blocks: Iterable[tuple[str, Tokens]] = map(annotated, blocks_of(self.annotated.path))
        if self.recipe.raw:
            blocks = ((block.name, tokenizer.at_spaces(block)) for block in self.annotated.blocks())
        write_shard(
            ((name, audit.apply(t, self.recipe, lexicons, self.max_tokens)) for name, t in blocks),
            folder,
        )
        write_json(folder / "audit.json", audit.as_json())

    def cost(self) -> Cost:
        seconds = (2 + len(self.recipe.factors)) * (0.015 + 0.03e-6 * self.words)
        return Cost(seconds, 400 + costs.block_mb(self.words), 6e-6 * self.words)


@dataclass(frozen=True, eq=False, kw_only=True)
class Measure(Entry):
    stage, rule = "audits", "measure"

    tokens: tuple[Cleaned, ...]
    annotated: tuple[Annotation, ...]

    def build(self, folder: Path, threads: int) -> Facts:
        audit = Audit()
        for shard in self.tokens:
            audit.add(read_json(shard.path / "audit.json"))
        audit.totals["vocabulary_before"] = len(corpus_of(self.annotated).counts)
        audit.totals["vocabulary_after"] = len(corpus_of(self.tokens).counts)
        return {"audit": audit.as_json(rewrites=100)}

    def cost(self) -> Cost:
        return Cost(0.02 + 0.02e-6 * self.words, 300 + 2 * costs.block_mb(self.words))

    def verify_inputs(self) -> None:
        for earlier in self.upstream:
            earlier.verify({VOCABULARY, "audit.json"})


@dataclass(frozen=True, eq=False, kw_only=True)
class Description(Entry):
    stage, rule = "statistics", "describe"

    text: RawText
    annotated: Annotation
    lexicons: WordLists

    def build(self, folder: Path, threads: int) -> Facts:
        corpus = corpus_of([self.annotated])
        return self.text.record()["summary"] | {
            "tokens": sum(corpus.counts.values()),
            "vocabulary": len(corpus.counts),
            "habits": habits(corpus, Lexicons(self.lexicons.path)),
        }

    def cost(self) -> Cost:
        return Cost(0.15 + 0.05e-6 * self.words, 300 + costs.block_mb(self.words))
