"""The pairs in pairs/ are model-labelled. The held-out ones are for the benchmark: fit no rule to them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.conflicts import own_pairs
from memories.conflicts.detection import Judgement, Relation, analyse, compare

RELATIONS = {"conflict": Relation.CONTRADICTION, "duplicate": Relation.PARAPHRASE, "compatible": None}
PAIRS = own_pairs("development")
KNOWN_ERRORS = own_pairs("known_errors")


def relation(a, b, similarity=None):
    judgement = compare(a, b, similarity)
    return judgement and judgement.relation


@pytest.mark.parametrize("label", RELATIONS)
def test_labelled_pairs_are_judged_without_a_model(label):
    pairs = [pair for pair in PAIRS if pair.label == label]
    assert pairs
    assert [pair for pair in pairs if relation(pair.a, pair.b) != RELATIONS[label]] == []


def test_a_pair_leaves_the_known_errors_once_it_is_judged_rightly():
    assert [pair for pair in KNOWN_ERRORS if relation(pair.a, pair.b) == RELATIONS[pair.label]] == []


@pytest.mark.parametrize(
    ("a", "b", "rule"),
    [
        ("Lives in Berlin", "I moved to Lisbon", "single_valued"),
        ("I love Chinese food", "I hate Chinese food", "negation"),
        ("Is vegetarian", "Loves steak", "negation"),
        ("Prefers short answers", "Prefers long answers", "opposites"),
        ("Staging is rebuilt on Sundays", "Staging is rebuilt on Mondays", "number"),
        ("Favourite colour is blue", "Prefers the colour blue", "same_meaning"),
    ],
)
def test_a_judgement_names_its_rule(a, b, rule):
    assert compare(a, b, None).rule == rule


@pytest.mark.parametrize("similarity", [None, 0.95])
def test_order_and_prior_analysis_change_nothing(similarity):
    for pair in PAIRS + KNOWN_ERRORS:
        assert compare(pair.a, pair.b, similarity) == compare(analyse(pair.b), analyse(pair.a), similarity)


@pytest.mark.parametrize(
    "subject", ["I live", "User lives", "The user lives", "She lives", "Ann lives", "Lives"]
)
def test_the_person_is_recognised_however_they_are_called(subject):
    assert relation(f"{subject} in Berlin", "Lives in Lisbon") == Relation.CONTRADICTION
    assert relation(f"{subject} in Berlin", "Lives in Berlin") == Relation.PARAPHRASE
    assert relation(f"{subject} in Berlin", "Her sister lives in Porto") is None


def test_similarity_alone_never_makes_a_paraphrase():
    different = [pair for pair in PAIRS if pair.label != "duplicate"]
    assert [pair for pair in different if relation(pair.a, pair.b, 1.0) == Relation.PARAPHRASE] == []


def test_similarity_lets_one_word_be_put_differently():
    a, b = "Preview builds are wiped after 7 days", "Preview builds are erased after 30 days"
    assert compare(a, b, 0.9) == Judgement(Relation.CONTRADICTION, "number")
    assert compare(a, b, 0.6) is None


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("Has a dog. Lives in Berlin.", "Lives in Lisbon", Relation.CONTRADICTION),
        ("Has a dog. Lives in Berlin.", "Lives in Berlin and has a dog", Relation.PARAPHRASE),
        ("Has a dog. Lives in Berlin.", "Lives in Berlin", None),
        ("My sister is a vet. She lives in Porto.", "I live in Lisbon", None),
        ("Lives in Berlin?", "Lives in Lisbon", None),
        ("Convert EUR to USD", "Convert USD to EUR", None),
        ("我住在北京。", "我住在北京", Relation.PARAPHRASE),
        ("", "", None),
    ],
)
def test_whole_texts(a, b, expected):
    assert relation(a, b) == expected


def test_long_texts_that_start_alike_are_not_paraphrases():
    start = "Likes tea. " * 700
    assert relation(start + "Has a dog.", start + "Has a cat.", 1.0) is None
    assert relation(start, start) == Relation.PARAPHRASE


def test_a_claim_does_not_show_its_text():
    claim = analyse("Ann lives in Berlin")
    assert "berlin" not in repr([claim, *claim.statements]).lower()


WORDS = sorted({word for pair in PAIRS for word in pair.a.split()})
TEXTS = st.text(max_size=40) | st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join)


@settings(deadline=None, database=None)
@given(TEXTS, TEXTS)
def test_any_text_is_judged_the_same_both_ways(a, b):
    assert compare(a, b, 0.9) == compare(b, a, 0.9)
