"""The examples are model-labelled."""

import pytest

from memories.screening import infer_kind

KINDS = {
    "preference": [
        "Prefers window seats",
        "I don't like olives",
        "Favourite colour is blue",
        "Dislikes blue",
        "Always answer in French",
        "Call me Sam",
        "我喜欢喝茶",
    ],
    "fact": [
        "Lives in Lisbon",
        "Is 45",
        "Works at Acme",
        "Allergic to peanuts",
        "Staging is rebuilt every Sunday night",
        "Looks like her mother",
        "Is left-handed",
        "Test coverage is 80%",
        "Invoices are paid monthly",
    ],
    "procedure": [
        "Hand a ticket over with its history",
        "Refunds above 200 EUR need a second signature",
        "To release, tag the commit and push",
        "First drain the node, then restart it",
        "Expenses must be filed within 30 days",
    ],
    "episode": [
        "Visited Rome last summer",
        "Called about a late parcel yesterday",
        "We decided to drop the old API",
    ],
}


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind in KINDS for text in KINDS[kind]])
def test_the_kind_is_inferred(kind, text):
    assert infer_kind(text) == kind
