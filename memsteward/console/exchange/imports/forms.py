from dataclasses import asdict, fields
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from governance.agents.registry import all_agents
from governance.people.subjects import MAX_EXTERNAL_ID
from governance.policy.purposes import all_purposes
from memsteward.web import uploads
from memsteward.web.forms import Form, options
from workflows.exchange.imports.files.dates import Order
from workflows.exchange.imports.files.options import Format, Options
from workflows.exchange.imports.uploading import Preview
from workflows.exchange.imports.wording import FIELDS, FORMATS

_RECOGNISE = _("Recognise it")
_ALWAYS_SHOWN = {"subject", "text", "observed_at", "tags"}


class UploadForm(Form):
    file = uploads.FileField(
        label=_("File"),
        help_text=_(
            "CSV, TSV, xlsx, JSON or JSON Lines with a column for the person and one for the text; or an "
            "export from Memsteward, Mem0, LangGraph, Letta, Zep, Claude or OpenAI. Up to 100 MB."
        ),
    )
    format = forms.TypedChoiceField(
        label=_("Format"),
        required=False,
        choices=[("", _RECOGNISE), *FORMATS.items()],
        coerce=Format,
        empty_value=None,
    )
    encoding = forms.CharField(
        label=_("Encoding"), required=False, max_length=40, help_text=_("Such as cp1250 or shift_jis.")
    )
    header_row = forms.IntegerField(
        label=_("Row that names the columns"), required=False, min_value=0, help_text=_("0 if none does.")
    )
    sheet = forms.CharField(label=_("Sheet of a workbook"), required=False)
    segment = forms.IntegerField(
        label=_("Part of a LangGraph namespace that names the person"),
        required=False,
        min_value=1,
        help_text=_('Usually 2, as in ("memories", user).'),
    )
    blocks = forms.CharField(
        label=_("Letta blocks that are about the person"),
        required=False,
        help_text=_("Their labels, with commas. By default, human and user."),
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request, files=request.FILES if request.method == "POST" else None)

    def options(self) -> Options:
        return Options(**{each.name: self.cleaned_data[each.name] for each in fields(Options)})

    def rare(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "file"]

    def has_rare(self) -> bool:
        return any(field.errors or field.data for field in self.rare())


class PasteForm(Form):
    subject = forms.CharField(
        label=_("Whose memories are they?"),
        max_length=MAX_EXTERNAL_ID,
        help_text=_("The id that agents use."),
    )
    text = forms.CharField(
        label=_("The list"),
        strip=False,
        widget=forms.Textarea(attrs={"rows": 12, "dir": "auto"}),
        help_text=_("One memory to a line, as copied from ChatGPT’s or Claude’s memory settings."),
    )


class MappingForm(Form):
    subject = forms.CharField(
        label=_("Person, for rows that name no one"),
        required=False,
        empty_value=None,
        max_length=MAX_EXTERNAL_ID,
    )
    purpose = forms.TypedChoiceField(
        label=_("Purpose, for rows that name none"), required=False, empty_value=None
    )
    dates = forms.TypedChoiceField(
        label=_("01/02/2025 means"),
        required=False,
        empty_value=None,
        choices=[
            ("", _("What the other dates show")),
            (Order.DAY_FIRST.value, _("1 February: the day first")),
            (Order.MONTH_FIRST.value, _("2 January: the month first")),
        ],
    )
    zone = forms.CharField(label=_("Time zone, for times that name none"), max_length=64)
    agent = forms.TypedChoiceField(
        label=_("Agent whose sessions they become"), required=False, empty_value=None
    )

    def __init__(self, request: HttpRequest, preview: Preview, format: str) -> None:
        self._chosen = preview.mapping.columns
        initial = {f"column_{name}": column for name, column in self._chosen.items()}
        super().__init__(request, initial=asdict(preview.mapping) | initial)
        self.offer("purpose", [("", _("The default")), *options(all_purposes().values())])
        self.offer("agent", [("", ""), *options(all_agents())])
        if format != Format.OPENAI:
            del self.fields["agent"]
        columns = [("", _("None")), *((name, name) for name in preview.columns)]
        for name, label in FIELDS.items():
            self.fields[f"column_{name}"] = forms.ChoiceField(label=label, required=False, choices=columns)

    def choices(self) -> dict[str, Any]:
        data = dict(self.cleaned_data)
        columns = {name: data.pop(f"column_{name}") for name in FIELDS}
        # A field that had no column and still has none is no change.
        return data | {
            "columns": {name: each for name, each in columns.items() if each or name in self._chosen}
        }

    def usual_columns(self) -> list[forms.BoundField]:
        return [self[f"column_{name}"] for name in FIELDS if name in _ALWAYS_SHOWN or self._chosen.get(name)]

    def other_columns(self) -> list[forms.BoundField]:
        return [field for name in FIELDS if (field := self[f"column_{name}"]) not in self.usual_columns()]

    def defaults(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith("column_")]
