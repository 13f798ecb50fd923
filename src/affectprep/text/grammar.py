"""The closed classes of English words that several rules read. All are model-labelled."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_REGULAR = "do does did is are was were has have had could should would must need might ought"
# What stands before `n't`, and the auxiliary that it is.
NEGATIVE_STEMS = {verb: verb for verb in _REGULAR.split()} | {
    "wo": "will",
    "ca": "can",
    "sha": "shall",
    "ai": "is",
}
# Each negative contraction, with its apostrophe in place, misplaced or missing.
NEGATIVE = {
    stem + ending: verb
    for stem, verb in NEGATIVE_STEMS.items()
    for ending in ("n't", "nt", "'nt", "'n't")
} | {"cannot": "can", "can'nt": "can", "won'nt": "will"}
AUXILIARIES = frozenset(NEGATIVE_STEMS.values()) | {"am", "may"}
CLITICS = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'s": "is"}

QUESTION_WORDS = _words("how what when where who why")
CONJUNCTIONS = _words("and but or so because although though while")
OBJECT_STARTS = _words(
    """
    a an the my your his her its our their me you him it us them some no any another several these
    those nothing something everything anything everyone myself himself herself itself
    """
)
_INNER_ADVERBS = _words(
    "not never ever just already always also still even all both long since now often once sure so"
)

# After `'s`, these are not passives or adjectives.
ACTIVE_PARTICIPLES = _words(
    """
    been got gotten had become come gone begun fallen risen grown slept flown happened arrived died
    seemed appeared remained stayed wanted tried decided managed failed started stopped learned
    agreed refused promised lived worked waited rained
    """
)
# Those that are also the bare verb, such as `put`, are left out.
_IRREGULAR_PARTICIPLES = _words(
    """
    beaten bent bitten blown bought broken brought built caught chosen dealt done drawn driven drunk
    eaten fed felt forgiven forgotten fought found frozen given heard held hidden hung kept known
    laid learnt led left lent lost made meant met paid ridden said sat seen sent shaken shot shown
    sold sought spent spoken stolen stood struck stuck sung sworn taken taught thought thrown told
    torn understood woken won worn written
    """
)
# They are also nouns or adjectives, but hardly before an object.
PASTS_LIKE_NOUNS = _words("saw felt fell found left lost thought broke bit")


def is_participle(word: str) -> bool:
    if word in ACTIVE_PARTICIPLES or word in _IRREGULAR_PARTICIPLES:
        return word not in ("come", "become")
    return len(word) > 3 and word.endswith("ed") and not word.endswith(("eed", "embed"))


def is_inner_adverb(word: str) -> bool:
    """Whether it can stand between a subject or an auxiliary and the verb."""
    if word.endswith("ly"):
        return word not in ("fly", "rely", "apply", "reply", "supply", "comply", "family")
    return word in _INNER_ADVERBS
