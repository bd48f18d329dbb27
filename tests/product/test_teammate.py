"""Steering, asking and reading beside a writer, with the real engines."""

import json
import re
import shutil
import signal

import pytest

from tests.models import by_request, calls, one_by_one, plan, work
from tests.server import until
from workers.scripted.script import Call, Shell, Text, in_order

UNTIL_GO = "until [ -e go ]; do sleep 0.05; done"


def on_hearing(word, then, otherwise):
    return lambda request: (then if word in "".join(request.user_texts) else otherwise)(request)


def test_a_reply_reaches_the_agent_during_a_long_command_which_survives(each_engine):
    owner = each_engine.owner
    answers = in_order(
        Call("say", {"text": "Nearly there."}), Call("step_done", {"step": 1}), Text("Built.")
    )
    builds = work(Shell(f"echo begun > log; {UNTIL_GO}; echo ended >> log"))
    each_engine.script(executor=on_hearing("How far", answers, builds))
    channel = owner.channel()
    ticket = owner.ticket(owner.ask(channel, "Build it"))
    until(lambda: owner.file(channel, "log"))

    owner.say(channel, "How far are you?", thread=ticket["message"])

    until(
        lambda: (
            "Nearly there." in [each["text"] for each in owner.thread(channel, ticket["message"])]
        )
    )
    (each_engine.server.folder(channel) / "go").touch()
    assert len(owner.ended(ticket["id"])["runs"]) == len(calls(each_engine.model, "planner")) == 1
    assert owner.file(channel, "log").split() == ["begun", "ended"]
    assert "delivered" in [each["label"] for each in owner.thread(channel, ticket["message"])]
    assert calls(each_engine.model, "executor")[-1].prompt.count("How far are you?") == 1


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_an_answer_after_a_restart_resumes_the_conversation_though_another_used_the_folder(
    own_product, engine
):
    product = own_product(engine)
    owner, server = product.owner, product.server
    asks = in_order(
        Shell("echo only-in-the-conversation"), Call("ask", {"question": "Colour?"}), Text("Asked.")
    )
    product.script(
        executor=by_request(
            poster=on_hearing("Teal", work(Shell("cat flyer > poster")), asks),
            flyer=work(Shell("echo made meanwhile > flyer")),
        )
    )
    channel = owner.channel()
    first = owner.ask(channel, "A poster")
    owner.once(first, lambda seen: seen["waiting_for"] == "person")
    second = owner.ask(channel, "A flyer")
    server.python(
        "from tickets.lifecycle.models import Ticket\n"
        f"ticket = Ticket.objects.get(id={first}); ticket.park_at = ticket.created_at\n"
        "ticket.save(update_fields=['park_at'])"
    )
    assert owner.ended(second)["state"] == "done"

    server.stop(signal.SIGKILL)
    server.start()
    [question] = owner.get("decisions/?state=open")["results"]
    owner.post(f"decisions/{question['id']}/answer/", choice="Teal")

    assert owner.ended(first)["state"] == "done"
    assert owner.file(channel, "poster") == "made meanwhile\n"
    last = calls(product.model, "executor")[-1]
    assert "only-in-the-conversation" in last.tool_results[0]
    assert '"flyer"' in last.user_texts[-1]


def test_a_lost_conversation_is_rebuilt_from_the_thread(each_engine):
    owner = each_engine.owner
    each_engine.script(
        planner=one_by_one(plan(), Call("attach")),
        executor=work(report="A는 빨강, B는 파랑이에요."),
    )
    channel = owner.channel()
    ticket = owner.ended(owner.ask(channel, "Suggest two colours"))
    shutil.rmtree(each_engine.server.folder(channel).parent / "state")

    owner.say(channel, "B로 해줘", thread=ticket["message"])

    owner.once(ticket["id"], lambda seen: seen["state"] == "done" and len(seen["runs"]) == 2)
    [told] = calls(each_engine.model, "executor")[-1].user_texts
    assert "B는 파랑" in told
    assert "B로 해줘" in told
    assert owner.cards(ticket["id"], "ticket")[0]["data"]["rebuilt"]


def test_a_handed_back_reply_is_a_new_ticket_in_the_same_conversation(each_engine):
    owner = each_engine.owner

    def executor(request):
        last = request.user_texts[-1]
        if "from" in last.partition("\n")[0]:
            return in_order(Call("hand_back"), Call("step_done", {"step": 1}), Text("Done."))(
                request
            )
        if len(request.user_texts) > 1:
            return work()(request)
        return work(Shell(f"echo only-in-the-conversation | tee log; {UNTIL_GO}"))(request)

    each_engine.script(executor=executor)
    channel = owner.channel()
    first = owner.ticket(owner.ask(channel, "A site"))
    until(lambda: owner.file(channel, "log"))

    owner.say(channel, "And a newsletter", thread=first["message"])

    _, second = until(lambda: len(tickets := owner.tickets(channel)) == 2 and tickets)
    (each_engine.server.folder(channel) / "go").touch()
    assert owner.ended(second["id"])["state"] == "done"
    assert "A site" in calls(each_engine.model, "executor")[-1].user_texts[0]
    assert not owner.cards(second["id"], "ticket")[-1]["data"]["rebuilt"]


