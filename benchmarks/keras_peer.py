"""The classifier as a researcher would write it: masked, and padded to one length."""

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
    classes = int(labels.max()) + 1
    model = keras.Sequential(
        [
            keras.layers.Embedding(
                *vectors.shape, weights=[vectors], mask_zero=True, trainable=False
            ),
            keras.layers.LSTM(settings["units"] or (128 if classes == 2 else 100)),
            keras.layers.Dropout(0.2),
            keras.layers.Dense(1, "sigmoid")
            if classes == 2
            else keras.layers.Dense(classes, "softmax"),
        ]
    )
    model.compile(
        keras.optimizers.Adam(settings["learning_rate"]),
        "binary_crossentropy" if classes == 2 else "sparse_categorical_crossentropy",
    )
    fit, validation, test = ((padded[rows], labels[rows]) for rows in parts)
    stop = keras.callbacks.EarlyStopping(
        min_delta=settings["min_delta"], patience=settings["patience"], restore_best_weights=True
    )
    model.fit(*fit, 64, settings["epochs"], verbose=0, callbacks=[stop], validation_data=validation)
    return model.predict(test[0], batch_size=64, verbose=0)
