"""The worker's side of the protocol, and its duties as PID 1."""

import fcntl
import os
import signal
import socket
import threading
import time

import pytest

from tests.workers.control_plane import Record, eventually
from tests.workers.processes import processes_with, unique_sleep
from workers.protocol import REVOKED
from workers.scripted import Call, Shell, Text, in_order

AWAIT_GO = "touch begun; until [ -e go ]; do sleep 0.02; done"
STUBBORN = "trap '' INT TERM HUP; while :; do echo x >> writes; sleep 0.01; done"


def test_the_engine_gets_no_task_before_start(launch, engine, model, folder):
    run = launch(engine, record=Record(renewing=False), give_up_seconds=4)
    assert run.finish()["ending"] == "cut_off"
    assert run.record.frames_of("hello")
    assert model.requests == []
    assert list(folder.iterdir()) == []


def test_events_are_resent_after_an_outage_and_no_command_runs_twice(launch, engine, plane, folder):
    record = Record(acknowledging=False)
    run = launch(
        engine,
        Shell("echo one >> log"),
        Shell(f"{AWAIT_GO}; echo two >> log"),
        Shell("echo three >> log"),
        Text("Done."),
        record=record,
    )
    eventually(lambda: record.events("tool") and (folder / "begun").exists())
    plane.stop()
    record.stored.clear()
    record.acknowledging = True
    (folder / "go").touch()
    eventually(lambda: "two" in (folder / "log").read_text())
    plane.start()

    assert run.finish()["ending"] == "success"
    assert (folder / "log").read_text().split() == ["one", "two", "three"]
    assert list(record.stored) == [1, 2, 3, 4, 5, 6]
    assert len(record.events("tool")) == 3
    assert len(record.frames_of("hello")) == 2


def test_a_model_call_waits_out_an_outage_longer_than_the_engines_retries(
    launch, engine, plane, model
):
    back = threading.Event()
    model.script = lambda request: back.wait(30) and Text("Done.")
    run = launch(engine)
    eventually(lambda: model.requests)
    plane.stop()
    time.sleep(3)  # the outage itself
    plane.start()
    back.set()
    assert run.finish()["text"] == "Done."


def test_an_acknowledged_event_is_not_sent_again(launch, door, folder):
    run = launch("claude", Call("step_start", {"step": 1}), Shell(AWAIT_GO), Text("Done."))
    eventually((folder / "begun").exists)
    door.stop()
    door.start()
    eventually(lambda: len(run.record.frames_of("hello")) > 1)
    (folder / "go").touch()
    run.finish()
    assert [frame["seq"] for frame in run.record.frames_of("event")] == [1, 2, 3, 4, 5]


def test_a_connection_that_goes_quiet_is_replaced_in_time(launch, folder):
    run = launch("claude", Shell(AWAIT_GO), Text("Done."), give_up_seconds=9)
    eventually((folder / "begun").exists)
    run.record.deaf_socket = run.record.socket
    eventually(lambda: run.record.socket is not run.record.deaf_socket)
    (folder / "go").touch()
    assert run.finish()["ending"] == "success"


def test_a_server_that_accepts_and_never_answers_is_left_in_time(launch, door):
    real = door.upstream
    with socket.create_server(("127.0.0.1", 0)) as frozen:
        frozen.settimeout(30)
        door.upstream = frozen.getsockname()
        run = launch("claude", give_up_seconds=12)
        with frozen.accept()[0]:
            door.upstream = real
            assert run.finish()["ending"] == "success"


def test_the_farewell_holds_what_was_never_acknowledged(launch):
    run = launch("claude", Shell("true"), Text("Done."), record=Record(acknowledging=False))
    run.finish()
    assert run.farewell() == run.record.frames_of("event")
    assert [frame["seq"] for frame in run.farewell()] == [1, 2, 3, 4]


def test_it_lives_on_renewals_and_gives_up_without_them(launch, folder):
    run = launch("claude", Shell(STUBBORN), Text("Never said."), give_up_seconds=5)
    eventually((folder / "writes").exists)
    eventually(lambda: len(run.record.frames_of("heartbeat")) > 27)  # five a second
    run.record.renewing = False
    cut_at = time.time()
    assert run.finish()["ending"] == "cut_off"
    assert (folder / "writes").stat().st_mtime < cut_at + 7


