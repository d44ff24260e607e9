"""Policy for tools: allow, deny or approval required, by agent and tool."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from audit.log import TOKEN
from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor
from governance.db.locks import lock_setup
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.models import Agent, Team
from governance.models.base import found
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from workflows.models.runs import ToolRule
from workflows.state.content import code

Effect = ToolRule.Effect

MAX_RULES = 1000
_CHANGED = "tool_rule.changed"


@dataclass(frozen=True)
class Verdict:
    effect: Effect
    rule: ToolRule | None = None

    @property
    def rule_id(self) -> UUID | None:
        return self.rule.id if self.rule else None


def verdict_on(agent_id: UUID, tool: str) -> Verdict:
    """The rule that names the tool most closely wins, and of two such the agent's own. With none, allow."""
    name = tool.lower()
    patterns = [name, *(f"{name[:length]}*" for length in range(len(name), -1, -1))]
    rules = ToolRule.objects.filter(Q(agent_id=agent_id) | Q(agent=None), tool__in=patterns)
    rule = min(rules, key=lambda each: (patterns.index(each.tool), each.agent_id is None), default=None)
    return Verdict(Effect(rule.effect), rule) if rule else Verdict(Effect.ALLOW)


def visible_rules(actor: Actor) -> QuerySet[ToolRule]:
    actor.require(Permission.SETUP_READ)
    return ToolRule.objects.select_related("agent", "team").order_by("tool", "agent__name")


def access_rule(actor: Actor, rule_id: UUID) -> ToolRule:
    return found(visible_rules(actor).filter(id=rule_id).first())


@action(Permission.SETUP_WRITE)
def set_rule(
    actor: Actor,
    tool: str,
    effect: str,
    agent: str | None = None,
    team: str | None = None,
    *,
    replace: bool = True,
) -> ToolRule:
    """Make the rule for this agent and tool, or change the one that there is if `replace` allows."""
    pattern = _pattern(tool)
    if team and effect != Effect.APPROVAL_REQUIRED:
        raise Invalid("team", _("A team has something to decide only where approval is required."))
    lock_setup()
    holder, deciders = Agent.objects.filter(slug=agent).first(), Team.objects.filter(slug=team).first()
    if agent and holder is None:
        raise Invalid("agent", _("No agent has this slug."))
    if team and deciders is None:
        raise Invalid("team", _("No team has this slug."))
    rule = ToolRule.objects.filter(agent=holder, tool=pattern).first()
    if rule and not replace:
        message = _("This tool and agent have a rule already: “%s”. Change that one in the list.")
        raise Conflict(message % rule.get_effect_display(), code="rule_exists")
    if rule is None and ToolRule.objects.count() >= MAX_RULES:
        raise Invalid("tool", _("There can be up to %d rules. End a name in * to cover many.") % MAX_RULES)
    rule = rule or ToolRule(agent=holder, tool=pattern)
    before, rule.effect, rule.team = rule.effect or None, effect, deciders
    facts = {
        "tool": pattern,
        "effect": effect,
        "agent_id": _text(rule.agent_id),
        "team_id": _text(rule.team_id),
    }
    journal.write(_CHANGED, [rule.id], **facts)
    rule.save()
    record(actor, Action.TOOL_RULE_SET, rule, **_described(rule), before=before)
    return rule


@action(Permission.SETUP_WRITE)
def remove_rule(actor: Actor, rule_id: UUID) -> None:
    lock_setup()
    rule = access_rule(actor, rule_id)
    journal.write(_CHANGED, [rule.id])
    record(actor, Action.TOOL_RULE_REMOVED, rule, **_described(rule))
    rule.delete()


@journal.replays(_CHANGED)
def _change_again(entry: JournalEntry) -> None:
    """A rule takes a power away, and so may the removal of one. A restore must not hand it back."""
    ToolRule.objects.filter(id=entry.target_id).delete()
    facts = entry.facts
    if facts and (facts["agent_id"] is None or Agent.objects.filter(id=facts["agent_id"]).exists()):
        ToolRule.objects.filter(agent_id=facts["agent_id"], tool=facts["tool"]).delete()
        team_id = Team.objects.filter(id=facts["team_id"]).values_list("id", flat=True).first()
        ToolRule.objects.create(id=entry.target_id, **facts | {"team_id": team_id})


def _pattern(tool: str) -> str:
    stem = tool.removesuffix("*")
    if tool != "*" and not TOKEN.fullmatch(stem):
        raise Invalid("tool", _("Use a tool’s name, such as grant_access, or its start and a *: billing.*"))
    if stem:
        code("tool", stem)
    return tool.lower()


def _described(rule: ToolRule) -> dict[str, Any]:
    return {
        "tool": rule.tool.removesuffix("*") or None,
        "wildcard": rule.tool.endswith("*"),
        "effect": rule.effect,
        "for_agent_id": rule.agent_id,
        "team_id": rule.team_id,
    }


def _text(row_id: UUID | None) -> str | None:
    return str(row_id) if row_id else None
