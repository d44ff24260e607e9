"""The API's reference page, and the examples that it fills in for the routes that people try first."""

from typing import Any

from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_update
from drf_spectacular.views import SpectacularSwaggerSplitView

_ALICE = {"subject": "alice"}
QUERIES = {"getMemories": _ALICE, "getWaiting": _ALICE, "getChoices": _ALICE, "getConsents": _ALICE}
BODIES: dict[str, dict[str, Any]] = {
    "postMemories": _ALICE | {"text": "Prefers a window seat", "source": {"type": "user_statement"}},
    "patchMemoriesById": {"text": "Prefers an aisle seat", "source": {"type": "user_statement"}},
    "postRecall": _ALICE | {"query": "Which seat should I book?"},
    "postExtractions": _ALICE | {"turns": [{"role": "user", "content": "I have just moved to Leeds."}]},
    "postPlayground": {"text": "Prefers a window seat"},
    "postPortalLinks": _ALICE,
    "postSessions": _ALICE,
    "postPrivacyRequests": _ALICE | {"type": "access"},
}

# Swagger UI styles its elements inline and draws its icons from data: URLs. Scripts stay strict.
page = csp_update({"style-src": [SELF, UNSAFE_INLINE], "img-src": [SELF, "data:"]})(
    SpectacularSwaggerSplitView.as_view(url_name="api:schema", template_name_js="api/reference.js")
)


def add_examples(result: dict[str, Any], **_hook: Any) -> dict[str, Any]:
    """Left to itself, Swagger UI would send every optional field, each with the value "string"."""
    for operation in (each for route in result["paths"].values() for each in route.values()):
        name = operation["operationId"]
        for parameter in operation.get("parameters", ()):
            if parameter["name"] in QUERIES.get(name, ()):
                parameter["example"] = QUERIES[name][parameter["name"]]
        if name in BODIES:
            operation["requestBody"]["content"]["application/json"]["example"] = BODIES[name]
    return result
