from collections.abc import Iterable
from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from channels_app.accounts.invites import DEFAULT_DAYS
from channels_app.accounts.models import Member
from channels_app.accounts.time_zone_select import TimeZoneSelect
from channels_app.forms import ActionForm
from channels_app.rooms.models import Channel


def _username(help_text: StrOrPromise = "", **attributes: Any) -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "username", "autocapitalize": "none", **attributes})
    return forms.CharField(label=_("Username"), help_text=help_text, widget=widget)


def _password(label: StrOrPromise, which: str, help_text: StrOrPromise = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": f"{which}-password"})
    return forms.CharField(label=label, help_text=help_text, strip=False, widget=widget)


def _role() -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Role"),
        help_text=_(
            "Members can give the agent work. Admins also manage people and settings. "
            "Guests see only the channels they are added to."
        ),
        choices=Member.Role.choices,
        initial=Member.Role.MEMBER,
        widget=forms.RadioSelect,
    )


class SignInForm(ActionForm):
    username = _username(autofocus=True)
    password = _password(_("Password"), "current")


class SignUpForm(ActionForm):
    name = forms.CharField(label=_("Name"), widget=forms.TextInput({"autocomplete": "name"}))
    username = _username(_("For signing in and for mentions. No spaces."))
    password = _password(_("Password"), "new", _("At least 8 characters."))
    # Someone whose username was taken need not type it on a phone again.
    password.widget.render_value = True


class NewPasswordForm(ActionForm):
    password = _password(_("New password"), "new", _("At least 8 characters."))


class PasswordForm(NewPasswordForm):
    current_password = _password(_("Current password"), "current")
    field_order = ["current_password"]


class MemberForm(ActionForm):
    name = forms.CharField(label=_("Name"), required=False)
    username = _username(autocomplete="off")
    password = _password(
        _("Password"), "new", _("At least 8 characters. Tell it to them yourself: no mail is sent.")
    )
    role = _role()


class StandingForm(ActionForm):
    role = _role()
    is_active = forms.NullBooleanField(widget=forms.HiddenInput)


class LinkForm(ActionForm):
    channels = forms.TypedMultipleChoiceField(
        label=_("Add them to these channels"),
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    days = forms.TypedChoiceField(
        label=_("The link works for"),
        coerce=int,
        choices=[(1, _("A day")), (7, _("A week")), (30, _("A month"))],
        initial=DEFAULT_DAYS,
        widget=forms.RadioSelect,
    )

    def __init__(self, data: Any, channels: Iterable[Channel], **options: Any) -> None:
        super().__init__(data, **options)
        if choices := [(each.id, each.name) for each in channels]:
            self.fields["channels"].choices = choices  # type: ignore[attr-defined]
        else:
            del self.fields["channels"]


class InviteForm(LinkForm):
    role = _role()
    field_order = ["role"]


class TeamsForm(LinkForm):
    teams = forms.CharField(
        label=_("Team names"),
        help_text=_("One a line. You can paste a column from a spreadsheet."),
        widget=forms.Textarea({"rows": 6, "placeholder": _("Team 1")}),
    )
    channels_each = forms.TypedChoiceField(
        label=_("Work channels for each team"),
        help_text=_(
            "A channel does one task at a time. With two, a team can start the next while it waits."
        ),
        coerce=int,
        choices=[(count, count) for count in (1, 2, 3)],
        initial=2,
        widget=forms.RadioSelect,
    )
    field_order = ["teams", "channels_each"]

    def clean_teams(self) -> list[str]:
        return [name for line in self.cleaned_data["teams"].splitlines() if (name := line.strip())]


class ProfileForm(ActionForm):
    name = forms.CharField(label=_("Name"), required=False)
    title = forms.CharField(
        label=_("What you do"), help_text=_("Shown beside your name in lists."), required=False
    )
    language = forms.ChoiceField(
        label=_("Language"),
        choices=[("", _("As the workspace")), *settings.LANGUAGES],
        required=False,
    )
    time_zone = forms.CharField(label=_("Time zone"), widget=TimeZoneSelect, required=False)


class TokenForm(ActionForm):
    name = forms.CharField(label=_("What will use it?"))


class WorkspaceForm(ActionForm):
    name = forms.CharField(label=_("Workspace name"))
    language = forms.ChoiceField(
        label=_("Language"),
        help_text=_("For everyone who has not chosen their own."),
        choices=settings.LANGUAGES,
        widget=forms.RadioSelect,
    )
