"""How ELMo knows a word: by its bytes, and by its number in the vocabulary."""

import numpy as np

# No token holds a space, so no text can spell these.
START, END, UNKNOWN = MARKS = " start", " end", " unknown"
WORD_START, WORD_END, PADDING = 258, 259, 260

type Vocabulary = dict[str, int]


def vocabulary_of(words: list[str]) -> Vocabulary:
    return {word: number for number, word in enumerate([*MARKS, *words])}


def numbers(words: list[str], vocabulary: Vocabulary) -> np.ndarray:
    return np.array([vocabulary.get(word, vocabulary[UNKNOWN]) for word in words], np.int32)


def spell(words: list[str], length: int) -> np.ndarray:
    """Each word's bytes between two marks, padded or cut to a length."""
    characters = np.full((len(words), length), PADDING, np.int16)
    for row, word in zip(characters, words, strict=True):
        body = {START: [256], END: [257]}.get(word) or list(word.encode()[: length - 2])
        row[: len(body) + 2] = [WORD_START, *body, WORD_END]
    return characters
