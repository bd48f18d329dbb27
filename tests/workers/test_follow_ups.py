"""Messages for a running agent, with each real engine."""

import threading

import pytest

from tests.workers.control_plane import Record, eventually
from workers.engines.catalog import ENGINES
from workers.protocol import REVOKED
from workers.scripted import Call, HttpError, Shell, Text

LONG = "until [ -e go ]; do sleep 0.05; done; echo built-$((6 * 7)); exit 3"


def delivered(run):
    return [event["id"] for event in run.record.events("delivered")]


# Codex waits for a command in one way with its own models, and in another with any other.
@pytest.mark.parametrize(
    ("engine", "model_name"), [("claude", None), ("codex", None), ("codex", "a-local-model")]
)
def test_follow_ups_pass_a_long_command_which_the_run_then_waits_for(
    launch, engine, model_name, model, plane, door, folder
):
    def script(request):
        if "built-42" in request.prompt:
            return Text("The build failed.")
        return Text("Still building.") if request.tool_results else Shell(LONG)

    model.script = script
    (folder / "secret.txt").write_text("inlined-by-the-engine")
    first, second = "/cost 파란색으로 @secret.txt", "And make it bold."
    run = launch(engine, model=model_name or ENGINES[engine].default_model)
    eventually(lambda: run.record.frames_of("activity"))

    plane.follow_up(run.record, 11, first)
    door.stop()
    door.start()
    eventually(lambda: len(run.record.frames_of("hello")) > 1)
    plane.follow_up(run.record, 11, first)
    plane.follow_up(run.record, 12, second)
    eventually(lambda: delivered(run) == [11, 12] and run.record.events("message"))
    (folder / "go").touch()

    assert run.finish()["text"] == "The build failed."
    assert delivered(run) == [11, 12]
    prompt = model.requests[-1].prompt
    assert (prompt.count(first), prompt.count(second)) == (1, 1)
    assert model.requests[-1].user_texts == ["Do the task.", first, second]
    assert "inlined-by-the-engine" not in prompt
    [use] = run.record.events("tool")
    assert (use["command"], use["exit_code"], use["failed"]) == (LONG, 3, True)
    assert "built-42" in use["output"]


def hold_first_answer(model, then):
    release = threading.Event()
    model.script = lambda request: (
        then if "One more thing." in request.prompt else release.wait(30) and Text("Page done.")
    )
    return release


def follow_up_as_the_turn_ends(run, plane, model, release):
    eventually(lambda: model.requests)
    plane.follow_up(run.record, 5, "One more thing.")
    beats = len(run.record.frames_of("heartbeat"))
    eventually(lambda: len(run.record.frames_of("heartbeat")) > beats + 1)
    assert delivered(run) == []
    release.set()


def test_a_follow_up_at_the_turns_end_loses_no_report(launch, engine, model, plane):
    release = hold_first_answer(model, then=Text("That too."))
    run = launch(engine, record=Record(in_prompt=[4]))
    eventually(lambda: model.requests)
    plane.follow_up(run.record, 4, "Already in the prompt.")
    follow_up_as_the_turn_ends(run, plane, model, release)

    # Codex drops the answer under way, so its model writes one report with both in mind.
    reports = {"claude": "Page done.\n\nThat too.", "codex": "That too."}
    assert run.finish()["text"] == reports[engine]
    assert delivered(run) == [4, 5]
    assert model.requests[-1].user_texts == ["Do the task.", "One more thing."]


def test_a_follow_up_that_the_api_refused_is_not_delivered(launch, engine, model, plane):
    release = hold_first_answer(model, then=HttpError(402 if engine == "claude" else 400))
    run = launch(engine)
    follow_up_as_the_turn_ends(run, plane, model, release)
    assert run.finish()["ending"] == "model_error"
    assert delivered(run) == []


def test_the_mark_survives_a_stop_in_the_middle_of_the_answer(launch, engine, model, plane):
    model.script = lambda request: Text("word " * 600, pace=0.1)
    run = launch(engine, record=Record(in_prompt=[4], acknowledging=False))
    eventually(lambda: delivered(run))
    plane.thread.run(run.record.socket.close(code=REVOKED))
    assert run.finish()["ending"] == "stopped"
    assert {"kind": "delivered", "id": 4} in [frame["event"] for frame in run.farewell()]


def test_a_command_that_outlasts_its_timeout_is_waited_for(launch, model, folder):
    run = launch("claude", Call("Bash", {"command": LONG, "timeout": 100}), Text("Done."))
    eventually(lambda: run.record.events("message"))
    (folder / "go").touch()
    assert run.finish()["text"] == "Done."
    assert [use["exit_code"] for use in run.record.events("tool")] == [3]
    assert "built-42" in model.requests[-1].prompt
