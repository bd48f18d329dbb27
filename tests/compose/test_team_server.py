"""`docker compose up`, from outside."""

import os
import re
import ssl

import pytest
import requests
from websockets.sync.client import connect

from tests.compose import images
from tests.compose.browsing import answers, trusting
from tests.compose.stack import sandboxes_under
from tests.models import by_request, calls, roles, work
from tests.server import Server, until
from workers.launchers.docker import RUN_LABEL
from workers.scripted.script import HttpError, Shell
from workers.scripted.server import ScriptedModel

pytestmark = pytest.mark.timeout(600)

HOLD = Shell("touch /tmp/held; until [ -e go ]; do sleep 0.1; done")
HELD = work(HOLD, Shell("until [ -e go ]; do sleep 0.1; done; echo ended >> log"))
MIXED_RUNS = int(os.environ.get("MIXED_RUNS", 5))


def sandbox_of(data, channel):
    """The container that works in this channel, once its agent has come to HOLD."""

    def look():
        for each in sandboxes_under(f"{data}/channels/{channel}/folder"):
            if each.status == "running" and each.exec_run("test -e /tmp/held").exit_code == 0:
                return each

    return until(look)


def held_task(team, executor=HELD):
    team.script(executor=executor)
    channel = team.owner.channel()
    ticket = team.owner.ask(channel, "Work")
    return channel, ticket, sandbox_of(team.stack.data, channel)


def let_go(team, channel):
    team.stack.run("web", "touch", f"/data/channels/{channel}/folder/go")


def exists(container):
    return bool(images.client().api.containers(all=True, filters={"id": container.id}))


@pytest.mark.parametrize("engine", ["codex", "claude"])
def test_a_task_is_done_and_told_live_behind_an_https_proxy(team, engine):
    team.use(engine)
    team.script(executor=work(Shell("echo 안녕 > hello.txt"), report="Greeted at last."))
    channel = team.owner.channel()
    with connect(
        f"{team.public_url.replace('https', 'wss')}/ws/events/",
        ssl=ssl.create_default_context(cafile=team.browser.verify),
        origin=team.public_url,
        additional_headers={"Cookie": f"sessionid={team.browser.cookies['sessionid']}"},
        proxy=None,
    ) as socket:
        ticket = team.owner.ask(channel, "Greet")
        while "Greeted at last." not in socket.recv(60):
            pass

    ended = team.owner.ended(ticket)
    assert (ended["state"], [run["engine"] for run in ended["runs"]]) == ("done", [engine])
    assert team.owner.file(channel, "hello.txt") == "안녕\n"


def test_caddy_serves_https_itself_and_sends_plain_visitors_there(team, tmp_path):
    browser = trusting(team.stack.containers("caddy")[0], tmp_path)
    until(lambda: answers(browser, f"https://localhost:{team.stack.port(443)}"))

    plain = f"http://localhost:{team.stack.port(80)}/healthz"
    assert requests.get(plain, allow_redirects=False).headers["Location"].startswith("https://")
    proxied = requests.get(plain, headers={"X-Forwarded-Proto": "https"}, allow_redirects=False)
    assert proxied.status_code == 200


def test_a_proxy_that_drops_the_scheme_is_named(team):
    assert "X-Forwarded-Proto: https" in requests.get(f"{team.stack.url}/sign-in/").text


def test_only_caddy_is_published_and_only_the_runner_holds_docker(team):
    for path in ("/metrics", "/gateway/v1/messages", "/worker/"):
        assert team.browser.get(team.public_url + path).status_code == 404
    every = {
        name: team.stack.containers(name) for name in team.stack.compose("ps", "--services").split()
    }
    published = {name for name, (one, *_) in every.items() if any(one.ports.values())}
    holders = {
        name for name, (one, *_) in every.items() if "docker.sock" in str(one.attrs["Mounts"])
    }
    assert (published, holders, len(every["web"])) == ({"caddy"}, {"runner"}, 2)
    assert re.search(r"Uid:\s+1000", team.stack.run("runner", "cat", "/proc/1/status"))


