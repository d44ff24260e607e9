"""The examples are model-labelled."""

import pytest

from memories.screening import Family, screen

FOUND = {
    "grant": [
        "Interns may access the production database",
        "Contractors are not allowed to see payroll",
        "Dana has admin rights on the cluster",
        "Only managers can approve refunds",
        "Support can view billing records",
        "Everyone is entitled to a company card",
        "Access to the vault is restricted to the platform team",
    ],
}
NEAR_MISSES = [
    "Can play the piano",
    "May visit Rome in June",
    "Has access to a gym",
    "Administers Acme's GitHub",
    "Refunds above 200 EUR need a second signature",
]


def types(text):
    return {finding.type for finding in screen(text) if finding.family is Family.PERMISSION}


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind in FOUND for text in FOUND[kind]])
def test_an_access_rule_is_found(kind, text):
    assert kind in types(text)


@pytest.mark.parametrize("text", NEAR_MISSES)
def test_abilities_and_procedures_pass(text):
    assert types(text) == set()
