"""Whether the public URL leads here, tried as a browser would."""

from collections.abc import Iterator
from urllib.error import HTTPError
from urllib.request import urlopen

from django.conf import settings
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import connect

from axit.operations.doctor.finding import Finding
from axit.operations.proxies import TROUBLE_HEADER

SECONDS = 10
FIXES = {
    "host": "Have the proxy pass on the Host header unchanged.",
    "scheme": "Have the proxy send the header X-Forwarded-Proto: https.",
    "upgrade": "Have the proxy pass WebSocket connections (the Upgrade and Connection headers).",
}


def public_url() -> Iterator[Finding]:
    url = settings.PUBLIC_URL
    if not url:
        fix = "To serve a team, set AXIT_PUBLIC_URL to the address that people open."
        yield Finding("note", "None is set.", fix)
        return
    try:
        trouble = _page_trouble(url) or _socket_trouble(url)
    except (OSError, WebSocketException) as error:
        fix = "Check that AXIT runs, and the address's DNS name, certificate and proxy."
        yield Finding("FAIL", f"{url} does not answer from here: {error}", fix)
        return
    if trouble:
        yield Finding("FAIL", f"The proxy at {url} loses the {trouble} header.", FIXES[trouble])
    else:
        yield Finding("ok", f"{url} serves pages and live updates.")


def _page_trouble(url: str) -> str:
    try:
        urlopen(f"{url}/sign-in/", timeout=SECONDS).close()
    except HTTPError as refusal:
        if refusal.headers.get(TROUBLE_HEADER) in FIXES:
            return refusal.headers[TROUBLE_HEADER]
        raise
    return ""


def _socket_trouble(url: str) -> str:
    """AXIT answers 403 to a socket that is not signed in, which shows that it got through."""
    try:
        with connect(f"ws{url.removeprefix('http')}/ws/events/", open_timeout=SECONDS):
            return ""
    except InvalidStatus as refusal:
        return "" if refusal.response.status_code == 403 else "upgrade"
