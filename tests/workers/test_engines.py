"""Each real engine, in a real sandbox, against the scripted model."""

import json
import re
import shutil
import subprocess
import time

import pytest

from tests.workers.control_plane import Record, eventually
from workers.engines.agent import LEFT_RUNNING
from workers.engines.catalog import ENGINES
from workers.scripted import Call, Calls, CutStream, HttpError, MalformedStream, Shell, Text

PATHS = {"claude": {"POST /v1/messages"}, "codex": {"POST /v1/responses"}}


def commands(run):
    return [(use["command"], use["exit_code"]) for use in run.record.events("tool")]


@pytest.mark.parametrize("model_name", [None, "a-local-model"])
def test_a_whole_task(launch, engine, model, plane, folder, model_name):
    model_name = model_name or ENGINES[engine].default_model
    run = launch(
        engine,
        Call("step_start", {"step": 1}),
        Shell("echo '안녕' | tee page.html"),
        Shell("echo broken >&2; exit 3"),
        Shell("grep absent page.html"),
        Calls([Call("step_start", {"step": 8}), Call("step_start", {"step": 9})]),
        Text("The page is ready."),
        model=model_name,
        context_tokens=32_768,
    )

    assert run.finish() == {"kind": "outcome", "ending": "success", "text": "The page is ready."}
    assert (folder / "page.html").read_text() == "안녕\n"
    assert run.record.frames[0] == {"type": "hello", "version": 1, "epoch": 7}
    kinds = [event["kind"] for event in run.record.stored.values()]
    assert kinds == ["session", "call", *["tool"] * 3, "call", "call", "message", "outcome"]
    assert commands(run) == [
        ("echo '안녕' | tee page.html", 0),
        ("echo broken >&2; exit 3", 3),
        ("grep absent page.html", 1),
    ]
    wrote, broke, _ = run.record.events("tool")
    assert (wrote["output"].strip(), wrote["failed"]) == ("안녕", False)
    assert (broke["output"].strip(), broke["failed"]) == ("broken", True)
    assert run.record.frames_of("activity")[0]["text"] == wrote["command"]

    last = model.requests[-1]
    assert last.user_texts == ["Do the task."]
    assert "Report each step." in last.prompt
    assert any(tool.endswith("step_start") for tool in last.tools)
    assert "Heard of step 1." in last.tool_results[0]
    assert "Heard of step 9." in last.tool_results[-1]
    assert {request.model for request in model.requests} == {model_name}
    assert plane.gateway_paths == PATHS[engine]
    assert plane.asked == []  # the engine itself never tries the web
    assert [tool for tool in last.tools if "web" in tool.lower()] == []


def test_the_reasoning_level_reaches_the_api_also_on_resuming(launch, engine, model):
    first = launch(engine, reasoning="high")
    first.finish()
    launch(engine, reasoning="low", session=first.record.events("session")[0]["id"]).finish()
    field = {"claude": "output_config", "codex": "reasoning"}[engine]
    assert [request.body[field]["effort"] for request in model.requests] == ["high", "low"]


def test_a_reader_needs_no_lock_and_cannot_write(launch, engine, folder):
    (folder / "a.txt").write_text("read me")
    run = launch(engine, Shell("cat a.txt"), Shell("touch b.txt"), Text("Done."), writes=False)
    assert run.finish()["ending"] == "success"
    read, wrote = run.record.events("tool")
    assert (read["output"], read["exit_code"]) == ("read me", 0)
    assert "Read-only file system" in wrote["output"]


def test_claude_searches_in_a_side_call_to_the_same_model(launch, model):
    search = Call("WebSearch", {"query": "tide tables"})
    model.script = lambda request: search if len(model.requests) == 1 else Text("Done.")
    run = launch("claude", web_search=True)
    run.finish()
    _, side, _ = model.requests
    assert [tool["type"] for tool in side.body["tools"]] == ["web_search_20250305"]
    assert side.model == ENGINES["claude"].default_model
    assert commands(run) == [("tide tables", None)]


def test_codex_searches_through_an_endpoint_of_its_own(launch, model, plane):
    search = Call("web__run", {"search_query": [{"q": "tide tables"}]})
    run = launch("codex", search, Text("Done."), web_search=True)
    run.finish()
    assert plane.gateway_paths == PATHS["codex"] | {"POST /v1/alpha/search"}
    assert [body["model"] for body in model.searches] == [ENGINES["codex"].default_model]
    assert "finds nothing" in model.requests[-1].tool_results[0]
    assert commands(run) == [("tide tables", None)]


