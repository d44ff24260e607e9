from django.apps import AppConfig


class GovernanceConfig(AppConfig):
    name = "governance"

    def ready(self) -> None:
        """Import what registers jobs, journal replays or handlers: a worker never loads the URLs."""
        import governance.agents.api_keys
        import governance.agents.registry
        import governance.auth.authorisations
        import governance.auth.safeguards.switches
        import governance.db.binding
        import governance.db.pooling
        import governance.grants.granting
        import governance.journal.people
        import governance.journal.rules
        import governance.journal.setup
        import governance.journal.upgrade
        import governance.outbound.model_endpoints
        import governance.people.teams
        import governance.reviews
        import governance.staff.members
