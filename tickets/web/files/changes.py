"""What a ticket or one revision did to the folder, and what its reviewer was given."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from channels_app.accounts.access import access_member
from channels_app.accounts.models import Member
from channels_app.rooms.access import visible_channels
from tickets.edits.undoing import access_revision, is_undone, runs_of
from tickets.folders.addresses import file_url, version_url
from tickets.folders.kinds import Kind, kind_of
from tickets.folders.models import Change, Revision
from tickets.folders.revisions import Stretch, stretches_of
from tickets.judges.models import Judgement
from tickets.lifecycle.access import access_ticket
from tickets.lifecycle.delivery import revisions_of
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.states import OPEN
from tickets.policy.rules import Rules
from tickets.previews.diffs import diff_of

FILES_A_PAGE = 100
MAX_REVIEWS_SHOWN = 10


@login_required
def of_ticket(request: HttpRequest, ticket_id: int) -> HttpResponse:
    ticket = access_ticket(access_member(request), ticket_id)
    posted = ticket.rounds.exclude(result=None).order_by("number")
    results = [each for each in posted if revisions_of(each).exists()]
    results = results if len(results) > 1 else []
    round = next((each for each in results if str(each.id) == request.GET.get("result")), None)
    runs = runs_of(ticket, round)
    context = {
        "ticket": ticket,
        "about": ticket,
        "channel": ticket.channel,
        "left_out": ticket.left_out if ticket.writes else [],
        "undone": is_undone(runs),
        "results": results,
        "round": round,
        "is_fixed": ticket.state in OPEN or round not in (None, ticket.round),
    }
    return _page(request, runs, context)


@login_required
def of_revision(request: HttpRequest, revision_id: int) -> HttpResponse:
    revision = access_revision(access_member(request), revision_id)
    context = {
        "revision": revision,
        "about": revision.ticket,
        "channel": revision.channel,
        "undone": revision.undone_by_id,
    }
    return _page(request, Revision.objects.filter(id=revision.id), context)


def diff(request: HttpRequest, change_id: int, last_id: int) -> HttpResponse:
    stretch = access_stretch(access_member(request), change_id, last_id)
    change, channel_id = stretch.change, stretch.last.revision.channel_id
    sides = {
        "before": change.old_blob and f"c{stretch.first.revision.before_id}",
        "after": change.blob and f"c{stretch.last.revision.after_id}",
    }
    context: dict[str, Any] = {
        side: {
            way.partition("/")[0]: file_url(version_url(channel_id, version), way, change.path)
            for way in ("view", "picture/0")
        }
        for side, version in sides.items()
        if version
    }
    context["is_picture"] = bool(context) and kind_of(change.path) in (Kind.PICTURE, Kind.DRAWING)
    context["forgotten"] = stretch.first.revision.forgotten
    if not (context["forgotten"] or context["is_picture"]):
        context["diff"] = diff_of(channel_id, change)
    return render(request, "tickets/files/diff.html", context)


@login_required
def evidence(request: HttpRequest, ticket_id: int) -> HttpResponse:
    ticket = access_ticket(access_member(request), ticket_id)
    reviews = reviews_of(ticket).order_by("-id")[:MAX_REVIEWS_SHOWN]
    context = {"ticket": ticket, "channel": ticket.channel, "reviews": reviews}
    return render(request, "tickets/files/evidence.html", context)


def reviews_of(ticket: Ticket) -> QuerySet[Judgement]:
    return ticket.judgements.filter(judge=Judgement.Judge.REVIEWER)


def access_stretch(member: Member, first_id: int, last_id: int) -> Stretch:
    visible = Change.objects.filter(revision__channel__in=visible_channels(member))
    first = get_object_or_404(visible, id=first_id)
    same_file = visible.filter(revision__channel=first.revision.channel_id, path=first.path)
    return Stretch(first, get_object_or_404(same_file, id=last_id, id__gte=first_id))


def _page(
    request: HttpRequest, revisions: QuerySet[Revision], context: dict[str, Any]
) -> HttpResponse:
    page = Paginator(stretches_of(revisions), FILES_A_PAGE).get_page(request.GET.get("page"))
    context |= {
        "page": page,
        "rows": [(each, each.change, kind_of(each.last.path)) for each in page],
        "may_edit": Rules(context["channel"]).may_delegate(access_member(request)),
    }
    return render(request, "tickets/files/changes.html", context)
