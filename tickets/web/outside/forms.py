from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from channels_app.forms import ActionForm
from tickets.github.models import Repository
from tickets.proposals.kinds import KINDS, rule_for
from tickets.proposals.models import Type, WritePolicy
from tickets.proposals.steering import MAX_CAP

_VERBATIM = {"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}


class RepositoryForm(ActionForm):
    name = forms.CharField(
        label=_("Repository"),
        max_length=700,
        widget=forms.TextInput({"placeholder": "acme/website", **_VERBATIM}),
    )
    token = forms.CharField(
        label=_("Access token"),
        help_text=_(
            "Best from an account of its own, limited to this repository, with write access to "
            "contents, issues and pull requests. It is never shown again, and the agent never "
            "sees it."
        ),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    logins = forms.CharField(
        label=_("Who may give AXIT work from GitHub"),
        help_text=_(
            "GitHub usernames, with spaces or commas. They can have AXIT work on this channel's "
            "folder, and read its answers. What anyone else writes is only context."
        ),
        required=False,
        widget=forms.TextInput(_VERBATIM),
    )

    def __init__(self, request: HttpRequest, saved: Repository | None) -> None:
        initial = {"name": saved.name, "logins": ", ".join(saved.logins)} if saved else {}
        super().__init__(request.POST or None, initial=initial)
        if saved and saved.token:
            self.fields["token"].required = False
            self.fields["token"].help_text = _("Leave it empty to keep the saved one.")

    def clean_logins(self) -> list[str]:
        return str(self.cleaned_data["logins"]).replace(",", " ").split()


class WritePolicyForm(ActionForm):
    def __init__(self, request: HttpRequest, policy: WritePolicy) -> None:
        super().__init__(request.POST or None, initial=forms.model_to_dict(policy))
        self.fields = forms.fields_for_model(WritePolicy, exclude=["channel", "rules"])
        self.plain = list(self.fields)
        for name, kind in KINDS.items():
            rule, label = rule_for(policy, name), Type(name).label
            self.fields[f"{name}_mode"] = forms.ChoiceField(
                label=label,
                choices=[(each, each.label) for each in kind.modes],
                initial=rule["mode"],
            )
            self.fields[f"{name}_cap"] = forms.IntegerField(
                min_value=1, max_value=MAX_CAP, initial=rule["cap"]
            )

    def rules(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"{name}_mode"], self[f"{name}_cap"]) for name in KINDS]

    def changes(self) -> dict[str, Any]:
        given = self.cleaned_data
        rules = {
            name: {"mode": given[f"{name}_mode"], "cap": given[f"{name}_cap"]}
            for name in KINDS
            if {f"{name}_mode", f"{name}_cap"} & set(self.changed_data)
        }
        return {name: given[name] for name in self.plain} | {"rules": rules}


class WebhookForm(ActionForm):
    name = forms.CharField(label=_("Name"), max_length=60)
    url = forms.CharField(
        label=_("Address"),
        max_length=2000,
        widget=forms.URLInput({"placeholder": "https://", **_VERBATIM}),
    )
    purpose = forms.CharField(
        label=_("What it is for"),
        help_text=_("AXIT reads this, so say when to call it and what data it expects."),
        max_length=500,
        required=False,
    )
