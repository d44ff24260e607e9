from typing import Any
from uuid import UUID

import django_filters as filters
from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.dateparse import parse_datetime
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from governance.db.slugs import MAX_NAME
from governance.permissions import Permission
from memsteward.accounts.freshness import signed_in_recently
from memsteward.console.core.frame import StaffRequest, render_confirmation, render_plain_form, staff_page
from memsteward.console.core.listing import listing
from memsteward.web.forms import ChangeForm, Checkboxes
from memsteward.web.pages import FORM, POST
from workflows.exchange.webhooks import setup, topics
from workflows.models.webhooks import MAX_URL, Delivery, Topic, Webhook


class WebhookForm(ChangeForm):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=MAX_NAME)
    url = forms.CharField(
        label=gettext_lazy("Address"),
        max_length=MAX_URL,
        widget=forms.URLInput(attrs={"placeholder": "https://example.com/hooks/memsteward"}),
        help_text=gettext_lazy("It is sent signed messages that hold ids, never what a memory says."),
    )
    topics = Checkboxes(label=gettext_lazy("Tell it about"), choices=Topic.choices)


class DeliveryFilter(filters.FilterSet):
    status = filters.ChoiceFilter(label=gettext_lazy("Status"), choices=Delivery.Status.choices)


@staff_page(Permission.SETUP_READ)
def webhooks(request: StaffRequest) -> HttpResponse:
    rows = setup.with_counts(setup.visible_webhooks(request.actor))
    return render(request, "console/exchange/webhooks/list.html", {"webhooks": rows})


@staff_page(Permission.SETUP_WRITE, FORM)
@signed_in_recently
def new(request: StaffRequest) -> HttpResponse:
    form = WebhookForm(request, initial={"topics": request.GET.getlist("topic")})
    if form.is_valid():
        with form.showing_refusals():
            return _show_secret(request, setup.create_webhook(request.actor, **form.cleaned_data))
    return render_plain_form(request, form, _("Add a webhook"), _("Add"))


@staff_page(Permission.SETUP_READ)
def webhook(request: StaffRequest, id: UUID) -> HttpResponse:
    shown = setup.access_webhook(request.actor, id)
    listed = listing(request, shown.deliveries.all(), DeliveryFilter)
    context = {
        "webhook": shown,
        "listing": listed,
        "labels": topics.LABELS,
        "deliveries": [(each, _attempts(each)) for each in listed.page.rows],
        "given_up": setup.given_up(shown).count(),
    }
    return render(request, "console/exchange/webhooks/one.html", context)


@staff_page(Permission.SETUP_WRITE, FORM)
@signed_in_recently
def edit(request: StaffRequest, id: UUID) -> HttpResponse:
    shown = setup.access_webhook(request.actor, id)
    form = WebhookForm(request, initial={"name": shown.name, "url": shown.url, "topics": shown.topics})
    if form.is_valid():
        with form.showing_refusals():
            setup.update_webhook(request.actor, id, **form.cleaned_data)
            return redirect("console:webhook", id)
    return render_plain_form(request, form, _("Change the webhook"), _("Save"))


@staff_page(Permission.SETUP_WRITE, POST)
def switch(request: StaffRequest, id: UUID) -> HttpResponse:
    setup.update_webhook(request.actor, id, enabled="on" in request.POST)
    return redirect("console:webhook", id)


@staff_page(Permission.SETUP_WRITE, FORM)
@signed_in_recently
def secret(request: StaffRequest, id: UUID) -> HttpResponse:
    shown = setup.access_webhook(request.actor, id)
    if request.method == "POST":
        return _show_secret(request, setup.replace_secret(request.actor, id))
    consequence = _("For 24 hours, messages are signed with both. Give the receiver the new one by then.")
    return render_confirmation(
        request, _("Replace the secret of %s?") % shown.name, consequence, _("Replace the secret")
    )


@staff_page(Permission.SETUP_WRITE, FORM)
def remove(request: StaffRequest, id: UUID) -> HttpResponse:
    shown = setup.access_webhook(request.actor, id)
    if request.method == "POST":
        setup.remove_webhook(request.actor, id)
        messages.success(request, _("The webhook has been removed."))
        return redirect("console:webhooks")
    consequence = _("Its delivery log goes with it, and messages that are waiting are never sent.")
    return render_confirmation(request, _("Remove %s?") % shown.name, consequence, _("Remove the webhook"))


@staff_page(Permission.SETUP_WRITE, POST)
def send_test(request: StaffRequest, id: UUID) -> HttpResponse:
    delivery = setup.send_test(request.actor, id)
    if delivery.status == Delivery.Status.DELIVERED:
        messages.success(request, _("The test message was delivered."))
    else:
        messages.error(request, _("The test failed. %s") % _attempts(delivery)[0]["words"])
    return redirect("console:webhook", id)


@staff_page(Permission.SETUP_WRITE, POST)
def resend(request: StaffRequest, id: UUID, delivery: UUID | None = None) -> HttpResponse:
    count = setup.send_again(request.actor, id, delivery)
    queued = ngettext("%d message is queued.", "%d messages are queued.", count) % count
    if not count:
        messages.info(request, _("No message had been given up, so nothing was queued."))
    elif setup.access_webhook(request.actor, id).enabled:
        messages.success(request, queued)
    else:
        messages.warning(request, f"{queued} {_('Nothing is sent until the webhook is switched on.')}")
    return redirect("console:webhook", id)


def _attempts(delivery: Delivery) -> list[dict[str, Any]]:
    """Newest first."""
    return [
        {
            "at": parse_datetime(each["at"]),
            "words": each.get("error") or _("It answered with the status %d.") % each["status"],
        }
        for each in reversed(delivery.attempts)
    ]


def _show_secret(request: StaffRequest, shown: Webhook) -> HttpResponse:
    return render(request, "console/exchange/webhooks/secret.html", {"webhook": shown})


urlpatterns = [
    path("webhooks", webhooks, name="webhooks"),
    path("webhooks/new", new, name="new_webhook"),
    path("webhooks/<uuid:id>", webhook, name="webhook"),
    path("webhooks/<uuid:id>/edit", edit, name="edit_webhook"),
    path("webhooks/<uuid:id>/switch", switch, name="switch_webhook"),
    path("webhooks/<uuid:id>/secret", secret, name="webhook_secret"),
    path("webhooks/<uuid:id>/remove", remove, name="remove_webhook"),
    path("webhooks/<uuid:id>/test", send_test, name="test_webhook"),
    path("webhooks/<uuid:id>/resend", resend, name="resend"),
    path("webhooks/<uuid:id>/resend/<uuid:delivery>", resend, name="resend_one"),
]
