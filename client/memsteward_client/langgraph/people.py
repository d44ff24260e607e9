from collections.abc import Mapping
from typing import Any

SUBJECT_KEYS = ("subject", "user_id", "langgraph_auth_user_id")
LANGMEM_KEYS = (*SUBJECT_KEYS, "langgraph_user_id")


def person_in(config: Mapping[str, Any] | None, names: tuple[str, ...] = SUBJECT_KEYS) -> str | None:
    """Return whom a run is for. None leaves that to a key that is bound to one person."""
    configurable = (config or {}).get("configurable", {})
    for name in (name for name in names if name in configurable):
        if configurable[name] in {None, ""}:
            raise ValueError(f"{name} is empty in the run's config, so the run would be no one's.")
        return str(configurable[name])
    return None
