import sys

import pytest

from memories.conflicts.detection import Judgement, Relation, compare
from memories.conflicts.detection.nli import NliModel, NliUnavailable


@pytest.fixture(scope="module")
def model():
    return NliModel()


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "safetensors.numpy", None)
    with pytest.raises(NliUnavailable, match=r"\[nli\]"):
        NliModel()


@pytest.mark.slow
def test_a_model_of_another_kind_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(NliUnavailable, match="not a DeBERTa-v3 model"):
        NliModel(str(tmp_path))


@pytest.mark.slow
def test_the_arithmetic_agrees_with_transformers(model):
    # Transformers 5.27 gives this probability for the same model.
    assert model.contradiction("I have a dog.", "I also have a cat.") == pytest.approx(0.00634, rel=0.02)


@pytest.mark.slow
def test_it_adds_what_the_rules_miss(model):
    a, b = "Graduated from MIT", "Never went to university"
    assert compare(a, b, None) is None
    assert model.judge(a, b) == model.judge(b, a) == Judgement(Relation.CONTRADICTION, "nli")


@pytest.mark.slow
def test_it_passes_what_can_be_true_together(model):
    pairs = [
        ("has a dog", "has a cat"),
        ("Works at Acme", "Administers Acme's GitHub"),
        ("Lives in Lisbon", "Her sister lives in Porto"),
        ("Used to live in Berlin", "Lives in Lisbon"),
        ("Likes tea. " * 700, "Hates tea"),
    ]
    assert [pair for pair in pairs if model.contradicts(*pair)] == []
