from importlib import import_module

from django.apps import AppConfig


class GovernanceConfig(AppConfig):
    name = "governance"

    def ready(self) -> None:
        # These register how their journal entries are replayed.
        for module in (
            "agents",
            "api_keys",
            "grants",
            "journalled_people",
            "journalled_reviews",
            "journalled_rules",
            "journalled_setup",
            "journalled_upgrade",
            "model_endpoints",
            "safeguards.switches",
            "staff",
            "teams",
        ):
            import_module(f"{self.name}.{module}")
