"""Undo what storage and the web did to a text. Every pattern takes linear time."""

import html
import html.entities
import re
import unicodedata

import regex

BREAK = "\0"  # stands where a line or an HTML block ends

_BLOCKS = (
    "address article aside blockquote body br caption center dd div dl dt figcaption figure footer "
    "form h[1-6] head header hr html li main nav ol p pre section table tbody td tfoot th thead "
    "title tr ul"
)
_INLINE = (
    "a abbr audio b big button cite code del em embed font i iframe img input ins kbd label link "
    "mark meta nowiki object option q ref s script select small source span strike strong style "
    "sub sup svg time tt u video wbr"
)
# Only HTML's own names, and only with real attributes: `<sigh>` and `a <b and c> d` are text.
_TAG = re.compile(
    rf"</?(?:(?P<block>{_BLOCKS.replace(' ', '|')})|{_INLINE.replace(' ', '|')})"
    r"(?:\s(?=[^<>=]*+=)[^<>]*+|\s*+/?)>|<!(?:--|doctype)[^<>]*+>",
    re.IGNORECASE,
)
_CODE = re.compile(r"<(script|style)\b[^<>]*+>[^<]*+</\1>", re.IGNORECASE)
# html.unescape alone would also find `&copy` in a URL and `&not` in `&nothing`.
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[a-zA-Z]\w{1,31};)|&amp\b")
_ESCAPES = re.compile(r"(?:\\u[\da-fA-F]{4})+")
_LINE_END = re.compile(r"\n(?![ \t]*+[a-z])")  # before lower case, the line was only wrapped

_FOLDED = str.maketrans(
    dict.fromkeys("‘’‚‛′´ʼ`", "'") | dict.fromkeys("“”„‟″", '"') | {"…": "...", "\u200b": " "}
)
# A zero-width joiner and the tag characters are kept only as parts of an emoji.
_INVISIBLE = regex.compile(
    r"[\p{Cc}\p{Cs}\p{Cf}\ufffd--\u200d\U000e0020-\U000e007f]|\u200d(?!\p{Extended_Pictographic})",
    regex.V1,
)


def unwrap(text: str) -> str:
    """A document without HTML tags, entities and literal escapes, and with its breaks marked."""
    text = text.replace(BREAK, "")
    if "<" in text:
        text = _TAG.sub(lambda tag: f" {BREAK} " if tag["block"] else " ", _CODE.sub(" ", text))
    if "&" in text:
        text = _ENTITY.sub(_decode_entity, text)
    if "\\" in text:
        text = _ESCAPES.sub(_decode_escapes, text)
        text = text.replace("\\n", "\n").replace("\\r", " ").replace("\\t", " ")
    return _LINE_END.sub(f" {BREAK} ", text) if "\n" in text else text


def fold(chunk: str) -> str:
    """With straight quotes and composed accents, and without control characters."""
    if chunk.isascii() and chunk.isprintable():
        return chunk.replace("`", "'")
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", chunk.translate(_FOLDED)))


def _decode_entity(entity: re.Match[str]) -> str:
    name = entity[1] or "amp;"
    return (
        html.unescape(f"&{name}") if name[0] == "#" else html.entities.html5.get(name, f"&{name}")
    )


def _decode_escapes(escapes: re.Match[str]) -> str:
    """A run is decoded as a whole, because an emoji is escaped as two surrogates."""
    units = bytes.fromhex(escapes[0].replace("\\u", ""))
    return units.decode("utf-16-be", "ignore").replace(BREAK, "")
