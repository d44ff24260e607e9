from django.apps import AppConfig


class WorkflowsConfig(AppConfig):
    name = "workflows"

    def ready(self) -> None:
        """Import what registers jobs, journal replays or handlers: a worker never loads the URLs."""
        import workflows.compliance.cases
        import workflows.compliance.erasure.running
        import workflows.compliance.erasure.starting
        import workflows.compliance.erasure.undecided
        import workflows.compliance.holds.journalling
        import workflows.compliance.holds.releasing
        import workflows.compliance.incidents.opening
        import workflows.compliance.privacy.gathering
        import workflows.compliance.privacy.journalling
        import workflows.compliance.privacy.letters
        import workflows.compliance.privacy.mentions
        import workflows.compliance.privacy.packages.downloads
        import workflows.compliance.privacy.upkeep
        import workflows.compliance.refiling
        import workflows.compliance.requests.matching
        import workflows.compliance.requests.reminders
        import workflows.compliance.requests.restriction
        import workflows.compliance.stores.asking
        import workflows.compliance.stores.pending_ids
        import workflows.compliance.stores.running
        import workflows.dashboard.census
        import workflows.dashboard.insights.counting
        import workflows.dashboard.key_notices
        import workflows.dashboard.notices
        import workflows.evidence.retention
        import workflows.evidence.verification
        import workflows.exchange.connections.scans
        import workflows.exchange.connections.setup
        import workflows.exchange.connections.stores
        import workflows.exchange.connections.stores.pinecone
        import workflows.exchange.imports.custody
        import workflows.exchange.imports.retention
        import workflows.exchange.imports.running
        import workflows.exchange.imports.threads
        import workflows.exchange.imports.unpacking
        import workflows.exchange.webhooks.sending
        import workflows.exchange.webhooks.setup
        import workflows.people.aliases
        import workflows.people.index
        import workflows.people.merging
        import workflows.reviews.digests
        import workflows.reviews.escalation
        import workflows.reviews.notices
        import workflows.state.runs.deciding
        import workflows.state.runs.lifecycle
        import workflows.state.runs.retention
        import workflows.state.runs.tool_calls
        import workflows.state.runs.tool_rules
        import workflows.state.runs.transitions
        import workflows.state.sessions.clearing
        import workflows.state.sessions.retention
        import workflows.state.threads.pruning
        import workflows.state.threads.removal
