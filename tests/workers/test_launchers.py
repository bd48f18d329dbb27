"""What every launcher must do."""

import dataclasses
import os
import pickle
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import workers
from tests.compose import images
from tests.workers.control_plane import eventually
from tests.workers.processes import processes_with, unique_sleep
from workers.launchers.base import LaunchError
from workers.launchers.choice import LAUNCHERS, launcher_for
from workers.scripted import Shell, Text, in_order

RUNNER = """
import pickle, signal, sys
from workers.launchers.choice import launcher_for
signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell ignores it for its background jobs
*choice, sandbox = pickle.load(sys.stdin.buffer)
print(launcher_for(*choice).start(sandbox), flush=True)
signal.pause()
"""

# matplotlib warns of every character that its fonts lack.
DRAW = """
from importlib.util import find_spec
import matplotlib.pyplot as plt
assert all(map(find_spec, ["pandas", "openpyxl", "docx", "pptx", "pdfplumber", "reportlab"]))
assert not any(map(find_spec, ["django", "axit", "tickets"]))
plt.bar(["매출", "비용"], [3, -2])
plt.savefig("chart.png")
plt.style.use("seaborn-v0_8-whitegrid")
plt.figure().gca().set(title="손익", yscale="log", ylim=(0.001, 10))
plt.savefig("/tmp/styled.png")
"""


@pytest.fixture(params=LAUNCHERS)
def launcher_name(request):
    return request.param


def results(run):
    assert run.finish()["ending"] == "success"
    return [(use["exit_code"], use["output"].strip()) for use in run.record.events("tool")]


def test_probe_passes_where_sandboxes_work(launcher):
    launcher.probe()


def test_the_sandbox_sees_nothing_of_the_host(launch, engine, monkeypatch, tmp_path):
    monkeypatch.setenv("SECRET_KEY", "host-secret")
    (tmp_path / "db.sqlite3").touch()
    hidden = [tmp_path, Path(workers.__file__).parent.parent, Path.home(), "/etc/shadow"]
    run = launch(
        engine,
        Shell("cat /proc/[0-9]*/environ 2>/dev/null | grep -ac -e host-[s]ecret -e AXIT_[B]OOT"),
        Shell(f"for p in {' '.join(map(str, hidden))} /work; do [ -r $p ] && echo $p; done"),
        Shell("id -u; grep CapEff /proc/self/status"),
        Text("Done."),
    )
    secrets, visible, user = (output for _, output in results(run))
    assert secrets == "0"
    assert visible == "/work"
    uid, _, capabilities = user.split()
    assert uid != "0"
    assert capabilities == "0" * 16


def test_only_its_own_folders_can_be_written(launch):
    folders = (
        "/ /etc /usr/bin /dev /opt/axit/engine /opt/axit/packages/workers /opt/axit/libraries"
        " /run/axit/door /inbox /outbox /work /state /tmp"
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


def test_a_reader_can_write_only_its_outbox(launch, folder, tmp_path):
    (folder / "notes").write_text("kept ")
    (tmp_path / "inbox" / "sent").write_text("sent")
    run = launch(
        "claude",
        Shell("cat notes /inbox/sent > /outbox/copy; ls /run/axit"),
        Shell("rm notes /inbox/sent"),
        Text("Done."),
        writes=False,
    )
    (_, beside_the_door), (_, refusals) = results(run)
    assert beside_the_door == "door"
    assert refusals.count("Read-only file system") == 2
    assert (tmp_path / "outbox" / "copy").read_text() == "kept sent"


def test_runner_and_agent_can_use_each_others_private_files(launch, folder):
    (folder / "upload").touch(mode=0o600)
    work = "umask 077; echo edited >> upload; mkdir private; cp upload private/copy; whoami"
    assert results(launch("claude", Shell(work), Text("Done."))) == [(0, "agent")]
    assert (folder / "private" / "copy").read_text() == "edited\n"


def test_the_agents_python_has_the_libraries_and_draws_korean(launch, engine, folder):
    (folder / "draw.py").write_text(DRAW)
    run = launch(engine, Shell("python3 -W error::UserWarning draw.py"), Text("Done."))
    [(status, output)] = results(run)
    assert status == 0, output
    assert "glyph" not in output
    assert (folder / "chart.png").stat().st_size > 1000


def test_what_the_agent_installs_lasts_to_its_next_run(launch, folder):
    # Newer than the pinned one, which it must come before.
    with zipfile.ZipFile(folder / "olefile-99-py3-none-any.whl", "w") as wheel:
        wheel.writestr("olefile.py", "print('its own')")
        about = "olefile-99.dist-info"
        wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: olefile\nVersion: 99")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{about}/RECORD", "")
    [(status, output)] = results(launch("claude", Shell("pip install *.whl"), Text("Done.")))
    assert status == 0, output
    later = launch("claude", Shell("python -c 'import olefile'"), Text("Done."))
    assert results(later) == [(0, "its own")]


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
def test_a_later_runner_adopts_a_sandbox(
    launch, launcher, launcher_name, installation, model, folder, death
):
    earlier = launch("claude")
    earlier.finish()
    launcher.remove(earlier.handle)
    model.script = in_order(Shell("touch begun; until [ -e go ]; do sleep 0.02; done"), Text("On."))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-c", RUNNER], start_new_session=True, **pipes
    ) as runner:
        pickle.dump((launcher_name, installation, images.WORKER, earlier.sandbox), runner.stdin)
        runner.stdin.flush()
        handle = runner.stdout.readline().decode().strip()
        os.killpg(runner.pid, death)

    eventually((folder / "begun").exists)
    (folder / "go").touch()
    launcher.wait(handle)
    assert earlier.farewell()[-1]["event"]["text"] == "On."


def test_reap_spares_kept_runs_and_other_installations(
    launch, launcher, launcher_name, folder, tmp_path
):
    wait = Shell("until [ -e go ]; do sleep 0.02; done")
    kept = launch("claude", wait, Text("Done."))
    stray = launch("claude", lock=tmp_path / "other")

    launcher_for(launcher_name, "another", images.WORKER).reap(keep=[])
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
