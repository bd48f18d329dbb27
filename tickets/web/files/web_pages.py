"""An agent's web page, live, in an origin of its own.

The `sandbox` directive gives it one that equals no other, so no second host name is needed. It has
no cookies there, so its address carries a signed right to this page and its assets alone.
"""

import mimetypes
import posixpath
import re
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_safe

from channels_app.accounts.models import Member
from tickets.folders.kinds import Kind, kind_of
from tickets.previews.assets import Assets, assets_of
from tickets.previews.decoding import read_text
from tickets.web import downloads
from tickets.web.files.showcases import Showcase, of_member, of_share

SALT = "web page"
LIFETIME_SECONDS = 4 * 3600
MAX_PAGE_BYTES = 20 * 2**20

_DOCTYPE = re.compile(r"\s*<!doctype[^>]*>", re.IGNORECASE)
_FROM_THE_ROOT = re.compile(r"""(\s(?:src|href)=["'])/(?!/)""")


def page_url(showcase: Showcase, path: str, online: bool = False) -> str:
    granted = {"right": showcase.right, "page": path, "online": online}
    return _base(signing.dumps(granted, salt=SALT, compress=True)) + quote(path)


@require_safe
def web_page(request: HttpRequest, token: str, path: str = "") -> HttpResponseBase:
    try:
        granted = signing.loads(token, salt=SALT, max_age=LIFETIME_SECONDS)
    except signing.BadSignature:
        raise Http404 from None
    showcase = _showcase(granted["right"])
    path += "index.html" if path.endswith("/") or not path else ""
    # Only a frame's parent can keep a page from leading the browser elsewhere.
    if request.headers.get("Sec-Fetch-Dest") == "document" or not _assets(token).allow(path):
        raise Http404
    answer: HttpResponseBase
    if kind_of(path) == Kind.PAGE:
        root = _base(token) + quote(posixpath.join(posixpath.dirname(granted["page"]), ""))
        answer = HttpResponse(_html(showcase, path, root))
    else:
        answer = downloads.one_file(showcase.source, path)
        del answer["Content-Disposition"]
        answer["Content-Type"] = mimetypes.guess_type(path)[0] or "application/octet-stream"
    for name, value in _walls(request.build_absolute_uri(_base(token)), granted["online"]).items():
        answer[name] = value
    return answer


def _walls(own_files: str, online: bool) -> dict[str, str]:
    sources = f"{own_files} data: blob: 'unsafe-inline' 'unsafe-eval'" + " https:" * online
    policy = f"sandbox allow-scripts allow-forms allow-modals; default-src {sources}"
    walls = {
        "Content-Security-Policy": f"{policy}; form-action 'none'; object-src 'none'",
        "Access-Control-Allow-Origin": "*",  # to the page, its own modules and fonts are foreign
        "Referrer-Policy": "no-referrer",
        "X-DNS-Prefetch-Control": "off",
        "Cache-Control": "private, no-cache",
    }
    # WebRTC and connection hints are beyond a content security policy.
    return walls if online else walls | {"Connection-Allowlist": "(response-origin)"}


def _html(showcase: Showcase, path: str, root: str) -> str:
    try:
        with showcase.source.open(path) as file:
            text = read.text if (read := read_text(file, MAX_PAGE_BYTES)) else ""
    except FileNotFoundError:
        raise Http404 from None
    text = _FROM_THE_ROOT.sub(lambda found: found[1] + root, text)
    start = doctype.end() if (doctype := _DOCTYPE.match(text)) else 0
    return text[:start] + render_to_string("tickets/files/stand_ins.html") + text[start:]


def _showcase(right: dict[str, Any]) -> Showcase:
    if "key" in right:
        return of_share(right["key"])
    member = get_object_or_404(Member, id=right["member"], is_active=True)
    return of_member(member, right["channel"], right["version"])


@lru_cache(maxsize=16)
def _assets(token: str) -> Assets:
    granted = signing.loads(token, salt=SALT)
    return assets_of(_showcase(granted["right"]).source, granted["page"])


def _base(token: str) -> str:
    return reverse("web_page", args=[token])
