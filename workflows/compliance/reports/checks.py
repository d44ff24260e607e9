"""The lines of the readiness checklist."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from governance import policy
from governance.actors import Actor
from governance.auth.safeguards import approvers
from governance.models import Agent, ApiKey, Review, Tenant
from governance.permissions import Permission
from governance.policy import RULES, Treatment
from governance.policy.purposes import all_purposes
from memories.access.conflicts import undecided
from memories.language import embedding
from memories.models import Conflict
from memories.search import backfill
from workflows.compliance.holds import placing
from workflows.compliance.reports import retention
from workflows.compliance.reports.parts import Link
from workflows.compliance.requests import register, settings
from workflows.evidence.status import status_of
from workflows.exchange.webhooks import topics
from workflows.models.connections import Connection
from workflows.models.incidents import Incident
from workflows.models.runs import Run, ToolCall, ToolRule
from workflows.models.webhooks import Delivery, Topic, Webhook
from workflows.state.runs import attention


@dataclass(frozen=True)
class Check:
    title: str
    fault: str  # blank when it is in order
    fix: Link
    controls: str


def memory(actor: Actor) -> list[Check]:
    rules, to_policy = policy.active().rules, Link(_("Policy"), "policy")
    allowed = [name for name in ("card", "iban", "national_id") if getattr(rules, name) == Treatment.ALLOW]
    old_reviews = Review.objects.filter(status=Review.Status.OPEN, created_at__lt=_ago(14))
    return [
        Check(
            _("Every purpose tells people what it is for"),
            _named(_("No notice: %s."), [each.name for each in all_purposes().values() if not each.notice]),
            to_policy,
            "GDPR 5(1)(b), 13 · ISO A.9.4",
        ),
        Check(
            _("Card, bank and national id numbers are not kept unseen"),
            _named(_("Allowed: %s."), [str(RULES[name].label) for name in allowed]),
            to_policy,
            "GDPR 5(1)(c) · NIST MEASURE 2.10 · OWASP LLM02",
        ),
        Check(
            _("No one approves their own proposal"),
            _if(Tenant.objects.get(id=actor.tenant_id).self_approval, _("Self-approval is on.")),
            to_policy,
            "NIST MAP 3.5 · ISO A.3.2 · OWASP LLM04",
        ),
        Check(
            _("Proposals are decided within 14 days"),
            _counted(_("Waiting longer: %d."), old_reviews.count()),
            Link(_("Review"), "reviews"),
            "NIST MAP 3.5 · ISO A.9.2",
        ),
        Check(
            _("Incidents are closed within 7 days"),
            _counted(
                _("Open longer: %d."), Incident.objects.filter(closed_at=None, created_at__lt=_ago(7)).count()
            ),
            Link(_("Incidents"), "incidents"),
            "NIST MANAGE 4.1 · ISO A.8.4 · OWASP LLM04",
        ),
        _nothing_overdue(_("Expired and deleted memories are removed"), "memories", "versions", "traces"),
    ]


def rights(actor: Actor) -> list[Check]:
    linking = Agent.objects.filter(enabled=True, permissions__contains=[Permission.PORTAL_LINK])
    connections = Connection.objects.order_by("name")
    untested = [each.name for each in connections if each.of_kind.store and not each.checked_at]
    return [
        Check(
            _("People can see what is remembered about them"),
            _if(not linking.exists(), _("No agent may make portal links.")),
            Link(_("Agents"), "agents"),
            "GDPR 12, 15 · NIST MEASURE 2.8",
        ),
        Check(
            _("People are told whom to contact"),
            _if(not settings.current().contact, _("No contact is recorded.")),
            Link(_("Request settings"), "desk_settings"),
            "GDPR 12, 30",
        ),
        Check(
            _("No privacy request is overdue"),
            _counted(_("Overdue: %d."), register.figures(actor).overdue),
            Link(_("Requests"), "requests"),
            "GDPR 12(3)",
        ),
        Check(
            _("Holds are reviewed on time"),
            _counted(_("Due for review: %d."), placing.due_for_review().count()),
            Link(_("Holds"), "holds"),
            "GDPR 17(3)",
        ),
        Check(
            _("Connected stores can be reached for an erasure"),
            _named(_("Failing: %s."), [each.name for each in connections if each.problem])
            or _named(_("Never tested: %s."), untested)
            or _named(
                _("Never seen to find anyone: %s."),
                [each.name for each in connections if each.health == "unverified"],
            ),
            Link(_("Connections"), "connections"),
            "GDPR 17, 19 · ISO A.10.3",
        ),
    ]


def session() -> list[Check]:
    hours = policy.active().rules.session_hours
    return [
        Check(
            _("Idle sessions end within a week"),
            _if(hours > 7 * 24, _("They are kept for %d hours.") % hours),
            Link(_("Policy"), "policy"),
            "GDPR 5(1)(e) · OWASP LLM02",
        ),
        _nothing_overdue(_("Expired sessions are removed"), "sessions"),
    ]


def workflow() -> list[Check]:
    runs = Link(_("Workflows"), "runs")
    breaches = ToolCall.objects.filter(created_at__gt=_ago(30)).exclude(breach="")
    return [
        Check(
            _("Risky tools are denied or need approval"),
            _if(not ToolRule.objects.exclude(effect=ToolRule.Effect.ALLOW).exists(), _("No rule says so.")),
            Link(_("Tool rules"), "tool_rules"),
            "NIST MAP 3.5 · ISO A.9.2 · OWASP LLM06",
        ),
        Check(
            _("No agent has acted against a tool rule in 30 days"),
            _counted(_("Calls that did: %d."), breaches.count()),
            runs,
            "NIST MANAGE 4.1 · OWASP LLM06",
        ),
        Check(
            _("No run is stuck"),
            _counted(_("Stuck: %d."), attention.stuck_runs(Run.objects.all()).count()),
            runs,
            "NIST MANAGE 4.1 · ISO A.6.2.6",
        ),
        _nothing_overdue(_("Old runs and checkpoints are removed"), "runs", "threads"),
    ]


def audit(actor: Actor) -> list[Check]:
    log, tenant = status_of(actor), Tenant.objects.get(id=actor.tenant_id)
    to_log, safeguards = Link(_("Integrity"), "integrity"), Link(_("Safeguards"), "safeguards")
    verified = log.verified and not log.verified.finding and log.verified.created_at > _ago(2)
    working = Webhook.objects.filter(enabled=True, failures=0, topics__contains=[Topic.CHECKPOINTS])
    pushes = Delivery.objects.filter(
        webhook__in=working, status=Delivery.Status.DELIVERED, message__type=topics.CHECKPOINT
    )
    unused = ApiKey.objects.filter(ApiKey.live(), Q(last_used_at=None) | Q(last_used_at__lt=_ago(90)))
    return [
        Check(
            _("Events are sealed within a minute"),
            _if(log.is_stalled, _("Waiting: %d.") % log.unsealed),
            to_log,
            "GDPR 5(2) · ISO A.6.2.8",
        ),
        Check(
            _("The log has verified in the last two days"),
            _if(not verified or log.has_unexplained_loss, _("It has not, or events were lost.")),
            to_log,
            "GDPR 5(2) · NIST MEASURE 2.8 · ISO A.6.2.8",
        ),
        Check(
            _("Checkpoints are sent to a place outside"),
            _if(
                not pushes.exists(),
                _("No working webhook has taken one in the last 30 days, so a rewrite would not show."),
            ),
            Link(_("Webhooks"), "webhooks"),
            "NIST MEASURE 2.7 · ISO A.6.2.8",
        ),
        Check(
            _("Staff sign in with a second factor"),
            _if(not tenant.needs_second_factor, _("It is not required.")),
            safeguards,
            "GDPR 32 · NIST MEASURE 2.7",
        ),
        Check(
            _("A key that reads private memory needs two people"),
            _if(not approvers.applies_to_everyone(), _("One admin can make one.")),
            safeguards,
            "GDPR 32 · ISO A.3.2 · OWASP LLM02",
        ),
        Check(
            _("Keys that are unused for 90 days are revoked"),
            _counted(_("Still valid: %d."), unused.filter(created_at__lt=_ago(90)).count()),
            Link(_("Agents"), "agents"),
            "GDPR 32 · NIST MEASURE 2.7",
        ),
    ]


def context() -> list[Check]:
    rules = policy.active().rules
    by_keyword = not embedding.model_name() or backfill.unembedded().exists()
    contradictions = Conflict.objects.filter(undecided(), kind=Conflict.Kind.CONTRADICTION)
    return [
        Check(
            _("An answer can be explained for at least 30 days"),
            _if(rules.trace_days < 30, _("Traces are kept for %d.") % rules.trace_days),
            Link(_("Policy"), "policy"),
            "GDPR 15 · NIST MEASURE 2.8 · ISO A.7.5",
        ),
        Check(
            _("Contradictions are settled within 30 days"),
            _counted(_("Open longer: %d."), contradictions.filter(created_at__lt=_ago(30)).count()),
            Link(_("Conflicts"), "conflicts"),
            "GDPR 5(1)(d) · ISO A.7.4 · OWASP LLM09",
        ),
        Check(
            _("Every memory can be found by its meaning"),
            _if(by_keyword, _("Some are found by keyword only, until the embedding model has read them.")),
            Link(_("Jobs"), "jobs"),
            "ISO A.6.2.6 · OWASP LLM08",
        ),
    ]


def _nothing_overdue(title: str, *names: str) -> Check:
    overdue = sum(each.overdue for each in retention.stores() if each.name in names)
    return Check(title, _counted(_("Overdue: %d."), overdue), Link(_("Jobs"), "jobs"), "GDPR 5(1)(e)")


def _if(is_wrong: bool, fault: str) -> str:
    return fault if is_wrong else ""


def _counted(fault: str, count: int) -> str:
    return _if(count > 0, fault % count)


def _named(fault: str, names: list[str]) -> str:
    return _if(bool(names), fault % ", ".join(names))


def _ago(days: int) -> datetime:
    return timezone.now() - timedelta(days=days)
