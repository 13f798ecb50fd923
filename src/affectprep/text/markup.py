"""Undo what storage and the web did to a text. Every pattern takes linear time."""

import html
import html.entities
import re

from affectprep.text.escapes import mend_encoding, unescape

BREAK = "\0"  # stands where a line or an HTML block ends

_BLOCKS = (
    "address article aside blockquote body br caption center dd div dl dt figcaption figure footer "
    "form h[1-6] head header hr html li main nav ol p pre section table tbody td tfoot th thead "
    "title tr ul"
)
_OBJECTS = (
    "audio button embed iframe img input label link meta object option q ref script select source "
    "style svg time video"
)
_STYLES = (
    "a abbr b big cite code del em font i ins kbd mark nowiki s small span strike strong sub sup "
    "tt u wbr"
)
# Only HTML's own names, and only with real attributes: `<sigh>` and `a <b and c> d` are text.
_ATTRIBUTES = r"(?:\s(?=[^<>=]*+=)[^<>]*+|\s*+/?)"
_TAG = re.compile(
    rf"</?(?:(?P<block>{_BLOCKS.replace(' ', '|')})|{_OBJECTS.replace(' ', '|')}){_ATTRIBUTES}>"
    r"|<!(?:--|doctype)[^<>]*+>",
    re.IGNORECASE,
)
_STYLE_TAG = rf"</?(?:{_STYLES.replace(' ', '|')}){_ATTRIBUTES}>"
_STYLE_TAGS = re.compile(rf"{_STYLE_TAG}(?:{_STYLE_TAG})*+", re.IGNORECASE)
_NEXT_ITEM = re.compile(r"</(\w++)><\1\b")
_CODE = re.compile(r"<(script|style)\b[^<>]*+>[^<]*+</\1>", re.IGNORECASE)
# html.unescape alone would also find `&copy` in a URL and `&not` in `&nothing`.
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[a-zA-Z]\w{1,31};)|&amp\b")
_LINE_END = re.compile(r"\n(?![ \t]*+[a-z])")  # before lower case, the line was only wrapped

_BLOCK_END = "\x1e"  # white space that stands for BREAK until no step can make a false one


def unwrap(text: str) -> str:
    """A document without HTML, literal escapes and mojibake, and with its breaks marked."""
    if "<" in text:
        text = _TAG.sub(lambda tag: _BLOCK_END if tag["block"] else " ", _CODE.sub(" ", text))
        text = _STYLE_TAGS.sub(_space_unless_within_word, text)
    if "&" in text:
        text = _ENTITY.sub(_decode_entity, text)
    text = mend_encoding(unescape(text)).replace(BREAK, "").replace(_BLOCK_END, f" {BREAK} ")
    return _LINE_END.sub(f" {BREAK} ", text) if "\n" in text else text


def _space_unless_within_word(tags: re.Match[str]) -> str:
    """`<b>A</b>mazing` is one word. `<b>Pros</b>Cheap` and `<a>home</a><a>help</a>` are two."""
    before = tags.string[tags.start() - 1 : tags.start()]
    after = tags.string[tags.end() : tags.end() + 1]
    if not (before.isalnum() or before in ("'", "’")) or _NEXT_ITEM.search(tags[0]):
        return " "
    goes_on = after.islower() or after in ("'", "’") or (before.isupper() and after.isupper())
    return "" if goes_on else " "


def _decode_entity(entity: re.Match[str]) -> str:
    name = entity[1] or "amp;"
    return (
        html.unescape(f"&{name}") if name[0] == "#" else html.entities.html5.get(name, f"&{name}")
    )
