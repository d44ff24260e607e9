from datetime import date
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from workflows.compliance.requests import settings
from workflows.compliance.requests.wording import MAX_WORDS


class PastDay(forms.DateField):
    widget = forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d")

    def validate(self, value: date | None) -> None:
        super().validate(value)
        if value and value > settings.current().today:
            raise forms.ValidationError(_("This lies in the future."))


class Words(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 3, "dir": "auto"})

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=MAX_WORDS, **kwargs)


class Lines(Words):
    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]
