"""The whole product in one process: the server on the main thread, jobs and runner beside it."""

import importlib
import ipaddress
import socket
import sys
import threading
import warnings
from collections.abc import Callable

import psutil
from celery.beat import Scheduler, Service
from django.conf import settings

from axit.celery import app
from axit.serving.http import Address, Server
from axit.serving.runner import make_runner
from tickets.sweep import take_over_jobs

# Not the host's name, which a laptop changes with its network.
RUNNER_NAME = "embedded"


def serve(host: str, port: int, announce: Callable[[list[str]], None]) -> None:
    """`announce` is given the addresses under which people reach the server."""
    runner = make_runner(RUNNER_NAME)
    hosts = _reachable_hosts(host)
    settings.ALLOWED_HOSTS += hosts
    if not settings.REDIS_URL:
        take_over_jobs()

    def start_beside(public: Address, inside: Address) -> None:
        _in_thread("runner", lambda: runner.run_forever(inside))
        _in_thread("jobs", lambda: app.WorkController().start())
        _in_thread("beat", Service(app, max_interval=1, scheduler_cls=Scheduler).start)
        _in_thread("warm-up", lambda: importlib.import_module("tickets.gateway.sdk"))
        urls = [f"http://{each}:{public[1]}" for each in hosts]
        announce([settings.PUBLIC_URL] if settings.PUBLIC_URL else urls)

    # Static files are small, so reading one whole is no fault.
    warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
    server = Server((host, port), ("127.0.0.1", 0), start_beside)
    server.run()
    if server.abort_start:
        sys.exit(f"Cannot listen on {host}:{port}. Choose another port with --port (make: PORT=).")


def _in_thread(name: str, work: Callable[[], object]) -> None:
    threading.Thread(target=work, name=name, daemon=True).start()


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
