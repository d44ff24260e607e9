from django.conf import settings
from django.urls import reverse


def absolute(route: str, *args: object) -> str:
    """Build a link from the configured address, never from a request's Host header."""
    return f"{settings.SITE_URL}{reverse(route, args=args)}"
