from django.conf import settings
from django.urls import reverse

from workflows.compliance.reports.parts import Link


def absolute(route: str, *args: object) -> str:
    """Build a link from the configured address, never from a request's Host header."""
    return f"{settings.SITE_URL}{reverse(route, args=args)}"


def path_of(link: Link) -> str:
    return reverse(f"console:{link.page}", args=[link.target_id] if link.target_id else [])
