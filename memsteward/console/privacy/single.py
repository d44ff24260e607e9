from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from governance import grants
from governance.models import Job
from governance.permissions import Permission
from governance.purposes import all_purposes
from memsteward.console.frame import StaffRequest, staff_page
from memsteward.console.names import Names
from workflows.models.packages import Mention, MentionSearch, Package
from workflows.models.privacy import PrivacyRequest
from workflows.privacy import access, gathering, identity, lifecycle, register, replies, restriction, settings
from workflows.privacy.approval import objected_to
from workflows.privacy.packages import storage
from workflows.privacy.standing import standing


@staff_page(Permission.REQUESTS_READ)
def one_request(request: StaffRequest, id: UUID) -> HttpResponse:
    actor, shown = request.actor, access.access_request(request.actor, id)
    names = Names(actor, [shown.subject_id])
    others = access.visible_requests(actor).filter(lookup=shown.lookup).exclude(id=id)
    context = {
        "shown": shown,
        "person": register.names([shown])[id],
        "subject": access.subject_of(shown),
        "standing": standing(shown),
        "is_postdated": shown.received_on > settings.current().today,
        "history": [(step, names.author(step.actor_type, step.actor_id)) for step in shown.steps.all()],
        "letter": replies.letter(shown),
        "purposes": [all_purposes()[slug] for slug in objected_to(shown)],
        "in_doubt": identity.in_doubt(shown),
        "restricts": restriction.in_force(shown),
        "can_abandon": lifecycle.can_move(shown, lifecycle.Status.REFUSED),
        "others": others.order_by("-created_at")[:10],
        "copy_comes_first": shown.is_erasure
        and others.filter(PrivacyRequest.OPEN, type__in=Package.Kind.values).exists(),
        "has_grant": shown.subject_id and grants.live_grant(actor, shown.subject_id),
        **_gathering(shown),
    }
    return render(request, "console/privacy/request.html", context)


def _gathering(shown: PrivacyRequest) -> dict[str, Any]:
    jobs = Job.objects.filter(kind=gathering.gather.name, target_id=shown.id)
    return {
        "job": jobs.order_by("created_at").last(),
        "search": MentionSearch.objects.filter(request=shown, subject__erased_at=None).first(),
        "mentions": Mention.objects.filter(request=shown).count(),
        "undecided": gathering.undecided(shown),
        "package": storage.live().filter(request=shown).first(),
    }
