from django import forms
from django.utils.translation import gettext_lazy as _

from channels_app.forms import ActionForm
from channels_app.rooms.models import Channel


class ChannelForm(ActionForm):
    name = forms.CharField(
        label=_("Channel name"), widget=forms.TextInput({"autocomplete": "off", "autofocus": True})
    )
    kind = forms.ChoiceField(
        label=_("What is it for?"),
        help_text=_(
            "In a work channel, every post is a request to the agent. "
            "In a talk channel, people talk and call the agent with @AXIT."
        ),
        choices=[(kind.value, kind.label) for kind in (Channel.Kind.WORK, Channel.Kind.TALK)],
        initial=Channel.Kind.WORK,
        widget=forms.RadioSelect,
    )
    private = forms.BooleanField(
        label=_("Private"), help_text=_("Only people who are added can see it."), required=False
    )


class AddPersonForm(forms.Form):
    member = forms.IntegerField()
