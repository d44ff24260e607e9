from importlib import import_module

from django.apps import AppConfig


class WorkflowsConfig(AppConfig):
    name = "workflows"

    def ready(self) -> None:
        import_module("workflows.access_cases")
        import_module("workflows.erasure.starting")
        import_module("workflows.holds.releasing")
        import_module("workflows.connections.errands")
        import_module("workflows.connections.passes")
        import_module("workflows.imports.retention")
        import_module("workflows.notices")  # registers its kind of job
        import_module("workflows.privacy.packages.downloads")
        import_module("workflows.privacy.reminders")
        import_module("workflows.privacy.upkeep")
        import_module("workflows.privacy.restriction")  # and this, its replay
        import_module("workflows.runs.retention")
        import_module("workflows.runs.tool_calls")
        import_module("workflows.sessions.clearing")
        import_module("workflows.sessions.retention")
        import_module("workflows.threads.removal")
        import_module("workflows.evidence.retention")
        import_module("workflows.evidence.verification")
        import_module("workflows.webhooks.setup")
