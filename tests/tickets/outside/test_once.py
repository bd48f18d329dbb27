"""Whatever is lost, repeated or cut short, a write happens once."""

import base64
import hmac
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tickets.proposals import gate
from tickets.proposals.models import Proposal
from tickets.proposals.steering import retry_proposal
from tickets.proposals.webhooks import add_webhook, remove_webhook

TEXT = {"title": "Broken link", "body": "On the front page.\n```\nleft open"}


class Crash(BaseException):
    pass


@pytest.fixture
def crash_before_recording(monkeypatch):
    def crash(*arguments):
        monkeypatch.undo()
        raise Crash

    monkeypatch.setattr(gate._Passage, "_record", crash)


def test_a_crash_between_github_accepting_an_issue_and_its_record_leaves_one(
    outside, hub, crash_before_recording
):
    for _ in range(120):
        hub.open_issue("mina")
    with pytest.raises(Crash):
        outside.sent("create_issue", **TEXT)
    for _ in range(120):  # so that it is not on the first page
        hub.open_issue("mina")
    outside.policy(rules={"create_issue": {"mode": "off"}})

    proposal = outside.later(Proposal.objects.get())

    assert (proposal.state, proposal.number, len(hub.issues)) == ("applied", 121, 241)


@pytest.mark.parametrize("status", [None, 502])
def test_a_lost_answer_or_a_server_error_leaves_one_comment(outside, hub, status):
    number = hub.open_issue("mina")
    hub.fail_once("POST", "/comments$", status)
    proposal = outside.sent("add_comment", number=number, body="Hello")
    assert proposal.state == "approved"
    assert (outside.later(proposal).state, len(hub.comments)) == ("applied", 1)


def test_a_lost_answer_leaves_one_pull_request_with_its_labels(outside, hub):
    outside.policy(labels="axit")
    hub.fail_once("POST", "/pulls$")
    proposal = outside.later(outside.sent("create_pull_request", {"new.txt": "New"}, **TEXT))
    assert (proposal.state, list(hub.pulls)) == ("applied", [1])
    assert hub.issues[1]["labels"] == [{"name": "axit"}]


def test_a_second_delivery_does_nothing_while_the_first_is_sending(outside, hub, monkeypatch):
    send = gate.github_writes.send

    def delivered_again(github, proposal):
        gate.pass_gate(proposal.id)
        return send(github, proposal)

    monkeypatch.setattr(gate.github_writes, "send", delivered_again)
    gate.pass_gate(outside.sent("create_issue", **TEXT).id)
    assert len(hub.issues) == 1


def test_it_waits_as_long_as_a_rate_limit_says(outside, hub):
    hub.fail_once("POST", "/issues$", 403, retry_after="900")
    proposal = outside.sent("create_issue", **TEXT)
    assert 900 <= (proposal.due_at - proposal.sent_at).total_seconds() < 960
    assert (outside.later(proposal).state, len(hub.issues)) == ("applied", 1)


def test_a_fault_that_nobody_foresaw_ends_the_proposal(outside, hub, monkeypatch):
    monkeypatch.setattr(gate, "prepare", lambda *arguments: None)
    proposal = outside.sent("create_issue", **TEXT)
    assert (proposal.state, proposal.detail) == ("failed", "AttributeError")


class TestWebhooks:
    @pytest.fixture
    def receiver(self, owner, work_channel):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                server.calls.append((self.headers, body))
                self.send_response(server.status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()

        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            server.calls, server.status = [], 200
            server.url = f"http://127.0.0.1:{server.server_port}/hook"
            server.webhook, server.secret = add_webhook(owner, work_channel.id, "ship", server.url)
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            yield server
            server.shutdown()

    def test_an_approved_call_is_signed(self, outside, receiver):
        proposal = outside.sent("call_webhook", name="ship", data={"판": 2})
        assert not receiver.calls
        outside.decide(proposal)
        [(headers, body)] = receiver.calls
        key = base64.b64decode(receiver.secret.removeprefix("whsec_"))
        signed = f"{proposal.name}.{headers['webhook-timestamp']}.".encode() + body
        signature = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
        assert (json.loads(body), headers["webhook-signature"]) == ({"판": 2}, f"v1,{signature}")

    def test_after_a_crash_only_a_person_calls_again(
        self, outside, owner, receiver, crash_before_recording
    ):
        proposal = outside.sent("call_webhook", name="ship", data={})
        with pytest.raises(Crash):
            outside.decide(proposal)
        assert (outside.later(proposal).reason, len(receiver.calls)) == ("uncertain", 1)
        retry_proposal(owner, proposal.name)
        assert (outside.gate(proposal.name).state, len(receiver.calls)) == ("applied", 2)

    def test_a_refused_connection_is_known_not_to_have_arrived(self, outside, owner):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{deaf.getsockname()[1]}/"
            add_webhook(owner, outside.channel.id, "ship", url)
            proposal = outside.decide(outside.sent("call_webhook", name="ship", data={}))
        assert (proposal.state, proposal.reason) == ("failed", "service")

    def test_a_redirect_is_not_followed(self, outside, receiver):
        receiver.status = 307
        proposal = outside.decide(outside.sent("call_webhook", name="ship", data={}))
        assert (proposal.detail, len(receiver.calls)) == ("HTTP 307", 1)

    def test_an_approval_does_not_pass_to_a_new_address(self, outside, owner, receiver):
        proposal = outside.sent("call_webhook", name="ship", data={})
        remove_webhook(owner, outside.channel.id, receiver.webhook.id)
        add_webhook(owner, outside.channel.id, "ship", f"{receiver.url}/other")
        assert (outside.decide(proposal).reason, receiver.calls) == ("target_changed", [])