def test_three_readers_finish_first_see_no_half_written_file_and_change_nothing(each_engine):
    owner = each_engine.owner

    def reads(request):
        look = Shell(
            "cat page; ls; echo mine > page; echo mine > new; echo found > /outbox/note.txt"
        )
        return work(look, report="".join(request.tool_results[1:2]))(request)

    each_engine.script(
        planner=by_request(Read=plan(access="read"), e=plan()),
        executor=by_request(
            Read=reads,
            Seed=work(Shell("echo whole > page")),
            Write=work(Shell(f"echo half > page; echo half > draft; {UNTIL_GO}")),
        ),
    )
    channel = owner.channel()
    owner.ended(owner.ask(channel, "Seed"))
    writer = owner.ask(channel, "Write")
    until(lambda: owner.file(channel, "draft"))

    readers = [owner.ended(each) for each in [owner.ask(channel, "Read") for _ in range(3)]]

    assert owner.ticket(writer)["state"] == "running"
    for reader in readers:
        assert all(each in reader["result"] for each in ("whole", "Read-only file system"))
        assert not any(each in reader["result"] for each in ("half", "draft"))
        [attached] = owner.cards(reader["id"], "result")[0]["attachments"]
        assert attached["name"] == "note.txt"
    assert (owner.file(channel, "page"), owner.file(channel, "new")) == ("half\n", None)


def test_a_fan_out_finishes_with_a_single_slot(own_product):
    product = own_product(AXIT_MAX_RUNS=1)

    def executor(request):
        if "step_start" not in "".join(request.tools):
            return json.dumps({"part": request.user_texts[0].split()[-1]})
        fans = in_order(
            Call("fan_out", {"prompts": ["a", "b", "c"], "schema": {"type": "object"}}), Text("…")
        )
        return on_hearing("have all ended", work(report=request.user_texts[-1]), fans)(request)

    product.script(executor=executor)

    ticket = product.owner.ended(product.owner.ask(product.owner.channel(), "Search"))

    assert [child["state"] for child in ticket["children"]] == ["done"] * 3
    assert all(f'"part": "{each}"' in ticket["result"] for each in "abc")


def test_two_tickets_begin_with_the_same_words_to_the_model(each_engine):
    """So that the provider's cache serves the second."""
    owner = each_engine.owner
    for request in ("Make a site", "보고서를 써 줘"):
        owner.ended(owner.ask(owner.channel(), request))

    def opening(body):
        if "system" in body:
            return body["tools"], body["system"]
        return [item | {"id": ""} for item in body["input"] if item.get("role") == "developer"]

    first, *_, last = (opening(each.body) for each in calls(each_engine.model, "executor"))
    assert json.dumps(first) == json.dumps(last)
    assert "You are AXIT" in json.dumps(first)
    if isinstance(first, tuple):
        assert "cache_control" in first[1][-1]


def test_an_attachment_reaches_the_agent(product):
    owner = product.owner
    product.script(executor=work(Shell("cat /inbox/*/매출.csv > copy")))
    channel = owner.channel()
    sent = owner.call(
        "POST", f"channels/{channel}/attachments/", files={"file": ("매출.csv", "1,2")}
    )

    owner.ended(owner.ask(channel, "Use this", attachments=[sent.json()["id"]]))

    assert owner.file(channel, "copy") == "1,2"
    assert all(
        "매출.csv" in calls(product.model, role)[0].prompt for role in ("planner", "executor")
    )


def test_while_the_web_is_closed_the_proxy_tells_the_agent_how_to_ask(each_engine):
    owner = each_engine.owner
    fetch = "import requests; print(requests.get('http://closed.invalid/').text)"
    each_engine.script(executor=work(Shell(f'python3 -c "{fetch}" > answer')))
    channel = owner.channel()
    owner.ended(owner.ask(channel, "Fetch"))
    assert "request_web" in owner.file(channel, "answer")


def test_an_open_web_gives_the_engine_its_search(each_engine):
    owner = each_engine.owner
    asks = in_order(Call("request_web", {"reason": "Research"}), Text("Asked."))
    each_engine.script(executor=on_hearing("opened the web", work(), asks))
    ticket = owner.ask(owner.channel(), "Research")
    owner.once(ticket, lambda seen: seen["waiting_for"] == "person")

    [decision] = owner.get(f"decisions/?ticket={ticket}")["results"]
    owner.post(f"decisions/{decision['id']}/answer/", choice="task")

    assert owner.ended(ticket)["state"] == "done"
    first, *_, last = (
        json.dumps(each.body).lower() for each in calls(each_engine.model, "executor")
    )
    offered = r'"name": "(websearch|web)"|"type": "web_search|web__run'
    assert (bool(re.search(offered, first)), bool(re.search(offered, last))) == (False, True)
