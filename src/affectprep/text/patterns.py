"""What each kind of token looks like, within a chunk of text that has no spaces."""

from affectprep.text.tokens import Kind

_LETTER = r"[\p{L}\p{N}\p{M}--\ufe0e\ufe0f\u20e3]"
_NO_LETTER_BEFORE = r"(?<![\p{L}\p{N}])"
_NO_LETTER_AFTER = r"(?![\p{L}\p{N}])"

_PICTURE = r"\p{Extended_Pictographic}[\ufe0e\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]*+"
_EMOJI = (
    rf"(?![©®™](?!\ufe0f)){_PICTURE}(?:\u200d{_PICTURE})*+"
    r"|\p{Regional_Indicator}{1,2}|[#*0-9]\ufe0f?\u20e3|\p{Emoji_Modifier}"
)

_NO_NUMBER_AFTER = r"(?![.,:/-]\d|[%*+])"
# Nothing else looks like these, so they may touch a word on either side.
_SURE_FACES = r">?[:;]'?[-^]?(?:\)++|\(++)|=\)++|\^[_.-]++\^|-[_.]++-|>[_.]++<|¯\\?_\(ツ\)_/¯"
# These may follow a word, as in `thanks:D`.
_FACES = (
    r">?[:;=]'?[-^]?(?:\)++|\(++|D++|[Pp]++|[\]\[|*/\\Oo](?![/\\*]))|:o\)|\^\^|><"
    rf"|:-[3Ss$@cCxX#&{{}}<>]{_NO_NUMBER_AFTER}|(?<!\d)</?3++{_NO_NUMBER_AFTER}"
)
# After a word, these are a label and its value, as in `Stars:3` and `Size:S`.
_LONE_FACES = (
    rf":'?[3Ss$@cCxXL{{}}<>]{_NO_NUMBER_AFTER}|[xX]D++|T[_.]T|T_++T|[oO0]_++[oO0]|o\.O|O\.o"
    r"|[xX]_++[xX]|;_++;|\*_++\*|@_++@|>_++>|<_++<|\._++\.|\\o/|[O0]:-?\)|[8B]-\)"
    r"|^(?:\([-']?[:;=]|\)[-']?:|D[-']:|/:)$"
)
_EMOTICON = (
    rf"(?:{_FACES}|{_NO_LETTER_BEFORE}(?:{_LONE_FACES})){_NO_LETTER_AFTER}"
    rf"|(?:{_SURE_FACES})(?!\p{{N}})"
)

# No word of English, nor a file's ending, is spelt like one of these.
_SURE_DOMAINS = (
    "com|org|net|edu|gov|info|biz|xyz|io|ly|tv|fm|eu|uk|ie|de|fr|nl|es|pt|ch|se|dk|fi|cz|hu|gr|ro"
    "|ru|ua|tr|ca|mx|br|ar|au|nz|za|ng|ke|jp|cn|kr|hk|tw|sg|ph|pk|vn|ae"
)
_COUNTRY_DOMAINS = r"(?:com?|org|net|gov|edu|ac)\.[a-z]{2}"
# With no path, `late.it` is rather two sentences with no space between them.
_OTHER_DOMAINS = (
    "[a-z]{2}|app|blog|cloud|club|dev|link|live|media|mil|museum|news|online|page|shop|site|social"
    "|store|tech|travel|world"
)


def _in_one_case(pattern: str) -> str:
    return f"(?:{pattern}|{pattern.upper()})"


_PATH = r"[\p{L}\p{N}!#-;=?-_a-z~|]*[\p{L}\p{N}/=#_~-]"  # without the sentence's own last mark
URL = (
    rf"(?i:https?://|ftp://|www\.(?=\w)){_PATH}"
    r"|(?:(?<![\w.@-])|(?<=\.\.))(?=\w)(?:[\w.+-]{1,64}+@)?(?:[a-zA-Z0-9-]{1,63}+\.){1,4}"
    rf"(?:{_in_one_case(_COUNTRY_DOMAINS)}|{_in_one_case(_SURE_DOMAINS)}|Com|Org"
    rf"|(?<!\b\d++\.){_in_one_case(_OTHER_DOMAINS)}(?=/)(?!/s?he\b))"
    rf"(?![\w-])(?::\d{{2,5}}\b)?(?:/(?:{_PATH})?|\?(?=\w++=){_PATH})?"
)
# Where an address begins right after a word. `awww.` begins none.
JOINED_URL = (
    r"(?i)(?<=[\p{L}\p{N}])"
    rf"(?=https?://|(?<!w)www\.[\w-]{{1,63}}+\.(?:{_COUNTRY_DOMAINS}|{_SURE_DOMAINS})\b)"
)

_MENTION = r"(?<!\w)@[\p{L}\p{N}_]++"
_HASHTAG = rf"#(?=[\d_]*+\p{{L}})(?:{_LETTER}|_)++"
_DIGITS = r"\p{N}++(?:[.,:/]\p{N}++)*+"
_MARK = r"[^\p{L}\p{N}\p{M}\p{C}\s]"
_WORD = (
    rf"\p{{L}}(?:\.\p{{L}}(?!{_LETTER}|'))++\.?"  # U.S.
    r"|(?<![/'])[wW]/(?i:(?:out|in|o|e)(?![\w/'])|(?!/))"  # w/o and w/
    r"|(?<![/'])[a-zA-Z]/[a-zA-Z](?![/'.]?\w)"  # b/c
    rf"|(?:{_DIGITS}|\p{{L}}){_LETTER}*+(?:['_]{_LETTER}++)*+"
    r"|(?<=\w)'(?i:s|d|ll|re|ve)\b"  # after a mention, hashtag or address
)
# The colon of `Price:$` belongs to the word before it.
_RUN = rf"(?!:[\p{{Sc}}@*#]){_MARK}(?:(?!{_EMOTICON}|{_EMOJI}|{_MENTION}|{_HASHTAG}){_MARK})++"

# The first kind that matches wins.
PATTERNS = {
    Kind.URL: URL,
    Kind.MENTION: rf"(?!@_++@){_MENTION}",
    Kind.HASHTAG: _HASHTAG,
    Kind.EMOTICON: _EMOTICON,
    Kind.EMOJI: _EMOJI,
    Kind.NUMBER: rf"{_DIGITS}(?:(?!{_LETTER}|'s\b)|(?=[aApP]\.[mM]\b))",
    Kind.WORD: _WORD,
    Kind.JOINER: r"(?<=[\p{L}\p{N}])-(?=[\p{L}\p{N}])",
    Kind.RUN: _RUN,
    Kind.MARK: rf"{_MARK}|[\p{{Co}}\p{{Cn}}]",
}
