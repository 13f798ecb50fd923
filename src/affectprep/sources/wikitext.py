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

    # An unclosed pair of quotes would make the parser give up on the tag or template around it.
    code = mwparserfromhell.parse(re.sub(r"'{2,}", "", document), skip_style_tags=True)
    for link in code.filter_wikilinks():
        if _NOT_PROSE.match(str(link.title)):
            link.title, link.text = "", None
    for tag in code.filter_tags():
        if str(tag.tag).lower() in _NOT_PROSE_TAGS:
            tag.contents = ""
    return str(code.strip_code()).strip()
