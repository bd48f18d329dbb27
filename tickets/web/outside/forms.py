from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest
from django.utils.html import format_html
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
        # GitHub shows a token once, so a slip in another field must not lose it.
        widget=forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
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
        else:
            self.fields["token"].help_text = _token_advice()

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


def _token_advice() -> str:
    site = Repository(api_url=settings.GITHUB_API_URL).site
    return format_html(
        '{} <a href="{}" target="_blank" rel="noopener noreferrer">{}</a>',
        _(
            "A classic token with the scope “repo”, best of an account that only AXIT uses. "
            "It is never shown again, and the agent never sees it."
        ),
        f"{site}/settings/tokens/new?scopes=repo&description=AXIT",
        _("Make one on GitHub"),
    )
