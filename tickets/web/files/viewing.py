"""Looking at one file, as a member or through a share."""

import posixpath
from typing import Any
from urllib.parse import unquote

import nh3
from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from openpyxl.utils import get_column_letter

from channels_app.accounts.access import access_member
from channels_app.downloads import download
from tickets.folders.kinds import Kind, kind_of
from tickets.folders.names import composed
from tickets.policy.models import WorkspacePolicy
from tickets.policy.rules import Rules
from tickets.previews.making import picture_of, preview_of
from tickets.previews.shapes import Preview
from tickets.previews.sources import NOW
from tickets.web import downloads
from tickets.web.files.browser import trail_to
from tickets.web.files.showcases import Showcase, of_share, showcase_for
from tickets.web.files.web_pages import page_url

GLANCE_ROWS = 12
GLANCE_HTML_CHARS = 6000
MAX_SHARED_FILES_LISTED = 200

_TAGS = {
    *("a", "b", "blockquote", "br", "code", "em", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "img"),
    *("li", "ol", "p", "pre", "s", "span", "strong", "sub", "sup", "table", "tbody", "td", "th"),
    *("thead", "tr", "ul"),
}
_CELL = {"colspan", "rowspan"}
_ATTRIBUTES = {"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}, "td": _CELL, "th": _CELL}


def view(request: HttpRequest, path: str = "", **address: Any) -> HttpResponse:
    if "key" in address:
        return _shared(request, of_share(address["key"]), path)
    if not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    showcase = showcase_for(request, **address)
    rules = Rules(showcase.channel)
    may_edit = rules.may_delegate(access_member(request))
    may_go_online = may_edit and rules.workspace.web == WorkspacePolicy.Web.ASK
    online = may_go_online and request.method == "POST"  # so that no link can switch it on
    context = {
        **_shown(showcase, path, as_code="code" in request.GET, online=online),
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
        context = _shown(showcase, path, brief=True)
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


def _shared(request: HttpRequest, showcase: Showcase, path: str) -> HttpResponse:
    paths = list(showcase.source.paths())
    path = path or next(iter(paths), "")
    context = {
        **(_shown(showcase, path) if path else {}),
        "share": showcase.share,
        "files": [(each, showcase.url("view", each)) for each in paths[:MAX_SHARED_FILES_LISTED]],
        "zip_url": showcase.url("zip", ""),
    }
    answer = render(request, "tickets/files/shared.html", context)
    answer["X-Robots-Tag"] = "noindex"
    add_never_cache_headers(answer)
    return answer


def _shown(
    showcase: Showcase, path: str, brief: bool = False, as_code: bool = False, online: bool = False
) -> dict[str, Any]:
    kind = kind_of(path)
    shown: dict[str, Any] = {
        "path": path,
        "name": composed(posixpath.basename(path)),
        "kind": kind,
        "brief": brief,
        "download_url": showcase.url("download", path),
    }
    try:
        showcase.source.mark(path)
        if kind == Kind.PAGE and not as_code:
            return shown | {"page_url": page_url(showcase, path, online)}
        if kind == Kind.DRAWING:
            return shown | {"drawing_url": showcase.url("picture/0", path)}
        preview = preview_of(showcase.source, path)
    except FileNotFoundError:
        raise Http404 from None
    if brief:
        preview.html, preview.pictures = preview.html[:GLANCE_HTML_CHARS], preview.pictures[:1]
        preview.sheets = preview.sheets[:1]
        for sheet in preview.sheets:
            sheet.rows = sheet.rows[:GLANCE_ROWS]
    widths = (len(sheet.rows[0].cells) if sheet.rows else 0 for sheet in preview.sheets)
    letters = ([get_column_letter(n + 1) for n in range(width)] for width in widths)
    return shown | {
        "preview": preview,
        "html": _safe_html(showcase, path, preview),
        "sheets": list(zip(preview.sheets, letters, strict=True)),
        "pictures": [
            (showcase.url(f"picture/{number}", path), *size)
            for number, size in enumerate(preview.pictures)
        ],
    }


def _safe_html(showcase: Showcase, path: str, preview: Preview) -> str:
    """Pictures come only from the document itself or from its folder."""
    if preview.form == "code":
        return nh3.clean(preview.html, tags={"span"}, attributes={"span": {"class"}})

    def redirect(_tag: str, name: str, value: str) -> str | None:
        if name not in ("src", "href") or (name == "href" and ":" in value):
            return value
        if name == "src" and value[:1] == "#" and value[1:].isdecimal():
            return showcase.url(f"picture/{value[1:]}", path)
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(value)))
        if ":" in value or "#" in value or beside.startswith(("..", "/")):
            return None
        return showcase.url("picture/0" if name == "src" else "view", beside)

    return nh3.clean(
        preview.html,
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=redirect,
        url_schemes={"http", "https", "mailto"},
    )
