"""Count the habits of informal writing that the second paper's Table 2 lists."""

from collections import Counter
from collections.abc import Iterable

from affectprep.text.factors import social
from affectprep.text.lexicons import Lexicons
from affectprep.text.tokens import Kind, Tokens


def habits(blocks: Iterable[Tokens], lexicons: Lexicons) -> dict[str, int]:
    """In tokens, each found as the factor that treats it finds it."""
    found: Counter[str] = Counter()
    for tokens in blocks:
        found["emoticons and emoji"] += int(
            tokens.counts[tokens.of_kind([Kind.EMOTICON, Kind.EMOJI])].sum()
        )
        found["slang"] += len(social.replace_slang(tokens, lexicons).at)
        found["elongated words"] += len(social.shorten_elongations(tokens, lexicons).at)
        indices, runs = tokens.used([Kind.RUN])
        for name, mark in {
            "exclamation marks": "!!",
            "question marks": "??",
            "stops": "..",
        }.items():
            found[f"repeated {name}"] += int(
                tokens.counts[indices[[mark in run for run in runs]]].sum()
            )
        found["words in capitals"] += len(social.mark_capitals(tokens, lexicons).at)
    return dict(found)
