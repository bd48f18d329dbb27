"""A wrong address or a broken proxy is named, with its fix, in place of a vague failure."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

TROUBLE_HEADER = "X-Axit-Trouble"

View = Callable[[HttpRequest], HttpResponse]


def name_trouble(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        return _address_trouble(request) or _header_trouble(request) or get_response(request)

    return middleware


def _address_trouble(request: HttpRequest) -> HttpResponse | None:
    try:
        here = f"{request.scheme}://{request.get_host()}"
    except DisallowedHost:
        scheme = "https" if request.headers.get("X-Forwarded-Proto") == "https" else "http"
        return _unknown_address(request, f"{scheme}://{request.headers.get('Host', '')}")
    # A proxy may hide the address. The browser names it, and says that it is the page's own.
    origin = request.headers.get("Origin", "null")
    own = request.headers.get("Sec-Fetch-Site") == "same-origin"
    if own and origin not in ("null", here, settings.PUBLIC_URL):
        return _unknown_address(request, origin)
    return None


def _unknown_address(request: HttpRequest, address: str) -> HttpResponse:
    return _answer(
        request,
        "host",
        _("AXIT does not know this address"),
        _("If it is the right one, whoever runs this server should restart it with this setting:"),
        f"AXIT_PUBLIC_URL={address[:300]}",
    )


def _header_trouble(request: HttpRequest) -> HttpResponse | None:
    public = request.get_host() == urlsplit(settings.PUBLIC_URL).netloc
    proxied = public or "X-Forwarded-For" in request.headers
    if settings.SECURE_PROXY_SSL_HEADER and proxied and not request.is_secure():
        return _answer(
            request,
            "scheme",
            _("This connection is not marked as secure"),
            _(
                "Open AXIT with https://. If you did, the proxy in front of AXIT does not say so. "
                "Whoever runs this server should have it send this header:"
            ),
            "X-Forwarded-Proto: https",
        )
    if request.path.startswith("/ws/"):  # a real WebSocket never comes this way
        return _answer(
            request,
            "upgrade",
            _("Live updates cannot get through"),
            _("The proxy in front of AXIT must pass WebSocket connections, with this header:"),
            "Upgrade: websocket",
            status=426,
        )
    return None


def _answer(
    request: HttpRequest, kind: str, title: str, advice: str, fix: str, status: int = 400
) -> HttpResponse:
    headers = {TROUBLE_HEADER: kind}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": f"{title}. {advice} {fix}"}, status=status, headers=headers)
    page = render_to_string("setup/trouble.html", {"title": title, "advice": advice, "fix": fix})
    return HttpResponse(page, status=status, headers=headers)
