import os
import subprocess
from pathlib import Path

import pytest

import workers
from workers.launchers import diagnosis, mounts
from workers.launchers.base import KilledAtStart, LaunchError
from workers.launchers.bubblewrap import Bubblewrap
from workers.launchers.host_process import HostProcess
from workers.scripted import Shell, Text


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    """The error from probing with a bubblewrap that only complains."""

    def refusal(complaint):
        binary = tmp_path / "bwrap"
        binary.write_text(f"#!/bin/sh\necho 'bwrap: {complaint}' >&2\nexit 1\n")
        binary.chmod(0o755)
        monkeypatch.setenv("AXIT_BWRAP", str(binary))
        with pytest.raises(LaunchError) as raised:
            Bubblewrap("test").probe()
        assert complaint in raised.value.detail
        return raised.value

    return refusal


@pytest.mark.parametrize(
    "complaint",
    [
        "setting up uid map: Permission denied",
        "loopback: Failed RTM_NEWADDR: Operation not permitted",
    ],
)
def test_ubuntus_block_comes_with_a_profile_for_this_binary(refusal, tmp_path, complaint):
    error = refusal(complaint)
    assert error.cause == "apparmor"
    assert f'"{tmp_path}/bwrap" flags=(unconfined) {{ userns, }}' in error.fix
    assert error.fix.endswith("sudo apparmor_parser -r /etc/apparmor.d/axit-bwrap")


def test_disabled_user_namespaces_name_the_switch_that_is_off(refusal, tmp_path, monkeypatch):
    (tmp_path / "user").mkdir()
    (tmp_path / "user" / "max_user_namespaces").write_text("0\n")
    monkeypatch.setattr(diagnosis, "KERNEL_SETTINGS", tmp_path)
    error = refusal("Creating new namespace failed: No space left on device")
    assert error.cause == "user_namespaces"
    assert "user.max_user_namespaces=15000" in error.fix
    assert "unprivileged_userns_clone" not in error.fix


def test_a_missing_binary_is_a_launch_error(monkeypatch, tmp_path):
    monkeypatch.setenv("AXIT_BWRAP", str(tmp_path / "absent"))
    with pytest.raises(LaunchError, match="absent"):
        Bubblewrap("test").probe()


def test_a_reused_process_id_is_not_taken_for_the_sandbox():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        found = HostProcess.find(bystander.pid)
        for earlier in (found._replace(started=found.started - 1), found._replace(boot_id="old")):
            earlier.kill()
            earlier.wait()
    assert bystander.returncode == os.EX_OK


def test_code_and_data_inside_a_system_folder_stay_hidden(launch, tmp_path, monkeypatch):
    code = Path(workers.__file__).resolve().parents[1]
    shared = mounts._shared_folders() | {"/a": str(code.parent), "/b": str(tmp_path.parent)}
    monkeypatch.setattr(mounts, "_shared_folders", lambda: shared)
    run = launch("claude", Shell(f"find /a/{code.name} /b/{tmp_path.name}"), Text("Done."))
    run.finish()
    [found] = run.record.events("tool")
    assert found["output"].split() == [f"/a/{code.name}", f"/b/{tmp_path.name}"]


@pytest.mark.parametrize("ending", ["kill -9 $$", "exit 137"])
def test_a_sandbox_killed_as_it_starts_is_told_from_one_that_cannot(monkeypatch, tmp_path, ending):
    (binary := tmp_path / "bwrap").write_text(f"#!/bin/sh\n{ending}\n")
    binary.chmod(0o755)
    monkeypatch.setenv("AXIT_BWRAP", str(binary))
    with pytest.raises(KilledAtStart):
        Bubblewrap("test").probe()
