"""A pretrained encoder, which gives a vector for each text."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.errors import UserError

VERSION = 1  # raise it when any text's vector changes
MODEL, TOKENIZER = "model.onnx", "tokenizer.json"
AT_ONCE = 256  # texts that are handed to the threads, which is all that Ctrl-C waits for


class SentenceEncoder:
    """Each text is read alone. So it needs no padding, and its vector depends on no other text."""

    def __init__(self, folder: Path, threads: int = 1, remembers: bool = False) -> None:
        """Remembering pays in a search, as most factors leave most texts' pieces as they are."""
        self.folder, self.threads, self.remembers = folder, threads, remembers
        self.pieces_read = 0
        self.on_read: Callable[[int], object] = lambda pieces: None
        self._pieces: dict[tuple[str, int], bytes] = {}
        self._vectors: dict[bytes, np.ndarray] = {}

    @classmethod
    def on_all_cores(cls, folder: Path, remembers: bool = False) -> SentenceEncoder:
        from joblib import cpu_count  # it heeds a container's limit

        for name in (MODEL, TOKENIZER):
            if not (folder / name).is_file():
                raise UserError(f"{folder / name} is missing.")
        return cls(folder, cpu_count(), remembers)

    def vectors(self, texts: list[str], max_pieces: int) -> np.ndarray:
        pieces, known = self._pieces_of(texts, max_pieces), self._vectors if self.remembers else {}
        new, read = self._unread(pieces), partial(_read, self._session)
        with ThreadPoolExecutor(self.threads) as pool:
            for start in range(0, len(new), AT_ONCE):
                some = new[start : start + AT_ONCE]
                known.update(zip(some, pool.map(read, some), strict=True))
                self.pieces_read += _size_of(some)
                self.on_read(_size_of(some))
        return np.array([known[each] for each in pieces], np.float32)

    def to_read(self, texts: list[str], max_pieces: int) -> int:
        """The pieces that these texts' vectors would still take."""
        return _size_of(self._unread(self._pieces_of(texts, max_pieces)))

    def _pieces_of(self, texts: list[str], max_pieces: int) -> list[bytes]:
        known = self._pieces if self.remembers else {}
        for text in texts:
            if (text, max_pieces) not in known:
                ids = without_its_middle(self._tokenizer.encode(text).ids or [0], max_pieces)
                known[text, max_pieces] = np.array(ids, np.int32).tobytes()
        return [known[text, max_pieces] for text in texts]

    def _unread(self, pieces: list[bytes]) -> list[bytes]:
        return [each for each in dict.fromkeys(pieces) if each not in self._vectors]

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @cached_property
    def _session(self) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or it reports to its makers
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        return onnxruntime.InferenceSession(
            self.folder / MODEL,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # five times as slow as what it replaces
        )


def without_its_middle(pieces: list[int], most: int) -> list[int]:
    """A quarter from a long text's start and the rest from its end, where a verdict tends to be."""
    return pieces[: most // 4] + pieces[most // 4 - most :] if len(pieces) > most else pieces


def _size_of(pieces: list[bytes]) -> int:
    return sum(map(len, pieces)) // 4


def _read(session: Any, pieces: bytes) -> np.ndarray:
    ids = np.frombuffer(pieces, np.int32).astype(np.int64)[None]
    known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    (output,) = session.run(None, {each.name: known[each.name] for each in session.get_inputs()})[0]
    # A copy, since the runtime's own array holds on to more memory than it needs.
    return output.mean(axis=0) if output.ndim == 2 else output.copy()
