"""Readers beside the writer, fan-out, and a workflow's children."""

import json
from datetime import timedelta
from io import BytesIO

import pytest
from django.db.models import F

from channels_app.attachments.actions import store_attachment
from channels_app.attachments.models import Attachment
from tests.models import plan
from tickets.folders.places import Places
from tickets.gateway.ledger import begin_call
from tickets.lifecycle.models import Ticket
from tickets.retention import forget
from tickets.runs import presence
from tickets.runs.starting import ready_tickets
from tickets.steering.settings import change_channel_policy
from tickets.steering.tickets import retry_ticket, stop_ticket

SCHEMA = {"type": "object", "required": ["count"]}


def reader(stage):
    stage.script(planner=plan(access="read"))
    ticket = stage.planned()
    stage.script()
    return ticket


def test_a_reader_starts_beside_the_writer_unless_the_channel_says_otherwise(stage, owner):
    stage.running()
    assert not stage.start(reader(stage)).boot["writes"]
    change_channel_policy(owner, stage.channel.id, parallel_reading=False)
    assert reader(stage).waiting_for == "folder"


def test_a_reader_hands_in_files_as_attachments(stage):
    worker = stage.start(reader(stage))
    outbox = Places(stage.channel.id).outbox(worker.run.ticket_id)
    (outbox / "요약.md").write_text("Summary")
    (outbox / "link").symlink_to("/etc/hostname")
    [attached] = worker.finish().round.result.attachments.all()
    assert (attached.name, attached.path.read_text()) == ("요약.md", "Summary")


def test_a_reader_that_needs_to_write_joins_the_queue(stage):
    writer, reading = stage.running(), stage.start(reader(stage))
    assert reading.call("need_write", reason="To fix it")["ok"]

    ticket = reading.end()

    assert (ticket.waiting_for, ticket.place) == ("folder", 1)
    writer.finish()
    worker = stage.start(ticket)
    assert (worker.boot["writes"], "may now change" in worker.start["resume_prompt"]) == (
        True,
        True,
    )


class TestFanOut:
    @pytest.fixture
    def parent(self, stage):
        worker = stage.running()
        assert worker.call("fan_out", prompts=["One", "Two", "Three"], schema=SCHEMA)["ok"]
        assert not ready_tickets()
        return worker.end("Waiting for them.")

    def test_results_are_checked_and_a_failed_reader_is_reported(self, stage, parent):
        good, mended, broken = map(stage.start, ready_tickets())
        tools = [each["name"] for each in good.boot["tools"]]
        assert (good.boot["writes"], tools) == (False, ["propose", "github_read"])
        assert not good.call("fan_out", prompts=["More"])["ok"]
        assert begin_call(presence.caller_of(good.token)).round_id == parent.round.id

        good.end('```json\n{"count": 1}\n```')
        again = stage.start(mended.end("{}"))
        assert "count" in again.start["resume_prompt"]
        again.end('{"count": 2}')
        assert not ready_tickets()
        stage.start(broken.end("No JSON")).end("Still none")

        rows = stage.fresh(parent).card.data["children"]
        assert [row["state"] for row in rows] == ["done", "done", "failed"]
        woken = stage.start(parent)
        assert all(each in woken.start["resume_prompt"] for each in ('": 1', '": 2', "not JSON"))
        assert woken.finish("Three.").round.report == "Three."
        assert parent.thread.replies.count() == 2

    def test_stopping_the_parent_stops_them_all(self, stage, parent):
        running = stage.start(ready_tickets()[0])
        stop_ticket(stage.author, parent.id)
        assert presence.caller_of(running.token) is None
        running.exit(137)
        assert set(Ticket.objects.values_list("state", flat=True)) == {"stopped"}

    @pytest.mark.parametrize(
        "schema", [{"$ref": "http://127.0.0.1/x"}, {"pattern": "(a+)+$"}, {"type": "thing"}]
    )
    def test_a_costly_or_wrong_schema_is_refused(self, stage, schema):
        assert not stage.running().call("fan_out", prompts=["One"], schema=schema)["ok"]
        assert Ticket.objects.count() == 1


