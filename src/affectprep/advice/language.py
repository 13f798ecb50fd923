"""Tell when texts are in another language than English, for which the steps are made."""

import unicodedata
from collections import Counter

import regex

from affectprep.errors import UserError

# Those in the Latin script that wordfreq has.
OTHERS = {
    "ca": "Catalan", "cs": "Czech", "da": "Danish", "de": "German", "es": "Spanish",
    "fi": "Finnish", "fil": "Filipino", "fr": "French", "hu": "Hungarian", "id": "Indonesian",
    "is": "Icelandic", "it": "Italian", "lt": "Lithuanian", "lv": "Latvian", "ms": "Malay",
    "nb": "Norwegian", "nl": "Dutch", "pl": "Polish", "pt": "Portuguese", "ro": "Romanian",
    "sh": "Serbo-Croatian", "sk": "Slovak", "sl": "Slovenian", "sv": "Swedish", "tr": "Turkish",
    "vi": "Vietnamese",
}  # fmt: skip
COMMONEST = 200  # words, which make up about half of a language's prose


def check_english(texts: list[str]) -> None:
    """Only another language is refused. Keywords, codes and jargon are in none."""
    sample = " ".join(text[:300] for text in texts[:: 1 + len(texts) // 1000]).lower()
    sample = regex.sub(r"https?://\S+|@\w+", " ", unicodedata.normalize("NFKC", sample))
    latin, other = (len(regex.findall(p, sample)) for p in (r"\p{Latin}", r"[^\p{Latin}\P{L}]"))
    if other > latin:
        raise _not_english("most of the letters are not Latin ones")
    words = Counter(regex.findall(r"\b\p{L}{2,}\b", sample))
    if (english := _share(words, "en")) < 0.3:
        share, language = max((_share(words, code), name) for code, name in OTHERS.items())
        if share > max(0.15, 1.5 * english):
            raise _not_english(f"they look like {language}")


def _share(words: Counter[str], language: str) -> float:
    from wordfreq import top_n_list

    return sum(words[word] for word in top_n_list(language, COMMONEST, "small")) / (
        words.total() or 1
    )


def _not_english(why: str) -> UserError:
    return UserError(
        f"these texts are not in English: {why}. The cleaning steps know only English, so advice"
        " on them would mislead."
    )
