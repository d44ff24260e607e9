from importlib import import_module

from django.apps import AppConfig

# Importing each registers its jobs, replays or housekeeping, which a worker needs before it has seen a page.
_REGISTERING = [
    "access_cases",
    "census",
    "connections.errands",
    "connections.passes",
    "erasure.starting",
    "evidence.retention",
    "evidence.verification",
    "holds.releasing",
    "imports.retention",
    "imports.threads",
    "incidents.opening",
    "key_notices",
    "misfiled.refiling",
    "notices",
    "people.linking",
    "privacy.journalling",
    "privacy.packages.downloads",
    "privacy.reminders",
    "privacy.restriction",
    "privacy.upkeep",
    "runs.retention",
    "runs.tool_calls",
    "sessions.clearing",
    "sessions.retention",
    "threads.removal",
    "webhooks.setup",
]


class WorkflowsConfig(AppConfig):
    name = "workflows"

    def ready(self) -> None:
        for module in _REGISTERING:
            import_module(f"{self.name}.{module}")
