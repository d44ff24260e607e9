"""A tool's entry in tools/list, drawn from the serializer that checks its arguments."""

from typing import Any

from rest_framework import serializers
from rest_framework.fields import empty

from memsteward.compat.mcp.tools import Tool
from memsteward.web.strict import Boolean, Integer

_TYPES = {Boolean: "boolean", Integer: "integer"}
_LIMITS = {"max_length": "maxLength", "min_value": "minimum", "max_value": "maximum"}


def describe(name: str, tool: Tool) -> dict[str, Any]:
    fields = tool.arguments().fields
    return {
        "name": name,
        "description": tool.description,
        "inputSchema": {
            "type": "object",
            "properties": {each: _property(field) for each, field in fields.items()},
            "required": [each for each, field in fields.items() if field.required],
            "additionalProperties": False,
        },
        "annotations": {
            "readOnlyHint": tool.read_only,
            "destructiveHint": tool.destructive,
            "openWorldHint": False,
        },
    }


def _property(field: serializers.Field[Any, Any, Any, Any]) -> dict[str, Any]:
    schema = {
        "type": _TYPES.get(type(field), "string"),
        "description": field.help_text,
        "enum": list(getattr(field, "choices", ())) or None,
        "default": None if field.default is empty else field.default,
        **{keyword: getattr(field, limit, None) for limit, keyword in _LIMITS.items()},
    }
    return {keyword: value for keyword, value in schema.items() if value is not None}
