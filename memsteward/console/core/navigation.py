"""The console's pages, in the sections of its sidebar. A role sees those that it can use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from governance.actors import StaffActor
from governance.permissions import ANY_STAFF, Permission
from governance.tenancy import INSTALLATION_ID


@dataclass(frozen=True)
class Destination:
    route: str
    label: StrOrPromise
    needs: Permission
    about: StrOrPromise = ""  # for the page of settings, and for search
    also: tuple[str, ...] = ()  # further folders whose pages lie under it

    @cached_property
    def url(self) -> str:
        return reverse(f"console:{self.route}")

    @cached_property
    def _folders(self) -> list[str]:
        return [self.url, *(reverse("console:overview") + each for each in self.also)]

    def depth_in(self, path: str) -> int:
        """Return how much of the path it accounts for."""
        return max((len(each) for each in self._folders if f"{path}/".startswith(f"{each}/")), default=0)


@dataclass(frozen=True)
class Section:
    label: StrOrPromise
    icon: str
    destinations: Sequence[Destination]

    @property
    def url(self) -> str:
        return self.destinations[0].url


_DECIDE, _AUDIT, _SETUP = Permission.REVIEWS_DECIDE, Permission.AUDIT_READ, Permission.SETUP_READ

SETTINGS = Section(
    _("Settings"),
    "settings",
    [
        Destination("settings", _("All"), _SETUP),
        Destination(
            "agents", _("Agents"), _SETUP, _("Register agents, and make or rotate their API keys"), ("keys",)
        ),
        Destination("mcp", _("MCP sign-in"), _SETUP, _("Let people connect Claude, ChatGPT or an editor")),
        Destination(
            "teams", _("Teams and staff"), _SETUP, _("Invite colleagues, and give them roles"), ("staff",)
        ),
        Destination(
            "policy", _("Policy"), _SETUP, _("Purposes, retention, screening rules and the model endpoint")
        ),
        Destination(
            "review_settings",
            _("Reviewing"),
            _SETUP,
            _("The target time, and the digest by email, Slack or Teams"),
        ),
        Destination("safeguards", _("Safeguards"), _SETUP, _("Second approvals and two-factor sign-in")),
        Destination(
            "portal",
            _("Portal"),
            Permission.SETUP_WRITE,
            _("The look of people’s pages, and their front door"),
        ),
        Destination(
            "connections", _("Connections"), _SETUP, _("Other stores that privacy requests have to reach")
        ),
        Destination("imports", _("Imports"), Permission.JOBS_READ, _("Bring memories in from a file")),
        Destination("webhooks", _("Webhooks"), _SETUP, _("Tell your own systems of deletions and decisions")),
        Destination(
            "playground", _("Playground"), _SETUP, _("Try a text or a conversation against the policy")
        ),
        Destination("jobs", _("Jobs"), Permission.JOBS_READ, _("Background work, and what has failed")),
        Destination(
            "health",
            _("Health"),
            Permission.SETUP_WRITE,
            _("Workers, sealing, the model, mail, disk and backups"),
        ),
    ],
)
SECTIONS = [
    Section(_("Overview"), "layout-dashboard", [Destination("overview", _("Overview"), ANY_STAFF)]),
    Section(
        _("Review"),
        "inbox",
        [
            Destination("reviews", _("Proposals"), _DECIDE, _("The review queue, and what was rejected")),
            Destination("conflicts", _("Conflicts"), _DECIDE, _("Shared memories that disagree")),
        ],
    ),
    Section(
        _("Requests"),
        "file-clock",
        [
            Destination(
                "requests",
                _("Requests"),
                Permission.REQUESTS_READ,
                _("Privacy requests: access, erasure and the rest"),
            ),
            Destination("holds", _("Holds"), Permission.REQUESTS_READ, _("Legal holds")),
        ],
    ),
    Section(
        _("Shared memories"),
        "book-open",
        [
            Destination("memories", _("Shared memories"), Permission.SHARED_READ),
            Destination(
                "upkeep", _("Upkeep"), _DECIDE, _("Renew or retire what is unused, stale or unhelpful")
            ),
        ],
    ),
    Section(
        _("Insights"),
        "chart-column",
        [Destination("insights", _("Insights"), _AUDIT, _("Charts of whether memory helps"))],
    ),
    Section(_("People"), "user", [Destination("people", _("People"), Permission.SUBJECTS_LIST)]),
    Section(
        _("Activity"),
        "scroll-text",
        [
            Destination("events", _("Audit trail"), _AUDIT, _("Every event, and the log’s integrity")),
            Destination("traces", _("Traces"), _AUDIT, _("What each recall supplied")),
            Destination("runs", _("Workflows"), _AUDIT, _("Runs, sessions and tool rules")),
            Destination(
                "grants", _("Staff access"), _AUDIT, _("Who may see a person’s words, and who looked")
            ),
            Destination(
                "incidents", _("Incidents"), Permission.INCIDENTS_READ, _("Quarantine, and who was exposed")
            ),
        ],
    ),
    Section(_("Reports"), "file-text", [Destination("reports", _("Reports"), Permission.REPORTS_READ)]),
    SETTINGS,
]
DESTINATIONS = [each for section in SECTIONS for each in section.destinations]

# The installation's own tenant has no people and no agents, so it leaves out the pages about them.
_NOT_IN_INSTALLATION = {
    *("requests", "people", "traces", "runs", "grants", "insights"),
    *("holds", "reports", "agents", "connections", "imports", "portal", "mcp"),
}


def sections_for(actor: StaffActor) -> list[Section]:
    left_out = _NOT_IN_INSTALLATION if actor.tenant_id == INSTALLATION_ID else set()
    narrowed = (
        replace(
            section,
            destinations=[
                each for each in section.destinations if actor.can(each.needs) and each.route not in left_out
            ],
        )
        for section in SECTIONS
    )
    return [each for each in narrowed if each.destinations]
