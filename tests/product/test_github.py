"""GitHub and the gate from outside: a real server and engine, and the GitHub stand-in."""

import json
import threading
from contextlib import ExitStack

import pytest

from tests.github.server import GitHubStandIn
from tests.models import calls, roles, work
from tests.product.conftest import KEY, Product
from tests.server import Server, until
from workers.scripted.script import Call, Shell, Text, in_order
from workers.scripted.server import ScriptedModel


@pytest.fixture(scope="module")
def connected(tmp_path_factory):
    home = tmp_path_factory.mktemp("github")
    with ExitStack() as stack:
        hub = stack.enter_context(GitHubStandIn(home))
        hub.commit({"date.txt": "May\n"})
        model = stack.enter_context(ScriptedModel(roles(), key=KEY))
        settings = {"AXIT_GITHUB_API_URL": hub.api_url, "AXIT_GITHUB_POLL_SECONDS": 1}
        server = Server(home, AXIT_RUN_MEMORY_MB=700, AXIT_MAX_RUNS=3, **settings)
        stack.enter_context(server).start()
        owner = server.set_up("codex", model.url, KEY)
        channel = owner.channel()
        body = {"name": hub.name, "token": hub.token, "logins": ["mina"]}
        assert owner.call("PUT", f"channels/{channel}/github/", json=body).ok
        yield Product(server, model, owner), hub, channel
        assert "Traceback" not in server.output


def propose(type, **payload):
    return Call("propose", {"type": type, "payload": payload})


def test_a_comment_becomes_a_draft_pull_request_whose_review_reaches_the_same_ticket(connected):
    product, hub, channel = connected
    owner, reading, read_on = product.owner, threading.Event(), threading.Event()
    in_time = []
    number = hub.open_issue("stranger", "The date is wrong", "It is in June.")
    first = work(
        Call("github_read", {"what": "comments", "number": number}),
        Shell("sed -i s/May/June/ date.txt; cat /proc/*/environ; ls -a"),
        propose("create_pull_request", title="Fix the date", body="It is June."),
    )
    second = work(
        Shell("echo 'June 5' > date.txt"),
        propose("push_to_pull_request", number=number + 1, message="Add the day"),
    )
    product.script(executor=lambda r: (second if "the day" in r.user_texts[-1] else first)(r))

    def hold_the_read(method, path):
        if method == "GET" and path.endswith(f"/issues/{number}/comments"):
            reading.set()
            in_time.append(read_on.wait(14))

    hub.before_answer = hold_the_read
    hub.comment(number, "mina", "@AXIT please fix this")
    assert reading.wait(120)
    owner.say(channel, "The channel is free while GitHub is slow", to_agent=False)
    read_on.set()

    until(lambda: len(hub.said_by_axit(number)) == 2, 120)
    assert in_time == [True]
    pull = hub.pulls[number + 1]
    assert (pull["draft"], hub.files(pull["branch"])) == (True, {"date.txt": "June\n"})

    hub.comment_on_line(number + 1, "mina", "Add the day, the 5th", "date.txt")
    until(lambda: hub.said_by_axit(number + 1), 120)

    [ticket] = owner.tickets(channel)
    assert (len(ticket["runs"]), hub.files(pull["branch"])) == (2, {"date.txt": "June 5\n"})
    heard = calls(product.model, "executor")[-1].prompt
    assert ("Outside text" in heard, "please fix this" in heard, hub.token in heard) == (
        True,
        True,
        False,
    )


def test_twelve_readers_that_each_propose_an_issue_yield_one(connected):
    product, hub, channel = connected
    owner, before = product.owner, len(hub.issues)
    parts = [f"part-{number}" for number in range(12)]

    def executor(request):
        if "result_schema" in request.user_texts[0]:
            part = request.user_texts[0].split()[-1]
            found = propose("create_issue", title=f"Fault in {part}", body="Found.")
            return in_order(found, Text(json.dumps({"in": part})))(request)
        if "have all ended" in request.user_texts[-1]:
            return work()(request)
        return in_order(Call("fan_out", {"prompts": parts}), Text("Asked."))(request)

    product.script(executor=executor)

    ticket = owner.ended(owner.ask(channel, "Search"), 170)["id"]

    def states():
        return [each["state"] for each in owner.get(f"proposals/?ticket={ticket}")["results"]]

    until(lambda: "applied" in states(), what=states)
    refused = owner.cards(ticket, "proposals")[0]["data"]["refused"]
    assert (len(hub.issues) - before, len(refused)) == (1, 11)
