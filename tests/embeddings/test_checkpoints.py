import shutil

import pytest

from affectprep.embeddings.checkpoints import Checkpoint
from affectprep.embeddings.word2vec import negative_sampling
from tests import tiny
from tests.embeddings.helpers import corpus, trained


@pytest.mark.parametrize(
    "kind", ["cbow", "skipgram", "fasttext-cbow", "fasttext-skipgram", "glove"]
)
def test_a_training_in_many_jobs_equals_an_undisturbed_one(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(negative_sampling, "QUEUED", 2)
    text, settings = corpus(tmp_path, list(tiny.forum(900))), {"dimensions": 8, "epochs": 6}
    whole, facts = trained(tmp_path / "whole", text, kind, **settings)
    save, steps = Checkpoint.save, []

    def save_and_die(self, step, arrays):
        save(self, step, arrays)
        steps.append(step)
        raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "is_due", True)
    monkeypatch.setattr(Checkpoint, "save", save_and_die)
    for _ in range(8):
        shutil.rmtree(tmp_path / "again", ignore_errors=True)
        try:
            again, same_facts = trained(tmp_path / "again", text, kind, **settings)
            break
        except KeyboardInterrupt:
            pass
    assert steps == ([1, 2, 3, 4, 5, 6] if kind == "glove" else [2, 4, 6])
    assert ((again.matrix == whole.matrix).all(), same_facts) == (True, facts)
