from dataclasses import asdict
from functools import cache
from typing import Any

from django.http import Http404, HttpRequest

from channels_app.accounts.access import access_member, member_of
from channels_app.accounts.models import Workspace
from channels_app.messages.unread import unread_of
from channels_app.rooms.listing import Entry, Listing


def context(request: HttpRequest) -> dict[str, Any]:
    """What `shell/app.html` and `shell/door.html` need, so that no view has to supply it."""
    browser = {"in_kakaotalk": "KAKAOTALK" in request.headers.get("User-Agent", "").upper()}
    member = member_of(request)
    if member is None:
        return {**browser, "demo": cache(Workspace.objects.filter(demo=True).exists)}
    return {
        **browser,
        "member": member,
        "listing": listing_of(request),
        "unread": lambda: [asdict(each) for each in unread_of(member)],
        "demo": member.workspace.demo,
    }


def listing_of(request: HttpRequest) -> Listing:
    """One for a request, shared by its view and the sidebar."""
    listing: Listing = vars(request).setdefault("_listing", Listing(access_member(request)))
    return listing


def access_entry(request: HttpRequest, channel_id: int) -> Entry:
    for entry in listing_of(request).entries:
        if entry.channel.id == channel_id:
            return entry
    raise Http404
