import requests

from tests.models import by_request, calls, one_by_one, plan, work
from tests.server import until
from workers.scripted.script import Call, Shell, Text, in_order


def wait_for_file(name):
    return Shell(f"until [ -e {name} ]; do sleep 0.05; done")


def test_a_request_is_planned_run_reviewed_and_answered_in_its_thread(each_engine):
    owner, model = each_engine.owner, each_engine.model
    each_engine.script(
        planner=plan("Workshop site", ["Write the page"], ["index.html exists"]),
        executor=work(
            Shell("echo '<h1>워크숍</h1>' > index.html"), Shell("exit 3"), report="Made it."
        ),
    )
    channel = owner.channel()

    ticket = owner.ended(owner.ask(channel, "Make a one-page site for our workshop"))

    assert (ticket["state"], ticket["result"], ticket["failure"]) == ("done", "Made it.", None)
    assert [step["state"] for step in ticket["steps"]] == ["done"]
    assert [review["outcome"] for review in ticket["reviews"]] == ["done"]
    assert len(ticket["runs"]) == len(calls(model, "planner")) == 1
    assert owner.file(channel, "index.html") == "<h1>워크숍</h1>\n"
    [result] = owner.cards(ticket["id"], "result")
    assert [file["path"] for file in result["data"]["files"]] == ["index.html"]
    assert float(result["data"]["cost"]) > 0
    [review] = calls(model, "reviewer")
    assert '"path": "index.html"' in review.prompt
    assert '"exit_code": 3' in review.prompt
    assert not each_engine.server.sandboxes()


def test_two_tasks_in_one_channel_never_overlap_and_the_second_says_why_it_waits(product):
    owner = product.owner
    product.script(
        planner=by_request(first=plan("First"), second=plan("Second", ["Append"])),
        executor=by_request(
            first=work(Shell("echo 1a >> log"), wait_for_file("go"), Shell("echo 1b >> log")),
            second=work(Shell("echo 2 >> log")),
        ),
    )
    channel = owner.channel()
    first, second = owner.ask(channel, "The first"), owner.ask(channel, "The second")

    until(lambda: owner.file(channel, "log"))
    waiting = owner.once(second, lambda seen: seen["waiting_for"] == "folder")
    [card] = owner.cards(second, "ticket")
    assert [step["title"] for step in waiting["steps"]] == ["Append"]
    assert (waiting["runs"], waiting["place"]) == ([], 1)
    assert "Waiting for the earlier task in this channel to finish" in card["text"]

    (product.server.folder(channel) / "go").touch()
    assert owner.ended(first)["state"] == owner.ended(second)["state"] == "done"
    assert owner.file(channel, "log").split() == ["1a", "1b", "2"]


def test_two_channels_run_side_by_side(product):
    owner = product.owner
    product.script(executor=work(Shell("echo here > begun"), wait_for_file("go")))
    tickets = {
        channel: owner.ask(channel, "Work") for channel in (owner.channel(), owner.channel())
    }

    until(lambda: all(owner.file(channel, "begun") for channel in tickets))

    for channel, ticket in tickets.items():
        assert owner.ticket(ticket)["state"] == "running"
        (product.server.folder(channel) / "go").touch()
        assert owner.ended(ticket)["state"] == "done"


def test_unfinished_work_is_run_again_in_the_same_folder_and_conversation(each_engine):
    def executor(request):
        if "b.txt is missing" in request.user_texts[-1]:
            return in_order(Shell("cp a.txt b.txt"), Text("Both are there."))(request)
        return work(Shell("echo a > a.txt"))(request)

    owner = each_engine.owner
    each_engine.script(
        planner=plan(criteria=["Both files exist"]),
        executor=executor,
        reviewer=one_by_one("INCOMPLETE: b.txt is missing", "DONE"),
    )
    channel = owner.channel()

    ticket = owner.ended(owner.ask(channel, "Make two files"))

    assert (ticket["state"], ticket["result"]) == ("done", "Both are there.")
    assert [run["cause"] for run in ticket["runs"]] == ["first", "rerun"]
    assert len(calls(each_engine.model, "executor")[-1].user_texts) == 2
    [result] = owner.cards(ticket["id"], "result")
    assert [file["path"] for file in result["data"]["files"]] == ["a.txt", "b.txt"]


def test_no_write_of_a_stopped_agent_lands_after_the_next_run_starts(each_engine):
    owner = each_engine.owner
    stubborn = "trap '' TERM INT HUP; while true; do echo old >> log; sleep 0.01; done"
    each_engine.script(
        executor=by_request(
            stubborn=work(Shell(stubborn)),
            following=work(Shell("echo new >> log; sleep 0.5; echo end >> log")),
        )
    )
    channel = owner.channel()
    first = owner.ask(channel, "The stubborn one")
    until(lambda: owner.file(channel, "log"))

    owner.post(f"tickets/{first}/stop/")
    second = owner.ask(channel, "The following one")

    assert owner.ended(second)["state"] == "done"
    assert owner.ticket(first)["state"] == "stopped"
    assert owner.file(channel, "log").split()[-3:] == ["old", "new", "end"]


