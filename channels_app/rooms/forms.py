from django import forms
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from channels_app.accounts.models import Member
from channels_app.forms import ActionForm
from channels_app.rooms.models import Channel


class DescriptionForm(ActionForm):
    name = forms.CharField(
        label=_("Channel name"), max_length=80, widget=forms.TextInput({"autocomplete": "off"})
    )
    topic = forms.CharField(
        label=_("Topic"),
        help_text=_("Optional. It is shown at the top of the channel."),
        max_length=250,
        required=False,
        widget=forms.TextInput({"autocomplete": "off"}),
    )


class ChannelForm(DescriptionForm):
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


class DirectForm(ActionForm):
    def __init__(self, people: QuerySet[Member], data: QueryDict | None) -> None:
        super().__init__(data)
        self.fields["people"] = forms.ModelMultipleChoiceField(
            people, error_messages={"required": _("Choose at least one person.")}
        )
