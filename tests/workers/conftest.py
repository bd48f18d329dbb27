import itertools
import json
import uuid
from dataclasses import dataclass

import pytest

from tests.compose import images
from tests.workers.control_plane import ControlPlane, Record
from workers.door import Door
from workers.engines.catalog import ENGINES
from workers.launchers.base import Launcher, Sandbox
from workers.launchers.choice import launcher_for
from workers.protocol import farewell_file
from workers.scripted import ScriptedModel, Text, in_order

STEP_START = {
    "name": "step_start",
    "description": "Say that a step begins.",
    "schema": {"type": "object", "properties": {"step": {"type": "integer"}}},
}


@dataclass
class Launched:
    launcher: Launcher
    sandbox: Sandbox
    handle: str
    record: Record

    def farewell(self):
        path = self.sandbox.state / farewell_file(self.sandbox.boot["run_id"])
        return json.loads(path.read_bytes())

    def finish(self):
        """Wait for the sandbox to end by itself, and return its outcome."""
        ended = self.launcher.wait(self.handle)
        assert (ended.status, ended.detail) == (0, "")
        return self.farewell()[-1]["event"]


@pytest.fixture(params=list(ENGINES))
def engine(request):
    return request.param


@pytest.fixture
def installation():
    return uuid.uuid4().hex[:8]


@pytest.fixture
def launcher_name():
    return "bubblewrap"


@pytest.fixture
def launcher(launcher_name, installation):
    if launcher_name == "docker":
        images.require(images.WORKER)
    launcher = launcher_for(launcher_name, installation, images.WORKER)
    yield launcher
    launcher.reap(keep=[])


@pytest.fixture
def model():
    with ScriptedModel(in_order(Text("Done."))) as model:
        yield model


@pytest.fixture
def plane(model):
    plane = ControlPlane(model.url)
    plane.start()
    yield plane
    plane.stop()


@pytest.fixture
def door(tmp_path, plane):
    door = Door(tmp_path / ("a-path-too-long-for-a-socket-" * 4), ("127.0.0.1", plane.port))
    door.start()
    yield door
    door.stop()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "folder").mkdir()
    return tmp_path / "folder"


@pytest.fixture
def state(tmp_path):
    (tmp_path / "state").mkdir()
    return tmp_path / "state"


@pytest.fixture
def launch(tmp_path, launcher, model, plane, door, folder, state):
    """Start a run whose model gives `replies` in order. Other keywords change its `Boot`."""
    run_ids = itertools.count(1)
    inbox, outbox = tmp_path / "inbox", tmp_path / "outbox"
    inbox.mkdir(exist_ok=True)
    outbox.mkdir(exist_ok=True)

    def launch(engine, *replies, record=None, folder=folder, lock=tmp_path / "lock", **changes):
        if replies:
            model.script = in_order(*replies)
        run_id = next(run_ids)
        boot = {
            "run_id": run_id,
            "token": f"token-{run_id}",
            "epoch": 7,
            "engine": engine,
            "model": ENGINES[engine].default_model if engine in ENGINES else "",
            "context_tokens": None,
            "reasoning": None,
            "web_search": False,
            "writes": True,
            "instructions": "Report each step.",
            "tools": [STEP_START],
            "session": None,
            "memory_bytes": 2**31,
            "heartbeat_seconds": 0.2,
            "give_up_seconds": 30,
        } | changes
        record = plane.records[boot["token"]] = record or Record()
        lock.touch()
        log = tmp_path / f"{run_id}.log"
        sandbox = Sandbox(boot, folder, state, lock, inbox, outbox, door.folder, log)
        return Launched(launcher, sandbox, launcher.start(sandbox), record)

    return launch
