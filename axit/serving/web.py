"""The web server, on the main thread."""

import gc
import ipaddress
import socket
import sys
import warnings
from collections.abc import Callable

import psutil
from django.conf import settings

from axit.serving.http import Address, Server


def serve_web(
    public: Address, inside: Address, on_ready: Callable[[list[str], Address], None]
) -> None:
    """`on_ready` is given the URLs under which people reach it, and the inside address as bound."""
    hosts = _reachable_hosts(public[0])
    settings.ALLOWED_HOSTS += hosts

    def ready(public: Address, inside: Address) -> None:
        urls = [f"http://{each}:{public[1]}" for each in hosts]
        on_ready([settings.PUBLIC_URL] if settings.PUBLIC_URL else urls, inside)

    # Static files are small, so reading one whole is no fault.
    warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
    server = Server(public, inside, ready)
    gc.freeze()  # what is loaded by now stays, so no collection need walk through it
    server.run()
    if server.abort_start:
        sys.exit(f"{server.trouble} Choose another port with --port (make: PORT=).")


def _reachable_hosts(host: str) -> list[str]:
    if host not in ("0.0.0.0", "::"):
        return [f"[{host}]" if ":" in host else host]
    addresses = (
        ipaddress.ip_address(address.address)
        for name, addresses in psutil.net_if_addrs().items()
        for address in addresses
        if address.family == socket.AF_INET and not name.startswith(("docker", "br-", "veth"))
    )
    return [*(str(each) for each in addresses if not each.is_loopback), "127.0.0.1"]
