"""The pages of a channel's folder: its files, its history and its shared links."""

from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from channels_app.accounts.access import access_member
from channels_app.rooms.access import access_channel
from tickets.clock import from_now
from tickets.edits.models import Edit
from tickets.edits.queueing import waiting_edits
from tickets.folders.addresses import file_url, version_url
from tickets.folders.browsing import MAX_FOUND, Item, items_in, items_named
from tickets.folders.history import changes_under, history_of
from tickets.folders.names import composed
from tickets.policy.rules import Rules
from tickets.previews.sources import NOW
from tickets.sharing.actions import shares_for
from tickets.text import storable
from tickets.web.files.sharing import links_to

ITEMS_A_PAGE = 200
REVISIONS_A_PAGE = 30
PATHS_NAMED = 3
MAX_EDITS_SHOWN = 20
REFUSALS_SHOWN_SECONDS = 24 * 3600


@login_required
def files(request: HttpRequest, channel_id: int, path: str = "") -> HttpResponse:
    context, words = _about(request, channel_id, "files"), request.GET.get("q", "").strip()[:200]
    try:
        items = items_named(channel_id, words) if words else items_in(channel_id, path)
    except FileNotFoundError:
        raise Http404 from None
    page = Paginator(items, ITEMS_A_PAGE).get_page(request.GET.get("page"))
    base = version_url(channel_id, NOW)
    # Whoever asked may have left before its turn came. It shows until their next edit.
    mine = Edit.objects.filter(channel_id=channel_id, actor=access_member(request))
    last = mine.filter(asked_at__gt=from_now(-REFUSALS_SHOWN_SECONDS)).order_by("id").last()
    context |= {
        "path": path,
        "words": words,
        "trail": trail_to(channel_id, path),
        "page": page,
        "rows": [(item, *_addresses(channel_id, base, item)) for item in page],
        "found_more": bool(words) and len(items) == MAX_FOUND,
        "zip_url": file_url(base, "zip", path),
        "waiting": waiting_edits(channel_id).exclude(kind=Edit.Kind.TRIM)[:MAX_EDITS_SHOWN],
        "refused": last if last and last.state == Edit.State.REFUSED else None,
        "max_bytes": settings.MAX_UPLOAD_BYTES,
    }
    return render(request, "tickets/files/browser.html", context)


@login_required
def history(request: HttpRequest, channel_id: int) -> HttpResponse:
    context = _about(request, channel_id, "history")
    path = storable(request.GET.get("path", ""), 4096)
    revisions = history_of(channel_id, path).annotate(count=Count("changes"))
    page = Paginator(revisions, REVISIONS_A_PAGE).get_page(request.GET.get("page"))
    changes = changes_under(path).order_by("id")
    rows = [(each, changes.filter(revision=each)[:PATHS_NAMED]) for each in page]
    context |= {"page": page, "rows": rows, "path": path}
    return render(request, "tickets/files/history.html", context)


@login_required
def links(request: HttpRequest, channel_id: int) -> HttpResponse:
    context = _about(request, channel_id, "links")
    shares = shares_for(access_member(request)).filter(round__ticket__channel_id=channel_id)
    page = Paginator(shares, REVISIONS_A_PAGE).get_page(request.GET.get("page"))
    context |= {"page": page, "links": links_to(request, page)}
    return render(request, "tickets/files/links.html", context)


def trail_to(channel_id: int, path: str) -> list[tuple[str, str]]:
    names = path.split("/") if path else []
    return [
        (composed(name), reverse("files", args=[channel_id, "/".join(names[: depth + 1])]))
        for depth, name in enumerate(names)
        if name
    ]


def _about(request: HttpRequest, channel_id: int, tab: str) -> dict[str, Any]:
    member = access_member(request)
    channel = access_channel(member, channel_id)
    may_edit = Rules(channel).may_delegate(member) and not channel.archived_at
    return {"channel": channel, "tab": tab, "may_edit": may_edit}


def _addresses(channel_id: int, base: str, item: Item) -> tuple[str, str]:
    """Where it opens, and where it is saved from."""
    if item.type == "folder":
        return reverse("files", args=[channel_id, item.path]), file_url(base, "zip", item.path)
    if item.type == "file":
        return file_url(base, "view", item.path), file_url(base, "download", item.path)
    return "", ""
