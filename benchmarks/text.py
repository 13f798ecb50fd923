"""From raw text to token arrays on disk, beside a plain NLTK script."""

from affectprep.sources.lexicons import shared_lexicons
from affectprep.sources.raw import read_documents
from affectprep.store.building import build, build_all
from affectprep.text import engine
from affectprep.text.recipes import RECIPES, SET_A_FACTORS
from affectprep.text.tokenizer import tokenize
from benchmarks.common import as_process, plan, seconds, times
from benchmarks.peers import NltkScript, nltk_data

WORDS = 4_000_000
SET_A_RECIPES = ["basic", *SET_A_FACTORS, "all", *(f"all-{factor}" for factor in SET_A_FACTORS)]
PEER_SAMPLE = 60  # one document in so many; the peer's time is scaled up by words


def run() -> None:
    entries = plan(corpora={"news-sample": {"words": WORDS}}).entries
    (annotated,) = entries.annotated("corpus", "news-sample")
    jobs = {name: entries.tokens("corpus", "news-sample", name, name)[0] for name in SET_A_RECIPES}
    build_all(annotated.upstream)
    peer = scripted_seconds(list(read_documents(annotated.text[0].path)))
    for label, timer in {"": seconds, ", with each job's start-up": as_process}.items():
        once, each = (
            timer(build, annotated),
            {name: timer(build, job) for name, job in jobs.items()},
        )
        times(f"`all` on 4 M words{label}", once + each["all"], peer["all"])
        times(f"14 recipes on 4 M words{label}", once + sum(each.values()), sum(peer.values()))


def scripted_seconds(documents: list[str]) -> dict[str, float]:
    """What the NLTK script takes for each Set A recipe."""
    sample, lexicons = documents[::PEER_SAMPLE], shared_lexicons()
    engine.clean(sample, RECIPES["all"], lexicons)  # imports and compiling, as the peer's are done
    words, sampled = (sum(len(text.split()) for text in texts) for texts in (documents, sample))

    with nltk_data() as nltk:
        spelling = next(engine.changes(tokenize(sample), RECIPES["tweet-spell"], lexicons)).edit
        corrections = dict(zip(spelling.before, spelling.after, strict=True))
        script = NltkScript(nltk, corrections, lexicons.by_form("antonyms")["adjective"])

        def scripted(name: str) -> list[list[list[str]]]:
            return [list(script(document, RECIPES[name].factors)) for document in sample]

        return {name: words / sampled * seconds(scripted, name) for name in SET_A_RECIPES}
