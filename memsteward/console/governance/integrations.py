"""The ways to connect an agent. Each file in templates/snippets/ runs as it is, and is in the manual too."""

import base64
import json
import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from governance.models import Agent
from governance.permissions import Permission
from governance.vocabulary import Source

URL, KEY, SUBJECT = "http://127.0.0.1:8000", "YOUR_KEY", "alice"

_MEMORIES = Permission.MEMORIES_READ, Permission.MEMORIES_WRITE
_STATE = Permission.STATE_READ, Permission.STATE_WRITE


@dataclass(frozen=True)
class Integration:
    file: str
    label: StrOrPromise
    install: str
    needs: Collection[Permission]

    def code(
        self, url: str = URL, key: str = KEY, subject: str = SUBJECT, source: str = "user_statement"
    ) -> str:
        if self.file == "mcp.json" and not subject.isascii():
            subject = f"=?base64?{base64.b64encode(subject.encode()).decode()}?="  # it goes into a header
        values = {URL: url, KEY: key, SUBJECT: subject, "user_statement": source}
        # Each stands inside a quoted string, which is written the same way in Python and in JSON.
        return re.sub(
            "|".join(map(re.escape, values)),
            lambda found: json.dumps(values[found[0]], ensure_ascii=False)[1:-1],
            render_to_string(f"snippets/{self.file}").strip(),
        )


@dataclass(frozen=True)
class Shown:
    integration: Integration
    code: str
    lacking: list[str]  # the permissions that it needs and the agent does not have


def _with_client(extra: str, *more: str) -> str:
    return " ".join([f"pip install './client[{extra}]'", *more])


INTEGRATIONS = [
    Integration("client.py", _("Python client"), "pip install ./client", _MEMORIES),
    Integration("mem0_client.py", _("Mem0’s own client"), "pip install mem0ai", _MEMORIES),
    Integration("mem0_client.ts", _("Mem0’s client for TypeScript"), "npm install mem0ai", _MEMORIES),
    Integration("mcp.json", _("MCP"), "", _MEMORIES),
    Integration(
        "langgraph_graph.py", _("LangGraph"), _with_client("langgraph", "langgraph"), _MEMORIES + _STATE
    ),
    Integration("openai_agent.py", _("OpenAI Agents SDK"), _with_client("openai-agents"), _MEMORIES + _STATE),
    Integration(
        "anthropic_tool.py",
        _("Anthropic’s memory tool"),
        _with_client("anthropic"),
        (*_MEMORIES, Permission.MEMORIES_DELETE, *_STATE),
    ),
    Integration(
        "temporal_refund.py", _("Temporal"), _with_client("temporal"), (*_STATE, Permission.AUDIT_WRITE)
    ),
]


def shown(agent: Agent | None = None, key: str = KEY, subject: str = SUBJECT) -> list[Shown]:
    source = _source(agent.sources if agent else [Source.USER_STATEMENT])
    return [
        Shown(
            each,
            each.code(settings.SITE_URL, key, subject, source),
            [needed.value for needed in each.needs if agent and needed not in agent.permissions],
        )
        for each in INTEGRATIONS
    ]


def curl(agent: Agent, key: str = KEY, subject: str = SUBJECT) -> str:
    """Return two shell commands that try the agent's key."""
    calls = {
        "memories": {
            "subject": subject,
            "text": "Lives in Lisbon",
            "source": {"type": _source(agent.sources)},
        },
        "recall": {"subject": subject, "query": "Where do they live?"},
    }
    api = f"{settings.SITE_URL}/api/v1"
    headers = [f"-H 'Authorization: Bearer {key}'", "-H 'Content-Type: application/json'"]
    return "\n\n".join(
        " \\\n  ".join([f"curl {api}/{route}", *headers, f"-d {shlex.quote(json.dumps(body))}"])
        for route, body in calls.items()
    )


def _source(allowed: Collection[str]) -> str:
    return Source.USER_STATEMENT if Source.USER_STATEMENT in allowed else next(iter(allowed), "")
