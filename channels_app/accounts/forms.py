from django import forms
from django.utils.translation import gettext_lazy as _

from channels_app.accounts.models import Member
from channels_app.forms import ActionForm


class SignInForm(ActionForm):
    username = forms.CharField(
        label=_("Username"),
        widget=forms.TextInput(
            {"autocomplete": "username", "autocapitalize": "none", "autofocus": True}
        ),
    )
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )


class MemberForm(ActionForm):
    name = forms.CharField(label=_("Name"), required=False)
    username = forms.CharField(
        label=_("Username"),
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
    )
    password = forms.CharField(
        label=_("Password"),
        help_text=_("At least 8 characters. Tell it to them yourself: no mail is sent."),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    role = forms.ChoiceField(
        label=_("Role"),
        help_text=_(
            "Members can give the agent work. Admins also manage people and settings. "
            "Guests see only the channels they are added to."
        ),
        choices=Member.Role.choices,
        initial=Member.Role.MEMBER,
        widget=forms.RadioSelect,
    )
