"""Tell whether a word that the dictionary lacks is English all the same."""

import re
from collections.abc import Callable, Iterator

type IsWord = Callable[[str], bool]

PREFIXES = (
    "anti bio co counter cyber de dis eco geo hyper inter mega micro mid mini mis multi neo non out"
    " over post pre pro pseudo re semi sub super trans ultra un under"
).split()
SUFFIXES = (
    "s es ed ing in er ers est y ier iest ly ish ness less ful like esque ism ist ists istic able"
    " al ally ic ive ize ized izes izing ization ity hood dom ship fest ee ees"
).split()

# From British to American spelling, which is the dictionary's.
_BRITISH = [
    (re.compile(british), american)
    for british, american in [
        (r"(?<=\w\w)our(?=$|s$|ed|ing|ite|abl|ful|less|hood|ly|al|er|y$)", "or"),
        (r"(?<=\w\w[iy])s(?=e$|e[sdr]|ing|ation|able)", "z"),
        (r"(?<=\w\w[tb])re(?=s?$)", "er"),
        (r"(?<=\w\w[tb])red$", "ered"),
        (r"(?<=\w\w[^aeiou][ea])ll(?=ed|ing|ers?$|ors?$|ous|ist)", "l"),
        (r"(?:(?<=^)|(?<=[hpncfm]))[ao]e(?=[dmstc]\w\w)", "e"),
        (r"(?:(?<=def)|(?<=off)|(?<=pret)|(?<=lic))ence(?=s?$|less)", "ense"),
        (r"ogue(?=s?$)", "og"),
        (r"^(enro|fulfi|insti|disti|appa|enthra)l(?=s?$|ment)", r"\1ll"),
    ]
]


def is_british(word: str, is_word: IsWord) -> bool:
    american = word
    for pattern, replacement in _BRITISH:
        american = pattern.sub(replacement, american)
    return american != word and is_word(american)


def is_coined(word: str, is_word: IsWord, is_common: IsWord) -> bool:
    """Whether it is regularly made from known words, as `unwatchable` and `paywall` are."""
    for base in (word, *_without_suffix(word)):
        if base != word and is_word(base):
            return True
        if any(
            base.startswith(p) and len(base) > len(p) + 2 and is_word(base[len(p) :])
            for p in PREFIXES
        ):
            return True
        if any(is_common(base[:cut]) and is_common(base[cut:]) for cut in range(3, len(base) - 2)):
            return True
    return False


def _without_suffix(word: str) -> Iterator[str]:
    for suffix in SUFFIXES:
        base = word.removesuffix(suffix)
        if base != word and len(base) >= 3:
            yield base
            if suffix[0] in "aeiy":
                yield base + "e"
                if base[-1] == base[-2]:
                    yield base[:-1]
            if base[-1] == "i":
                yield base[:-1] + "y"
