"""What the forms of all pages share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from governance.errors import Conflict, Invalid
from memories.content import MAX_TEXT
from memories.outcomes import Admission
from memories.vocabulary import Outcome


class Form(forms.Form):
    def __init__(self, request: HttpRequest, **kwargs: Any) -> None:
        super().__init__(request.POST if request.method == "POST" else None, label_suffix="", **kwargs)

    def offer(self, name: str, choices: Iterable[tuple[Any, Any]]) -> None:
        cast(forms.ChoiceField, self.fields[name]).choices = list(choices)

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        """Show what the person can mend beside the field, keeping what they typed."""
        try:
            yield
        except Invalid as refusal:
            field = (
                "name" if refusal.field == "slug" else refusal.field
            )  # a form makes the slug from the name
            self.add_error(field if field in self.fields else None, refusal.message)
        except Conflict as refusal:
            self.add_error(None, refusal.message)

    def accepts(self, admission: Admission) -> bool:
        """Return whether admission kept the text. If it did not, its reasons become the form's errors."""
        if admission.outcome in {Outcome.REJECTED, Outcome.OUTDATED}:
            self.add_error(
                "text" if "text" in self.fields else None, [reason.message for reason in admission.reasons]
            )
        return not self.errors


class Checkboxes(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple


class MemoryText(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 4, "dir": "auto", "autofocus": True})

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=MAX_TEXT, **kwargs)

    def to_python(self, value: Any) -> str | None:
        # Browsers send every line break as CR LF, which would turn an untouched text into a change.
        return super().to_python(value.replace("\r\n", "\n") if value else value)


def render_form(request: HttpRequest, template: str, form: forms.BaseForm, **context: Any) -> HttpResponse:
    return render(request, template, {"form": form, **context}, status=400 if form.errors else 200)
