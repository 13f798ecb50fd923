"""Emoji and typed emoticons as words."""

import re

from affectprep.text.edits import Edit, rewrite
from affectprep.text.lexicons import Lexicons
from affectprep.text.tokens import Kind, Tokens

_VARIANTS = dict.fromkeys([0xFE0E, 0xFE0F, *range(0x1F3FB, 0x1F400)])  # styles and skin tones


def name_emojis(tokens: Tokens, lexicons: Lexicons) -> Edit:
    def name(emoji: str) -> str:
        names, key = lexicons.table("emojis"), bare(emoji)
        parts = [key] if key in names else key.split("\u200d")
        if all(part in names or not part for part in parts):
            return " ".join(names[part] for part in parts if part)
        return names.get(emoji, emoji)

    return rewrite(tokens, [Kind.EMOJI], name, into=Kind.EMOJI_WORD)


def name_emoticons(tokens: Tokens, lexicons: Lexicons) -> Edit:
    def name(emoticon: str) -> str:
        names = lexicons.table("emoticons")
        noseless = re.sub(r"(?<=[:;=')(^])[-^o](?=.)", "", emoticon.lower())
        plain = re.sub(r"([^^-])\1+", r"\1", noseless)
        spellings = (emoticon.lower(), plain, plain.replace("'", ""), plain.removeprefix(">"))
        return next((names[key] for key in spellings if key in names), emoticon)

    return rewrite(tokens, [Kind.EMOTICON], name, into=Kind.EMOJI_WORD)


def bare(emoji: str) -> str:
    return emoji.translate(_VARIANTS)
