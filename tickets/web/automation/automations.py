"""A channel's Automations pages."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from channels_app.accounts.access import access_member, access_user
from channels_app.accounts.addresses import shareable_url
from channels_app.accounts.models import Member
from channels_app.rooms.access import access_channel
from tickets.automation import actions, schedules
from tickets.automation.again import draft_from
from tickets.automation.models import Automation
from tickets.automation.webhooks import secret_of
from tickets.automation.workflows import workflows_in
from tickets.policy.rules import Rules
from tickets.web.automation.forms import AutomationForm, ScheduleForm
from tickets.web.buttons import refusing_in_words

RUNS_SHOWN = 20


@login_required
def overview(request: HttpRequest, channel_id: int) -> HttpResponse:
    member = access_member(request)
    channel = access_channel(member, channel_id)
    rows = actions.visible_automations(member).filter(channel=channel).order_by("name")
    context = {
        "channel": channel,
        "automations": [(each, schedules.in_words(each), _upcoming(each)[:1]) for each in rows],
        "workflows": workflows_in(channel).values(),
        "may_direct": Rules(channel).may_delegate(member),
    }
    return render(request, "tickets/automation/overview.html", context)


@login_required
def detail(request: HttpRequest, channel_id: int, automation_id: int) -> HttpResponse:
    member = access_member(request)
    automation = _automation(member, channel_id, automation_id)
    channel = automation.channel
    workflow = workflows_in(channel).get(automation.workflow)
    runs = automation.occurrences.select_related("trigger", "ticket").order_by("-id")
    context = {
        "channel": channel,
        "automation": automation,
        "workflow": workflow,
        "files": actions.files_in(channel.id, automation.files),
        "is_outdated": workflow and workflow.id and workflow.script != automation.script,
        "when": schedules.in_words(automation),
        "times": _upcoming(automation),
        "runs": runs[:RUNS_SHOWN],
        "may_direct": Rules(channel).may_delegate(member),
        "webhook": webhook_of(request, automation),
    }
    with timezone.override(access_user(request).zone):
        return render(request, "tickets/automation/automation.html", context)


@login_required
def edit(
    request: HttpRequest,
    channel_id: int,
    automation_id: int | None = None,
    draft: dict[str, Any] | None = None,
) -> HttpResponse:
    member = access_member(request)
    channel = access_channel(member, channel_id)
    if automation_id:
        shown = _automation(member, channel_id, automation_id)
    else:
        zone = str(access_user(request).zone)
        shown = Automation(time_zone=zone, workflow=request.GET.get("workflow", ""))
    form = AutomationForm(request, channel, model_to_dict(shown) | (draft or {}))
    if form.is_valid():
        with form.showing_refusal():
            if automation_id:
                actions.change_automation(member, automation_id, **form.cleaned_data)
            else:
                shown = actions.create_automation(member, channel.id, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("automation", channel.id, shown.id)
    context = {"channel": channel, "form": form, "automation": shown, "is_again": bool(draft)}
    return render(request, "tickets/automation/automation_form.html", context)


@login_required
def again(request: HttpRequest, ticket_id: int) -> HttpResponse:
    try:
        draft = draft_from(access_member(request), ticket_id)
    except ValidationError as refusal:
        messages.error(request, refusal.message)
        return redirect("tasks")
    return edit(request, draft["channel"], draft=draft)


@login_required
def preview(request: HttpRequest) -> HttpResponse:
    """The next times of a schedule that is being filled in."""
    form, times = ScheduleForm(request.GET), []
    if form.is_valid():
        with suppress(ValidationError):
            draft = Automation(**form.cleaned_data)
            schedules.check_schedule(draft)
            times = _upcoming(draft)
    return render(request, "tickets/automation/times.html", {"times": times})


@require_POST
@refusing_in_words
def press(
    request: HttpRequest,
    channel_id: int,
    row_id: int,
    action: Callable[[Member, int], object],
    leaves: bool = False,
) -> HttpResponse:
    action(access_member(request), row_id)
    answer = HttpResponse(status=204)
    if leaves:
        answer["HX-Redirect"] = reverse("automations", args=[channel_id])
    else:
        answer["HX-Refresh"] = "true"
    return answer


@require_POST
@refusing_in_words
def run_now(request: HttpRequest, channel_id: int, automation_id: int) -> HttpResponse:
    """Leads to the run's thread, where it can be watched."""
    ticket = actions.run_automation(access_member(request), automation_id)
    thread = reverse("thread", args=[ticket.channel_id, ticket.thread_id])
    return HttpResponse(status=204, headers={"HX-Redirect": thread})


def webhook_of(request: HttpRequest, automation: Automation) -> dict[str, str | None] | None:
    """Whoever has the secret starts work in the owner's name, so only the owner sees it."""
    if automation.starts != Automation.Start.WEBHOOK:
        return None
    return {
        "url": shareable_url(request, reverse("automation_webhook", args=[automation.id])),
        "secret": secret_of(automation) if automation.owner == access_member(request) else None,
    }


def _automation(member: Member, channel_id: int, automation_id: int) -> Automation:
    visible = actions.visible_automations(member)
    return get_object_or_404(visible, channel=channel_id, id=automation_id)


def _upcoming(automation: Automation) -> list[str]:
    return [schedules.with_zone(each) for each in schedules.upcoming(automation)]
