from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "memsteward"

    def ready(self) -> None:
        import memsteward.accounts.journalling
        import memsteward.accounts.signals
        import memsteward.celery
