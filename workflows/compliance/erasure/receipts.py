"""Draws up the receipt of an erasure. It names no one, and quotes nothing that was remembered."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings as site
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from audit.models import Event
from audit.vocabulary import Action
from governance.languages import Language, mid_sentence, speaking
from governance.models import Hold
from governance.vault import keys
from memories.versions import held
from workflows.compliance import recipients
from workflows.compliance.erasure import keeping, links, shared, signed, tally
from workflows.compliance.erasure.steps import BARE
from workflows.compliance.requests import settings
from workflows.compliance.stores import asking, findings
from workflows.evidence.sealing import prove_now
from workflows.models.connections import Errand
from workflows.models.erasure import Erasure, Ruling


def summary_of(request_id: UUID) -> dict[str, Any] | None:
    """Return the receipt's document, and the link by which its person can open it."""
    erasure = Erasure.objects.filter(id=request_id).exclude(receipt="").first()
    return signed.read(erasure.receipt) | {"url": links.url_of(erasure.id)} if erasure else None


def sign(erasure: Erasure, *, final: bool) -> str:
    request = erasure.request
    proving = Action.SUBJECT_ERASED if final or not erasure.hold_ids else Action.ERASURE_HELD
    events = Event.objects.filter(resource_id=request.id, action=proving)
    document = {
        "status": "completed" if final else "waiting",
        "request_id": str(request.id),
        "reference": request.number,
        "organisation": request.tenant.name,
        "subject_id": erasure.subject_id and str(erasure.subject_id),
        "received_on": request.received_on.isoformat(),
        "begun_at": _time(erasure.created_at),
        "issued_at": _time(timezone.now()),
        "key_destroyed_at": erasure.key_destroyed_at and _time(erasure.key_destroyed_at),
        "person_found": erasure.subject_id is not None,
        "erased": _erased(erasure),
        **_sentences(erasure),
        "proof": prove_now(erasure.tenant_id, events.latest("id").event_id).as_json(),
    }
    return signed.sign(document, keys.signer(erasure.tenant_id))


def translations(erasure: Erasure) -> dict[str, Any]:
    """Return the receipt's sentences in the other languages. Later, what they are drawn from has changed."""
    worded = {}
    for language in (each for each in Language.values if each != Language.ENGLISH):
        with speaking(language):
            worded[language] = _sentences(erasure)
    return worded


def _sentences(erasure: Erasure) -> dict[str, Any]:
    return {
        "searched": _searched(erasure),
        "retained": [*_held(erasure), *_undecided(erasure), *_kept_shared(erasure)],
        "shared_rule": shared_rule(),
        "records": records(),
        "outside_stores": [each.as_json() for each in asking.outcomes(erasure.request)],
        "beyond_reach": beyond_reach(erasure.all_ids, [*erasure.erased_ids, *erasure.trimmed_ids]),
        "backups": _backups(erasure),
    }


def shared_rule() -> str:
    return _(
        "A shared memory that came from the person is erased, unless a compliance officer decides to have "
        "it rewritten and approved again, or to keep it on a recorded ground. If no one has decided on an "
        "approved one when the erasure starts, it is taken out of use and waits for up to seven days."
    )


def records() -> list[str]:
    return [
        _("The audit trail: who did what and when, under a random id and without any of the words."),
        _("This request, and the records of consents, holds and staff access, as proof of lawful handling."),
        _("A keyed digest of the person’s id, by which we refuse older data about them."),
    ]


def beyond_reach(subject_ids: Collection[UUID], shared_ids: Collection[UUID]) -> list[str]:
    given = recipients.of_person(subject_ids)
    agents, models = (
        ", ".join(sorted({each.name for each in given if each.type in kinds}))
        for kinds in ({"agent", "app"}, {"model"})
    )
    sentences = []
    if agents:
        sentences.append(
            _("What these assistants were given, and may have kept or passed to a model: %s.") % agents
        )
    if models:
        sentences.append(_("What we sent to these outside models: %s.") % models)
    if subject_ids and site.EMBEDDING_URL:
        sentences.append(_("The memories and questions that we sent to an outside service to index them."))
    if readers := ", ".join(recipients.of_memories(shared_ids)):
        sentence = _("What these assistants were given of shared memories that the person had a hand in: %s.")
        sentences.append(sentence % readers)
    if recipients.reached_other_tenants(shared_ids):
        sentences.append(_("What other organisations’ assistants were given of a global memory."))
    if subject_ids and recipients.may_be_incomplete():
        sentences.append(_("What was given out before the oldest events that our audit trail still has."))
    return [
        *sentences,
        _("What the applications behind the assistants keep for themselves, such as conversations and logs."),
        _("Copies that were downloaded or exported earlier."),
        _("What other people have said about the person, in memories that are theirs."),
    ]


def _searched(erasure: Erasure) -> list[str]:
    """A request whose id led straight to someone's data needed no search."""
    if erasure.subject_id is None:
        return [findings.no_one(), *findings.what_was_searched(erasure.request)]
    return list(findings.what_was_searched(erasure.request)) if erasure.request.searched else []


def _erased(erasure: Erasure) -> dict[str, int]:
    counts = dict(erasure.counts)
    bare = counts.pop(BARE, 0)
    named = tally.by_name(counts)
    gone = len(erasure.erased_ids) - keeping.purge_times(erasure.erased_ids).count(None)
    return named | {"memories": max(named["memories"] - bare, 0), "shared_memories": gone}


