"""Fits both opinions, and weighs them and sets the thresholds by examples that they were not fitted on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from memories.language.classifiers import Classifiers
from memories.language.encoder import Encoder
from memories.language.features import BUCKETS, Floats, spelling_features
from training.examples import FOLDS, Example
from training.network import Network

SEED = 0

# Labels that lead to one decision, and the share of unlabelled examples on which they may fire between them.
FalseAlarms = Mapping[tuple[str, ...], float]


@dataclass(frozen=True)
class Fit:
    classifiers: Classifiers
    vectors: Floats
    held_out: Floats  # each example's log-odds, from a fit that had not seen it


def train(encoder: Encoder, examples: Sequence[Example], false_alarms: FalseAlarms) -> Fit:
    print(f"Reading {len(examples):,} examples, and fitting five times.", flush=True)
    read = sorted(encoder.run([each.text for each in examples]), key=itemgetter(0))
    classifiers, held_out = _fit(examples, [tokens for _position, _vector, tokens in read], false_alarms)
    for labels, share in false_alarms.items():
        fired = (held_out - classifiers.thresholds)[:, np.isin(classifiers.labels, labels)].max(axis=1) >= 0
        caught = fired[[not each.labels.isdisjoint(labels) for each in examples]].mean()
        print(f"{caught:4.0%} of unseen ones found, with {share:.2%} false alarms: {', '.join(labels[:8])}")
    return Fit(classifiers, np.array([vector for _position, vector, _tokens in read]), held_out)


def _fit(
    examples: Sequence[Example], tokens: Sequence[Floats], false_alarms: FalseAlarms
) -> tuple[Classifiers, Floats]:
    labels = [label for group in false_alarms for label in group]
    if unknown := {label for each in examples for label in each.labels} - set(labels):
        raise SystemExit(f"These labels are not known: {', '.join(sorted(unknown))}.")
    targets = np.array([[label in each.labels for label in labels] for each in examples])
    spellings, folds = _spellings(examples), np.array([each.fold for each in examples])

    opinions, layers, spellers = np.zeros((*targets.shape, 2), np.float32), [], []
    for fold in range(FOLDS):
        seen, unseen = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        network = Network([tokens[row] for row in seen.tolist()], targets[seen], SEED + fold)
        speller = OneVsRestClassifier(LinearSVC(random_state=SEED)).fit(spellings[seen], targets[seen])
        opinions[unseen, :, 0] = network.log_odds([tokens[row] for row in unseen.tolist()])
        opinions[unseen, :, 1] = speller.decision_function(spellings[unseen])
        layers.append(network.layers())
        spellers.append(speller.estimators_)
    blends = [LogisticRegression().fit(opinions[:, at], targets[:, at]) for at in range(len(labels))]
    shares = np.array([each.coef_[0] for each in blends], np.float32)
    offsets = np.array([each.intercept_[0] for each in blends], np.float32)
    held_out = (opinions * shares).sum(axis=2) + offsets

    # The folds' fits are averaged, since any single one errs on a few plain cases, and each on others.
    hiddens, hidden_biases, outputs, biases = zip(*layers, strict=True)
    hidden, hidden_bias, bias = np.hstack(hiddens), np.hstack(hidden_biases), np.mean(biases, axis=0)
    by_mean, by_maximum = zip(*(np.split(each, 2) for each in outputs), strict=True)
    output = np.vstack([*by_mean, *by_maximum]) / FOLDS
    spelling = np.mean([[each.coef_[0] for each in fold] for fold in spellers], axis=0).T * shares[:, 1]
    spelling_bias = np.mean([[each.intercept_[0] for each in fold] for fold in spellers], axis=0)
    scale = np.abs(spelling).max(axis=0) / 127
    classifiers = Classifiers(
        labels=np.array(labels),
        hidden=hidden.astype(np.float16),
        hidden_bias=hidden_bias,
        output=output * shares[:, 0],
        spelling=np.round(spelling / scale).astype(np.int8),
        spelling_scale=scale.astype(np.float32),
        bias=(bias * shares[:, 0] + spelling_bias * shares[:, 1] + offsets).astype(np.float32),
        thresholds=_thresholds(held_out[~targets.any(axis=1)], labels, false_alarms),
    )
    return classifiers, held_out


def _spellings(examples: Sequence[Example]) -> csr_array:
    rows = [spelling_features(each.text) for each in examples]
    columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    ones = np.ones(len(columns))
    return normalize(
        csr_array((ones, columns.astype(np.int32), starts.astype(np.int32)), (len(rows), BUCKETS))
    )


def _thresholds(unlabelled: Floats, labels: list[str], false_alarms: FalseAlarms) -> Floats:
    thresholds = np.zeros(len(labels), np.float32)
    for group, share in false_alarms.items():
        columns = [labels.index(label) for label in group]
        thresholds[columns] = np.quantile(unlabelled[:, columns].max(axis=1), 1 - share)
    return thresholds
