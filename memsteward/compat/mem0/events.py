"""Mem0's callers poll an event to learn that a change is through."""

import hmac
import os
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from governance.actors import AgentActor
from governance.permissions import Permission
from governance.vault import keys
from memories.extraction.requests import access_extraction
from memsteward.compat.mem0.base import Mem0View, memory_id

EVENTS = {"stored": "ADD", "pending_review": "PENDING", "pending_consent": "PENDING"}


def finished(actor: AgentActor) -> UUID:
    """Return an id for a change that ended with its request. It vouches for itself, so nothing is stored."""
    return _signed(actor, os.urandom(8))


def _signed(actor: AgentActor, nonce: bytes) -> UUID:
    cipher = keys.cipher(keys.TenantKey.LOOKUP.id(actor.tenant_id))
    return UUID(bytes=nonce + cipher.digest("finished event", str(actor.id), nonce.hex())[:8])


class Event(Mem0View):
    def get(self, request: Request, id: str) -> Response:
        self.agent.require(Permission.MEMORIES_WRITE, Permission.MEMORIES_DELETE)
        self.read()
        event_id = memory_id(id)
        if hmac.compare_digest(event_id.bytes, _signed(self.agent, event_id.bytes[:8]).bytes):
            return Response({"id": event_id, "status": "SUCCEEDED", "results": []})
        extraction = access_extraction(self.agent, event_id)
        results = [
            {
                "id": each["memory_id"],
                "event": EVENTS.get(each["outcome"], "NONE"),
                "outcome": each["outcome"],
                "reasons": each["reasons"],
            }
            for each in extraction.results
        ]
        return Response(
            {
                "id": event_id,
                "event_type": "ADD",
                "status": "SUCCEEDED" if extraction.finished_at else "PENDING",
                "results": results,
                "created_at": extraction.created_at,
                "completed_at": extraction.finished_at,
            }
        )