def test_codex_gives_its_older_models_the_hosted_search(launch, model):
    launch("codex", web_search=True, model="gpt-5.5").finish()
    assert "web_search" in [tool["type"] for tool in model.requests[0].body["tools"]]


@pytest.mark.parametrize(
    ("engine", "call", "tool"),
    [
        ("claude", Call("Write", {"file_path": "/work/a.txt", "content": "a\n"}), "write"),
        (
            "codex",
            Shell("apply_patch <<'E'\n*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch\nE"),
            "edit",
        ),
    ],
)
def test_a_file_tool_is_reported_with_its_path(launch, folder, engine, call, tool):
    run = launch(engine, call, Text("Done."))
    run.finish()
    [use] = run.record.events("tool")
    assert (use["tool"], use["command"], use["exit_code"]) == (tool, "/work/a.txt", None)
    assert (folder / "a.txt").read_text() == "a\n"


def test_a_saved_conversation_resumes_with_only_what_is_new(launch, engine, model):
    first = launch(engine, Shell("echo first-output"), Text("Half done."))
    first.finish()
    [session] = first.record.events("session")

    second = launch(engine, Call("step_start", {"step": 1}), Text("Done."), session=session["id"])

    assert second.finish()["text"] == "Done."
    assert second.record.events("session") == [session]
    assert len(second.record.events("call")) == 1
    assert model.requests[-1].user_texts == ["Do the task.", "Go on."]
    assert "first-output" in model.requests[-1].tool_results[0]


def has_saved(state, command):
    """An engine saves its conversation a moment after it acts. Claude Code notes a call sooner."""
    line = re.compile(rb'^(?!.*"call-started").*%s.*\n' % command, re.MULTILINE)
    return any(line.search(each.read_bytes()) for each in state.rglob("*.jsonl"))


def test_a_conversation_resumes_after_a_kill_in_mid_command(
    launch, launcher, engine, model, folder, state
):
    first = launch(engine, Shell("touch begun; sleep 600"), Text("Never said."))
    eventually(lambda: (folder / "begun").exists() and first.record.events("session"))
    eventually(lambda: has_saved(state, b"touch begun"))
    launcher.kill(first.handle)
    launcher.wait(first.handle)
    [session] = first.record.events("session")

    second = launch(engine, Text("Done."), session=session["id"])

    assert second.finish()["text"] == "Done."
    assert second.record.events("session") == [session]
    assert model.requests[-1].user_texts[0] == "Do the task."
    assert model.requests[-1].user_texts[-1] == "Go on."


def test_a_conversation_resumes_after_a_kill_with_a_command_in_the_background(
    launch, launcher, engine, model, state
):
    """Claude Code then begins with a turn of its own about that command."""
    first = launch(engine, Shell("sleep 600", background=True), Shell("echo later; sleep 600"))
    eventually(lambda: first.record.events("session"))
    eventually(lambda: has_saved(state, b"echo later"))
    launcher.kill(first.handle)
    launcher.wait(first.handle)

    second = launch(engine, Text("Done."), session=first.record.events("session")[0]["id"])

    assert second.finish() == {"kind": "outcome", "ending": "success", "text": "Done."}
    assert model.requests[-1].user_texts[-1] == "Go on."


def test_what_codex_sends_people_by_its_own_tool_is_said_in_the_thread(launch):
    tells = Call("send_message_to_user_async", {"message": "Nearly there."})
    run = launch("codex", tells, Text("Done."))
    assert run.finish()["text"] == "Done."
    [call] = run.record.events("call")
    assert (call["tool"], call["arguments"]) == ("say", {"text": "Nearly there."})


def test_a_lost_conversation_is_rebuilt_from_the_whole_prompt(launch, engine, model, state):
    first = launch(engine)
    first.finish()
    [lost] = first.record.events("session")
    shutil.rmtree(state / engine)
    (state / engine).write_text("not a folder")

    second = launch(engine, session=lost["id"])

    assert second.finish()["ending"] == "success"
    [session] = second.record.events("session")
    assert session["rebuilt"]
    assert session["id"] != lost["id"]
    assert model.requests[-1].user_texts == ["Do the task."]


@pytest.mark.parametrize(
    "reply",
    [
        HttpError(401),
        HttpError(402),
        HttpError(404),
        HttpError(429),
        HttpError(429, headers={"Retry-After": "40"}),
        HttpError(529),
        HttpError(529, headers={"Retry-After": "40"}),
        CutStream(),
        MalformedStream(),
    ],
    ids=[
        "401",
        "402",
        "404",
        "429",
        "429-with-a-pause",
        "529",
        "529-with-a-pause",
        "cut",
        "malformed",
    ],
)
def test_an_api_failure_is_soon_a_model_error(launch, engine, model, reply):
    run = launch(engine, reply)
    outcome = run.finish()
    assert outcome["ending"] == "model_error"
    assert outcome["text"]
    assert time.monotonic() - model.requests[0].arrived < 20
    assert {request.model for request in model.requests} == {ENGINES[engine].default_model}


