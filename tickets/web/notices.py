"""What stands in the agent's way, shown above every screen while it does."""

from functools import cache
from http import HTTPStatus
from typing import Any

from django.db.models import Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from channels_app.accounts.access import member_of
from channels_app.accounts.models import Member
from tickets.gateway.models import ModelCall
from tickets.policy.rules import workspace_policy
from tickets.runs.models import Run, RunnerHost
from tickets.steering.decisions import decisions_for


def context(request: HttpRequest) -> dict[str, Any]:
    member = member_of(request)
    if member is None:
        return {}
    return {
        "notices": cache(lambda: _notices(member)),
        "needs_you": cache(lambda: len(decisions_for(member))),
    }


def _notices(member: Member) -> list[dict[str, str]]:
    notices = []
    if workspace_policy(member.workspace_id).paused:
        text = _("An admin has paused all agents. Requests wait, and nothing is lost.")
        notices.append({"text": text, "url": reverse("agent_settings") if member.is_admin else ""})
    hosts = RunnerHost.objects.alive()
    if broken := hosts.exclude(problem="").first():
        text = _("Chat works, but the agent cannot: its sandbox does not start on this server.")
        advice = _("Run this on the server:") if broken.fix else broken.problem
        fix = broken.fix
        if not member.is_admin:
            advice, fix = _("An admin can see how to mend it."), ""
        notices.append({"text": f"{text} {advice}", "fix": fix})
    if member.is_admin:
        if _key_is_refused(member.workspace_id):
            text = _("The model service refuses the saved API key, so every task fails.")
            notices.append({"text": text, "url": reverse("engine_settings")})
        runs = Run.objects.open().filter(channel__workspace_id=member.workspace_id)
        if stuck := runs.filter(round__unconfirmed=True).first():
            text = _(
                "A task on %(host)s cannot be confirmed as ended, so its channel waits. "
                "Start AXIT's runner on that machine again."
            )
            notices.append({"text": text % {"host": stuck.host}})
    return notices


def _key_is_refused(workspace_id: int) -> bool:
    """By the latest answer. A key that failed its test was never saved."""
    answered = ModelCall.objects.filter(workspace_id=workspace_id).exclude(status=None)
    with_saved_key = answered.filter(~Q(role=ModelCall.Role.SETUP) | Q(status=HTTPStatus.OK))
    latest = with_saved_key.order_by("-started_at").values_list("status", flat=True).first()
    return latest == HTTPStatus.UNAUTHORIZED