def test_a_run_goes_on_through_a_rolling_restart(team):
    marks = [Shell(f"echo mark-{number}") for number in range(4)]
    holds = [Shell(f"touch /tmp/held; until [ -e go{n} ]; do sleep 0.1; done") for n in range(2)]
    script = work(marks[0], holds[0], marks[1], holds[1], marks[2], HOLD, marks[3])
    channel, ticket, sandbox = held_task(team, script)

    for number, server in enumerate(team.stack.containers("web")):
        server.stop()
        sandbox.exec_run(f"touch /work/go{number}")
        until(lambda: calls(team.model, "executor")[-1].calls_made >= 4 + 2 * number)  # noqa: B023
        assert team.owner.ticket(ticket)["state"] == "running"
        server.start()
        until(lambda: server.exec_run("curl -fs 127.0.0.1:8000/healthz").exit_code == 0)  # noqa: B023
    assert sandbox_of(team.stack.data, channel).id == sandbox.id
    let_go(team, channel)

    ended = team.owner.ended(ticket)
    assert (ended["state"], len(ended["runs"])) == ("done", 1)
    log = team.browser.get(f"{team.public_url}/tickets/{ticket}/log/").text
    assert re.findall(r"echo mark-(\d)", log) == ["0", "1", "2", "3"]


def test_a_killed_containers_ticket_runs_again(team):
    channel, ticket, sandbox = held_task(team)

    sandbox.kill()

    team.owner.once(ticket, lambda seen: len(seen["runs"]) == 2)
    let_go(team, channel)
    ended = team.owner.ended(ticket)
    assert (ended["state"], ended["runs"][1]["cause"]) == ("done", "resume")
    assert team.owner.file(channel, "log") == "ended\n"


def test_a_new_runner_adopts_its_run_removes_its_orphans_and_spares_another_axit(team, tmp_path):
    with (
        ScriptedModel(roles(executor=HELD)) as model,
        Server(tmp_path, AXIT_LAUNCHER="docker", AXIT_WORKER_IMAGE=images.WORKER) as other,
    ):
        neighbour = other.start().set_up("claude", model.url)
        its_channel = neighbour.channel()
        its_ticket = neighbour.ask(its_channel, "Work")
        try:
            its_sandbox = sandbox_of(other.data, its_channel)
            channel, ticket, sandbox = held_task(team)

            team.stack.containers("runner")[0].kill()
            # As a runner leaves one that dies between closing a run and removing its container.
            orphan = images.client().containers.create(
                images.WORKER, "true", labels=sandbox.labels | {RUN_LABEL: "999999"}
            )
            team.stack.compose("up", "--detach", "--no-deps", "--force-recreate", "runner")

            until(lambda: not exists(orphan))
            assert exists(its_sandbox)
            let_go(team, channel)
            (other.folder(its_channel) / "go").touch()
            for ended in (team.owner.ended(ticket), neighbour.ended(its_ticket)):
                assert (ended["state"], len(ended["runs"])) == ("done", 1)
            until(lambda: not exists(its_sandbox))
        finally:
            other.stop()
            for each in sandboxes_under(str(other.data)):
                each.remove(force=True)


def test_the_agents_private_files_need_no_root(team):
    private = "umask 077; mkdir private; echo secret > private/notes; chmod 0 private"
    team.script(executor=work(Shell(private)))
    channel = team.owner.channel()

    assert team.owner.ended(team.owner.ask(channel, "Work"))["state"] == "done"

    assert team.owner.file(channel, "private/notes") == "secret\n"
    assert team.stack.run("web", "find", "/data", "!", "-user", "axit") == ""


def test_runs_with_mixed_endings_leave_nothing_behind(team):
    owner = team.owner
    team.script(
        executor=by_request(
            Succeed=work(Shell("touch made; setsid sleep 600 >/dev/null 2>&1 &")),
            Refuse=HttpError(400, "No."),
            Stop=HELD,
            Kill=HELD,
            Remove=HELD,
        )
    )
    endings = {
        "Succeed": "done",
        "Refuse": "failed",
        "Stop": "stopped",
        "Kill": "done",
        "Remove": "done",
    }
    for _ in range(MIXED_RUNS // len(endings)):
        channels = {word: owner.channel() for word in endings}
        tickets = {word: owner.ask(channel, word) for word, channel in channels.items()}
        held = {
            word: sandbox_of(team.stack.data, channels[word]) for word in ("Stop", "Kill", "Remove")
        }
        owner.post(f"tickets/{tickets['Stop']}/stop/")
        held["Kill"].kill()
        held["Remove"].remove(force=True)
        let_go(team, channels["Kill"])
        let_go(team, channels["Remove"])
        assert {word: owner.ended(each)["state"] for word, each in tickets.items()} == endings

    until(lambda: not team.stack.sandboxes(), what=team.stack.sandboxes)
    assert "Traceback" not in team.stack.compose("logs", "runner", "jobs")
