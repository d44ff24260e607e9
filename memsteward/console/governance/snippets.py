"""What to paste to try an agent's key."""

import json
import shlex
from dataclasses import dataclass

from django.conf import settings
from django.utils.translation import gettext as _

from governance.models import Agent
from governance.vocabulary import Source


@dataclass(frozen=True)
class Snippet:
    label: str
    code: str


def for_agent(agent: Agent, secret: str = "YOUR_KEY", subject: str = "alice") -> list[Snippet]:
    source = (
        Source.USER_STATEMENT if Source.USER_STATEMENT in agent.sources else next(iter(agent.sources), "")
    )
    calls = {
        "memories": {"subject": subject, "text": "Lives in Lisbon", "source": {"type": str(source)}},
        "recall": {"subject": subject, "query": "Where do they live?"},
    }
    api = f"{settings.SITE_URL}/api/v1"
    headers = [f"-H 'Authorization: Bearer {secret}'", "-H 'Content-Type: application/json'"]
    curl = [
        " \\\n  ".join([f"curl {api}/{route}", *headers, f"-d {shlex.quote(json.dumps(body))}"])
        for route, body in calls.items()
    ]
    return [Snippet(_("Shell"), "\n\n".join(curl))]
