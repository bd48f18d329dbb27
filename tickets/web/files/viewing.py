"""Looking at one file, as a member or through a share."""

import posixpath
from typing import Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from channels_app.accounts.access import access_member
from channels_app.downloads import download
from tickets.folders.kinds import Kind, kind_of
from tickets.policy.models import WorkspacePolicy
from tickets.policy.rules import Rules
from tickets.previews.making import picture_of
from tickets.previews.sources import NOW
from tickets.web import downloads
from tickets.web.files.browser import trail_to
from tickets.web.files.showcases import of_share, showcase_for
from tickets.web.files.showing import showing

MAX_SHARED_FILES_LISTED = 200


def view(request: HttpRequest, path: str = "", **address: Any) -> HttpResponse:
    if "key" in address:
        return _shared(request, address["key"], path)
    if not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    showcase = showcase_for(request, **address)
    rules = Rules(showcase.channel)
    may_edit = rules.may_delegate(access_member(request))
    may_go_online = may_edit and rules.workspace.web == WorkspacePolicy.Web.ASK
    online = may_go_online and request.method == "POST"  # so that no link can switch it on
    context = {
        **showing(showcase, path, as_code="code" in request.GET, online=online),
        "channel": showcase.channel,
        "trail": trail_to(showcase.channel.id, posixpath.dirname(path)),
        "is_now": address["version"] == NOW,
        "is_in_folder": address["version"][0] not in "rm",
        "may_edit": may_edit,
        "may_go_online": may_go_online,
        "online": online,
        "max_bytes": settings.MAX_UPLOAD_BYTES,
    }
    return render(request, "tickets/files/viewer.html", context)


def glance(request: HttpRequest, path: str, **address: Any) -> HttpResponse:
    """The top of a file, for a card."""
    showcase = showcase_for(request, **address)
    try:
        context = showing(showcase, path, brief=True)
    except Http404:
        context = {"preview": {"form": "gone"}}
    return render(request, "tickets/files/preview.html", context)


def save(request: HttpRequest, path: str, **address: Any) -> HttpResponseBase:
    return downloads.one_file(showcase_for(request, **address).source, path)


def save_all(request: HttpRequest, path: str = "", **address: Any) -> HttpResponseBase:
    showcase = showcase_for(request, **address)
    name = "result" if showcase.share else showcase.channel.name or "files"
    return downloads.zipped(showcase.source, path, name)


def picture(request: HttpRequest, number: int, path: str, **address: Any) -> HttpResponseBase:
    """Drawn by AXIT. A drawing goes as it is, to an <img>, where it can run nothing."""
    source = showcase_for(request, **address).source
    is_drawing = kind_of(path) == Kind.DRAWING
    try:
        file = source.open(path) if is_drawing else picture_of(source, path, number).open("rb")
    except FileNotFoundError:
        raise Http404 from None
    answer = download(file, posixpath.basename(path) + ("" if is_drawing else ".webp"))
    answer["Content-Type"] = "image/svg+xml" if is_drawing else "image/webp"
    answer["Content-Security-Policy"] = (
        "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    )
    return answer


def _shared(request: HttpRequest, key: str, path: str) -> HttpResponse:
    try:
        showcase = of_share(key)
    except Http404:
        return render(request, "tickets/files/share_ended.html", status=404)
    paths = list(showcase.source.paths())
    path = path or next(iter(paths), "")
    context = {
        **(showing(showcase, path) if path else {}),
        "share": showcase.share,
        "files": [(each, showcase.url("view", each)) for each in paths[:MAX_SHARED_FILES_LISTED]],
        "zip_url": showcase.url("zip", ""),
    }
    answer = render(request, "tickets/files/shared.html", context)
    answer["X-Robots-Tag"] = "noindex"
    add_never_cache_headers(answer)
    return answer
