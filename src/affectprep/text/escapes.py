"""Bring back the characters that a program escaped, or read in the wrong encoding."""

import re
import sys

_SLASH = r"\\{1,2}+"  # two, in a text that was escaped twice
_UNITS = re.compile(rf"(?:{_SLASH}u[\da-fA-F]{{4}})++")
_CODE_POINT = re.compile(
    rf"{_SLASH}(?:U(00[\da-fA-F]{{6}})|[ux]\{{([\da-fA-F]{{2,6}})\}})"  # Python, JavaScript, Perl
    r"|<U\+([\da-fA-F]{4,8})>"  # R
    r"|_x(00[\dA-Fa-f]{2})_"  # Excel
)
_BYTES = re.compile(rf"(?:{_SLASH}(?:x[\da-fA-F]{{2}}|[23][0-7]{{2}}))++")
_BYTES_LITERAL = re.compile(r"""b(['"])(.*)\1\s*""", re.DOTALL)
_SINGLE = re.compile(r"""\\{1,3}+([nrt'"/*])""")
_SPACES = {"n": "\n", "r": " ", "t": " "}

# The first byte of a UTF-8 character, then another, as a one-byte encoding shows them.
_LEADS = "ÂÃÄÅÐÑâãïð√ЂΓ\uf8ff"
_MOJIBAKE = re.compile(r"[ÂÃÄÅÐÑâãïð√Γ\uf8ff][^\0-\x7f]|вЂ|[ÂÃ] ")


def unescape(text: str) -> str:
    if "\\" in text:
        if literal := _BYTES_LITERAL.fullmatch(text):
            text = literal[2]
        text = _BYTES.sub(_decode_bytes, _UNITS.sub(_decode_units, text))
        text = _CODE_POINT.sub(_decode_code_point, text)
        return _SINGLE.sub(lambda escape: _SPACES.get(escape[1], escape[1]), text)
    if "_" in text or "<" in text:
        return _CODE_POINT.sub(_decode_code_point, text)
    return text


def mend_encoding(text: str) -> str:
    """`cafÃ©` becomes `café`. ftfy is slow, so it sees only the texts that look garbled."""
    if text.isascii() or not any(lead in text for lead in _LEADS) or not _MOJIBAKE.search(text):
        return text
    import ftfy

    # Windows-1252 has no character for the last byte of a closing quote, so that is often lost.
    return ftfy.fix_encoding(re.sub(r"â€(?![^\0-\x7f])\??", "â€\x9d", text))


def _decode_units(escapes: re.Match[str]) -> str:
    """A run is decoded as a whole, because an emoji is escaped as two surrogates."""
    units = bytes.fromhex(escapes[0].replace("\\", "").replace("u", ""))
    return units.decode("utf-16-be", "ignore")


def _decode_code_point(escape: re.Match[str]) -> str:
    number = int(escape[escape.lastindex or 0], 16)
    return chr(number) if number <= sys.maxunicode else escape[0]


def _decode_bytes(escapes: re.Match[str]) -> str:
    codes = filter(None, escapes[0].split("\\"))
    data = bytes(int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in codes)
    if data.isalnum():  # nobody escapes a plain letter: this is a path, such as `bin\x64`
        return escapes[0]
    try:
        return data.decode()
    except UnicodeDecodeError:
        # One byte is a character of Windows-1252, and a few octal digits are rather a number.
        if "x" not in escapes[0]:
            return escapes[0]
        return data.decode("utf-8", "ignore") or data.decode("cp1252", "ignore")
