"""How soon the model hears of a request: from the planner, the executor, and the next in line."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
from datetime import datetime
from queue import Queue

from benchmarks.bench import PATIENCE_SECONDS, Bench, Figures, Product
from benchmarks.timing import in_turns, medians, milliseconds
from tests.models import by_request, calls, work
from workers.engines.catalog import ENGINES
from workers.engines.claude.config import OWN_TOOLS, SWITCHED_ON
from workers.engines.codex.config import SETTINGS, TOKEN_VARIABLE
from workers.protocol import EngineName
from workers.scripted.script import ModelRequest, Reply, Text
from workers.scripted.server import ScriptedModel

MEASURES = ("run_start", "handover")


def plan_start(bench: Bench) -> Figures:
    with bench.product() as product:
        owner, arrivals = product.owner, Queue[float]()
        talk, desk = owner.channel("talk"), owner.channel()

        def planner(request: ModelRequest) -> str:
            arrivals.put(request.arrived)
            return "At noon."

        def ask() -> float:
            began = time.monotonic()
            owner.say(desk, "When is lunch?")
            seconds = arrivals.get(timeout=PATIENCE_SECONDS) - began
            product.settle()
            return seconds * 1000

        def post() -> float:
            return milliseconds(lambda: owner.say(talk, "When is lunch?"))

        product.script(planner=planner)
        times = in_turns(bench.size(20, 2), {"plan_start_ms": ask, "plain_post_ms": post})
    return times | {"plan_start_vs_post": times["plan_start_ms"] / times["plain_post_ms"]}


def run_start(bench: Bench) -> Figures:
    """The plain keys are those of the worse engine under bubblewrap."""
    figures: Figures = {}
    for launcher, environment in _launchers().items():
        rounds = bench.size(11 if launcher == "bubblewrap" else 3, 1)
        for engine in ("claude", "codex"):
            with bench.product(engine, AXIT_LAUNCHER=launcher, **environment) as product:
                taken = [_two_tickets(product) | _bare(engine) for _ in range(rounds + 1)]
            times, case = medians(taken[1:]), f"{engine}_{launcher}"
            figures |= {f"{name}_{case}_ms": each * 1000 for name, each in times.items()}
            figures |= {f"{name}_vs_cli_{case}": times[name] / times["cli"] for name in MEASURES}
    for name in MEASURES:
        both = (figures[f"{name}_vs_cli_{engine}_bubblewrap"] for engine in ("claude", "codex"))
        figures[f"{name}_vs_cli"] = max(both)
    return figures


def _launchers() -> dict[str, dict[str, str]]:
    image = os.environ.get("AXIT_WORKER_IMAGE") or "axit-worker"
    inspect = ["docker", "image", "inspect", image]
    if shutil.which("docker") and subprocess.run(inspect, capture_output=True).returncode == 0:
        daemon = {name: value for name, value in os.environ.items() if name.startswith("DOCKER_")}
        return {"bubblewrap": {}, "docker": {"AXIT_WORKER_IMAGE": image, **daemon}}
    print(f"  Docker is left out: there is no image {image}. `make worker-image` builds it.")
    return {"bubblewrap": {}}


def _two_tickets(product: Product) -> Figures:
    """Nothing polls the server while either start is timed."""
    owner, channel = product.owner, product.owner.channel()
    starts, second_waits, first_answers = Queue[float](), threading.Event(), []

    def executor(request: ModelRequest) -> Reply:
        if not request.tool_results:
            starts.put(request.arrived)
            second_waits.wait(PATIENCE_SECONDS)
        reply: Reply = work()(request)
        return reply

    def first(request: ModelRequest) -> Reply:
        first_answers.append(request.arrived)
        return executor(request)

    product.script(executor=by_request(first=first, second=executor))
    root = owner.say(channel, "Do the first thing")
    # The scripted planner answers at once, so its request's arrival is the time of the plan.
    start = starts.get(timeout=PATIENCE_SECONDS) - calls(product.model, "planner")[0].arrived
    second = owner.ask(channel, "Do the second thing")
    owner.once(second, lambda seen: seen["waiting_for"] == "folder")
    second_waits.set()
    next_start = starts.get(timeout=PATIENCE_SECONDS)
    product.settle()
    (result,) = (each for each in owner.thread(channel, root) if each["kind"] == "result")
    result_age = time.time() - datetime.fromisoformat(result["created_at"]).timestamp()
    return {
        "run_start": start,
        "handover": next_start - (time.monotonic() - result_age),
        "last_answer_to_next_start": next_start - first_answers[-1],
    }


def _bare(engine: EngineName) -> Figures:
    """With AXIT's own switches, so that it has no more to do at its start than under AXIT."""
    info = ENGINES[engine]
    with tempfile.TemporaryDirectory() as home, ScriptedModel(lambda _: Text("Done.")) as model:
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
        began = time.monotonic()
        subprocess.run(
            [info.binary, *options, "--model", info.default_model],
            input=b"Do nothing",
            cwd=home,
            env=environment,
            capture_output=True,
            check=True,
        )
    return {"cli": model.requests[0].arrived - began}
