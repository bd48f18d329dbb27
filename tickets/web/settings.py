"""The pages on which people change the engine and the agent's rules."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from channels_app.accounts.access import access_admin, access_member
from channels_app.forms import ActionForm
from channels_app.rooms.access import access_channel
from tickets.gateway.engines import EngineForm
from tickets.gateway.ledger import charged_this_month
from tickets.gateway.models import Engine
from tickets.lifecycle.history import audit
from tickets.policy.rules import Rules, workspace_policy
from tickets.steering.settings import TEAM_FIELDS, change_channel_policy, change_workspace_policy


class PolicyForm(ActionForm):
    """Sends only what its reader changed, so it never undoes what the agent noted meanwhile."""

    def __init__(self, request: HttpRequest, policy: Model, blank: str) -> None:
        super().__init__(request.POST or None, initial=forms.model_to_dict(policy))
        self.fields = forms.fields_for_model(
            type(policy), exclude=["workspace", "channel", "paused"]
        )
        for field in self.fields.values():
            field.show_hidden_initial = True
            if isinstance(field, forms.ChoiceField):
                choices: Any = field.choices
                field.choices = [(value, label if value else blank) for value, label in choices]
            if isinstance(field.widget, forms.Textarea):
                field.widget.attrs["rows"] = 5

    def apply(self, action: Callable[..., None]) -> bool:
        if self.is_valid():
            with self.showing_refusal():
                action(**{name: self.cleaned_data[name] for name in self.changed_data})
                return True
        return False


@login_required
@sensitive_post_parameters("api_key")
def engine_settings(request: HttpRequest) -> HttpResponse:
    admin = access_admin(request)
    saved = Engine.objects.filter(workspace_id=admin.workspace_id).first()
    form = EngineForm(request.POST or None, saved=saved)
    if form.is_valid():
        form.save(admin.workspace_id)
        audit(admin, "engine_changed", None, **dict.fromkeys(form.changed_data, ""))
        messages.success(request, _("The engine answered, and its settings are saved."))
        return redirect("engine_settings")
    context = {"form": form, "has_key": bool(saved and saved.key())}
    return render(request, "tickets/engine.html", context)


@login_required
def agent_settings(request: HttpRequest) -> HttpResponse:
    admin = access_admin(request)
    policy = workspace_policy(admin.workspace_id)
    form = PolicyForm(request, policy, blank=_("The engine's default"))
    if form.apply(partial(change_workspace_policy, admin)):
        messages.success(request, _("Saved."))
        return redirect("agent_settings")
    used = sum(charged_this_month(admin.workspace_id).values())
    context = {"form": form, "policy": policy, "used": used}
    return render(request, "tickets/agent_settings.html", context)


@login_required
def channel_agent(request: HttpRequest, channel_id: int) -> HttpResponse:
    member = access_member(request)
    rules = Rules(access_channel(member, channel_id))
    may_edit = rules.may_delegate(member)
    form = PolicyForm(request, rules.channel, blank=_("As in the workspace"))
    for name, field in form.fields.items():
        field.disabled = not may_edit or not (member.is_admin or name in TEAM_FIELDS)
    # A field that is not on the page must not read as emptied.
    form.fields["listening"].disabled |= rules.of.is_work
    form.fields["web_open"].disabled |= rules.workspace.web != "ask"
    if form.apply(partial(change_channel_policy, member, channel_id)):
        messages.success(request, _("Saved."))
        return redirect("channel_agent", channel_id)
    context = {"form": form, "channel": rules.of, "may_edit": may_edit, "web": rules.workspace.web}
    return render(request, "tickets/channel_agent.html", context)
