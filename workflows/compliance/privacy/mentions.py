"""Deciding what a person gets to see of other people's memories that mention them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor, StaffActor
from governance.errors import Conflict, Forbidden, Invalid
from governance.events import record
from governance.grants import reveals
from governance.models import cases
from governance.models.base import found
from governance.models.grants import AccessPurpose
from governance.people.subjects import leaving_ids
from governance.permissions import Permission
from governance.tenancy import INSTALLATION_ID, in_tenant
from memories.access.loaders import may_read
from memories.models import Version
from workflows.compliance.privacy.searching import wording
from workflows.compliance.requests.access import access_request, locked_request
from workflows.models.packages import Mention
from workflows.models.privacy import PrivacyRequest

Decision = Mention.Decision

BLACKED_OUT = "█████"  # of one length, whatever it hides


@dataclass(frozen=True, repr=False)
class Reading:
    mention: Mention
    source: Version | None  # None once that memory is gone
    text: str | None  # None unless the reader may see it

    @property
    def as_given(self) -> str | None:
        return self.text and black_out(self.text, self.mention.hidden)


def visible_mentions(actor: Actor, request_id: UUID) -> QuerySet[Mention]:
    actor.require(Permission.REQUESTS_READ)
    request = access_request(actor, request_id)
    if isinstance(actor, StaffActor) and request.subject_id in actor.own_subject_ids:
        message = _("This request is your own, so a colleague has to go through its mentions.")
        raise Forbidden(message, code="own_request", resource=("privacyrequest", request.id))
    return Mention.objects.filter(request=request)


def access_mention(actor: Actor, request_id: UUID, mention_id: UUID) -> Mention:
    return found(visible_mentions(actor, request_id).filter(id=mention_id).first())


def sources(mentions: Iterable[Mention]) -> dict[UUID, Version]:
    """Return, by id, the versions that still exist."""
    mentions = list(mentions)
    live = Version.objects.filter(memory__head__isnull=False).select_related("memory").defer("embedding")
    versions = live.exclude(owner_id__in=leaving_ids()).in_bulk([each.version_id for each in mentions])
    if everywhere := [each.version_id for each in mentions if each.owner_id == INSTALLATION_ID]:
        with in_tenant(INSTALLATION_ID):
            versions |= live.in_bulk(everywhere)
    return versions


def read(actor: Actor, request: PrivacyRequest, mentions: Sequence[Mention]) -> list[Reading]:
    """A private one takes a grant of access to the person whose memory it is, and they see the look."""
    versions = sources(mentions)
    private = {each.owner_id for each in versions.values() if not each.memory.is_shared}
    sighted = {
        each: reveals.reveal_if_granted(actor, each, reveals.Shown.MEMORIES, request) for each in private
    }

    def text(source: Version | None) -> str | None:
        readable = source and may_read(sighted.get(source.owner_id, actor), source.memory, source)
        return wording(source.content) if source and readable else None

    return [
        Reading(each, versions.get(each.version_id), text(versions.get(each.version_id))) for each in mentions
    ]


@action(Permission.REQUESTS_WRITE)
def decide(
    actor: Actor, request_id: UUID, mention_id: UUID, decision: str, hide: Sequence[str] = ()
) -> Mention:
    """`hide` adds to the passages that are blacked out. Only what the actor can read can be given out."""
    access_mention(actor, request_id, mention_id)
    request = _undecided(actor, request_id)
    mention = access_mention(actor, request_id, mention_id)  # read again, now that the request is locked
    passages = [each.strip() for each in hide if each.strip()]
    if bool(passages) != (decision == Decision.REDACT):
        raise Invalid("hide", _("To redact, name the passages to black out. No other decision takes any."))
    mention.decision = decision
    if decision != Decision.LEAVE_OUT:
        spans = _spans(_text_for(actor, request, mention), passages)
        mention.hidden = sorted({*map(tuple, mention.hidden), *spans}) if spans else []
    mention.save(update_fields=["decision", "hidden"])
    _record(actor, request, decision, [mention.id])
    return mention


@action(Permission.REQUESTS_WRITE)
def leave_out_rest(actor: Actor, request_id: UUID) -> int:
    rest = visible_mentions(actor, request_id).filter(decision="")
    request = _undecided(actor, request_id)
    if mention_ids := list(rest.values_list("id", flat=True)):
        rest.update(decision=Decision.LEAVE_OUT)
        _record(actor, request, Decision.LEAVE_OUT, mention_ids)
    return len(mention_ids)


def given(request_id: UUID | None) -> list[Reading]:
    """Return the mentions that go into the package."""
    chosen = Mention.objects.filter(
        request_id__in=[request_id], decision__in=[Decision.INCLUDE, Decision.REDACT]
    )
    mentions = list(chosen.order_by("created_at", "id"))
    versions = sources(mentions)
    return [
        Reading(each, source, wording(source.content))
        for each in mentions
        if (source := versions.get(each.version_id))
    ]


def black_out(text: str, spans: Iterable[Sequence[int]]) -> str:
    parts, reached = [], 0
    for start, end in sorted(map(tuple, spans)):
        if start >= reached:
            parts += [text[reached:start], BLACKED_OUT]
        reached = max(reached, end)
    return "".join([*parts, text[reached:]])


def _undecided(actor: Actor, request_id: UUID) -> PrivacyRequest:
    request = locked_request(actor, request_id)
    if not request.is_open:
        raise Conflict(_("The request is closed, so its mentions stay as they are."), code="request_closed")
    return request


def _text_for(actor: Actor, request: PrivacyRequest, mention: Mention) -> str:
    (reading,) = read(actor, request, [mention])
    if reading.source is None:
        raise Conflict(_("That memory is gone, so it can only be left out."), code="memory_gone")
    if reading.text is None:
        message = _("Read it before you give it out: ask for access to the person whose memory it is.")
        raise Forbidden(message, code="private", resource=("memory", reading.source.memory_id))
    return reading.text


def _spans(text: str, passages: Sequence[str]) -> list[tuple[int, int]]:
    spans = []
    for number, passage in enumerate(passages, 1):
        pattern = r"\s+".join(map(re.escape, passage.split()))
        places = [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]
        if not places:
            raise Invalid("hide", _("Passage %d is not in the text. Copy it as it stands.") % number)
        spans += places
    return spans


def _record(actor: Actor, request: PrivacyRequest, decision: str, mention_ids: list[UUID]) -> None:
    record(
        actor,
        Action.MENTION_DECIDED,
        request,
        subject_id=request.subject_id,
        decision=decision,
        mentions=mention_ids,
    )


@cases.finds_cases
def _requests_that_they_mention(subject_ids: set[UUID]) -> Iterator[cases.Case]:
    still_open = PrivacyRequest.objects.filter(PrivacyRequest.OPEN)
    mentions = Mention.objects.filter(owner_id__in=subject_ids, request__in=still_open)
    for each in mentions.select_related("request").order_by().distinct("request_id", "owner_id"):
        label = _("Access request %s, by someone whom they mention") % each.request.number
        yield cases.Case(each.request_id, each.owner_id, AccessPurpose.PRIVACY_REQUEST, label)