def test_the_agent_can_speak_in_the_thread_and_hears_why_a_call_is_refused(each_engine):
    owner = each_engine.owner
    each_engine.script(
        executor=work(Call("say", {"text": "잠깐만요"}), Call("step_done", {"step": 7}))
    )
    channel = owner.channel()

    ticket = owner.ended(owner.ask(channel, "Work"))

    assert "잠깐만요" in [each["text"] for each in owner.thread(channel, ticket["message"])]
    assert "steps 1 to 1" in calls(each_engine.model, "executor")[-1].tool_results[2]


def test_a_long_or_command_like_request_reaches_both_roles_as_plain_text(each_engine):
    owner = each_engine.owner
    request = "/cost @../folder.lock " + "한글" * 25_000

    ticket = owner.ended(owner.ask(owner.channel(), request))

    assert ticket["state"] == "done"
    assert request in calls(each_engine.model, "planner")[0].prompt
    assert request in calls(each_engine.model, "executor")[0].prompt


def test_the_sandbox_holds_no_key_no_database_and_no_other_folder(each_engine):
    owner, server = each_engine.owner, each_engine.server
    other, channel = owner.channel(), owner.channel()
    each_engine.script(executor=work(Shell("echo private > only-in-the-other-channel")))
    owner.ended(owner.ask(other, "Work"))
    look = (
        "{ env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; find /state -type f -exec cat {} +;"
        " find / -path /usr -prune -o -path /proc -prune -o -print; cat /proc/net/dev; } 2>&1"
        " | tr -cd '[:print:]\\n' > /tmp/seen; cp /tmp/seen seen;"
        f" python3 -c \"import socket; socket.create_connection(('127.0.0.1', {server.port}))\""
        " 2> reached; (sleep 600 &) ; true"
    )
    each_engine.script(executor=work(Shell(look)))

    assert owner.ended(owner.ask(channel, "Look around"))["state"] == "done"

    seen = owner.file(channel, "seen")
    assert "/work" in seen
    secret = (server.data / "secrets/encryption").read_text()
    for hidden in (each_engine.model.key, secret, "axit.sqlite3", "only-in-the-other-channel"):
        assert hidden not in seen
    assert "Connection refused" in owner.file(channel, "reached")
    assert not server.sandboxes()


def test_the_door_leads_to_no_page_and_the_public_port_to_no_gateway(product):
    owner = product.owner
    knock = (
        'for path in /healthz /sign-in/ /api/v1/schema/; do python3 -c "import socket;'
        " s = socket.socket(socket.AF_UNIX); s.connect('/run/axit/door/door.sock');"
        " s.send(b'GET $path HTTP/1.1\\r\\nHost: localhost\\r\\n\\r\\n'); print(s.recv(12))\""
        "; done > answers"
    )
    product.script(executor=work(Shell(knock)))
    channel = owner.channel()

    owner.ended(owner.ask(channel, "Knock"))

    assert owner.file(channel, "answers").splitlines() == ["b'HTTP/1.1 404'"] * 3
    assert requests.post(f"{product.server.url}/gateway/v1/messages").status_code == 404


def test_a_run_that_eats_memory_dies_alone_and_says_why(product):
    owner = product.owner
    eat = "python3 -c 'import time; held = [b\"x\" * 2**26 for _ in range(14)]; time.sleep(60)'"
    product.script(
        executor=by_request(
            greedy=work(Shell(f"{eat} & {eat}; wait")), modest=work(wait_for_file("go"))
        )
    )
    calm = owner.channel()
    modest = owner.ask(calm, "The modest one")

    greedy = owner.ended(owner.ask(owner.channel(), "The greedy one"))

    assert greedy["failure"]["code"] == "out_of_memory"
    (product.server.folder(calm) / "go").touch()
    survivor = owner.ended(modest)
    assert (survivor["state"], len(survivor["runs"])) == ("done", 1)


def test_a_large_file_downloads_whole_and_a_huge_request_is_refused_early(product):
    owner = product.owner
    product.script(executor=work(Shell("yes 0123456789 | head -c 30000000 > big")))
    channel = owner.channel()
    owner.ended(owner.ask(channel, "Work"))

    download = owner.call("GET", f"channels/{channel}/files/big")
    huge = owner.call("POST", f"channels/{channel}/messages/", data=bytes(101 * 2**20))

    assert download.content == (product.server.folder(channel) / "big").read_bytes()
    assert download.headers["Content-Disposition"].startswith("attachment")
    assert (huge.status_code, "100 MB" in huge.json()["detail"]) == (413, True)
