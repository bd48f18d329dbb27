"""Making a workspace with its admin, its engine and two channels, from a page or a command."""

from django import forms
from django.conf import settings
from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from channels_app.accounts.actions import create_user, create_workspace
from channels_app.accounts.models import Member
from channels_app.rooms.actions import create_channel
from channels_app.rooms.models import Channel
from tickets.gateway.engines import EngineForm


class SetupForm(EngineForm):
    workspace_name = forms.CharField(label=_("Team name"), max_length=80)
    language = forms.ChoiceField(label=_("Language"), choices=settings.LANGUAGES)
    name = forms.CharField(label=_("Your name"), max_length=80, required=False)
    username = forms.CharField(
        label=_("Username"),
        max_length=150,
        widget=forms.TextInput(attrs={"autocomplete": "username", "autocapitalize": "none"}),
    )
    password = forms.CharField(
        label=_("Password"),
        help_text=_("At least 8 characters."),
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}, render_value=True),
    )

    field_order = ["workspace_name", "language", "name", "username", "password"]

    def set_up(self, *, demo: bool = False) -> Member | None:
        """Return the admin, or None with the reasons among the form's errors."""
        if not self.is_valid():
            return None
        data = self.cleaned_data
        try:
            with transaction.atomic():
                user = create_user(data["username"], data["password"], data["name"])
                admin = create_workspace(data["workspace_name"], data["language"], user, demo=demo)
                self.save(admin.workspace_id)
                with translation.override(data["language"]):
                    create_channel(admin, str(_("agent-tasks")), Channel.Kind.WORK)
                    create_channel(admin, str(_("team-chat")), Channel.Kind.TALK)
        except forms.ValidationError as refusal:
            self.add_error(None, refusal)
            return None
        return admin
