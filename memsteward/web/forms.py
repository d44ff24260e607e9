"""What the forms of all pages share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, cast

from django import forms
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from governance.errors import Conflict, Invalid
from memories.admission.reasons import Reason
from memories.content import MAX_TEXT
from memories.vocabulary import Outcome
from memories.writing.outcomes import Admission


def _as_they_are(reasons: Iterable[Reason]) -> list[str]:
    return [reason.message for reason in reasons]


class Form(forms.Form):
    def __init__(self, request: HttpRequest, **kwargs: Any) -> None:
        super().__init__(request.POST if request.method == "POST" else None, label_suffix="", **kwargs)

    def offer(self, name: str, choices: Iterable[tuple[Any, Any]]) -> None:
        cast(forms.ChoiceField, self.fields[name]).choices = list(choices)

    def send_next(self, name: str, value: str) -> None:
        """Renew a hidden field that names what the page shows, for when a refused form is shown again."""
        if self.is_bound:
            self.data = copy(self.data)
            cast(QueryDict, self.data)[name] = value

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

    def accepts(
        self, admission: Admission, worded: Callable[[Iterable[Reason]], list[str]] = _as_they_are
    ) -> bool:
        """Return whether admission kept the text. If it did not, its reasons become the form's errors."""
        if admission.outcome in {Outcome.REJECTED, Outcome.OUTDATED}:
            self.add_error("text" if "text" in self.fields else None, worded(admission.reasons))
        return not self.errors


class ChangeForm(Form):
    """Changes what someone else can change too. It saves over their change only after it has shown it."""

    @property
    def opened_with(self) -> str:
        """A keyed digest of each stored value, which the page sends back."""
        return ".".join(self._digest(name) for name in self.initial)

    def clean(self) -> dict[str, Any] | None:
        if sent := self.data.get("opened_with"):
            changed = (name for name in self.initial if self._digest(name) not in sent.split("."))
            for name in filter(self.fields.__contains__, changed):
                message = _("Someone changed this after you opened the page. Save again to replace: %s")
                self.add_error(name, message % self._in_words(name))
        return super().clean()

    def _digest(self, name: str) -> str:
        value = self.initial[name]
        stored = sorted(map(str, value)) if isinstance(value, list | tuple) else str(value)
        return salted_hmac("opened_with", repr((name, stored)), algorithm="sha256").hexdigest()[:12]

    def _in_words(self, name: str) -> str:
        value, labels = self.initial[name], dict(getattr(self.fields[name], "choices", ()))
        if isinstance(value, bool):
            return _("on") if value else _("off")
        values = value if isinstance(value, list | tuple) else [value]
        return ", ".join(str(labels.get(each, each)) for each in values if each is not None) or _("nothing")


class Checkboxes(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple


class Lines(forms.Field):
    """A list, typed with one entry on each line."""

    widget = forms.Textarea(attrs={"rows": 3, "spellcheck": "false"})

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        return [line.strip() for line in (value or "").splitlines() if line.strip()]


class MemoryText(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 4, "dir": "auto", "autofocus": True})

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=MAX_TEXT, **kwargs)

    def to_python(self, value: Any) -> str | None:
        # Browsers send every line break as CR LF, which would turn an untouched text into a change.
        return super().to_python(value.replace("\r\n", "\n") if value else value)


def options(rows: Iterable[Model], key: str = "slug") -> list[tuple[Any, str]]:
    """Return the rows as the choices of a drop-down."""
    return [(getattr(row, key), str(row)) for row in rows]


def render_form(request: HttpRequest, template: str, form: forms.BaseForm, **context: Any) -> HttpResponse:
    return render(request, template, {"form": form, **context}, status=400 if form.errors else 200)
