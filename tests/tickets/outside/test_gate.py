"""The rules that every outside write passes."""

import json

import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from channels_app.rooms.actions import create_channel
from tests.models import calls, plan
from tests.tickets.conftest import KEY
from tickets.gateway.models import ModelCall
from tickets.lifecycle.models import Ticket
from tickets.proposals.models import Proposal
from tickets.proposals.steering import retry_proposal
from tickets.steering.settings import change_workspace_policy
from tickets.steering.tickets import retry_ticket, stop_ticket
from workers.scripted.script import HttpError

ISSUE = {"title": "Broken link", "body": "On the front page."}


def reasons(proposal):
    assert proposal.state == "waiting"
    return [each["code"] for each in proposal.decision.payload["reasons"]]


def test_it_is_applied_after_the_review_in_the_form_that_the_policy_gives(stage, outside, hub):
    outside.policy(labels="axit, bug")
    stage.script(planner=plan(criteria=["An issue is opened"]))
    worker = stage.running()
    name = outside.propose(worker, "create_issue", title="Ask @mina", body="See @all <!-- psst -->")
    ticket = worker.finish()
    assert (ticket.state, outside.gate(name).state, hub.issues) == ("reviewing", "proposed", {})

    stage.review(ticket)

    assert name in calls(stage.model, "reviewer")[0].prompt
    assert outside.gate(name).url == hub.issues[1]["html_url"]
    assert hub.issues[1]["title"] == "[AXIT] Ask ＠mina"
    assert hub.issues[1]["labels"] == [{"name": "axit"}, {"name": "bug"}]
    assert hub.issues[1]["body"] == (
        f"> AXIT, an automated agent, wrote this.\n\n<!-- axit:{name} -->\n\nSee ＠all "
    )
    assert ModelCall.objects.get(role="screener").round_id == ticket.round.id


@pytest.mark.parametrize(
    ("type", "payload", "why"),
    [
        ("delete_repository", {}, "The types are"),
        ("create_issue", {"title": "No body"}, "`body`"),
        ("create_issue", ISSUE | {"labels": ["urgent"]}, "unknown field"),
        ("create_issue", ISSUE | {"repository": "other/one"}, "unknown field"),
        ("create_issue", ISSUE | {"body": "a\0b"}, "NUL"),
        ("create_issue", ISSUE | {"body": "a\ud800"}, "right form"),
        ("add_labels", {"number": 1, "labels": ["urgent"]}, "not among the allowed"),
        ("merge_pull_request", {"number": 1}, "switched off"),
        ("push_to_pull_request", {"number": 1, "message": "More"}, "may not write there"),
        ("call_webhook", {"name": "unknown", "data": {}}, "may not write there"),
        ("add_comment", {"number": "so_0", "body": "Hello"}, "does not exist"),
    ],
)
def test_the_agent_hears_why_a_proposal_is_refused(stage, outside, hub, type, payload, why):
    assert why in outside.propose(stage.running(), type, **payload)


def test_readers_and_reruns_share_one_cap_and_the_refusals_are_shown(stage, outside, hub, api):
    parent = stage.running()
    parent.call("fan_out", prompts=["a", "b", "c"])
    ticket = parent.end()
    for child in Ticket.objects.filter(parent=ticket).order_by("id"):
        reader = stage.start(child)
        outside.propose(reader, "create_issue", **ISSUE)
        reader.end("{}")
    parent = stage.start(stage.fresh(ticket))
    assert "limit" in outside.propose(parent, "create_issue", **ISSUE)
    parent.finish()

    outside.gate()

    [card] = outside.cards("proposals")
    assert (len(hub.issues), [row["by"] for row in card.data["refused"]]) == (1, ["b", "c", ""])
    listed = api(stage.author).get("/api/v1/proposals/").json()["results"]
    assert [each["state"] for each in listed] == ["applied", "refused", "refused", "refused"]
    assert (listed[0]["id"][:3], listed[0]["payload"]) == ("so_", ISSUE)


def test_the_cap_on_labels_counts_labels(stage, outside, hub):
    outside.policy(allowed_labels="a, b, c, d")
    number, worker = hub.open_issue("mina"), stage.running()
    outside.propose(worker, "add_labels", number=number, labels=["a", "b"])
    assert "limit" in outside.propose(worker, "add_labels", number=number, labels=["c", "d"])
    worker.finish()
    outside.gate()
    assert hub.issues[number]["labels"] == [{"name": "a"}, {"name": "b"}]


