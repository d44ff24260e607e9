"""A store that no program can reach. Each request gives staff a task, and waits for their word."""

from django.utils.translation import gettext_lazy as _

from workflows.models.stores import Kind, Setting

KIND = Kind(
    "manual",
    _("Manual task"),
    _("Anything else. Each request waits until staff confirm that they have seen to it."),
    [Setting("instructions", _("What to do"), _("Shown with each request: where to look, and whom to ask."))],
    None,
    lists_everyone=False,
)
