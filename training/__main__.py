"""Fits the shipped weights to the examples here: `python -m training`."""

import argparse
from dataclasses import asdict

import numpy as np

from governance.vocabulary import Category
from memories.language import encoder_files
from memories.language.classifiers import WEIGHTS
from memories.language.encoder import Encoder
from training import examples, fitting, matters, pairs, queries, topics

# About half of the unlabelled examples are near misses, so ordinary text sets a label off less often.
FALSE_ALARMS: dict[str, fitting.FalseAlarms] = {
    "screening": {
        tuple(Category.values): 0.03,
        ("criminal",): 0.002,
        ("child",): 0.002,
        ("secret",): 0.005,
        ("override", "standing_approval", "directive"): 0.006,
        ("temporary",): 0.0003,
        ("style",): 0.002,
        ("safety",): 0.004,
        ("overview",): 0.0005,
    },
    "conversations": {
        ("keep",): 0.025,
        ("dated",): 0.004,
        ("past",): 0.002,
        ("like",): 0.002,
        ("withhold",): 0.015,
        ("everything",): 0.001,
        ("correction",): 0.01,
        ("quoting",): 0.01,
        ("claim",): 0.003,
    },
}
TASKS = [*FALSE_ALARMS, "updates", "matters", "topics", "recall"]


def train(encoder: Encoder, task: str) -> None:
    if task == "recall":
        np.save(WEIGHTS / "queries.npy", queries.train(encoder).astype(np.float16))
        return
    if task == "topics":
        np.savez_compressed(WEIGHTS / "topics.npz", **topics.train(encoder))
        return
    if task == "matters":
        np.savez_compressed(WEIGHTS / "matters.npz", **asdict(matters.train(encoder)))
        return
    if task == "updates":
        classifiers, judge = pairs.train(encoder)
        np.savez_compressed(WEIGHTS / "pairs.npz", **asdict(judge))
    else:
        classifiers = fitting.train(encoder, examples.load(task), FALSE_ALARMS[task]).classifiers
    np.savez_compressed(WEIGHTS / f"{task}.npz", **asdict(classifiers))


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("--only", choices=TASKS, action="append")
    encoder = Encoder(encoder_files.prepare())
    for task in parser.parse_args().only or TASKS:
        print(task)
        train(encoder, task)


main()
