"""Our LSTM's protocol as a researcher would write it: masked, and padded to one length."""

from typing import Any

import numpy as np


def train(
    texts: list[list[int]],
    vectors: np.ndarray,
    labels: np.ndarray,
    parts: list[np.ndarray],
    settings: dict[str, Any],
) -> Any:
    """Word 0 is padding. `parts` are the training, validation and test rows."""
    import keras

    length = int(np.percentile([len(text) for text in texts], 99.5))
    padded = keras.utils.pad_sequences(texts, length, padding="post", truncating="post")
    classes, layers = int(labels.max()) + 1, keras.layers
    vectors = _normalised(vectors, np.unique(padded[parts[0]]))
    words = keras.Input((length,), dtype="int32")
    x = layers.Embedding(*vectors.shape, weights=[vectors], mask_zero=True, trainable=False)(words)
    x = layers.Dropout(settings["input_dropout"])(x)
    states = layers.LSTM(settings["units"], return_sequences=True)(x)
    top = keras.ops.max(keras.ops.where(words[:, :, None] > 0, states, -2.0), axis=1)
    x = layers.concatenate([layers.GlobalAveragePooling1D()(states), top])
    head = layers.Dense(1, "sigmoid") if classes == 2 else layers.Dense(classes, "softmax")
    model = keras.Model(words, head(layers.Dropout(settings["dropout"])(x)))
    model.compile(
        keras.optimizers.Adam(
            settings["learning_rate"], use_ema=True, ema_momentum=settings["average"]
        ),
        "binary_crossentropy" if classes == 2 else "sparse_categorical_crossentropy",
    )
    fit, validation, test = ((padded[rows], labels[rows]) for rows in parts)
    stop = keras.callbacks.EarlyStopping(
        min_delta=settings["min_delta"], patience=settings["patience"], restore_best_weights=True
    )
    options = {"callbacks": [keras.callbacks.SwapEMAWeights(True), stop], "verbose": 0}
    model.fit(*fit, settings["batch"], settings["epochs"], validation_data=validation, **options)
    return model.predict(test[0], batch_size=64, verbose=0)


def _normalised(vectors: np.ndarray, trained_on: np.ndarray) -> np.ndarray:
    def unit(rows: np.ndarray) -> np.ndarray:
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)

    vectors, known = unit(vectors), vectors.any(axis=1)
    sample = vectors[trained_on[known[trained_on]]]
    standard = (vectors - sample.mean(axis=0)) / sample.std(axis=0) * known[:, None]
    return unit(standard) * 0.3 * vectors.shape[1] ** 0.5