def _held(erasure: Erasure) -> list[dict[str, Any]]:
    """An earlier erasure of the same person may still be waiting, which this receipt must not hide."""
    waiting = Erasure.objects.filter(request__lookup=erasure.request.lookup).exclude(hold_ids=[])
    each_once = {each.subject_id: each for each in (*waiting, erasure) if each.hold_ids}
    return [
        {
            "kind": "hold",
            "id": str(kept.hold.id),
            "ground": kept.hold.ground,
            "covers": "everything" if kept.everything else "memories",
            "memories": kept.memories,
            "review_on": kept.hold.review_on.isoformat(),
            "sentence": held_in_words(kept),
        }
        for each in each_once.values()
        for kept in keeping.holds_against(each)
    ]


def held_in_words(kept: keeping.Keeping) -> str:
    count = ngettext("%d memory", "%d memories", kept.memories) % kept.memories
    return _(
        "%(what)s, under a hold on the ground of %(ground)s, which is reviewed by %(day)s. "
        "What is to be erased of that is out of every assistant’s reach, and goes when no hold covers it."
    ) % {
        "what": _everything(kept.memories, count) if kept.everything else count,
        "ground": mid_sentence(Hold.Ground(kept.hold.ground).label),
        "day": date_format(kept.hold.review_on, _("j F Y")),
    }


def _undecided(erasure: Erasure) -> list[dict[str, Any]]:
    if erasure.decide_by is None:
        return []
    sentence = _(
        "A shared memory that came from the person, which no assistant can use. It waits for a compliance "
        "officer’s decision, and is erased if there is none by %s."
    ) % date_format(settings.current().day_of(erasure.decide_by), _("j F Y"))
    return [
        {
            "kind": "undecided_memory",
            "id": str(each),
            "decide_by": _time(erasure.decide_by),
            "sentence": sentence,
        }
        for each in erasure.undecided_ids
    ]


def _kept_shared(erasure: Erasure) -> list[dict[str, Any]]:
    rulings = Ruling.objects.filter(request_id=erasure.id).order_by("created_at")
    living = [each.id for each in shared.among(erasure.trimmed_ids)]
    untied = _("A shared memory, no longer tied to the person. The ground: %s.")
    tied = _(
        "A shared memory, which stays tied to the person for as long as a hold covers it. The ground: %s."
    )
    return [
        *(
            {
                "kind": "shared_memory",
                "id": str(ruling.memory_id),
                "ground": ruling.ground,
                "sentence": (tied if erasure.hold_ids and held.is_held(ruling.memory_id) else untied)
                % mid_sentence(ruling.get_ground_display()),
            }
            for ruling in rulings.filter(choice=Ruling.Choice.KEEP, memory_id__in=living)
        ),
        *(
            {
                "kind": "rewritten_memory",
                "id": str(ruling.replacement_id or ruling.memory_id),
                "sentence": _(
                    "What an officer wrote in place of an erased shared memory, if it is approved."
                ),
            }
            for ruling in rulings.filter(choice=Ruling.Choice.REWRITE)
        ),
    ]


def _backups(erasure: Erasure) -> dict[str, Any]:
    if erasure.subject_id is None:
        return _backups_for_no_one(erasure)
    if erasure.key_destroyed_at is None:
        sentence = _(
            "Backups stay readable while a hold needs the person’s key. The final receipt says when they "
            "expire. Restoring one does not bring back what has been erased."
        )
        return {"expire_by": None, "sentence": sentence}
    days = settings.backup_days()
    # A shared memory can go later than the key, after a decision or a hold.
    last = max([erasure.key_destroyed_at, *filter(None, keeping.purge_times(erasure.erased_ids))])
    day = settings.current().day_of(last) + timedelta(days=days)
    sentences = [
        _(
            "Backups from before the erasure expire by %(day)s, going by the %(days)d days for which we keep "
            "them. Until then the person’s own data in them is encrypted under a key that we have destroyed, "
            "and restoring one erases it again."
        )
        % {"day": date_format(day, _("j F Y")), "days": days}
    ]
    if erasure.erased_ids or erasure.trimmed_ids:
        sentences.append(
            _("What they added to shared memories was under other keys, and is readable in those backups.")
        )
    if erasure.undecided_ids or erasure.hold_ids:
        sentences.append(_("The final receipt gives the date for what is not erased yet."))
    return {"expire_by": day.isoformat(), "sentence": " ".join(sentences)}


def _backups_for_no_one(erasure: Erasure) -> dict[str, Any]:
    misfiled = Errand.objects.filter(request_id=erasure.id, kind=Errand.MISFILED, found__gt=0).first()
    if misfiled is None or misfiled.settled_at is None:
        return {"expire_by": None, "sentence": _("Nothing was erased here, so no backup has to expire.")}
    day = settings.current().day_of(misfiled.settled_at) + timedelta(days=settings.backup_days())
    sentence = _(
        "The items that were filed under another person are readable in earlier backups, which expire by %s. "
        "Restoring one erases them again."
    )
    return {"expire_by": day.isoformat(), "sentence": sentence % date_format(day, _("j F Y"))}


def _time(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


def _everything(memories: int, counted: str) -> str:
    return _("Everything, including %s") % counted if memories else _("Everything")
