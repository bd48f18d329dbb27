"""From the plan to the executor's first model request, over the bare CLI's own start."""

import json
import subprocess
import tempfile
import threading
import time
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median

from tests.server import Person, Server
from workers.engines.catalog import ENGINES
from workers.engines.claude.config import OWN_TOOLS, SWITCHED_ON
from workers.engines.codex.config import SETTINGS, TOKEN_VARIABLE
from workers.protocol import EngineName
from workers.scripted.script import Call, ModelRequest, Reply, Text, in_order
from workers.scripted.server import ScriptedModel

ROUNDS = 15
PLAN = Call("plan", {"title": "Nothing", "steps": ["Do nothing"], "criteria": []})


def _script(request: ModelRequest) -> Reply:
    if request.role == "planner":
        return PLAN
    if request.role == "executor":
        return in_order(Call("step_done", {"step": 1}), Text("Done."))(request)
    return Text("Done.")


def measure(engine: EngineName) -> tuple[float, float]:
    """Median seconds for AXIT and for the bare CLI, taken in turns after one round to warm up."""
    with (
        redirect_stdout(None),
        tempfile.TemporaryDirectory() as home,
        ScriptedModel(_script) as model,
        Server(Path(home)) as server,
    ):
        owner = server.start().set_up(engine, model.url)
        rounds = [(_axit(owner, model), _bare(engine, model)) for _ in range(ROUNDS + 1)]
    ours, bare = zip(*rounds[1:], strict=True)
    return median(ours), median(bare)


def _axit(owner: Person, model: ScriptedModel) -> float:
    """Counted from the planner's request, since the scripted model answers at once."""
    channel, started = owner.channel(), threading.Event()
    model.requests.clear()

    def script(request: ModelRequest) -> Reply:
        if request.role == "executor":
            started.set()
        return _script(request)

    model.script = script
    owner.say(channel, "Do nothing")
    started.wait(60)  # no polling meanwhile, which would slow the server
    owner.ended(owner.tickets(channel)[0]["id"])
    planner, executor, *_ = model.requests
    return executor.arrived - planner.arrived


def _bare(engine: EngineName, model: ScriptedModel) -> float:
    info = ENGINES[engine]
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "PATH": "/usr/bin:/bin"}
        if engine == "claude":
            options = ["-p", "--setting-sources=", "--strict-mcp-config", f"--tools={OWN_TOOLS}"]
            environment |= {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "none"}
            environment |= dict.fromkeys(SWITCHED_ON, "1")
        else:
            settings = SETTINGS | {"model_providers.axit.base_url": f"{model.url}/v1"}
            options = ["exec", "--skip-git-repo-check"]
            options += [f"-c{key}={json.dumps(value)}" for key, value in settings.items()]
            environment[TOKEN_VARIABLE] = "none"
        model.requests.clear()
        began = time.monotonic()
        subprocess.run(
            [info.binary, *options, "--model", info.default_model],
            input=b"Do nothing",
            cwd=home,
            env=environment,
            capture_output=True,
            check=True,
        )
    return model.requests[0].arrived - began
