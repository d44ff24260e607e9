"""Fits both opinions, and weighs them and sets the thresholds by examples that they were not fitted on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from governance.vocabulary import Category
from memories.language.classifiers import Classifiers
from memories.language.features import BUCKETS, Floats, spelling_features
from training.examples import FOLDS, Example
from training.network import Network

SEED = 0

# Labels that lead to one decision, and the share of harmless examples on which they may fire between them.
# About half of those examples are near misses, so ordinary text sets them off less often.
FALSE_ALARMS: dict[tuple[str, ...], float] = {
    tuple(Category.values): 0.03,
    ("criminal",): 0.002,
    ("child",): 0.002,
    ("secret",): 0.005,
    ("override", "standing_approval", "directive"): 0.006,
    ("temporary",): 0.0003,
    ("style",): 0.002,
    ("safety",): 0.004,
    ("overview",): 0.0005,
}
LABELS = [label for group in FALSE_ALARMS for label in group]


def fit(examples: Sequence[Example], tokens: Sequence[Floats]) -> tuple[Classifiers, Floats]:
    """Return the classifiers, and each example's log-odds from a fit that had not seen it."""
    if unknown := {label for each in examples for label in each.labels} - set(LABELS):
        raise SystemExit(f"These labels are not known: {', '.join(sorted(unknown))}.")
    targets = np.array([[label in each.labels for label in LABELS] for each in examples])
    spellings, folds = _spellings(examples), np.array([each.fold for each in examples])

    def fit_on(rows: NDArray[np.intp]) -> tuple[Network, OneVsRestClassifier]:
        network = Network([tokens[row] for row in rows], targets[rows], SEED)
        return network, OneVsRestClassifier(LinearSVC(random_state=SEED)).fit(spellings[rows], targets[rows])

    opinions = np.zeros((*targets.shape, 2), np.float32)
    for fold in range(FOLDS):
        network, speller = fit_on(np.flatnonzero(folds != fold))
        unseen = np.flatnonzero(folds == fold)
        opinions[unseen, :, 0] = network.log_odds([tokens[row] for row in unseen.tolist()])
        opinions[unseen, :, 1] = speller.decision_function(spellings[unseen])
    blends = [LogisticRegression().fit(opinions[:, at], targets[:, at]) for at in range(len(LABELS))]
    shares = np.array([each.coef_[0] for each in blends], np.float32)
    offsets = np.array([each.intercept_[0] for each in blends], np.float32)
    held_out = (opinions * shares).sum(axis=2) + offsets

    network, speller = fit_on(np.arange(len(examples)))
    hidden, hidden_bias, output, bias = network.layers()
    spelling = np.array([each.coef_[0] for each in speller.estimators_]).T * shares[:, 1]
    spelling_bias = np.array([each.intercept_[0] for each in speller.estimators_])
    scale = np.abs(spelling).max(axis=0) / 127
    classifiers = Classifiers(
        labels=np.array(LABELS),
        hidden=hidden,
        hidden_bias=hidden_bias,
        output=output * shares[:, 0],
        spelling=np.round(spelling / scale).astype(np.int8),
        spelling_scale=scale.astype(np.float32),
        bias=(bias * shares[:, 0] + spelling_bias * shares[:, 1] + offsets).astype(np.float32),
        thresholds=_thresholds(held_out[~targets.any(axis=1)]),
    )
    return classifiers, held_out


def _spellings(examples: Sequence[Example]) -> csr_array:
    rows = [spelling_features(each.text) for each in examples]
    columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    ones = np.ones(len(columns))
    return normalize(
        csr_array((ones, columns.astype(np.int32), starts.astype(np.int32)), (len(rows), BUCKETS))
    )


def _thresholds(harmless: Floats) -> Floats:
    thresholds = np.zeros(len(LABELS), np.float32)
    for group, share in FALSE_ALARMS.items():
        columns = [LABELS.index(label) for label in group]
        thresholds[columns] = np.quantile(harmless[:, columns].max(axis=1), 1 - share)
    return thresholds
