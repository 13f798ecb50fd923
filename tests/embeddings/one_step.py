"""Prints how far a clipped step on two devices, or in parts, lies from one on a single device.

It is a program, since a process keeps its first backend and its virtual devices.
"""

import json

import keras
import numpy as np

from affectprep.devices import use_device
from affectprep.embeddings.bert import Bert
from affectprep.embeddings.bert import training as bert
from affectprep.embeddings.elmo import Elmo
from affectprep.embeddings.elmo import training as elmo
from affectprep.embeddings.neural import pretraining
from affectprep.embeddings.neural.steps import optimizer_of, train_on
from affectprep.study.trials import SMALL

CLIP = 0.01


def change(training, settings):
    """Of the weights under plain descent, which unlike Adam shows the gradient's size."""
    keras.distribution.set_distribution(None)
    devices = pretraining.start(settings, 1, 1)
    with devices.scope():
        model, arrays = training.on_made_up_text(settings, 1, devices.count)
        parts = getattr(settings, "accumulate", 1)
        model.compile(optimizer_of(keras.optimizers.SGD, 100.0, parts=parts, global_clipnorm=CLIP))
    if "chosen" in arrays:  # so that the halves of the batch differ in what they weigh
        arrays["chosen"][:8, 1:] = 0

    def weights():
        return np.concatenate([np.ravel(w.numpy()) for w in model.trainable_variables])

    before = weights()
    train_on(model, arrays, settings.batch)
    return (weights() - before) / 100


use_device("cpu", 1, 2)
found = {}
for training, settings, others in (
    (elmo, Elmo(type="elmo", layers=1, **SMALL["elmo"]), [{"devices": 2}]),
    (
        bert,
        Bert(type="bert", **SMALL["bert"]),
        [{"accumulate": 4}, {"devices": 2}, {"devices": 2, "accumulate": 2}],
    ),
):
    whole = change(training, settings)
    found[f"{settings.type} beside its clip"] = abs(float(np.linalg.norm(whole)) / CLIP - 1)
    for other in others:
        apart = np.linalg.norm(change(training, settings.model_copy(update=other)) - whole)
        found[f"{settings.type} {other}"] = float(apart) / CLIP
print(json.dumps(found))
