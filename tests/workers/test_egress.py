"""The egress proxy, with a resolver that knows only this test's own loopback site."""

import os
import socket
import subprocess
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.workers.control_plane import eventually
from workers.door import egress, server
from workers.door.egress import Egress
from workers.protocol import DOOR_SOCKET, EGRESS_GREETING
from workers.scripted import Shell, Text


class Pages(SimpleHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body.upper())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(tmp_path, door, plane):
    pages = tmp_path / "site"
    pages.mkdir()
    (pages / "page").write_text("from the site")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Pages, directory=pages)) as site:
        site.pages, site.looked_up = pages, []

        async def resolve(host, port):
            site.looked_up.append(host)
            return [site.server_address]

        site.resolve = resolve
        door.egress = Egress(door.upstream, resolve, is_public=lambda address: True)
        plane.open_hosts.add("site.test")
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        yield site
        site.shutdown()


@pytest.fixture
def tunnel(door):
    """Send CONNECT as the worker's forwarder would. Return the socket and the answer."""
    with ExitStack() as stack:
        folder = os.open(door.folder, os.O_PATH)
        stack.callback(os.close, folder)

        def tunnel(host, token=b"token"):
            client = stack.enter_context(socket.socket(socket.AF_UNIX))
            client.settimeout(30)
            client.connect(f"/proc/self/fd/{folder}/{DOOR_SOCKET}")
            request = f"\nCONNECT {host}:443 HTTP/1.1\r\nHost: {host}\r\n\r\n"
            try:
                client.sendall(EGRESS_GREETING + token + request.encode())
                return client, client.recv(4096).decode()
            except ConnectionError:
                return client, ""

        yield tunnel


def test_commands_reach_an_open_host_and_hear_why_another_is_closed(launch, engine, site, plane):
    git = ["git", "-C", site.pages]
    subprocess.run([*git, "init", "-q", "--bare", "repo"], check=True)
    subprocess.run([*git, "-C", "repo", "update-server-info"], check=True)
    fetch = "python3 -c 'import urllib.request as u; print(u.urlopen(\"{}\").read())'".format
    run = launch(
        engine,
        Shell("curl -sS -d posted http://site.test/"),
        Shell("curl -sS --proxytunnel http://site.test/page"),
        Shell(fetch("http://site.test/page")),
        Shell("git ls-remote http://site.test/repo && echo listed"),
        Shell("curl -sS http://closed.test/"),
        Shell(fetch("https://closed.test/")),
        Text("Done."),
    )
    run.finish()
    posted, tunnelled, python, listed, closed, closed_tunnel = (
        use["output"] for use in run.record.events("tool")
    )
    assert (posted, tunnelled, listed.strip()) == ("POSTED", "from the site", "listed")
    assert "from the site" in python
    assert "닫혀 있어요" in closed
    assert "403 The web is closed." in closed_tunnel
    assert set(plane.asked) == {("Bearer token-1", "site.test"), ("Bearer token-1", "closed.test")}
    assert set(site.looked_up) == {"site.test"}


def test_the_servers_text_adds_no_header(site, tunnel):
    head, _, body = tunnel("closed.test")[1].partition("\r\n\r\n")
    assert "\nX:" not in head
    assert body == "The web is closed.\r\nX: 닫혀 있어요\n"


def test_a_name_that_resolves_to_loopback_is_refused(site, door, tunnel):
    door.egress = Egress(door.upstream, site.resolve)
    assert tunnel("site.test")[1].startswith("HTTP/1.1 403 site.test is not a public address.")


def test_one_private_address_among_public_ones_is_enough(site, door, tunnel):
    async def resolve(host, port):
        return [site.server_address, ("::1", site.server_port)]

    door.egress = Egress(door.upstream, resolve, is_public=lambda address: address != "::1")
    assert tunnel("site.test")[1].startswith("HTTP/1.1 403")


def test_nothing_passes_while_the_server_is_away(site, plane, tunnel):
    plane.stop()
    answer = tunnel("site.test")[1]
    plane.start()
    assert answer.startswith("HTTP/1.1 503")
    assert site.looked_up == []


def test_connections_are_capped_for_each_run_and_for_the_door(site, tunnel, monkeypatch):
    monkeypatch.setattr(egress, "MAX_PER_RUN", 1)
    first, _ = tunnel("site.test")
    assert tunnel("site.test")[1].startswith("HTTP/1.1 429")
    assert tunnel("site.test", b"another")[1].startswith("HTTP/1.1 200")
    first.close()
    eventually(lambda: tunnel("site.test")[1].startswith("HTTP/1.1 200"))
    monkeypatch.setattr(server, "MAX_CONNECTIONS", 2)
    assert tunnel("site.test", b"a-third")[1] == ""
