"""A pretrained BERT, DistilBERT or RoBERTa, fine-tuned under a linear head on its pieces' mean."""

import json
import logging
import os
from functools import lru_cache
from math import ceil
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from affectprep.classifiers.base import Fitted, Fold, Size, Texts, Weights
from affectprep.classifiers.linear.tuning import soft_f1
from affectprep.classifiers.pretrained import OnPretrained
from affectprep.costs import Cost
from affectprep.embeddings import transformers
from affectprep.embeddings.neural.batching import padded_length
from affectprep.embeddings.pretrained_bert import PretrainedBert
from affectprep.embeddings.sentences import without_its_middle
from affectprep.errors import UserError
from affectprep.extras import of_backend
from affectprep.settings import Backend, Device, with_a_backend_for_its_device

log = logging.getLogger(__name__)

DEFAULT = "sentence-transformers/all-MiniLM-L6-v2"
SORTED_TOGETHER = 8  # batches, whose texts are grouped by length to save padding


class FineTuned(OnPretrained[Texts]):
    seeded = True
    usual_baseline = "raw"

    type: Literal["finetuned"] = "finetuned"
    name: str = DEFAULT
    """A BERT, DistilBERT or RoBERTa on Hugging Face."""
    max_pieces: int = Field(128, ge=8, le=512)
    """Word pieces of a text. A longer one loses its middle."""
    epochs: PositiveInt = 4
    """The most passes over the training rows."""
    patience: PositiveInt = 2
    """It stops after so many epochs with no gain on the validation rows."""
    batch: PositiveInt = 16
    """Texts in a step."""
    learning_rate: PositiveFloat | None = None
    """AdamW's rate at its peak. Unless set, 1e-4 at 384 dimensions, and 3.5e-5 at 768."""
    device: Device = "cpu"
    """Where it runs, always in float32."""
    backend: Backend = "tensorflow"
    """What Keras runs on. On a TPU, JAX unless set."""
    threads: PositiveInt = 1
    """Several are faster, but do not repeat to the bit."""

    _backend = model_validator(mode="before")(with_a_backend_for_its_device)

    @property
    def starts_from(self) -> PretrainedBert:
        origin: Any = {"path": self.path} if self.path else {"name": self.name}
        shared = self.model_dump(include={"revision", "device", "backend"})
        return PretrainedBert(type="pretrained-bert", **origin, **shared)

    @property
    def extras(self) -> set[str]:
        return of_backend(self.backend)

    @property
    def needs_validation(self) -> bool:
        return True

    @property
    def hardware(self) -> tuple[str, int]:
        return self.device, self.threads

    def start_process(self) -> None:
        os.environ["KERAS_BACKEND"] = self.backend

    def encode(self, texts: Texts) -> Texts:
        return texts

    def fit(self, x: Texts, fold: Fold, seed: int) -> Fitted:
        """The weights carry the tokenizer and the model's shape, so an export needs no more."""
        from affectprep.devices import keep_freed_memory, use_device

        assert x.start
        if self.hardware == ("cpu", 1):
            keep_freed_memory()
        use_device(self.device, self.threads, mixed=False)
        tokenizer = transformers.load_tokenizer(x.start)
        pieces, rng = (
            self._pieces(tokenizer, x, np.arange(len(fold.labels))),
            np.random.default_rng(seed),
        )
        model, backbone = self._compiled(x.start, fold, seed)
        best, merits = list[np.ndarray](), list[float]()
        for epoch in range(self.epochs):
            losses = [
                model.train_on_batch(
                    self._padded([pieces[r] for r in rows]), fold.labels[rows].astype(np.int32)
                )
                for rows in self._batches(fold.train, pieces, rng)
            ]
            loss = np.mean(losses)
            if not np.isfinite(loss):
                raise UserError("finetuned's loss turned NaN. Lower its learning_rate.")
            said = self._logits(model, [pieces[row] for row in fold.validation])
            merits.append(soft_f1(said, fold.labels[fold.validation]) / len(said))
            log.info("epoch %d: loss %.4f, validation F1 about %.3f", epoch + 1, loss, merits[-1])
            if np.argmax(merits) == epoch:  # half the size, and all scores come from these
                best = [values.astype(np.float16) for values in model.get_weights()]
            elif epoch - np.argmax(merits) >= self.patience:
                break
        kind = transformers.family(x.start / "config.json", x.start)
        shape = {
            "family": kind,
            "classes": fold.classes,
            "config": backbone.get_config() | {"dtype": "float32"},
        }
        described = {"tokenizer": tokenizer.to_str(), "shape": json.dumps(shape)}
        weights = {name: np.frombuffer(text.encode(), np.uint8) for name, text in described.items()}
        weights |= {f"weight{number}": values for number, values in enumerate(best)}
        return Fitted(weights, {"epochs": len(merits), "best_epoch": int(np.argmax(merits)) + 1})

    def scores(self, weights: Weights, x: Texts, rows: np.ndarray) -> np.ndarray:
        os.environ.setdefault("KERAS_BACKEND", self.backend)
        from scipy.special import softmax
        from tokenizers import Tokenizer

        model = _untrained(weights["shape"].tobytes())
        model.set_weights(
            [weights[f"weight{n}"].astype(np.float32) for n in range(len(model.weights))]
        )
        tokenizer = Tokenizer.from_buffer(weights["tokenizer"].tobytes())
        return softmax(self._logits(model, self._pieces(tokenizer, x, rows)), axis=1)

    def cost(self, size: Size) -> Cost:
        model, pieces = self.starts_from, min(1.4 * size.tokens, size.rows * self.max_pieces)
        trained = 0.8 * pieces * size.used * size.folds * self.epochs
        one_pass, weights_mb = (
            model.reading_cost(0.3 * pieces),
            4e-6 * (model.parameters + 30_000 * model.width),
        )
        training = model.arithmetic(1.3 * trained * model.flops_a_token, 1)
        return Cost(15 * size.folds, 8 * weights_mb, weights_mb / 2) + one_pass + training

    def _pieces(self, tokenizer: Any, x: Texts, rows: np.ndarray) -> list[list[int]]:
        texts = x.strings()
        return [
            without_its_middle(tokenizer.encode(texts[row]).ids, self.max_pieces) for row in rows
        ]

    def _compiled(self, start: Path, fold: Fold, seed: int) -> tuple[Any, Any]:
        import keras

        from affectprep.embeddings.neural.steps import RiseAndFall, fuse, optimizer_of

        keras.utils.set_random_seed(seed)
        backbone = transformers.load_backbone(start)
        model, steps = (
            _with_a_head(backbone, fold.classes),
            self.epochs * ceil(len(fold.train) / self.batch),
        )
        peak = self.learning_rate or 1e-4 * min(1, 384 / backbone.hidden_dim) ** 1.5
        rate = RiseAndFall(peak, max(1, steps // 10), steps)
        optimizer = optimizer_of(keras.optimizers.AdamW, rate, 0.01, global_clipnorm=1.0)
        optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
        fuse(optimizer, model.trainable_weights)
        model.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(from_logits=True))
        return model, backbone

    def _batches(
        self, rows: np.ndarray, pieces: list[list[int]], rng: np.random.Generator
    ) -> list[np.ndarray]:
        batches = []
        for some in _in_parts(rng.permutation(rows), SORTED_TOGETHER * self.batch):
            batches += _in_parts(
                some[np.argsort([len(pieces[row]) for row in some], kind="stable")], self.batch
            )
        return [batches[number] for number in rng.permutation(len(batches))]

    def _logits(self, model: Any, pieces: list[list[int]]) -> np.ndarray:
        order = np.argsort([len(each) for each in pieces], kind="stable")
        batches = (self._padded([pieces[i] for i in some]) for some in _in_parts(order, 32))
        return np.concatenate([model.predict_on_batch(b) for b in batches])[np.argsort(order)]

    def _padded(self, pieces: list[list[int]]) -> list[np.ndarray]:
        lengths = np.array([len(each) for each in pieces])
        most = padded_length(self.max_pieces, "cpu")  # the model may have no further positions
        width = min(padded_length(lengths.max(), self.device), most)
        is_real = np.arange(width) < lengths[:, None]
        ids = np.zeros(is_real.shape, np.int32)
        ids[is_real] = np.concatenate(pieces)
        return [ids, is_real.astype(np.int32)]


def _with_a_head(backbone: Any, classes: int) -> Any:
    import keras

    if hasattr(backbone, "pooled_dense"):  # BERT's own head, which no gradient reaches
        backbone.pooled_dense.trainable = False
    ids, is_real = (keras.Input((None,), dtype="int32") for _ in range(2))
    states = backbone(transformers.inputs_of(backbone, ids, is_real))
    states = states["sequence_output"] if isinstance(states, dict) else states
    weights = keras.ops.cast(is_real[:, :, None], "float32")
    mean = keras.ops.sum(states * weights, axis=1) / keras.ops.sum(weights, axis=1)
    return keras.Model([ids, is_real], keras.layers.Dense(classes)(keras.layers.Dropout(0.1)(mean)))


@lru_cache(maxsize=1)
def _untrained(described: bytes) -> Any:
    shape = json.loads(described)
    backbone = transformers.backbone_class(shape["family"])(**shape["config"])
    return _with_a_head(backbone, shape["classes"])


def _in_parts(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return np.split(rows, range(size, len(rows), size))