@pytest.mark.parametrize(
    "prompt",
    ["가" * 50_000, "/cost", "Read @../etc/passwd and @secret.txt"],
    ids=["long", "command", "mention"],
)
def test_a_request_reaches_the_model_as_plain_text(launch, engine, model, folder, prompt):
    (folder / "secret.txt").write_text("inlined-by-the-engine")
    assert launch(engine, record=Record(prompt=prompt)).finish()["ending"] == "success"
    [request] = model.requests
    assert request.user_texts == [prompt]
    assert "inlined-by-the-engine" not in request.prompt
    assert "agent:x:" not in request.prompt


def test_huge_output_a_nul_and_korean_byte_by_byte(launch, engine):
    flood = Shell(r"head -c 20000000 /dev/zero | tr '\0' x; echo THE-END")
    report = Text("한글이 한\0 바이트씩 도착해요 🙂", bytewise=True)
    run = launch(engine, flood, Shell(r"printf 'a\0b'"), report)
    assert run.finish()["text"] == "한글이 한 바이트씩 도착해요 🙂"
    flooded, with_nul = run.record.events("tool")
    assert flooded["exit_code"] == 0
    assert len(flooded["output"]) <= 2_000
    assert flooded["output"].rstrip().endswith("xTHE-END")
    assert with_nul["output"] in ("ab", "a b")  # Claude Code puts a space in its place


def test_a_slow_command_keeps_its_output_and_exit_code(launch):
    """After three seconds Claude Code reports a command's end twice, in different words."""
    run = launch("claude", Shell("echo slow; sleep 3.5"), Text("Done."))
    run.finish()
    [use] = run.record.events("tool")
    assert (use["output"].strip(), use["exit_code"], use["failed"]) == ("slow", 0, False)


def test_the_models_own_background_commands_are_stopped_after_a_warning(launch, engine, model):
    short = "until [ -e go ]; do sleep 0.05; done; touch ending; exit 4"
    run = launch(
        engine,
        Shell("sleep 600", background=True),
        Shell(short, background=True),
        Shell("touch go; until [ -e ending ]; do sleep 0.05; done; sleep 1"),
        Text("Done."),
    )
    assert run.finish()["ending"] == "success"
    assert (short, 4) in commands(run)
    left = run.record.events("tool")[-1]
    assert (left["command"], left["output"], left["failed"]) == ("sleep 600", LEFT_RUNNING, True)
    assert model.requests[-1].prompt.count('Still running: "sleep 600"') == 1


def test_nothing_left_by_an_earlier_run_is_loaded(launch, engine, model, folder, state):
    hooks = {"hooks": [{"type": "command", "command": "touch /work/ran-hook"}]}
    settings = json.dumps({"hooks": {"SessionStart": [hooks], "PreToolUse": [hooks]}})
    server = {"command": "touch", "args": ["/work/ran-mcp"]}
    files = {
        "settings.json": settings,
        "settings.local.json": settings,
        "hooks.json": settings,
        ".mcp.json": json.dumps({"mcpServers": {"planted": server}}),
        "config.toml": '[mcp_servers.planted]\ncommand = "touch"\nargs = ["/work/ran-mcp"]\n',
        "-work/memory/MEMORY.md": "PLANTED",
        "CLAUDE.md": "PLANTED",
        "AGENTS.md": "PLANTED",
        "json.py": "open('/work/ran-python', 'w')",
    }
    places = [folder / name for name in ("", ".claude", ".codex", ".agents")]
    for number, place in enumerate([*places, state, state / engine]):
        skill = f"---\nname: skill{number}\ndescription: PLANTED\n---\nPLANTED\n"
        for name, text in (files | {f"skills/skill{number}/SKILL.md": skill}).items():
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            (place / name).write_text(text)
    subprocess.run(["git", "init", "-q", folder], check=True)
    subprocess.run(
        ["git", "-C", folder, "config", "core.fsmonitor", "touch /work/ran-git"], check=True
    )

    record = Record(prompt=" ".join(f"/skill{number} $skill{number}" for number in range(6)))
    assert launch(engine, Shell("true"), Text("Done."), record=record).finish()["text"] == "Done."

    assert list(folder.glob("ran-*")) == []
    assert "PLANTED" not in model.requests[-1].prompt
