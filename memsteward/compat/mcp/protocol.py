"""JSON-RPC messages, and the checks that each revision of MCP makes of them."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

HANDSHAKE_VERSIONS = ("2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSIONS = ("2026-07-28",)  # each request names its version, and none comes first
VERSIONS = (*HANDSHAKE_VERSIONS, *STATELESS_VERSIONS)
BATCH_VERSION = "2025-03-26"  # the only one with batches, and the one that sends no version header
MAX_BATCH = 20

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32700, -32600, -32601, -32602
HEADER_MISMATCH, UNSUPPORTED_VERSION = -32020, -32022

_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_ENCODED = re.compile(r"=\?base64\?(.*)\?=")


class ProtocolError(Exception):
    def __init__(self, code: int, message: str, status: int = 400, data: Any = None) -> None:
        super().__init__(message)
        self.status = status
        self.error = {"code": code, "message": message} | ({"data": data} if data else {})


@dataclass(frozen=True, repr=False)
class Message:
    id: str | int | None  # None for a notification
    method: str
    params: dict[str, Any]

    @property
    def stateless_version(self) -> Any:
        meta = self.params.get("_meta")
        return meta.get(_VERSION_KEY) if isinstance(meta, dict) else None


def read_message(data: Any) -> Message:
    if (
        not isinstance(data, dict)
        or data.get("jsonrpc") != "2.0"
        or not isinstance(data.get("method"), str)
        or not isinstance(data.get("params") or {}, dict)
        or type(data.get("id", 0)) not in {str, int}
    ):
        raise ProtocolError(INVALID_REQUEST, _("Send one JSON-RPC 2.0 request."))
    return Message(data.get("id"), data["method"], data.get("params") or {})


def check_batch(batch: list[Any], headers: Mapping[str, str]) -> None:
    if headers.get("MCP-Protocol-Version", BATCH_VERSION) != BATCH_VERSION:
        raise ProtocolError(INVALID_REQUEST, _("Only version %s has batches.") % BATCH_VERSION)
    if not 1 <= len(batch) <= MAX_BATCH:
        raise ProtocolError(INVALID_REQUEST, _("A batch has 1 to %d messages.") % MAX_BATCH)


def check_batched(message: Message) -> None:
    if message.method == "initialize" or message.stateless_version:
        raise ProtocolError(INVALID_REQUEST, _("Send this message by itself."))


def check_version(message: Message, headers: Mapping[str, str]) -> None:
    in_header = headers.get("MCP-Protocol-Version")
    version = message.stateless_version or in_header
    if version is not None and version not in VERSIONS:
        data = {"supported": VERSIONS, "requested": str(version)[:32]}
        raise ProtocolError(
            UNSUPPORTED_VERSION, _("This version of the protocol is not supported."), data=data
        )
    if version not in STATELESS_VERSIONS or message.id is None:
        return
    # A gateway may have routed or allowed the request by its headers alone.
    name = message.params.get("name") if message.method == "tools/call" else None
    mirrored = in_header, headers.get("Mcp-Method"), name and header_text(headers.get("Mcp-Name", ""))
    if mirrored != (message.stateless_version, message.method, name):
        raise ProtocolError(HEADER_MISMATCH, _("The MCP headers do not agree with the body."))


def header_text(value: str) -> str:
    """Read a header that is in UTF-8, or in MCP's form `=?base64?…?=`."""
    try:
        encoded = _ENCODED.fullmatch(value)
        return (base64.b64decode(encoded[1], validate=True) if encoded else value.encode("latin-1")).decode()
    except ValueError:
        raise ProtocolError(INVALID_REQUEST, _("A header is not valid UTF-8 or base64.")) from None
