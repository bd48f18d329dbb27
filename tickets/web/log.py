from django.db.models import Case, Q, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from channels_app.accounts.access import access_member
from tickets.lifecycle.access import access_ticket
from tickets.runs.models import Run, RunEvent

LOG_PAGE = 100


def log(request: HttpRequest, ticket_id: int, before: int | None = None) -> HttpResponse:
    ticket = access_ticket(access_member(request), ticket_id)
    runs = Run.objects.filter(Q(ticket=ticket) | Q(ticket__in=ticket.children.all()))
    events = RunEvent.objects.filter(run__in=runs).exclude(kind=RunEvent.Kind.CALL)
    events = events.annotate(
        child=Case(When(run__ticket__parent=ticket, then="run__ticket__title"))
    )
    if before:
        events = events.filter(id__lt=before)
    newest = list(events.order_by("-id")[: LOG_PAGE + 1])
    lines = newest[:LOG_PAGE][::-1]
    earlier = len(newest) > LOG_PAGE and reverse("ticket_log", args=[ticket.id, lines[0].id])
    return render(request, "tickets/log.html", {"lines": lines, "earlier_url": earlier or None})
