from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from channels_app.accounts.access import access_member
from tickets.lifecycle.access import access_ticket
from tickets.runs.models import RunEvent
from tickets.web import downloads

LOG_PAGE = 100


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
