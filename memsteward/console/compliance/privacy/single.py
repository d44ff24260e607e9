from typing import Any
from uuid import UUID

from django.conf import settings as site
from django.http import HttpResponse
from django.shortcuts import render

from governance import jobs
from governance.grants import granting
from governance.permissions import Permission
from governance.policy.purposes import all_purposes
from memories.access import counts
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.names import Names
from workflows.compliance.privacy import gathering, letters
from workflows.compliance.privacy.approval import objected_to
from workflows.compliance.privacy.packages import storage
from workflows.compliance.requests import (
    access,
    identity,
    lifecycle,
    matching,
    register,
    restriction,
    settings,
)
from workflows.compliance.requests.timing import timing_of
from workflows.compliance.requests.twins import twins_of
from workflows.models.packages import Package
from workflows.models.privacy import PrivacyRequest


@staff_page(Permission.REQUESTS_READ)
def one_request(request: StaffRequest, id: UUID) -> HttpResponse:
    # Read ahead of the request, so that a job which ends in between is polled for once more.
    job = jobs.latest_job(gathering.gather, id)
    actor, shown = request.actor, access.access_request(request.actor, id)
    names = Names(actor, [shown.subject_id])
    others = access.others_of(actor, shown)
    context = {
        "shown": shown,
        "person": register.names([shown])[id],
        "subject": access.subject_of(shown),
        "timing": timing_of(shown),
        "is_postdated": shown.received_on > settings.current().today,
        "history": [(step, names.author(step.actor_type, step.actor_id)) for step in shown.steps.all()],
        "letter": letters.text_of(shown),
        "letters": list(shown.letters.all()),
        "can_mail": bool(site.EMAIL_HOST),
        "purposes": [all_purposes()[slug] for slug in objected_to(shown)],
        "in_doubt": identity.in_doubt(shown),
        "restricts": restriction.in_force(shown),
        "can_abandon": lifecycle.can_move(shown, lifecycle.Status.REFUSED),
        "twins": twins_of(others, [shown])[id],
        "others": others[:10],
        "copy_comes_first": shown.is_erasure
        and any(each.is_open and each.type in Package.Kind.values for each in others),
        "has_grant": shown.subject_id and granting.live_grant(actor, shown.subject_id),
        "job": job,
        "polls": _is_at_work(shown) or (job is not None and job.finished_at is None),
        "search": gathering.search_of(shown),
        "mentions": gathering.mentions_of(shown).count(),
        "undecided": gathering.undecided(shown),
        "package": storage.package_of(shown),
        **_candidates(shown),
    }
    return render(request, "console/compliance/privacy/request.html", context)


def _is_at_work(shown: PrivacyRequest) -> bool:
    if shown.awaits_match:
        return not matching.undecided(shown).exists()
    return shown.status == shown.Status.RUNNING and shown.type in Package.Kind.values


def _candidates(shown: PrivacyRequest) -> dict[str, Any]:
    listed, undecided = matching.first_candidates(shown), matching.undecided(shown).count()
    tallies = counts.tallies([each.subject_id for each in listed])
    return {
        "candidates": [(each, tallies[each.subject_id]) for each in listed],
        "undecided_candidates": undecided if shown.is_open else 0,
        "more_candidates": max(undecided - len(listed), 0),
    }
