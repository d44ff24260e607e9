from django.apps import AppConfig


class MemoriesConfig(AppConfig):
    name = "memories"

    def ready(self) -> None:
        """Import what registers jobs, journal replays or handlers: a worker never loads the URLs."""
        import memories.conflicts.checking
        import memories.conflicts.detection.attributes.places
        import memories.conflicts.groups.relating
        import memories.extraction.running
        import memories.lifecycle.ageing
        import memories.lifecycle.blocks
        import memories.lifecycle.deletion
        import memories.lifecycle.enforcement
        import memories.lifecycle.preferring
        import memories.lifecycle.restrictions
        import memories.lifecycle.retention
        import memories.lifecycle.superseding
        import memories.review.approval
        import memories.review.consent
        import memories.review.findings
        import memories.review.rejections
        import memories.review.rescreening
        import memories.review.waiting
        import memories.search.backfill
        import memories.versions.journalling
        import memories.versions.transitions
