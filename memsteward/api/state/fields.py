from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers


def given(body: dict[str, Any]) -> dict[str, Any]:
    """A null means the same as leaving the field out."""
    return {name: value for name, value in body.items() if value is not None}


class Content(serializers.JSONField):
    """Null where the `mask` in the serializer's context does not pass it, as for staff with no grant."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(allow_null=True, **kwargs)

    def to_representation(self, value: Any) -> Any:
        return self.context["mask"](value)


@extend_schema_field(str)
class Text(Content):
    pass


# The context for a reply that only the content's own agent can get.
UNMASKED = {"mask": lambda content: content}