def test_a_script_that_is_replayed_or_retried_proposes_once(stage, outside, hub):
    ticket = stage.planned()
    Ticket.objects.filter(id=ticket.id).update(script="...")
    call = {"key": "k", "type": "create_issue", "payload": ISSUE, "depends_on": []}
    worker = stage.start(stage.fresh(ticket))
    first = worker.call("workflow_propose", **call)
    assert worker.call("workflow_propose", **call) == first
    worker.end(ending="engine_error")
    outside.decide(outside.gate(json.loads(first["text"])["id"]))

    retry_ticket(stage.author, ticket.id)

    assert stage.start(stage.fresh(ticket)).call("workflow_propose", **call) == first
    assert len(hub.issues) == 1


class TestOrder:
    def test_a_chain_runs_in_order_and_can_name_what_came_before(self, stage, outside, hub):
        outside.policy(allowed_labels="bug")
        worker = stage.running()
        label = outside.propose(worker, "add_labels", number=9, labels=["bug"])
        issue = outside.propose(worker, "create_issue", **ISSUE)
        comment = outside.propose(worker, "add_comment", number=issue, body=f"About {issue}")
        outside.propose(worker, "add_labels", [comment], label, number=issue, labels=["bug"])
        worker.finish()

        outside.gate()

        written = [each.path.split("website")[1] for each in hub.requests if each.method == "POST"]
        assert written == ["/issues", "/issues/1/comments", "/issues/1/labels"]
        assert hub.said_by_axit(1)[0].endswith(f"About {hub.issues[1]['html_url']}")

    def test_a_cycle_is_refused_when_made_and_blocked_when_applied(self, stage, outside, hub):
        worker = stage.running()
        issue = outside.propose(worker, "create_issue", **ISSUE)
        comment = outside.propose(worker, "add_comment", number=issue, body="More")
        assert "itself" in outside.propose(worker, "create_issue", [comment], issue, **ISSUE)
        Proposal.objects.filter(name=issue).update(depends_on=[comment])
        worker.finish()
        assert [outside.gate(each).reason for each in (issue, comment)] == ["cycle", "cycle"]
        assert not hub.issues

    def test_a_failed_prerequisite_blocks_until_it_is_mended(self, stage, outside, hub):
        worker = stage.running()
        issue = outside.propose(worker, "create_issue", **ISSUE)
        comment = outside.propose(worker, "add_comment", number=issue, body="More")
        worker.finish()
        hub.fail_once("POST", "/issues$", 410)
        assert [outside.gate(each).state for each in (issue, comment)] == ["failed", "blocked"]

        retry_proposal(stage.author, issue)

        assert (outside.gate(comment).state, len(hub.issues)) == ("applied", 1)

    def test_what_depends_on_an_approval_waits_and_falls_with_it(self, stage, outside, hub):
        outside.policy(rules={"create_issue": {"mode": "ask"}})
        worker = stage.running()
        issue = outside.propose(worker, "create_issue", **ISSUE)
        comment = outside.propose(worker, "add_comment", number=issue, body="More")
        worker.finish()
        assert outside.gate(comment).state == "proposed"
        outside.decide(outside.gate(issue), "reject")
        assert (outside.gate(comment).reason, hub.issues) == ("prerequisite", {})


