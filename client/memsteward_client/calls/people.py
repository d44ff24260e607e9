from collections.abc import Sequence

from memsteward_client.plans import Plan, Request, ask, given
from memsteward_client.types import Consent, ErasureRequest, PortalLink


def portal_link(
    subject: str, *, trace_id: str | None = None, locale: str | None = None, return_url: str | None = None
) -> Plan[PortalLink]:
    """A link for your signed-in user to what is remembered, or to why one answer was given. It works once."""
    body = given(subject=subject, trace_id=trace_id, locale=locale, return_url=return_url)
    return ask(PortalLink, Request("POST", "portal-links", body))


def consent(
    subject: str | None, *, granted: bool, purpose: str | None = None, categories: Sequence[str] | None = None
) -> Plan[Consent]:
    """Pass on the person's choice. A no without categories ends the whole purpose."""
    body = given(subject=subject, granted=granted, purpose=purpose, categories=categories)
    return ask(Consent, Request("POST", "consents", body))


def erase(subject: str) -> Plan[ErasureRequest]:
    """File the person's erasure. If the answer `has_started`, they are out of reach from now on."""
    return ask(ErasureRequest, Request("POST", "privacy-requests", {"subject": subject, "type": "erasure"}))


def check_namespace(namespace: Sequence[str], subject_segment: int | None) -> Plan[bool]:
    """Raise `Invalid` if the label would not be the person. Return False if an outage kept it from asking."""
    body = given(namespace=list(namespace), subject_segment=subject_segment)
    return bool((yield Request("POST", "namespaces/check", body, in_outage={})))
