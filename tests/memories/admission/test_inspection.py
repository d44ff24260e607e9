"""Every field of `Content` is screened. The cases come from the class, so a new field is tested too."""

from dataclasses import replace
from typing import Any, get_type_hints

import pytest

from governance.auth.authentication import actor_for_key
from governance.policy import drafting
from governance.vocabulary import Source
from memories.admission.drafts import Address, Draft
from memories.content import Content
from memories.models import Version
from memories.writing import writes
from tests.world import SECRET

FIELDS = get_type_hints(Content)
PLAIN = Content("Likes trains")
EMAIL = "ann@example.com"


def hiding_places(name, words):
    """Return values of the field's type that hold the words. A field of another type needs a line here."""
    in_a_dict = [{"note": words}, {words: 1}, {"notes": [{"first": words}]}]
    return {
        str: [words],
        str | None: [words],
        tuple[str, ...]: [("travel", words)],
        dict[str, Any]: in_a_dict,
        Any: [words, [words], *in_a_dict],
    }[FIELDS[name]]


def offer(world, name, value, subject="alice"):
    draft = Draft(replace(PLAIN, **{name: value}), Source.USER_STATEMENT)
    with world.entered():
        return writes.remember(actor_for_key(world.agent.key), Address(subject=subject), draft)


def stored(world):
    with world.entered():
        return " ".join(version.content.as_json() for version in Version.objects.all())


@pytest.mark.parametrize("name", FIELDS)
def test_the_classifiers_and_own_terms_reach_every_field(acme, name):
    with acme.entered():
        drafting.activate_version(
            acme.system, drafting.draft_policy(acme.system, {"refused_terms": ["Kestrel"]}).number
        )
    for value in hiding_places(name, "Project Kestrel"):
        assert offer(acme, name, value).outcome == "rejected"
    for number, value in enumerate(hiding_places(name, "Le client est séropositif et suit une trithérapie")):
        assert offer(acme, name, value, f"person-{number}").outcome == "pending_consent"


@pytest.mark.parametrize("name", FIELDS)
def test_a_secret_is_refused_in_every_field(acme, name):
    for number, harmless in enumerate(hiding_places(name, "timetables")):
        assert offer(acme, name, harmless, f"person-{number}").outcome == "stored"
    for value in hiding_places(name, SECRET):
        admission = offer(acme, name, value)
        assert (admission.outcome, [each.code for each in admission.reasons]) == ("rejected", ["secret"])
    assert "timetables" in stored(acme)
    assert SECRET not in stored(acme)


@pytest.mark.parametrize("name", FIELDS)
def test_what_the_policy_redacts_is_kept_in_no_field(acme, name):
    drafting.activate_version(acme.system, drafting.draft_policy(acme.system, {"email": "redact"}).number)
    values = hiding_places(name, EMAIL)
    outcomes = {offer(acme, name, value, f"person-{number}").outcome for number, value in enumerate(values)}
    # Two keys with the same mark in them would overwrite each other, so a key is refused instead.
    assert outcomes == {"rejected" if name == "key" else "stored"}
    assert EMAIL not in stored(acme)