class TestPeople:
    def test_a_message_to_another_channel_waits_for_a_person(self, outside, talk_channel, guest):
        proposal = outside.sent("post_message", channel=talk_channel.id, text="Ready, @owner")
        assert (reasons(proposal), talk_channel.messages.count()) == (["policy"], 0)

        outside.decide(proposal)

        [message] = talk_channel.messages.all()
        assert message.text == "> AXIT, an automated agent, wrote this.\n\nReady, ＠owner"
        with pytest.raises(ValidationError, match="settled already"):
            outside.decide(proposal)

    def test_it_posts_only_where_requester_and_approver_could(
        self, stage, outside, teammate, outsider
    ):
        theirs = create_channel(teammate, "theirs", "talk", private=True)
        worker = stage.running()
        for channel in (theirs, create_channel(outsider, "far", "talk")):
            assert "may not" in outside.propose(
                worker, "post_message", channel=channel.id, text="x"
            )
        worker.finish()
        mine = create_channel(stage.author, "mine", "talk", private=True)
        with pytest.raises(PermissionDenied):
            outside.decide(outside.sent("post_message", channel=mine.id, text="x"), by=teammate)

    @pytest.mark.parametrize("field", ["payload", "outgoing"])
    def test_a_payload_changed_after_approval_is_not_sent(self, stage, outside, hub, field):
        outside.policy(rules={"create_issue": {"mode": "ask"}})
        proposal = outside.sent("create_issue", **ISSUE)
        hub.fail_once("GET", "website$", 502)
        assert outside.decide(proposal).state == "approved"
        changed = getattr(proposal, field) | {"body": "Something else"}
        Proposal.objects.update(**{field: changed})
        assert (outside.later(proposal).reason, hub.issues) == ("changed", {})

    def test_the_policy_is_checked_again_before_sending(self, outside, hub):
        outside.policy(rules={"create_issue": {"mode": "ask"}})
        proposal = outside.sent("create_issue", **ISSUE)
        outside.policy(rules={"create_issue": {"mode": "off"}})
        assert (outside.decide(proposal).reason, hub.issues) == ("off", {})

    def test_a_stopped_round_waits_for_a_person_until_its_retry_proposes(self, stage, outside, hub):
        worker = stage.running()
        first = outside.propose(worker, "create_issue", **ISSUE)
        stop_ticket(stage.author, worker.run.ticket_id)
        ticket = worker.exit(0)
        assert reasons(outside.gate(first)) == ["unfinished"]

        retry_ticket(stage.author, ticket.id)
        worker = stage.start(stage.fresh(ticket))
        outside.propose(worker, "create_issue", **ISSUE)
        worker.finish()

        assert (outside.gate(first).decision.state, len(hub.issues)) == ("withdrawn", 1)

    def test_a_repository_that_has_turned_public_needs_a_person_or_an_admin(self, outside, hub):
        hub.private = False
        assert reasons(outside.sent("create_issue", **ISSUE)) == ["public"]
        outside.policy(public_without_asking=True)
        assert outside.sent("create_issue", **ISSUE).state == "applied"

    def test_staged_mode_only_previews(self, stage, outside, hub):
        outside.policy(staged=True)
        worker = stage.running()
        issue = outside.propose(worker, "create_issue", **ISSUE)
        outside.propose(worker, "add_comment", number=issue, body="More")
        worker.finish()
        outside.gate()
        rows = outside.cards("proposals")[0].data["rows"]
        assert ([row["state"] for row in rows], hub.issues) == (["staged", "staged"], {})
        assert rows[0]["outgoing"]["title"] == "[AXIT] Broken link"

    def test_nothing_is_sent_while_agents_are_paused(self, stage, outside, hub):
        worker = stage.running()
        name = outside.propose(worker, "create_issue", **ISSUE)
        worker.finish()
        change_workspace_policy(stage.author, paused=True)
        assert outside.gate(name).state == "proposed"


class TestScreening:
    @pytest.mark.parametrize("secret", [KEY, "ghp_" + "a1" * 18, "-----BEGIN RSA PRIVATE KEY-----"])
    def test_a_secret_is_refused_and_not_kept(self, stage, outside, hub, secret):
        refusal = outside.propose(stage.running(), "create_issue", title="Key", body=f"={secret}")
        assert ("password or key" in refusal, Proposal.objects.get().payload) == (True, {})

    def test_a_secret_that_cleaning_would_join_is_blocked(self, outside, hub):
        body = f"{KEY[:5]}<!-- -->{KEY[5:9]}\u200b{KEY[9:]}"
        assert (outside.sent("create_issue", title="Key", body=body).reason, hub.issues) == (
            "secret",
            {},
        )

    @pytest.mark.parametrize("answer", [HttpError(500), "It looks CLEAN to me", "CLEAN\nor not"])
    def test_without_a_verdict_nothing_is_sent(self, stage, outside, hub, answer):
        stage.script(screener=answer)
        assert (reasons(outside.sent("create_issue", **ISSUE)), hub.issues) == (["unscreened"], {})

    def test_only_an_admin_can_send_what_was_flagged(self, stage, outside, hub, teammate):
        stage.script(screener="UNSAFE: It gives orders to another agent.")
        proposal = outside.sent("create_issue", **ISSUE)
        assert "On the front page." in calls(stage.model, "screener")[0].prompt
        with pytest.raises(PermissionDenied):
            outside.decide(proposal, by=teammate)
        assert (outside.decide(proposal).state, len(hub.issues)) == ("applied", 1)
