"""A second opinion from a natural language inference model. It needs the `nli` extra."""

import json
import re
from pathlib import Path

from memories.conflicts.detection.claims import Claim, analyse
from memories.conflicts.detection.comparison import Judgement, Relation
from memories.conflicts.detection.deberta import MOST_TOKENS, Classifier
from memories.conflicts.detection.subjects import VERBS
from memories.conflicts.detection.words import base

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"

_SURE = 0.97
# Texts further apart than this are about different things, which the model tends to call a contradiction.
_RELATED = 0.3
_AUXILIARY = re.compile(r"(?:am|is|are|was|were|can|must|should|will|i'm|i've|s?he's)", re.IGNORECASE)
_SUBJECT = re.compile(r"i|we|s?he|they|user", re.IGNORECASE)


class NliUnavailable(Exception):
    """The extra is not installed, or the model cannot be had or is of another kind."""


class NliModel:
    """`name` is a DeBERTa-v3 NLI model on Hugging Face, or a folder that holds one. Load it once."""

    def __init__(self, name: str = DEFAULT_MODEL) -> None:
        try:
            from safetensors.numpy import load_file
        except ImportError as error:
            raise NliUnavailable('An NLI model needs its extra: pip install ".[nli]"') from error
        import tokenizers

        try:
            config = json.loads(_file(name, "config.json").read_text("utf-8"))
            if not _is_deberta_v3(config):
                raise ValueError("it is not a DeBERTa-v3 model")
            self._label = {label.lower(): int(n) for n, label in config["id2label"].items()}["contradiction"]
            tokenizer = tokenizers.Tokenizer.from_file(str(_file(name, "tokenizer.json")))
            tokenizer.padding = tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
            weights = load_file(_file(name, "model.safetensors"))
            self._classifier = Classifier(weights, config["num_hidden_layers"], config["num_attention_heads"])
        except Exception as error:  # the hub, the tokenizer and safetensors share no narrower base
            raise NliUnavailable(f"The NLI model {name} did not load: {error}") from error

    def judge(self, a: str, b: str, similarity: float | None = None) -> Judgement | None:
        """For a pair that `compare` passed. The order does not matter."""
        return Judgement(Relation.CONTRADICTION, "nli") if self.contradicts(a, b, similarity) else None

    def contradicts(self, a: str, b: str, similarity: float | None = None) -> bool:
        if (similarity is not None and similarity < _RELATED) or not _are_comparable(analyse(a), analyse(b)):
            return False
        orders = ((a, b), (b, a))
        if not all(self.contradiction(one, other) >= _SURE for one, other in orders):
            return False
        # The model takes two sentences for accounts of one scene, so a dog "contradicts" a cat. With "also",
        # it is asked whether the second can be true as well.
        return any(self.contradiction(one, _also(other)) >= _SURE for one, other in orders)

    def contradiction(self, premise: str, hypothesis: str) -> float:
        """The model's probability. Texts too long to read whole get none, as a part could mislead."""
        first, second = (self._tokenizer.encode(text).ids for text in (premise, hypothesis))
        ids = [*first, *second[1:]]  # one opening mark serves both
        return float(self._classifier.probabilities(ids)[self._label]) if len(ids) <= MOST_TOKENS else 0.0


def _file(name: str, file: str) -> Path:
    if (folder := Path(name).expanduser()).is_dir():
        return folder / file
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(name, file))


def _is_deberta_v3(config: dict[str, object]) -> bool:
    wanted = {"model_type": "deberta-v2", "position_buckets": 2 * MOST_TOKENS, "share_att_key": True}
    return all(config.get(key) == value for key, value in wanted.items()) and "conv_kernel_size" not in config


def _are_comparable(one: Claim, other: Claim) -> bool:
    """The model overlooks whom a sentence is about, and when."""
    return any(
        a.subject.may_be(b.subject) and a.holds_now == b.holds_now
        for a in one.statements
        for b in other.statements
    )


def _also(text: str) -> str:
    words = text.split()
    for at, word in enumerate(words[:6]):
        if _AUXILIARY.fullmatch(word):
            return " ".join([*words[: at + 1], "also", *words[at + 1 :]])
        after_subject = at and _SUBJECT.fullmatch(words[at - 1])
        if at and (after_subject or base(word) in VERBS):
            return " ".join([*words[:at], "also", *words[at:]])
        if base(word) in VERBS:
            break
    return f"Also {text[:1].lower()}{text[1:]}"
