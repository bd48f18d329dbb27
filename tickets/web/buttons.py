"""A card's buttons. They answer with nothing, since the card changes through the live feed."""

from collections.abc import Callable

from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from channels_app.accounts.access import access_member
from channels_app.accounts.models import Member
from tickets.steering.decisions import Answer, answer_decision
from tickets.steering.settings import change_workspace_policy


@require_POST
def press(
    request: HttpRequest, row_id: int, action: Callable[[Member, int], object]
) -> HttpResponse:
    return pressed(lambda: action(access_member(request), row_id))


@require_POST
def decide(request: HttpRequest, decision_id: int) -> HttpResponse:
    def lines(name: str) -> list[str] | None:
        typed = request.POST.get(name)
        return None if typed is None else [line for line in typed.splitlines() if line.strip()]

    answer = Answer(request.POST.get("choice", ""), lines("steps"), lines("criteria"))
    return pressed(lambda: answer_decision(access_member(request), decision_id, answer))


@require_POST
def pause(request: HttpRequest) -> HttpResponse:
    paused = request.POST.get("paused") == "true"
    answer = pressed(lambda: change_workspace_policy(access_member(request), paused=paused))
    if answer.status_code == 204:
        answer["HX-Refresh"] = "true"
    return answer


def pressed(act: Callable[[], object]) -> HttpResponse:
    """A refusal comes back as plain text, for a toast."""
    try:
        act()
    except PermissionDenied as refusal:
        return HttpResponse(str(refusal), status=403, content_type="text/plain; charset=utf-8")
    except ValidationError as refusal:
        reason = " ".join(refusal.messages)
        return HttpResponse(reason, status=400, content_type="text/plain; charset=utf-8")
    return HttpResponse(status=204)
