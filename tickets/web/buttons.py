"""A card's buttons. They answer with nothing, since the card changes through the live feed."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from channels_app.accounts.access import access_member
from channels_app.accounts.models import Member
from tickets.steering.decisions import Answer, answer_decision
from tickets.steering.settings import change_workspace_policy

View = Callable[..., HttpResponse]


def refusing_in_words(view: View) -> View:
    """A refusal comes back as plain text, for a toast."""

    @wraps(view)
    def wrapped(request: HttpRequest, **address: Any) -> HttpResponse:
        try:
            return view(request, **address)
        except PermissionDenied as refusal:
            reason, status = str(refusal), 403
        except ValidationError as refusal:
            reason, status = " ".join(refusal.messages), 400
        return HttpResponse(reason, status=status, content_type="text/plain; charset=utf-8")

    return wrapped


@require_POST
@refusing_in_words
def press(
    request: HttpRequest, row_id: int, action: Callable[[Member, int], object]
) -> HttpResponse:
    action(access_member(request), row_id)
    return HttpResponse(status=204)


@require_POST
@refusing_in_words
def decide(request: HttpRequest, decision_id: int) -> HttpResponse:
    def lines(name: str) -> list[str] | None:
        typed = request.POST.get(name)
        return None if typed is None else [line for line in typed.splitlines() if line.strip()]

    answer = Answer(request.POST.get("choice", ""), lines("steps"), lines("criteria"))
    answer_decision(access_member(request), decision_id, answer)
    return HttpResponse(status=204)


@require_POST
@refusing_in_words
def pause(request: HttpRequest) -> HttpResponse:
    change_workspace_policy(access_member(request), paused=request.POST.get("paused") == "true")
    return HttpResponse(status=204, headers={"HX-Refresh": "true"})
