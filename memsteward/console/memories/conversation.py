from django import forms
from django.http import HttpResponse
from django.utils.translation import gettext_lazy

from governance.outbound import model_endpoints
from governance.permissions import Permission
from governance.policy.purposes import purposes_of
from memories.extraction import trying
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.web.forms import Form, options, render_form
from memsteward.web.pages import FORM


class ConversationForm(Form):
    turns = forms.CharField(
        widget=forms.Textarea(attrs={"rows": 8, "dir": "auto"}),
        label=gettext_lazy("A conversation"),
        max_length=trying.MAX_CHARACTERS,
        help_text=gettext_lazy("Start each turn with “User:” or “Assistant:”."),
    )
    purpose = forms.ChoiceField(label=gettext_lazy("Purpose"))
    ask_model = forms.BooleanField(
        label=gettext_lazy("Send it to the model endpoint, as a real conversation would be"),
        required=False,
        initial=True,
    )


@staff_page(Permission.SETUP_READ, FORM)
def conversation(request: StaffRequest) -> HttpResponse:
    form, result = ConversationForm(request), None
    form.offer("purpose", options(purposes_of(request.actor)))
    if not model_endpoints.configured():
        del form.fields["ask_model"]
    if form.is_valid():
        data = form.cleaned_data
        with form.showing_refusals():
            result = trying.try_conversation(
                request.actor,
                trying.turns_in(data["turns"]),
                data["purpose"],
                ask_model="ask_model" in form.data,
            )
    return render_form(request, "console/memories/conversation.html", form, result=result)
