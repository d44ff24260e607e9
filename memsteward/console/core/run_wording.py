"""The parts of sentences about runs and tools."""

from collections.abc import Callable

from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from audit.models import Event
from memsteward.console.core.names import Names
from workflows.models.runs import Run, ToolRule


def parts(event: Event, names: Names) -> dict[str, Callable[[], object]]:
    return {
        "run": lambda: _run(event, names),
        "tool": lambda: _code(event.tool_name),
        "step": lambda: _code(event.details["step"]),
        "rule": lambda: _rule(event, names),
    }


def on_the_page_of(run: Run, events: list[Event]) -> list[Event]:
    """Make the events say "this run", where they would link to it and name its person on every line."""
    for event in events:
        if event.details.get("run_id") == str(run.id):
            event.details["run_id"] = None
    return events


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
