"""What staff have seen of people's private content."""

from collections import Counter
from uuid import UUID

from django.db.models import Count, Max
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actors import Actor
from governance.grants import trail
from governance.models import AccessGrant, Staff, Subject
from workflows.compliance.reports.parts import Cell, Link, Period, Section, cut_short


def sections(actor: Actor, period: Period) -> list[Section]:
    events = trail.visible_events(actor).filter(timestamp__range=period.moments).order_by()
    looks = events.filter(action__in=[Action.STAFF_LOOKED, Action.APPROVAL_SHOWN], subject_id__isnull=False)
    staff: dict[UUID | None, str] = {each.id: str(each.user) for each in Staff.objects.select_related("user")}
    seen = list(looks.values_list("actor_id", "subject_id").distinct())
    present = trail.present_ids({subject_id for _actor_id, subject_id in seen if subject_id})
    people_seen = Counter(
        actor_id for actor_id, _person in {(by, present[whom]) for by, whom in seen if whom}
    )
    by_staff = looks.values("actor_id").annotate(looks=Count("id"), last=Max("timestamp"))
    totals: list[dict[str, Cell]] = [
        {
            "staff": staff.get(each["actor_id"], _("Former staff")),
            "people": people_seen[each["actor_id"]],
            "looks": each["looks"],
            "last": each["last"],
        }
        for each in by_staff.order_by("-looks")
    ]
    columns = {"staff": _("Staff"), "people": _("People"), "looks": _("Looks"), "last": _("Latest")}
    counts = dict(looks.values_list("approval_id").annotate(Count("id")))
    grants = AccessGrant.objects.filter(created_at__range=period.moments) | AccessGrant.objects.filter(
        id__in=counts
    )
    latest = list(grants.order_by("-created_at")[: period.most_rows])
    people = Subject.objects.filter(erased_at=None).in_bulk([each.subject_id for each in latest])
    lines: list[dict[str, Cell]] = [
        {
            "granted_at": each.created_at,
            "staff": staff[each.staff_id],
            "person": people[each.subject_id].external_id if each.subject_id in people else _("Erased"),
            "purpose": Link(each.get_purpose_display(), "grant", each.id),
            "special": each.special_in_words,
            "decided_by": staff[each.decided_by_id] if each.decided_by_id else None,
            "looks": counts.get(each.id, 0),
        }
        for each in latest
    ]
    detail = {
        "granted_at": _("When"),
        "staff": _("Staff"),
        "person": _("Person"),
        "purpose": _("Purpose"),
        "special": _("Special categories"),
        "decided_by": _("Second approver"),
        "looks": _("Looks"),
    }
    note = _("Reading an agent’s action in order to approve it counts as a look, and needs no grant.")
    if trail.has_gaps_since(period.moments[0]):
        note += " " + _("Some audit events have been dropped or lost, so these figures may be too low.")
    return [
        Section("staff", _("By member of staff"), columns, totals, note),
        Section("grants", _("Each grant of access"), detail, lines, cut_short(grants.count(), period)),
    ]