@pytest.mark.parametrize("how", ["frame", "revoked", "sigterm"])
def test_stop_ends_a_command_that_ignores_signals(launch, engine, plane, folder, installation, how):
    sleep = unique_sleep()
    run = launch(engine, Shell(f"trap '' TERM; setsid {sleep} & {STUBBORN}"), Text("Never said."))
    eventually(lambda: (folder / "writes").exists() and processes_with(sleep))

    asked_at = time.time()
    if how == "frame":
        plane.thread.run(run.record.socket.send_json({"type": "stop"}))
    elif how == "revoked":
        plane.thread.run(run.record.socket.close(code=REVOKED))
    else:
        [worker] = [each for each in processes_with(installation) if each.name() == "python3"]
        os.kill(worker.pid, signal.SIGTERM)

    assert run.finish()["ending"] == "stopped"
    assert (folder / "writes").stat().st_mtime < asked_at + 3
    assert processes_with(sleep) == processes_with(STUBBORN) == []


def test_the_agent_can_neither_signal_nor_inspect_the_worker(launch):
    signals = "for name in TERM INT HUP STOP KILL; do kill -$name 1; done"
    attach = "import ctypes; print(ctypes.CDLL(None).ptrace(16, 1, 0, 0))"
    run = launch(
        "claude",
        Shell(signals),
        Shell(f"/opt/axit/python/bin/python3 -c '{attach}'"),
        Shell("cat /proc/1/environ || readlink -v /proc/1/fd/2"),
        Text("Done."),
    )
    assert run.finish()["ending"] == "success"
    _, traced, read = run.record.events("tool")
    assert traced["output"].strip() == "-1"
    assert read["output"].count("Permission denied") == 2


def test_orphans_are_reaped(launch):
    orphan = "pid=$(sh -c 'sleep 0.1 >/dev/null & echo $!')"
    gone = 'timeout 30 sh -c "while [ -e /proc/$pid ]; do sleep 0.02; done"'
    run = launch("claude", Shell(f"{orphan}; {gone}"), Text("Done."))
    run.finish()
    assert run.record.events("tool")[0]["exit_code"] == 0


def test_the_lock_excludes_a_second_worker(launch, folder, tmp_path):
    first = launch("claude", Shell(AWAIT_GO), Text("Done."))
    eventually((folder / "begun").exists)
    with (tmp_path / "lock").open() as lock, pytest.raises(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)

    patient = launch("codex")
    impatient = launch("claude", give_up_seconds=1)
    assert impatient.finish()["ending"] == "cut_off"
    assert patient.record.frames == impatient.record.frames == []

    (folder / "go").touch()
    assert first.finish()["ending"] == patient.finish()["ending"] == "success"


def test_a_memory_eater_dies_alone_with_a_reason(launch, engine, model, folder, tmp_path):
    eat = Shell("head -c 900M /dev/zero | tail -c 900M | sleep 600")
    scripts = {"Eat.": in_order(eat), "Wait.": in_order(Shell(AWAIT_GO), Text("Done."))}
    model.script = lambda request: scripts[request.user_texts[0]](request)
    neighbour = launch(engine, record=Record(prompt="Wait."))
    eventually((folder / "begun").exists)

    eater = launch(
        engine, record=Record(prompt="Eat."), lock=tmp_path / "other", memory_bytes=400 * 2**20
    )

    outcome = eater.finish()
    assert eater.record.frames_of("activity")
    assert outcome["ending"] == "out_of_memory"
    assert "400 MB" in outcome["text"]
    (folder / "go").touch()
    assert neighbour.finish()["ending"] == "success"


def test_too_many_processes_end_the_run(launch):
    sleep = unique_sleep()
    run = launch("claude", Shell(f"for _ in $(seq 600); do {sleep} & done; wait"), Text("No."))
    assert run.finish()["ending"] == "too_many_processes"
    assert processes_with(sleep) == []
