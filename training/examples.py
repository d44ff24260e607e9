"""Reads the example files, in the format that README.md describes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

FOLDS = 5
_HEADING = re.compile(r"\[([a-z_ ]+)\]")


@dataclass(frozen=True)
class Example:
    text: str
    labels: frozenset[str]
    language: str
    fold: int


def files_of(task: str) -> list[Path]:
    return sorted(Path(__file__).with_name(task).glob("*.txt"))


def load(task: str) -> list[Example]:
    examples = {each.text: each for file in files_of(task) for each in _examples_in(file)}
    return list(examples.values())


def _examples_in(file: Path) -> Iterator[Example]:
    lines = sorted(_labelled_lines(file), key=lambda line: line[0])
    for labels, group in groupby(lines, key=lambda line: line[0]):
        texts = [text for _labels, text in group]
        # Each language goes through like cases in a like order. Folds by position keep those together.
        for position, text in enumerate(texts):
            yield Example(text, frozenset(labels), file.stem.split("-")[0], position * FOLDS // len(texts))


def _labelled_lines(file: Path) -> Iterator[tuple[list[str], str]]:
    labels: list[str] = []
    for line in filter(None, map(str.strip, file.read_text(encoding="utf-8").splitlines())):
        if heading := _HEADING.fullmatch(line):
            labels = sorted(set(heading[1].split()) - {"none"})
        else:
            yield labels, line
