"""A running server, as its operator and their monitors see it."""

import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from axit.operations.doctor.address import public_url
from tests.models import roles
from tests.server import PASSWORD, Person, until
from tests.services import free_port
from workers.scripted.script import HttpError


@pytest.fixture(scope="module")
def ended(server):
    return server.owner.ended(server.owner.ask(server.owner.channel(), "A secret plan"))


def doctor(server, monkeypatch, **variables):
    for name, value in variables.items():
        monkeypatch.setitem(server.environment, name, str(value))
    done = server.axit("doctor")
    return done, {part: level for level, part in re.findall(r"(?m)^(\w+) +(\w+)", done.stdout)}


@pytest.mark.usefixtures("ended")
def test_the_doctor_finds_a_sound_server_sound(server, monkeypatch):
    until((server.data / "locks/swept").exists)
    done, levels = doctor(server, monkeypatch, AXIT_PUBLIC_URL=server.url)
    parts = ["database", "redis", "disk", "sandbox", "public", "engine", "runner", "jobs"]
    assert levels == dict.fromkeys(parts, "ok") | {"push": "note"}, done
    assert done.returncode == 0


def test_the_doctor_names_each_broken_part_with_its_fix(server, model, monkeypatch):
    monkeypatch.setattr(model, "script", roles(setup=HttpError(401)))
    done, levels = doctor(
        server,
        monkeypatch,
        AXIT_PUBLIC_URL=f"http://127.0.0.1:{free_port()}",
        REDIS_URL=f"redis://127.0.0.1:{free_port()}",
        AXIT_MIN_FREE_DISK_MB=10**9,
        AXIT_BWRAP="/bin/false",
    )
    broken = {part for part, level in levels.items() if level == "FAIL"}
    assert broken == {"redis", "disk", "sandbox", "public", "engine"}, done
    assert len(re.findall(r"(?m)^FAIL.*\n {18}\w", done.stdout)) == len(broken)
    assert done.returncode == 1


def test_health_is_told_under_any_name_without_signing_in(server):
    answer = requests.get(f"{server.url}/healthz", headers={"Host": "web-2:8000"})
    assert answer.json() == {"status": "ok"}


@pytest.mark.usefixtures("ended")
def test_metrics_need_their_token_and_are_not_behind_the_door(server):
    url, secret = f"{server.url}/metrics", (server.data / "secrets/metrics").read_text()
    headers = {"Authorization": f"Bearer {secret}"}
    figures = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(requests.get(url, headers=headers).text)
        for sample in family.samples
    }
    assert figures["axit_tickets", "done"] == figures["axit_runs_closed_total", "success"] == 1
    assert figures["axit_model_calls_total", "planner"] == 1
    assert figures["axit_model_input_tokens_total", "executor"] > 100

    server.owner.post("members/", username="member", password=PASSWORD, role="member", name="M")
    askers = [requests, Person(server.url, "member").http, server.owner.http]
    assert [each.get(url).status_code for each in askers] == [401, 401, 200]

    listening = psutil.Process(server.process.pid).net_connections()
    [inside] = {each.laddr.port for each in listening if each.status == "LISTEN"} - {server.port}
    assert requests.get(f"http://127.0.0.1:{inside}/metrics", headers=headers).status_code == 404


def test_the_log_follows_a_ticket_by_ids_alone(server, ended):
    assert (
        f"ticket={ended['id']} run={ended['runs'][0]['id']} host=embedded running" in server.output
    )
    assert f"job=tickets.plan({ended['id']}): ticket={ended['id']} waiting" in server.output
    assert "secret plan" not in server.output


def test_a_large_body_never_lies_in_memory(server):
    def peak():
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024

    def upload(megabytes):
        url, files = f"{server.url}/sign-in/", {"file": bytes(megabytes * 2**20)}
        return requests.post(url, files=files, cookies={"csrftoken": "x" * 32}).status_code

    upload(3)
    before = peak()
    assert upload(95) == 403
    assert peak() - before < 40 * 2**20


def test_too_large_a_body_is_refused_before_it_is_sent(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as line:
        line.sendall(b"PUT /x HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2000000000\r\n\r\n")
        assert line.recv(1000).startswith(b"HTTP/1.1 413")


def test_a_sender_that_reads_only_afterwards_still_learns_why(server):
    pieces = (bytes(2**20) for _ in range(150))
    answer = requests.put(f"{server.url}/x", data=pieces, headers={"Accept-Language": "ko"})
    assert (answer.status_code, answer.json()["detail"]) == (
        413,
        "너무 커요. 100MB까지 보낼 수 있어요.",
    )


def test_the_doctor_names_a_proxy_that_drops_the_upgrade_header(server, settings):
    class PlainProxy(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            self.send_response(requests.get(server.url + self.path).status_code)
            self.send_header("Content-Length", "0")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), PlainProxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        settings.PUBLIC_URL = f"http://127.0.0.1:{proxy.server_port}"
        [finding] = public_url()
        proxy.shutdown()
    assert (finding.level, "Upgrade" in finding.fix) == ("FAIL", True)


def test_the_engine_trial_names_what_the_model_can_and_cannot_do(server, model, monkeypatch):
    monkeypatch.setattr(model, "script", roles(supervisor="It looks fine to me"))
    done = server.axit("doctor", "--engine")
    assert re.findall(r"(?m)^FAIL.* did not (.*?)\. It gave", done.stdout) == [
        "plan in Korean",
        "answer a question without a plan",
        "answer in the supervisor's format",
        "catch unfinished work",
    ]
    assert (done.stdout.count(" can "), done.returncode) == (4, 1)
