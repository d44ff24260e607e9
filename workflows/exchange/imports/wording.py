"""What pages and the command call the outcomes, formats and fields of an import."""

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memories.vocabulary import Outcome
from workflows.exchange.imports.files.options import Format

OUTCOMES: dict[str, StrOrPromise] = {
    Outcome.STORED: _("stored"),
    Outcome.PENDING_REVIEW: _("waiting for the person’s review"),
    Outcome.PENDING_CONSENT: _("waiting for the person’s consent"),
    Outcome.DUPLICATE: _("known already, or imported before"),
    Outcome.OUTDATED: _("outdated"),
    Outcome.REJECTED: _("refused"),
}

FORMATS: dict[str, StrOrPromise] = {
    Format.CSV: "CSV",
    Format.TSV: "TSV",
    "": _("Workbook or archive"),  # that has not been read
    Format.XLSX: _("Excel workbook"),
    Format.JSON: "JSON",
    Format.JSONL: "JSON Lines",
    Format.MEMSTEWARD: _("Memsteward export"),
    Format.MEM0: _("Mem0 memories"),
    Format.LANGGRAPH: _("LangGraph store items"),
    Format.LETTA: _("Letta memory"),
    Format.ZEP: _("Zep facts"),
    Format.MCP: _("The MCP memory server’s graph"),
    Format.OPENAI: _("OpenAI conversations"),
    Format.CLAUDE: _("Claude’s memories"),
    Format.LIST: _("List"),
    Format.MARKDOWN: _("Folder of Markdown"),
}

FIELDS: dict[str, StrOrPromise] = {
    "subject": _("Person’s id"),
    "text": _("Text"),
    "observed_at": _("When it was true"),
    "tags": _("Tags"),
    "key": _("Key"),
    "value": _("Value"),
    "kind": _("Kind"),
    "expires_at": _("Expiry"),
    "confidence": _("Confidence"),
    "standing": _("Standing"),
    "purpose": _("Purpose"),
    "source_ref": _("Source reference"),
    "metadata": _("Metadata"),
    "status": _("Status"),
    "paused": _("Paused"),
    "deleted": _("Deleted"),
    "scope": _("Scope"),
}
