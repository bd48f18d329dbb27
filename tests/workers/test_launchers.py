"""What every launcher must do."""

import dataclasses
import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import workers
from tests.workers.control_plane import eventually
from tests.workers.processes import processes_with, unique_sleep
from workers.launchers.base import LaunchError
from workers.scripted import Shell, Text, in_order

RUNNER = """
import pickle, signal, sys
kind, installation, sandbox = pickle.load(sys.stdin.buffer)
print(kind(installation).start(sandbox), flush=True)
signal.pause()
"""


def results(run):
    assert run.finish()["ending"] == "success"
    return [(use["exit_code"], use["output"].strip()) for use in run.record.events("tool")]


def test_probe_passes_where_sandboxes_work(launcher):
    launcher.probe()


def test_the_sandbox_sees_nothing_of_the_host(launch, engine, monkeypatch, tmp_path):
    monkeypatch.setenv("SECRET_KEY", "host-secret")
    (tmp_path / "db.sqlite3").touch()
    hidden = [tmp_path, Path(workers.__file__).parent.parent, Path.home(), "/etc/shadow", "/var"]
    run = launch(
        engine,
        Shell("cat /proc/[0-9]*/environ 2>/dev/null | grep -ac -e host-[s]ecret -e AXIT_[B]OOT"),
        Shell(f"for p in {' '.join(map(str, hidden))} /work; do [ -e $p ] && echo $p; done"),
        Shell("id -u; grep CapEff /proc/self/status"),
        Text("Done."),
    )
    secrets, visible, user = (output for _, output in results(run))
    assert secrets == "0"
    assert visible == "/work"
    assert user.split() == ["1000", "CapEff:", "0" * 16]


def test_only_its_own_folders_can_be_written(launch):
    folders = (
        "/ /etc /usr/bin /dev /opt/axit/engine /run/axit/door /inbox /outbox /work /state /tmp"
    )
    run = launch(
        "claude",
        Shell(f"for p in {folders}; do [ -w $p ] && echo $p; done"),
        Shell("df --output=size -BM /tmp /dev/shm ~ | tail -n +2"),
        Text("Done."),
        memory_bytes=900 * 2**20,
    )
    (_, writable), (_, sizes) = results(run)
    assert writable.split() == ["/work", "/state", "/tmp"]
    assert sizes.split() == ["300M"] * 3


def test_the_sandbox_knows_which_certificates_to_trust(launch):
    count = "import ssl; print(ssl.create_default_context().cert_store_stats()['x509_ca'])"
    [(_, trusted)] = results(launch("claude", Shell(f'python3 -c "{count}"'), Text("Done.")))
    assert int(trusted) > 0


def test_the_sandbox_has_no_network(launch, plane):
    run = launch(
        "claude",
        Shell("tail -n +3 /proc/net/dev | cut -d: -f1"),
        Shell(f"echo > /dev/tcp/127.0.0.1/{plane.port}"),
        Text("Done."),
    )
    (_, interfaces), (_, connected) = results(run)
    assert interfaces == "lo"
    assert "Connection refused" in connected


def test_nothing_outlives_a_run(launch, engine, folder, installation):
    sleep = unique_sleep()
    daemon = f"setsid nohup sh -c 'touch begun; exec {sleep}' >/dev/null 2>&1 &"
    run = launch(engine, Shell(f"{daemon} until [ -e begun ]; do sleep 0.02; done"), Text("Done."))
    run.finish()
    assert (folder / "begun").exists()
    assert processes_with(sleep) == processes_with(installation) == []


def test_after_kill_and_wait_no_process_is_left(launch, launcher):
    sleep = unique_sleep()
    run = launch("claude", Shell(f"setsid {sleep} & {sleep}"), Text("Never said."))
    eventually(lambda: len(processes_with(sleep)) >= 2)
    launcher.kill(run.handle)
    assert launcher.wait(run.handle).status == 128 + signal.SIGKILL
    assert processes_with(sleep) == []
    launcher.kill(run.handle)
    launcher.remove(run.handle)


@pytest.mark.parametrize("death", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "killed"])
def test_a_later_runner_adopts_a_sandbox(launch, launcher, installation, model, folder, death):
    earlier = launch("claude")
    earlier.finish()
    launcher.remove(earlier.handle)
    model.script = in_order(Shell("touch begun; until [ -e go ]; do sleep 0.02; done"), Text("On."))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-c", RUNNER], start_new_session=True, **pipes
    ) as runner:
        pickle.dump((type(launcher), installation, earlier.sandbox), runner.stdin)
        runner.stdin.flush()
        handle = runner.stdout.readline().decode().strip()
        os.killpg(runner.pid, death)

    eventually((folder / "begun").exists)
    (folder / "go").touch()
    launcher.wait(handle)
    assert earlier.farewell()[-1]["event"]["text"] == "On."


def test_reap_spares_kept_runs_and_other_installations(launch, launcher, folder, tmp_path):
    wait = Shell("until [ -e go ]; do sleep 0.02; done")
    kept = launch("claude", wait, Text("Done."))
    stray = launch("claude", lock=tmp_path / "other")

    type(launcher)("another").reap(keep=[])
    launcher.reap(keep=[kept.sandbox.boot["run_id"]])

    (folder / "go").touch()
    assert kept.finish()["ending"] == "success"
    launcher.wait(stray.handle)
    with pytest.raises(FileNotFoundError):
        stray.farewell()


def test_a_sandbox_that_cannot_be_made_says_why(launch, launcher, tmp_path):
    run = launch("claude")
    run.finish()
    launcher.remove(run.handle)
    with pytest.raises(LaunchError, match="no-such-folder"):
        launcher.start(dataclasses.replace(run.sandbox, folder=tmp_path / "no-such-folder"))
