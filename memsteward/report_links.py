"""Where the links in a report lead."""

from django.urls import reverse

from workflows.reports.parts import Link


def path_of(link: Link) -> str:
    return reverse(f"console:{link.page}", args=[link.target_id] if link.target_id else [])