class TestWorkflow:
    @pytest.fixture
    def script(self, stage):
        ticket = stage.planned()
        Ticket.objects.update(script="result = agent('…')")
        ticket.steps.all().delete()
        return stage.start(ticket)

    def agent(self, worker, key, **more):
        return json.loads(worker.call("workflow_agent", key=key, prompt=key, **more)["text"])

    def test_children_that_write_do_so_one_at_a_time_under_the_tickets_lease(self, stage, script):
        later = stage.planned()
        assert (script.boot["engine"], script.boot["writes"]) == ("workflow", False)
        assert presence.caller_of(script.token) is None
        for key in ("a", "b"):
            assert self.agent(script, key, write=True) == {"state": "pending"}
        parent = script.end("")

        for key in ("a", "b"):
            [child] = ready_tickets()
            worker = stage.start(child)
            (worker.folder / key).touch()
            worker.end(f"Made {key}")

        replay = stage.start(parent)
        assert self.agent(replay, "b") == {"state": "done", "value": "Made b"}
        result = replay.end("Both.").round.result
        assert [file["path"] for file in result.data["files"]] == ["a", "b"]
        assert list(ready_tickets()) == [later]

    def test_the_lease_passes_on_only_when_a_stopped_workflows_writer_is_gone(self, stage, script):
        later = stage.planned()
        self.agent(script, "a", write=True)
        parent = script.end("")
        writer = stage.start(ready_tickets()[0])

        stop_ticket(stage.author, parent.id)

        assert not ready_tickets()
        writer.exit(137)
        assert (stage.fresh(parent).state, list(ready_tickets())) == ("stopped", [later])

    def test_a_retry_pays_only_for_what_failed(self, stage, script):
        self.agent(script, "good"), self.agent(script, "bad")
        script.call("workflow_remember", key="step", value=[1])
        parent = script.end("")
        good, bad = map(stage.start, ready_tickets())
        good.end("Fine"), bad.end("Crashed", ending="engine_error")
        replay = stage.start(parent)
        assert self.agent(replay, "bad")["state"] == "failed"
        replay.end("AgentFailed", ending="engine_error")

        retry_ticket(stage.author, parent.id)

        replay = stage.start(parent)
        assert [self.agent(replay, key)["state"] for key in ("good", "bad")] == ["done", "pending"]
        assert json.loads(replay.call("workflow_recall", key="step")["text"])["value"] == [1]


def test_more_handed_in_files_than_a_message_takes_are_listed_as_left_out(stage):
    ticket = reader(stage)
    for run in range(3):
        worker = stage.start(ticket)
        for number in range(8):
            (Places(stage.channel.id).outbox(ticket.id) / f"{run}-{number}").touch()
        ticket = worker.exit(137) if run < 2 else worker.finish()
    result = ticket.round.result
    assert (result.attachments.count(), len(result.data["left_out"])) == (20, 4)


def test_a_plan_approved_for_reading_is_put_again_before_it_writes(stage, owner):
    worker = stage.start(reader(stage))
    change_channel_policy(owner, stage.channel.id, approve_plans=True)
    worker.call("need_write", reason="To fix it")
    assert worker.end().decisions.get().payload["access"] == "write"
    assert not ready_tickets()


def test_what_was_handed_in_outlasts_a_long_wait_and_what_it_superseded_does_not(stage, owner):
    ticket = reader(stage)
    for text in ("draft", "final"):
        worker = stage.start(ticket)
        (Places(stage.channel.id).outbox(ticket.id) / "report.md").write_text(text)
        ticket = worker.exit(137)
    Attachment.objects.update(created_at=F("created_at") - timedelta(days=30))

    store_attachment(owner, stage.channel, "another", BytesIO())
    forget()

    result = stage.start(ticket).finish().round.result
    assert result.attachments.get().path.read_text() == "final"
    assert [file["path"] for file in result.data["handed_in"]] == ["report.md"]
    assert Attachment.objects.filter(name="report.md").count() == 1
