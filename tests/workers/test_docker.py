"""What only the Docker launcher does."""

import signal

import pytest

from tests.compose import images
from tests.workers.control_plane import eventually
from workers.launchers.base import Exit, LaunchError
from workers.launchers.docker import INSTALLATION_LABEL, Docker
from workers.scripted import Shell, Text

HELD = Shell("touch begun; until [ -e go ]; do sleep 0.02; done")


@pytest.fixture
def launcher_name():
    return "docker"


def refusal(image):
    with pytest.raises(LaunchError) as raised:
        Docker("test", image).probe()
    return raised.value


def test_a_container_has_limits_and_is_gone_once_removed(launch, launcher, installation, folder):
    run = launch("claude", HELD, memory_bytes=800 * 2**20)
    eventually((folder / "begun").exists)
    mine = {"all": True, "filters": {"label": f"{INSTALLATION_LABEL}={installation}"}}
    [container] = images.client().containers.list(**mine)
    limits = container.attrs["HostConfig"]
    assert limits["Memory"] == limits["MemorySwap"] == 1000 * 2**20
    assert 0 < limits["NanoCpus"] <= 2 * 10**9
    assert limits["PidsLimit"] == 2048
    assert limits["LogConfig"]["Config"] == {"max-size": "1m", "max-file": "2"}

    container.pause()
    launcher.kill(run.handle)
    assert launcher.wait(run.handle) == Exit(128 + signal.SIGKILL)
    launcher.remove(run.handle)

    assert images.client().containers.list(**mine) == []
    launcher.kill(run.handle)
    launcher.remove(run.handle)
    assert launcher.wait(run.handle) == Exit(None)


def test_the_image_prints_korean_to_a_pdf_and_has_its_programs(launch, folder):
    (folder / "page.html").write_text("<meta charset=utf-8><p>안녕하세요")
    run = launch(
        "claude",
        Shell("chromium --headless --print-to-pdf=page.pdf page.html; pdftotext page.pdf"),
        Shell("git init -q && node -e 'os.userInfo()' && npm --version && rg -q 안녕 page.txt"),
        Text("Done."),
    )
    run.finish()
    assert [use["output"] for use in run.record.events("tool") if use["failed"]] == []


def test_a_missing_image_names_the_command_that_builds_it():
    images.require(images.BASE)
    error = refusal("axit-test-absent")
    assert error.cause == "image_missing"
    assert error.fix == "make worker-image AXIT_WORKER_IMAGE=axit-test-absent"


def test_an_image_without_this_versions_engines_is_refused():
    images.require(images.BASE)
    error = refusal(images.BASE)
    assert error.cause == "image_missing"
    assert "claude-agent-sdk==" in error.detail


def test_a_stopped_daemon_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    assert refusal(images.WORKER).cause == "docker_unreachable"
