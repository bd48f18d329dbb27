from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from channels_app.accounts.access import access_member, known_members, visible_members
from channels_app.accounts.models import Member
from channels_app.rooms.access import visible_channels
from channels_app.rooms.models import Channel
from channels_app.search.api import QuerySerializer
from channels_app.search.excerpts import excerpt
from channels_app.search.finding import PAGE_SIZE, Query, search
from channels_app.search.terms import fold

SUGGESTIONS = 6


@login_required
def results(request: HttpRequest) -> HttpResponse:
    member = access_member(request)
    context = _matches(request, member, PAGE_SIZE) | {
        "places": _named_channels(member),
        "people": known_members(member).order_by("id"),
    }
    return render(request, "search/results.html", context)


@login_required
def suggestions(request: HttpRequest) -> HttpResponse:
    """What the quick switcher offers for the words typed so far."""
    member = access_member(request)
    typed = fold(request.GET.get("q", "")).strip().lstrip("#@")
    places = [each for each in _named_channels(member) if typed in fold(each.name)]
    places.sort(key=lambda each: not fold(each.name).startswith(typed))
    people = visible_members(member).filter(is_bot=False).exclude(id=member.id).order_by("id")
    named = [each for each in people if typed in fold(f"{each.name} {each.username}")]
    context = {"places": places[:SUGGESTIONS], "people": named[:SUGGESTIONS]}
    return render(request, "search/suggestions.html", context | _matches(request, member, 3))


def _named_channels(member: Member) -> list[Channel]:
    return list(visible_channels(member).exclude(kind=Channel.Kind.DIRECT))


def _matches(request: HttpRequest, member: Member, limit: int) -> dict[str, Any]:
    given = QuerySerializer(data=request.GET)
    if not given.is_valid():
        return {"faults": [reason for each in given.errors.values() for reason in each]}
    query = Query(**given.validated_data)
    found = search(member, query, limit)
    return {
        "query": query,
        "is_asked": query != Query(),
        "matches": [(each, excerpt(each, query.q)) for each in found.messages],
        "next_before": found.next_before,
    }
