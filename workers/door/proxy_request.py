"""What a client asks of an HTTP proxy, and how it is told no."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

import h11

from workers.door.addresses import PORTS, public_host

NOT_PASSED_ON = {b"host", b"connection", b"keep-alive", b"proxy-connection", b"proxy-authorization"}
MAX_REASON_CHARS = 500


class Refusal(Exception):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(text)
        self.status = status
        self.text = text

    def response(self) -> bytes:
        """Of a refused CONNECT, clients show the status line at most, so the text is there too."""
        reason = re.sub(r"[^!-~]+", " ", self.text).strip()[:MAX_REASON_CHARS]
        body = f"{self.text}\n".encode()
        head = (
            f"HTTP/1.1 {self.status} {reason}\r\nContent-Type: text/plain; charset=utf-8\r\n"
            f"Content-Length: {len(body)}\r\nConnection: close\r\n\r\n"
        )
        return head.encode() + body


class ProxyRequest(NamedTuple):
    host: str
    port: int
    head: bytes | None  # what to send the site first; None for a tunnel


def read_request(head: bytes) -> ProxyRequest:
    try:
        parser = h11.Connection(h11.SERVER)
        parser.receive_data(head)
        request = parser.next_event()
        if not isinstance(request, h11.Request):
            raise ValueError
        tunnel = request.method == b"CONNECT"
        url = urlsplit(("//" if tunnel else "") + request.target.decode())
        port = 80 if url.port is None and not tunnel else url.port
    except (h11.ProtocolError, ValueError):
        raise Refusal(400, "This is no request that a proxy understands.") from None
    if not tunnel and url.scheme != "http":
        raise Refusal(400, "Ask for an http:// address, or use CONNECT.")
    if not (host := public_host(url.hostname or "")):
        raise Refusal(403, "Only public addresses can be reached.")
    if port is None or port not in PORTS:
        raise Refusal(403, "Only the ports 80 and 443 can be reached.")
    if tunnel:
        return ProxyRequest(host, port, None)
    path = (url.path or "/") + (f"?{url.query}" if url.query else "")
    lines = [
        b"%s %s HTTP/%s" % (request.method, path.encode(), request.http_version),
        b"Host: " + url.netloc.rpartition("@")[2].encode(),
        b"Connection: close",  # the client's next request may be for another host
        *(
            b"%s: %s" % (name, value)
            for name, value in request.headers.raw_items()
            if name.lower() not in NOT_PASSED_ON
        ),
    ]
    return ProxyRequest(host, port, b"\r\n".join([*lines, b"", b""]))
