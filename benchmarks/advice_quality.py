"""The model that `advise` gives, beside scikit-learn's, on rows that neither has seen."""

import numpy as np
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC

import affectprep
from benchmarks.common import labelled, peer_ngrams

NINE = "imdb semeval airline iac onion reddit-10k alm isear ssec".split()
OTHERS = "sst5 ss-twitter sentence-polarity".split()  # no choice of design has looked at these
GIVEN, TESTED = 3200, 2000  # rows, at most


def run() -> None:
    for names in (NINE, OTHERS):
        scores = np.array([_compare(name) for name in names])
        _show(f"  the mean of these {len(names)}", *scores.mean(axis=0))


def _compare(name: str) -> tuple[float, float]:
    texts, labels = labelled(name)
    given = min(GIVEN, int(0.8 * len(texts)))
    new, truth = texts[given : given + TESTED], labels[given : given + TESTED]
    advice = affectprep.advise(texts[:given], labels[:given], progress=False)
    features = peer_ngrams()
    x, unseen = features.fit_transform(texts[:given]), features.transform(new)
    peers = [LinearSVC(C=c, class_weight=weight) for c in (0.3, 1) for weight in (None, "balanced")]
    said = [advice.predict(new), *(peer.fit(x, labels[:given]).predict(unseen) for peer in peers)]
    ours, *theirs = (100 * f1_score(truth, each, average="weighted") for each in said)
    # The peer gets the best of its four settings on these very rows, which flatters it.
    _show(f"{name}: {advice.model} {advice.recipe}, said {advice.score:.1f}", ours, max(theirs))
    return ours, max(theirs)


def _show(what: str, ours: float, peer: float) -> None:
    print(f"{what:52}{ours:12.1f}{peer:12.1f}{ours - peer:+9.1f}", flush=True)
