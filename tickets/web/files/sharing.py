from collections.abc import Iterable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from channels_app.accounts.access import access_member
from channels_app.accounts.addresses import shareable_url, works_only_here
from tickets.lifecycle.result import delivery_of
from tickets.sharing import actions
from tickets.sharing.models import Share
from tickets.web.files.editing import MAX_PATHS_SHOWN, refusing_in_words


@refusing_in_words
def share(request: HttpRequest, round_id: int) -> HttpResponse:
    member = access_member(request)
    round = actions.access_result(member, round_id)
    actions.require_sharer(member, round)
    if request.method == "POST":
        days = request.POST.get("days", "")[:4]
        actions.share_result(member, round.id, int(days) if days.isdecimal() else 0)
    paths = actions.paths_to_share(round, delivery_of(round))
    context = {
        "paths": paths[:MAX_PATHS_SHOWN],
        "more": max(0, len(paths) - MAX_PATHS_SHOWN),
        "links": links_to(request, actions.shares_for(member).filter(round=round)[:20]),
        "only_here": works_only_here(shareable_url(request, "/")),
        "may_edit": True,
    }
    return render(request, "tickets/files/dialogs/share.html", context)


@require_POST
@refusing_in_words
def revoke(request: HttpRequest, share_id: int) -> HttpResponse:
    actions.revoke_share(access_member(request), share_id)
    return HttpResponse()


def link_to(request: HttpRequest, share: Share) -> str:
    return shareable_url(request, reverse("shared", args=[share.key]))


def links_to(request: HttpRequest, shares: Iterable[Share]) -> list[tuple[Share, str]]:
    return [(share, link_to(request, share)) for share in shares]
