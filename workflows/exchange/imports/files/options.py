"""What can be said about a file, where its content does not say it."""

from dataclasses import dataclass
from enum import StrEnum


class Format(StrEnum):
    CSV = "csv"
    TSV = "tsv"
    XLSX = "xlsx"
    JSON = "json"
    JSONL = "jsonl"
    MEMSTEWARD = "memsteward"
    MEM0 = "mem0"
    LANGGRAPH = "langgraph"
    LETTA = "letta"
    ZEP = "zep"
    MCP = "mcp"
    OPENAI = "openai"
    CLAUDE = "claude"
    LIST = "list"
    MARKDOWN = "markdown"


@dataclass(frozen=True, kw_only=True)
class Options:
    format: Format | None = None
    encoding: str | None = None
    header_row: int | None = None  # 0 for a table without column names
    sheet: str | None = None
    segment: int | None = None  # of a LangGraph namespace, from 1: the one that names the person
    blocks: str | None = None  # the labels of the Letta blocks that are about the person, with commas
