from collections.abc import Callable

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from channels_app.accounts.access import access_member
from channels_app.accounts.models import Member
from tickets.gateway.engines import EngineForm
from tickets.gateway.models import Engine
from tickets.lifecycle.access import access_ticket
from tickets.runs.models import RunEvent
from tickets.web import downloads

LOG_PAGE = 100


@require_POST
def press(
    request: HttpRequest, ticket_id: int, action: Callable[[Member, int], None]
) -> HttpResponse:
    """A card's button. The card itself changes through the live feed."""
    try:
        action(access_member(request), ticket_id)
    except PermissionDenied as refusal:
        return HttpResponse(str(refusal), status=403, content_type="text/plain; charset=utf-8")
    except ValidationError as refusal:
        reason = " ".join(refusal.messages)
        return HttpResponse(reason, status=400, content_type="text/plain; charset=utf-8")
    return HttpResponse(status=204)


def log(request: HttpRequest, ticket_id: int, before: int | None = None) -> HttpResponse:
    ticket = access_ticket(access_member(request), ticket_id)
    events = RunEvent.objects.filter(run__ticket=ticket).exclude(kind=RunEvent.Kind.CALL)
    if before:
        events = events.filter(id__lt=before)
    newest = list(events.order_by("-id")[: LOG_PAGE + 1])
    lines = newest[:LOG_PAGE][::-1]
    earlier = len(newest) > LOG_PAGE and reverse("ticket_log", args=[ticket.id, lines[0].id])
    return render(request, "tickets/log.html", {"lines": lines, "earlier_url": earlier or None})


@login_required
def saved_file(request: HttpRequest, channel_id: int, blob: str, name: str) -> HttpResponseBase:
    return downloads.saved_file(access_member(request), channel_id, blob, name)


@login_required
@sensitive_post_parameters("api_key")
def engine_settings(request: HttpRequest) -> HttpResponse:
    member = access_member(request)
    if not member.is_admin:
        raise Http404
    saved = Engine.objects.filter(workspace_id=member.workspace_id).first()
    form = EngineForm(request.POST or None, saved=saved)
    if form.is_valid():
        form.save(member.workspace_id)
        messages.success(request, _("The engine answered, and its settings are saved."))
        return redirect("engine_settings")
    context = {"form": form, "has_key": bool(saved and saved.key())}
    return render(request, "tickets/engine.html", context)
