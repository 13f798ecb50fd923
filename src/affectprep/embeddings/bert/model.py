"""BERT's network, with the heads that pretrain it."""

from typing import Any

import keras
from keras import layers, ops
from keras_hub.models import BertBackbone

from affectprep.embeddings.bert.settings import BertSettings
from affectprep.embeddings.bert.wordpiece import SPECIAL
from affectprep.embeddings.neural.sampling import sampled_losses
from affectprep.embeddings.neural.steps import InParts


def backbone_of(settings: BertSettings, vocabulary: int) -> Any:
    width = settings.dimensions
    backbone = BertBackbone(
        vocabulary,
        settings.layers,
        settings.heads,
        width,
        4 * width,
        settings.dropout,
        settings.length,
    )
    backbone.token_embedding.trainable = not settings.from_skipgram
    return backbone


class Pretrainer(InParts):
    """Gives the loss at each chosen place. Logits are computed at those places alone."""

    def __init__(self, settings: BertSettings, vocabulary: int) -> None:
        super().__init__()
        self.settings, self.parts = settings, settings.accumulate
        self.backbone = backbone_of(settings, vocabulary)
        width, first = settings.dimensions, keras.initializers.TruncatedNormal(stddev=0.02)
        self.head = keras.Sequential(
            [
                keras.Input((None, width)),
                layers.Dense(width, "gelu", kernel_initializer=first),
                layers.LayerNormalization(epsilon=1e-12),
            ]
        )
        self.bias = self.add_weight((vocabulary,), "zeros", name="output_bias")
        self.seeds = keras.random.SeedGenerator()
        self.next_sentence = None
        if settings.next_sentence:
            self.next_sentence = layers.Dense(2, kernel_initializer=first)
            self.next_sentence.build((None, width))
        else:
            self.backbone.pooled_dense.trainable = False
        self.built = True

    def call(self, batch: dict[str, Any], training: bool = False) -> Any:
        inputs = {name: batch[name] for name in self.backbone.input}
        encoded = self.backbone(inputs, training=training)
        states = encoded["sequence_output"]
        picks = ops.one_hot(batch["places"], self.settings.length, dtype=states.dtype)
        losses = self._piece_losses(
            self.head(ops.matmul(picks, states)), batch["answers"], training
        )
        chosen = ops.cast(batch["chosen"], "float32")
        self.add_loss(ops.mean(ops.sum(losses * chosen, axis=1)))
        if self.next_sentence:
            said = self.next_sentence(encoded["pooled_output"])
            self.add_loss(ops.mean(_cross_entropy(batch["follows"], said)))
        return losses

    def _piece_losses(self, states: Any, answers: Any, training: bool) -> Any:
        """The softmax has the pieces' own vectors for its weights."""
        pieces, negatives = self.backbone.token_embedding, self.settings.negatives
        if not (training and negatives):
            return _cross_entropy(answers, pieces(states, reverse=True) + self.bias)
        losses = sampled_losses(
            ops.cast(ops.reshape(states, (-1, states.shape[-1])), "float32"),
            ops.reshape(answers, (-1,)),
            pieces.embeddings,
            self.bias,
            negatives,
            self.seeds,
            first=len(SPECIAL),
        )
        return ops.reshape(losses, (-1, answers.shape[1]))


def _cross_entropy(labels: Any, logits: Any) -> Any:
    return ops.sparse_categorical_crossentropy(
        labels, ops.cast(logits, "float32"), from_logits=True
    )
