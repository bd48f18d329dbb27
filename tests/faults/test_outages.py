"""One fault at a time, at the moment when it hurts most."""

import signal

import psycopg
import pytest

from tests.faults.team import running_team
from tests.models import calls, roles, work
from tests.server import until
from workers.protocol import farewell_file
from workers.scripted.script import Shell

ROLES = ("web-1", "web-2", "jobs-1", "beat", "runner")
HOLD = Shell("touch held; until [ -e go ]; do sleep 0.05; done")


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with running_team(tmp_path_factory.mktemp("team"), ROLES) as team:
        yield team


def held_task(team, executor):
    team.model.script = roles(executor=executor)
    channel = team.owner.channel()
    ticket = team.owner.ask(channel, "Work")
    until((team.folder(channel) / "held").exists)
    return channel, ticket


def test_a_run_goes_on_through_a_rolling_restart_with_no_gap_or_repeat_in_its_log(team):
    before, after = ([Shell(f"echo line-{n}") for n in part] for part in ((1, 2), (3, 4)))
    channel, ticket = held_task(team, work(*before, HOLD, *after))

    for server in ("web-1", "web-2"):
        assert team.end(server, how=signal.SIGTERM) == [0]
        team.launch(server)
    (team.folder(channel) / "go").touch()

    [run] = team.owner.ended(ticket)["runs"]
    with psycopg.connect(team.database.url) as database:
        query = (
            "SELECT text FROM tickets_runevent WHERE run_id = %s AND text ~ '^line' ORDER BY seq"
        )
        lines = [text.strip() for [text] in database.execute(query, [run["id"]])]
    assert (run["ending"], lines) == ("success", ["line-1", "line-2", "line-3", "line-4"])


def test_a_result_outlasts_an_outage_of_every_server_and_the_work_is_not_done_again(team):
    with psycopg.connect(team.database.url) as database:
        script = work(HOLD, Shell("echo once >> work"), report="The report")

        def executor(request):
            reply = script(request)
            if getattr(reply, "text", None):  # from now on no server can store the result
                database.execute("SELECT FROM channels_app_channel FOR NO KEY UPDATE")
            return reply

        channel, ticket = held_task(team, executor)
        [run] = team.owner.ticket(ticket)["runs"]
        (team.folder(channel) / "go").touch()
        until(lambda: any(team.data.glob(f"channels/*/state/*/{farewell_file(run['id'])}")))
        team.end(*ROLES)
        database.rollback()
        query = "SELECT ending, expires_at < clock_timestamp() FROM tickets_run WHERE id = %s"
        until(lambda: database.execute(query, [run["id"]]).fetchone() == ("", True))
    asked = len(calls(team.model, "executor"))

    team.launch(*ROLES)

    ended = team.owner.ended(ticket)
    assert (ended["state"], len(ended["runs"])) == ("done", 1)
    assert ["The report" in card["text"] for card in team.owner.cards(ticket, "result")] == [True]
    assert (team.folder(channel) / "work").read_text() == "once\n"
    assert len(calls(team.model, "executor")) == asked


def test_on_a_nearly_full_disk_runs_wait_and_say_why_while_chat_works(team):
    team.model.script = roles()
    team.end("runner")
    team.launch("runner", AXIT_MIN_FREE_DISK_MB=str(10**9))
    channel = team.owner.channel()
    ticket = team.owner.ask(channel, "Work")

    assert team.owner.once(ticket, lambda seen: seen["waiting_for"] == "disk")["runs"] == []
    assert "disk space" in team.owner.cards(ticket, "ticket")[0]["text"]
    team.owner.say(channel, "Still here", to_agent=False)

    team.end("runner")
    team.launch("runner")
    assert team.owner.ended(ticket)["state"] == "done"


def test_posts_are_taken_while_redis_is_frozen_and_their_tasks_run_afterwards(team):
    team.model.script = roles()
    channel = team.owner.channel()

    team.redis.process.send_signal(signal.SIGSTOP)
    ticket = team.owner.ask(channel, "Work")
    team.redis.stop()
    team.redis.start()

    assert team.owner.ended(ticket)["state"] == "done"


def test_a_process_that_stalls_in_a_transaction_loses_its_lock_and_its_connection(team):
    stall = """
import os, psycopg
from django.db import OperationalError
from channels_app.models import Channel
from tickets.leases.rules import channel_locked
try:
    with channel_locked(1), psycopg.connect(os.environ["DATABASE_URL"]) as other:
        other.execute("SELECT FROM channels_app_channel WHERE id = 1 FOR UPDATE")
        Channel.objects.count()
except OperationalError:
    print("lost, and back with", Channel.objects.filter(id=1).count())
"""
    assert team.python(stall) == "lost, and back with 1\n"
