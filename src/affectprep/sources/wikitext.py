"""MediaWiki's markup. Parsing it is slow, so it waits for the shards' jobs."""

import re

_NOT_PROSE = re.compile(r"\s*:?\s*(file|image|category|media):", re.IGNORECASE)
_NOT_PROSE_TAGS = ("ref", "table", "gallery", "math", "timeline")


class Wikitext(str):
    """A document that still has its markup."""


def plain(document: str) -> str:
    """A document's prose: no templates, references, tables, pictures or categories."""
    if not isinstance(document, Wikitext):
        return document
    import mwparserfromhell
    from mwparserfromhell.nodes import Tag, Wikilink

    # An unclosed pair of quotes would make the parser give up on the tag or template around it.
    code = mwparserfromhell.parse(re.sub(r"'{2,}", "", document), skip_style_tags=True)
    for node in code.filter(forcetype=(Tag, Wikilink)):
        if isinstance(node, Wikilink):
            if _NOT_PROSE.match(str(node.title)):
                node.title, node.text = "", None
        elif str(node.tag).lower() in _NOT_PROSE_TAGS:
            node.contents = ""
    return str(code.strip_code()).strip()
