"""Posting a few lines to the incoming webhook of a Slack or Teams channel."""

from collections.abc import Sequence
from html import escape
from typing import Any

from django.utils.translation import gettext as _

from governance import outbound
from governance.models import ReviewSettings
from governance.models.base import found
from workflows.reviews.notices import Line

_TIMEOUT = 10


def post(settings: ReviewSettings, title: str, lines: Sequence[Line]) -> None:
    """Raises `outbound.Unreachable`."""
    message = (_for_slack if settings.chat == ReviewSettings.Chat.SLACK else _for_teams)(title, lines)
    with outbound.posting(found(settings.chat_url), {}, _TIMEOUT, json=message) as response:
        if not response.is_success:
            raise outbound.Unreachable(_("It answered with the status %d.") % response.status_code)


def _for_slack(title: str, lines: Sequence[Line]) -> dict[str, Any]:
    links = (f"• <{escape(each.url, quote=False)}|{each.words}>" for each in lines)
    return {"text": "\n".join([escape(title, quote=False), *links]), "unfurl_links": False}


def _for_teams(title: str, lines: Sequence[Line]) -> dict[str, Any]:
    # A TextBlock would read the organisation's name as Markdown, and a TextRun does not.
    heading = {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": title, "weight": "Bolder"}]}
    links = ({"type": "TextBlock", "text": f"[{each.words}]({each.url})", "wrap": True} for each in lines)
    card = {"type": "AdaptiveCard", "version": "1.2", "body": [heading, *links]}
    return {
        "type": "message",
        "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}],
    }
