from collections.abc import Iterable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from channels_app.accounts.access import access_member
from channels_app.accounts.addresses import shareable_url, works_only_here
from tickets.sharing import actions
from tickets.sharing.models import Share
from tickets.web.buttons import refusing_in_words
from tickets.web.files.editing import MAX_PATHS_SHOWN

MAX_LINKS_SHOWN = 10


@refusing_in_words
def share(request: HttpRequest, round_id: int) -> HttpResponse:
    member = access_member(request)
    round = actions.access_result(member, round_id)
    actions.require_sharer(member, round)
    shares = actions.shares_for(member).filter(
        round__ticket=round.ticket, round__number__lte=round.number
    )
    paths, withheld = actions.paths_to_share(round), actions.withheld_by(shares[:MAX_LINKS_SHOWN])
    if request.method == "POST":
        listed, ticked = paths[: _number(request.POST.get("listed"))], request.POST.getlist("file")
        without = withheld.difference(listed)
        without |= {path for place, path in enumerate(listed) if str(place) not in ticked}
        if "update" in request.GET:
            actions.update_share(member, _number(request.GET["update"]), round.id, without)
        else:
            actions.share_result(member, round.id, _number(request.POST.get("days")), without)
    context = {
        "round": round,
        "is_superseded": round.ticket.rounds.filter(
            number__gt=round.number, result__isnull=False
        ).exists(),
        "choices": [(path, path not in withheld) for path in paths[:MAX_PATHS_SHOWN]],
        "more": max(0, len(paths) - MAX_PATHS_SHOWN),
        "links": links_to(request, shares[:MAX_LINKS_SHOWN]),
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


def _number(given: str | None) -> int:
    return int(given[:18]) if given and given.isdecimal() else 0
