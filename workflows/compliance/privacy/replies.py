"""What the person is told about their request as it stands. The portal shows it; staff can send it on."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from governance.languages import mid_sentence
from governance.vault.keys import KeyDestroyed
from memories.versions import held
from workflows.compliance.erasure import links, progress
from workflows.compliance.privacy import corrections
from workflows.compliance.privacy.packages import storage
from workflows.compliance.requests import identity, restriction, settings
from workflows.compliance.requests.access import subject_of
from workflows.compliance.requests.lifecycle import Kind, Status
from workflows.compliance.requests.timing import timing_of
from workflows.compliance.stores import findings, misfiled
from workflows.models.privacy import PrivacyRequest

Type = PrivacyRequest.Type

_WITH_ERRANDS = {Type.ACCESS, Type.ERASURE}  # these complete only once misfiled items are decided on


def reply(request: PrivacyRequest) -> list[str]:
    """Return its paragraphs."""
    words = {step.kind: step.words for step in request.steps.all()}
    if request.is_open:
        paragraphs = list(_while_open(request, words))
    elif request.status == Status.COMPLETED:
        paragraphs = [*_once_completed(request, words), words.get(Kind.COMPLETED, ""), _still_kept(request)]
        paragraphs.append(_misfiled(request) if request.type not in _WITH_ERRANDS else "")
    elif request.status == Status.REFUSED:
        ground = _("We have refused your request. %s.") % request.get_ground_display()
        paragraphs = [ground, words.get(Kind.REFUSED, ""), settings.complaint_route(request.regime)]
    else:
        paragraphs = [_("Your request has been cancelled."), words.get(Kind.CANCELLED, "")]
    return [each for each in paragraphs if each]


def letter(request: PrivacyRequest, way_on: str) -> str:
    heading = _("Your request %(number)s (%(type)s), received on %(day)s") % {
        "number": request.number,
        "type": mid_sentence(request.get_type_display()),
        "day": _day(request.received_on),
    }
    signature = settings.current().contact or request.tenant.name
    return "\n\n".join(filter(None, [heading, *reply(request), way_on, signature]))


def _while_open(request: PrivacyRequest, words: dict[str, str]) -> Iterator[str]:
    now = timing_of(request)
    if request.is_erasure and request.has_started:
        yield _while_erasing(request)
        yield _misfiled(request)
        yield _("You can follow it here: %s") % links.url_of(request.id)
    elif now.is_paused:
        yield _("We have your request. The time for our answer stands still until we hear from you.")
    else:
        yield _("We have your request, and our answer is due by %s.") % _day(now.deadline.due_on)
    if request.awaits_proof:
        yield _("We need proof of who you are: %s") % words.get(Kind.PROOF_ASKED, "")
    if request.extended_on and not request.clock.is_opt_out:
        yield _("We have extended the time for our answer. Our reason: %s") % words.get(Kind.EXTENDED, "")
    if request.clarification_asked_on:
        yield _("We need to know more: %s") % words.get(Kind.ASKED, "")


def _while_erasing(request: PrivacyRequest) -> str:
    if request.subject_id is None:
        return " ".join([findings.no_one(), _("We have not finished our checks yet.")])
    return _("We have begun to erase your data, and give it to no assistant. It is not all gone yet.")


def _once_completed(request: PrivacyRequest, words: dict[str, str]) -> Iterator[str]:
    if request.nothing_held and request.subject_id and subject_of(request) is None:
        yield _("Your data has been erased, so nothing is left that this request could apply to.")
        return
    erasure = progress.status_of(request.id) if request.is_erasure else None
    found_nothing = erasure.found_nothing if erasure else request.subject_id is None or request.nothing_held
    if found_nothing:
        yield from findings.for_no_one(request)
    if request.type == Type.RESTRICTION and request.subject_id:
        yield _restriction(request, words)
    elif request.type == Type.OBJECTION and request.subject_id:
        yield _objection(request)
    elif request.is_erasure and found_nothing:
        yield _("Your receipt says where we looked, and what each of our other systems answered.")
        yield links.url_of(request.id)
    elif found_nothing:
        return
    elif request.type == Type.CORRECTION:
        yield _("We have dealt with your correction.")
        if corrections.waiting(request):
            yield _("Some of it waits for your yes in the portal. Until then, the earlier wording stands.")
    elif request.is_erasure:
        yield _("Your erasure is complete. Its receipt says what was erased, and what was kept and why.")
        yield links.url_of(request.id)
    elif identity.in_doubt(request):
        yield _("We could not confirm who you are, so we cannot hand over your copy yet.")
    elif package := storage.package_of(request):
        last_day = settings.current().day_of(package.expires_at)
        yield _("Your copy is ready. We keep it for download until %s.") % _day(last_day)
    else:
        yield _("Your copy was ready, and its download has expired. You can ask for a new one.")


def _misfiled(request: PrivacyRequest) -> str:
    with suppress(KeyDestroyed):
        if misfiled.any_for(request):
            return _("Some items that may be yours are filed under another id. This does not cover them yet.")
    return ""


def _still_kept(request: PrivacyRequest) -> str:
    may_have_deleted = request.type in {Type.OBJECTION, Type.CORRECTION}
    if may_have_deleted and request.subject_id and held.hidden_for(request.subject_id).exists():
        return _("The law requires us to keep some deleted memories for now. No assistant can use them.")
    return ""


def _objection(request: PrivacyRequest) -> str:
    if subject_of(request) is None:
        return _("This objection ended when your data was erased.")
    if request.nothing_held:
        return _("We have kept your objection. If an assistant meets you under this id, it applies at once.")
    return _("We have stopped using your data for what you objected to, and deleted those memories.")


def _restriction(request: PrivacyRequest, words: dict[str, str]) -> str:
    day_of = settings.current().day_of
    if request.lifted_at:
        return _("This restriction ended on %s.") % _day(day_of(request.lifted_at))
    if not restriction.in_force(request):
        return _("This restriction ended when your data was erased.")
    if request.lifts_at:
        ending = {"day": _day(day_of(request.lifts_at)), "reason": words.get(Kind.LIFTING, "")}
        return _("We will lift the restriction on your data on %(day)s. Our reason: %(reason)s") % ending
    if request.nothing_held:
        return _("We have kept your restriction. If an assistant meets you under this id, it learns nothing.")
    return _(
        "We now only store your data. No assistant uses it or adds to it, and none of it is removed for its "
        "age. We will tell you before that changes."
    )


def _day(day: date) -> str:
    return date_format(day, _("j F Y"))
