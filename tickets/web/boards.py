"""Needs you, and Tasks. Both fetch themselves again when a ticket changes."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.vary import vary_on_headers

from channels_app.accounts.access import access_member, known_members
from channels_app.accounts.models import Member
from channels_app.forms import LongSelect
from channels_app.rooms.access import visible_channels
from tickets.lifecycle.access import visible_tickets
from tickets.lifecycle.card import title_of
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.states import AT_WORK, RETRIABLE, State
from tickets.planning.models import Observation
from tickets.steering.decisions import decisions_for
from tickets.steering.observations import visible_observations

COLUMN_LENGTH = 50
ENDED_LENGTH = 20
COLUMNS = (
    (_("Waiting"), (State.WAITING,), "id", COLUMN_LENGTH),
    (_("Working"), (State.PLANNING, *AT_WORK), "id", COLUMN_LENGTH),
    (_("Did not finish"), RETRIABLE, "-id", ENDED_LENGTH),
    (_("Done"), (State.DONE,), "-id", ENDED_LENGTH),
)


class TaskFilter(forms.Form):
    q = forms.CharField(label=_("Find a task"), required=False, widget=forms.SearchInput)
    channel = forms.TypedChoiceField(
        label=_("Channel"), required=False, coerce=int, widget=LongSelect
    )
    person = forms.TypedChoiceField(
        label=_("Asked by"), required=False, coerce=int, widget=LongSelect
    )

    def __init__(self, request: HttpRequest, member: Member) -> None:
        super().__init__(request.GET)
        channels = visible_channels(member).exclude(name="").values_list("id", "name")
        requesters = known_members(member).filter(
            id__in=visible_tickets(member).values("requester")
        )
        people = [(each.id, each.name) for each in requesters.order_by("user__name")]
        for name, choices in (
            ("channel", [("", _("All channels")), *channels]),
            ("person", [("", _("Everyone")), *people]),
        ):
            field = self.fields[name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = choices

    def narrow(self, tickets: QuerySet[Ticket]) -> QuerySet[Ticket]:
        if not self.is_valid():
            return tickets.none()
        names = {"q": "title__icontains", "channel": "channel", "person": "requester"}
        return tickets.filter(
            **{names[name]: each for name, each in self.cleaned_data.items() if each}
        )


@login_required
def needs_you(request: HttpRequest) -> HttpResponse:
    member = access_member(request)
    observed = visible_observations(member).filter(state=Observation.State.OPEN).order_by("-id")
    latest = observed.select_related("ticket__channel", "ticket__requester__user")[:COLUMN_LENGTH]
    context = {
        "decisions": [(each, title_of(each.ticket)) for each in decisions_for(member)],
        "observed": [each for each in latest if each.ticket.rules.may_delegate(member)],
    }
    return render(request, "tickets/needs_you.html", context)


def needs_you_count(request: HttpRequest) -> HttpResponse:
    count = len(decisions_for(access_member(request)))
    return render(request, "tickets/shell/count.html", {"needs_you": count})


@login_required
@vary_on_headers("HX-Request")
def tasks(request: HttpRequest) -> HttpResponse:
    member = access_member(request)
    form = TaskFilter(request, member)
    tickets = form.narrow(visible_tickets(member))
    counts = dict(tickets.values_list("state").annotate(Count("id")))
    rows = tickets.select_related("channel", "requester__user").prefetch_related("steps")
    columns = [
        {
            "name": name,
            "count": sum(counts.get(state, 0) for state in states),
            "tickets": [
                (each, title_of(each), sum(step.state == "done" for step in each.steps.all()))
                for each in rows.filter(state__in=states).order_by(order)[:length]
            ],
        }
        for name, states, order, length in COLUMNS
    ]
    page = "tickets/board.html" if "HX-Request" in request.headers else "tickets/tasks.html"
    return render(request, page, {"form": form, "columns": columns, "any": counts})
