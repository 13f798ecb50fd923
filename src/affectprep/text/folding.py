"""Give one spelling to characters that differ only in their looks."""

import unicodedata

import regex

_FOLDED = str.maketrans(
    # \x91 to \x97 are the marks of Windows-1252, read as Latin-1.
    dict.fromkeys("‘’‚‛′´ʼ`\x91\x92", "'")
    | dict.fromkeys("“”„‟″\x93\x94", '"')
    | {"…": "...", "\u200b": " ", "\x96": "–", "\x97": "—"}
)
# A zero-width joiner and the tag characters are kept only as parts of an emoji.
_INVISIBLE = regex.compile(
    r"[\p{Cc}\p{Cs}\p{Cf}\ufffd\u0332\u0333\u0335-\u0338--\u200d\U000e0020-\U000e007f]"
    r"|\u200d(?!\p{Extended_Pictographic})",
    regex.V1,
)
# Not all that NFKC would change: ™, ½ and ² are no styles of other characters.
_STYLED = regex.compile(
    r"[\p{dt=font}\p{dt=wide}ﬀ-ﬆ⒜-ⓩ\U0001f110-\U0001f129\U0001f130-\U0001f189"
    r"ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢ[\p{dt=super}&&\p{Lm}]]++",
    regex.V1,
)
_EMOJI = regex.compile(r"\p{Extended_Pictographic}")
_LETTER_NAME = regex.compile(r"LATIN (?:(CAPITAL) LETTER|SMALL LETTER|LETTER SMALL CAPITAL) (\w)$")


def fold(chunk: str) -> str:
    """With straight quotes, plain letters and composed accents, and without control characters."""
    if not (chunk.isascii() and chunk.isprintable()):
        chunk = chunk.translate(_FOLDED)
    if chunk.isascii() and chunk.isprintable():
        return chunk.replace("`", "'")
    return unicodedata.normalize("NFC", _STYLED.sub(_unstyle, _INVISIBLE.sub("", chunk)))


def _unstyle(styled: regex.Match[str]) -> str:
    if _EMOJI.fullmatch(styled[0]):  # such as Ⓜ, when it is not part of a word
        return str(styled[0])
    return "".join(map(_plain, styled[0]))


def _plain(character: str) -> str:
    """Small capitals and white letters on black have no plain form in Unicode, only in name."""
    if name := _LETTER_NAME.search(unicodedata.name(character, "")):
        return str(name[2] if name[1] else name[2].lower())
    return unicodedata.normalize("NFKC", character)
