"""Audit events in plain words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import Formatter
from typing import Any

from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from audit.models import Event
from audit.vocabulary import Action, Decision
from governance.actors import StaffActor
from governance.auth import mcp_clients
from governance.grants.reveals import Shown
from governance.models import SecondApproval
from governance.vocabulary import Scope
from memories.access.browsing import reachable_ids
from memories.access.history import Moment
from memories.admission.reasons import THINGS
from memsteward.console.core.names import Names
from memsteward.console.core.phrases import REFUSED, SENTENCES
from workflows.models.privacy import RequestStep
from workflows.models.runs import ToolRule

_RECALLS_AND_READS = Action.MEMORY_USED, Action.MEMORY_READ  # their sentences say what was given


@dataclass(frozen=True)
class Sentence:
    event: Event
    html: SafeString
    note: str

    @property
    def tone(self) -> str:
        return {Decision.HOLD.value: "warn", Decision.DENY.value: "bad"}.get(
            self.event.policy_decision, "good"
        )


def sentences(actor: StaffActor, events: Sequence[Event]) -> list[Sentence]:
    names = Names(actor, [event.subject_id for event in events])
    openable = reachable_ids(actor, [event.resource_id for event in events if event.resource_id])
    return [Sentence(each, _words(each, names, each.resource_id in openable), _note(each)) for each in events]


def timeline(actor: StaffActor, names: Names, moments: list[Moment]) -> dict[str, object]:
    """Return the context that the timeline of a memory needs."""
    versions = [each.version for each in moments if each.version]
    events = [each.event for each in moments if each.event]
    return {
        "moments": moments,
        "worded": {each.event: each.html for each in sentences(actor, events)},
        "authors": {each: names.actor(each.author_type, each.author_id) for each in versions},
    }


def _words(event: Event, names: Names, openable: bool) -> SafeString:
    details = event.details
    parts: dict[str, Callable[[], object]] = {
        "actor": lambda: names.actor(event.actor_type, event.actor_id),
        "person": lambda: names.person(event.subject_id),
        "memory": lambda: _memory(event, names, openable),
        "memories": lambda: _count(len(details["memories"])),
        "refused": lambda: _refused(details),
        "approval": lambda: SecondApproval.Kind(details["kind"]).label.lower(),
        "shown": lambda: Shown(details["shown"]).label,
        "holder": lambda: names.holder(details["holder_id"]),
        "client": lambda: _client(details["destination"]),
        "agent": lambda: names.agent(event.resource_id),
        "staff": lambda: names.staff(event.resource_id),
        "connection": lambda: names.connection(details.get("connection_id") or event.resource_id),
        "team": lambda: names.team(event.resource_id),
        "purpose": lambda: names.purpose(details.get("purpose") or event.resource_id),
        "upload": lambda: names.upload(event.resource_id),
        "incident": lambda: names.incident(event.resource_id),
        "request": lambda: names.request(event.details.get("request_id") or event.resource_id),
        "review": lambda: names.review(event.resource_id),
        "assignee": lambda: names.staff(details["staff_id"]),
        "hold": lambda: names.hold(event.resource_id),
        "policy": lambda: names.policy(details["number"]),
        "run": lambda: _run(event, names),
        "tool": lambda: _code(event.tool_name),
        "step": lambda: _code(details["step"]),
        "entry": lambda: RequestStep.Kind(details["step"]).label,
        "rule": lambda: _rule(event, names),
    }
    phrase = _phrase(event)
    needed = {name: parts[name]() for _text, name, *_rest in Formatter().parse(phrase) if name}
    return format_html(phrase, **needed) if needed else SafeString(phrase)


def _phrase(event: Event) -> str:
    flags = [name for name, value in event.details.items() if value]
    variants = [event.actor_type, event.result, event.policy_decision, *flags]
    if event.subject_id is None:
        variants.append("shared")
    keys = [*(f"{event.action}:{variant}" for variant in variants), event.action]
    return str(next((SENTENCES[key] for key in keys if key in SENTENCES), _("An event of an unknown kind")))


def _memory(event: Event, names: Names, openable: bool) -> SafeString:
    scope = event.details.get("scope", Scope.USER)
    if scope == Scope.USER:
        return format_html(_("a memory about {}"), names.person(event.subject_id))
    words: str = _("a memory")
    if openable:
        words = format_html('<a href="{}">{}</a>', reverse("console:memory", args=[event.resource_id]), words)
    return format_html(
        _("{memory} for {audience}"), memory=words, audience=names.audience(scope, event.details["owner_id"])
    )


def _refused(details: dict[str, Any]) -> object:
    named = [THINGS[name] for name in details["types"] if name in THINGS]
    return next(
        iter([*named, *(REFUSED[code] for code in details["reasons"] if code in REFUSED)]), _("something")
    )


def _count(count: int) -> str:
    return ngettext("%d memory", "%d memories", count) % count if count else _("nothing")


def _note(event: Event) -> str:
    before, after = event.details.get("version_before"), event.details.get("version_after")
    if event.result == "rejected":
        return _("nothing was kept")
    if before and after and event.policy_decision != Decision.DENY:
        return _("version %(before)d to %(after)d") % {"before": before, "after": after}
    given = event.details.get("memories")  # in a merge of two people, this is a count
    if event.agent_id and event.action not in _RECALLS_AND_READS and given and isinstance(given, list):
        return _("was given the text of %s") % _count(len(given))
    return ""


def _client(destination: str) -> str:
    return _("a local program") if destination == mcp_clients.LOCAL else _code(destination)


def _code(name: str) -> SafeString:
    return format_html("<code>{}</code>", name)


def _run(event: Event, names: Names) -> str:
    if event.details["run_id"] is None:
        return _("this run")
    run = format_html(
        '<a href="{}">{}</a>', reverse("console:run", args=[event.details["run_id"]]), _("a run")
    )
    return format_html(_("{} for {}"), run, names.person(event.subject_id)) if event.subject_id else run


def _rule(event: Event, names: Names) -> SafeString:
    details = event.details
    return format_html(
        _("the rule “{effect}” on {tool} for {agent}"),
        effect=ToolRule.Effect(details["effect"]).label,
        tool=_code((details["tool"] or "") + "*" * details["wildcard"]),
        agent=names.agent(details["for_agent_id"]) if details["for_agent_id"] else _("every agent"),
    )
