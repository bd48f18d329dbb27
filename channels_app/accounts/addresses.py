"""Links that are meant for someone else's device."""

from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

import segno
from django.conf import settings
from django.http import HttpRequest


@dataclass(frozen=True)
class Link:
    url: str
    qr: str  # SVG
    works_only_here: bool


def link_to(request: HttpRequest, path: str) -> Link:
    url = shareable_url(request, path)
    qr = segno.make_qr(url, error="m").svg_inline(omitsize=True, light="#fff", border=3)
    return Link(url, qr, works_only_here(url))


def shareable_url(request: HttpRequest, path: str) -> str:
    """An admin at `localhost` gets the room's address, if the server is listening there too."""
    if settings.PUBLIC_URL:
        return f"{settings.PUBLIC_URL}{path}"
    url = request.build_absolute_uri(path)
    on_the_network = [each for each in settings.ALLOWED_HOSTS if _is_network_address(each)]
    if works_only_here(url) and on_the_network:
        parts = urlsplit(url)
        return parts._replace(netloc=f"{on_the_network[0]}:{parts.port or 80}").geturl()
    return url


def works_only_here(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def _is_network_address(host: str) -> bool:
    try:
        return not ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False
