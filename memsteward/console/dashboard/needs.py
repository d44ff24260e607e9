"""The overview's list of what waits for its reader, most urgent first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from audit.vocabulary import Action, ActorType
from governance import jobs, policy, reviews
from governance.agents import api_keys, approving
from governance.agents.registry import agents_by_id
from governance.models import Review, SecondApproval
from governance.permissions import ANY_STAFF, Permission
from memories.review import findings
from memories.search import backfill
from memsteward.console.core.frame import Frame
from memsteward.templatetags.pages import ago, exactly
from workflows.compliance.erasure import undecided
from workflows.compliance.incidents import opening
from workflows.compliance.stores import asking
from workflows.dashboard import failures
from workflows.dashboard.overview import Overview
from workflows.exchange.webhooks import setup as webhooks
from workflows.health import backups, checks, machine
from workflows.health.findings import Level
from workflows.reviews import queue, settings, upkeep
from workflows.state.runs import attention
from workflows.state.runs.access import visible_runs

_TONES = ["bad", "warn", ""]


@dataclass(frozen=True)
class Need:
    words: str
    url: str
    badge: str
    tone: str = "warn"
    note: str = ""


def needs_of(frame: Frame, figures: Overview | None) -> list[Need]:
    found = [need for needed, find in _SOURCES if frame.actor.can(needed) for need in find(frame)]
    found += _agents(frame, figures) if figures else []
    return sorted(found, key=lambda each: _TONES.index(each.tone))


def _url(route: str, *args: object, **query: object) -> str:
    return reverse(f"console:{route}", args=args, query=query)


def _reviews(frame: Frame) -> Iterator[Need]:
    waiting = reviews.open_reviews(frame.actor)
    if count := queue.overdue(waiting).count():
        words = ngettext("%d review is overdue", "%d reviews are overdue", count)
        yield Need(words % count, _url("reviews", age=Review.Escalation.OVERDUE), _("Overdue"), "bad")
    if frame.actor.can(Permission.SETUP_WRITE) and (count := queue.without_reviewer(waiting).count()):
        words = ngettext("%d proposal has no reviewer", "%d proposals have no reviewer", count)
        note = _("No one who reviews for the team can approve, so it is up to an admin.")
        yield Need(
            words % count, _url("reviews", age=Review.Escalation.NO_REVIEWER), _("Escalated"), note=note
        )
    if count := queue.assigned_to(waiting, frame.actor.id).count():
        words = ngettext("%d review is assigned to you", "%d reviews are assigned to you", count)
        yield Need(words % count, _url("reviews", assignee="me"), _("Yours"))
    if oldest := waiting.first():
        count = frame.waiting["reviews"]
        words = ngettext("%d proposal to review", "%d proposals to review", count)
        since = format_html(_("Oldest proposed {}"), ago(oldest.created_at))
        yield Need(words % count, _url("reviews"), _("Review"), note=since)
    if count := frame.waiting["conflicts"]:
        words = ngettext("%d conflict between shared memories", "%d conflicts between shared memories", count)
        yield Need(words % count, _url("conflicts"), _("Decide"))
    if count := upkeep.answered_for_by(upkeep.to_look_at(frame.actor), frame.actor.id).count():
        words = ngettext(
            "%d shared memory to renew or retire", "%d shared memories to renew or retire", count
        )
        yield Need(
            words % count,
            _url("upkeep", steward="me"),
            _("Upkeep"),
            "",
            _("Unused, stale or often unhelpful."),
        )


def _requests(frame: Frame) -> Iterator[Need]:
    for erasure, when in undecided.most_urgent():
        count = len(erasure.undecided_ids)
        words = ngettext(
            "%(count)d shared memory to decide on, for erasure %(number)s",
            "%(count)d shared memories to decide on, for erasure %(number)s",
            count,
        ) % {"count": count, "number": erasure.request.number}
        note: str = format_html(_("What is undecided on {} is erased."), exactly(when))
        yield Need(words, _url("request", erasure.id), _("Decide"), note=note)
    desk = frame.desk
    if desk.open:
        words = ngettext("%d privacy request is open", "%d privacy requests are open", desk.open) % desk.open
        note = _("%(due_soon)d due within seven days, %(overdue)d overdue") % vars(desk)
        badge, tone = (
            (_("Overdue"), "bad") if desk.overdue else (_("Answer"), "warn" if desk.due_soon else "")
        )
        yield Need(words, _url("requests"), badge, tone, note)
    if count := desk.unmatched:
        words = ngettext(
            "%d request waits to learn who is meant", "%d requests wait to learn who is meant", count
        )
        yield Need(words % count, _url("requests", status="unmatched"), _("Decide"))
    if count := frame.waiting["holds"]:
        words = ngettext("%d hold is due for review", "%d holds are due for review", count)
        yield Need(words % count, _url("holds", status="due"), _("Review"))


def _connections(frame: Frame) -> Iterator[Need]:
    """An officer can confirm or retry in the request. An admin can mend the connection."""
    is_officer = frame.actor.can(Permission.REQUESTS_WRITE)
    if not (is_officer or frame.actor.can(Permission.SETUP_WRITE)):
        return
    for errands in asking.holding_up_erasures():
        first, count = errands[0], len(errands)
        if is_officer or (first.connection_id and not first.is_for_staff):
            words = ngettext(
                "%(name)s holds up %(count)d erasure", "%(name)s holds up %(count)d erasures", count
            )
            url = _url("request", first.request_id) if is_officer else _url("connection", first.connection_id)
            note = first.problem or first.get_result_display()
            yield Need(words % {"name": first.name, "count": count}, url, _("Connection"), "bad", note)


def _second_opinions(frame: Frame) -> Iterator[Need]:
    waiting = list(approving.waiting_approvals(frame.actor))
    keys = [each for each in waiting if each.kind == SecondApproval.Kind.KEY]
    if count := len(keys):
        words = ngettext("%d key waits for approval", "%d keys wait for approval", count)
        is_theirs = all(each.asked_by_id == frame.actor.id for each in keys)
        note = (
            _("You asked, so someone else has to approve.")
            if is_theirs
            else _("Until then, it does not work.")
        )
        yield Need(words % count, _url("safeguards"), _("Waiting") if is_theirs else _("Approve"), note=note)
    if count := sum(each not in keys and each.asked_by_id != frame.actor.id for each in waiting):
        words = ngettext(
            "%d change waits for a second approver", "%d changes wait for a second approver", count
        )
        yield Need(words % count, _url("safeguards"), _("Approve"))
    if count := frame.waiting["grants"]:
        words = ngettext(
            "%d colleague asks to see special categories",
            "%d colleagues ask to see special categories",
            count,
        )
        yield Need(words % count, _url("grants", state="waiting"), _("Approve"))


def _incidents(frame: Frame) -> Iterator[Need]:
    for incident in opening.open_incidents(frame.actor):
        yield Need(incident.title, _url("incident", incident.id), _("Open incident"), "bad")


def _keys(frame: Frame) -> Iterator[Need]:
    for key in api_keys.expiring_for(frame.actor):
        words = _("A key of %s expires soon") % key.agent if key.agent else _("One of your keys expires soon")
        note = format_html("msk_…{} · {}", key.hint, exactly(key.expires_at or timezone.now()))
        yield Need(words, _url("rotate_key", key.id), _("Rotate"), note=note)


def _jobs(frame: Frame) -> Iterator[Need]:
    if failed := list(jobs.failed_jobs()):
        words = ngettext("%d job has failed", "%d jobs have failed", len(failed)) % len(failed)
        diagnosis = failures.diagnose(failed[0])
        yield Need(
            words,
            _url("jobs", status="failed"),
            _("Retry"),
            "bad",
            str(diagnosis.problem) if diagnosis else "",
        )
    if checks.is_worker_stalled():
        yield Need(
            _("Jobs are not being picked up"),
            _url("health" if frame.actor.can(Permission.SETUP_WRITE) else "jobs"),
            _("Stalled"),
            "bad",
            _("Check that a worker is running."),
        )


def _health(frame: Frame) -> Iterator[Need]:
    for found in (machine.check_disk(), backups.check()):
        if found.level == Level.FAILING:
            yield Need(str(found.check.label), _url("health"), _("Failing"), "bad", found.summary)


def _setup(frame: Frame) -> Iterator[Need]:
    if count := attention.stuck_runs(visible_runs(frame.actor)).count():
        words = ngettext("%d run is stuck", "%d runs are stuck", count)
        note = _("No progress for an hour, or a step that was not undone.")
        yield Need(words % count, _url("runs", status="stuck"), _("Stuck"), note=note)
    for webhook in webhooks.failing(frame.actor):
        note = _("Messages are not being delivered, or were given up.")
        yield Need(
            _("The webhook %s is failing") % webhook.name,
            _url("webhook", webhook.id),
            _("Failing"),
            "bad",
            note,
        )
    if problem := settings.current().chat_problem:
        yield Need(
            _("The review digest did not reach its channel"),
            _url("review_settings"),
            _("Failing"),
            note=problem,
        )
    if findings.unapplied(policy.active().rules).exists():
        note = _("Nothing is held or deleted until an admin applies it.")
        yield Need(
            _("Screening has found more in stored memories"), _url("findings"), _("To decide"), note=note
        )
    if backfill.unembedded().exists():
        note = _("They wait for the embedding model.")
        yield Need(_("Some memories are found by keyword only"), _url("jobs"), _("Waiting"), note=note)


def _agents(frame: Frame, figures: Overview) -> Iterator[Need]:
    agents = agents_by_id() if figures.surges else {}
    for surge in (each for each in figures.surges if each.agent_id in agents):
        words = (
            _("Refusals from %s rose sharply") if surge.what == "refusals" else _("Writes by %s rose sharply")
        )
        note: str = format_html(
            _('{today} in 24 hours, against {usual} a day before. <a href="{url}">Open an incident</a>'),
            today=surge.today,
            usual=f"{round(surge.usual, 1):g}",
            url=_url("new_incident", agent_id=surge.agent_id),
        )
        yield Need(
            words % agents[surge.agent_id],
            _url("events", agent_id=surge.agent_id),
            _("Look into it"),
            "bad",
            note,
        )
    for sender, count in figures.secrets_by_actor.items():
        words, note = _secrets(sender, count)
        url = _url("events", action=Action.MEMORY_REJECTED_SENSITIVE, actor_type=sender)
        yield Need(words % count, url, _("Look into it"), note=note)


def _secrets(sender: str, count: int) -> tuple[str, str]:
    match sender:
        case ActorType.AGENT:
            words = ngettext("Agents sent %d secret this week", "Agents sent %d secrets this week", count)
            return words, _("Each write was refused, but the agent has seen the secret.")
        case ActorType.SYSTEM:
            words = ngettext("Imports held %d secret this week", "Imports held %d secrets this week", count)
            return words, _("Each row was refused. Check the file or store that it came from.")
        case ActorType.STAFF:
            words = ngettext("Staff entered %d secret this week", "Staff entered %d secrets this week", count)
        case _:
            words = ngettext(
                "People entered %d secret this week", "People entered %d secrets this week", count
            )
    return words, _("Each write was refused.")


_SOURCES: list[tuple[Permission, Callable[[Frame], Iterator[Need]]]] = [
    (Permission.REQUESTS_WRITE, _requests),
    (ANY_STAFF, _connections),
    (Permission.INCIDENTS_READ, _incidents),
    (Permission.REVIEWS_DECIDE, _reviews),
    (Permission.ACCESS_ASK, _second_opinions),
    (ANY_STAFF, _keys),
    (Permission.JOBS_READ, _jobs),
    (Permission.SETUP_WRITE, _health),
    (Permission.SETUP_WRITE, _setup),
]
