"""Sends a page's forms as a browser would: with their hidden fields, and past the CSRF check."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

from django.test import Client


@dataclass
class PageForm:
    action: str
    method: str
    fields: dict = field(default_factory=dict)
    text: str = ""

    def send(self, client, headers=None, follow=False, **typed):
        if self.method == "get":
            return client.get(self.action, self.fields | typed, headers=headers, follow=follow)
        return client.post(self.action, self.fields | typed, headers=headers, follow=follow)


class _Reader(HTMLParser):
    def __init__(self, address):
        super().__init__()
        self.address, self.forms, self.open = address, [], None

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "form":
            self.open = PageForm(attributes.get("action") or self.address, attributes.get("method", "get"))
            self.forms.append(self.open)
        elif self.open and attributes.get("type") == "hidden":
            self.open.fields[attributes["name"]] = attributes.get("value") or ""

    def handle_data(self, data):
        if self.open:
            self.open.text += data

    def handle_endtag(self, tag):
        if tag == "form":
            self.open = None


def forms_in(markup, address=""):
    reader = _Reader(address)
    reader.feed(markup)
    return reader.forms


def form_on(client, address, button):
    page = client.get(address)
    assert page.status_code == 200
    return next(form for form in forms_in(page.text, address) if button in form.text)


def strict(client):
    """Another tab of the same browser, as it is at this moment."""
    tab = Client(enforce_csrf_checks=True)
    tab.cookies.update(client.cookies)
    return tab
