"""A synthetic stretch of team chat, played with read-only tickets beside the rest, then queued."""

import random
import re
import time
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from statistics import mean, median
from typing import Any

from benchmarks.bench import Bench, Figures, Product
from benchmarks.timing import percentile
from tests.models import plan
from tests.server import PASSWORD, Person
from workers.scripted.script import Call, ModelRequest, Reply, Shell, Text

CHANNELS = 3
PEOPLE = 3
WORK_SECONDS = {"write": (1.5, 3.0), "read": (0.5, 1.5), "question": (0.1, 0.3)}
REQUEST = re.compile(r"(write|read|question) for ([\d.]+) seconds")


@dataclass(frozen=True)
class Mix:
    messages: int
    seconds: float
    requests: dict[str, int]
    follow_ups: int


FULL = Mix(300, 6, {"write": 8, "read": 8, "question": 4}, follow_ups=4)
QUICK = Mix(20, 1, {"write": 1, "read": 1, "question": 1}, follow_ups=1)


@dataclass(frozen=True)
class Line:
    channel: int
    person: int
    text: str
    is_request: bool = False
    follows: int | None = None  # the line of its request


def measure(bench: Bench) -> Figures:
    mix, rounds = bench.size(FULL, QUICK), bench.size(5, 1)
    waits: dict[str, list[float]] = {"parallel": [], "serial": []}
    model_calls: dict[str, list[int]] = {mode: [] for mode in waits}
    with bench.product(AXIT_MAX_RUNS=12) as product:
        people = [_colleague(product, f"person{each}") for each in range(PEOPLE)]
        for seed in range(rounds):
            for mode in sorted(waits, reverse=seed % 2 == 1):
                product.script(planner=_planner, executor=partial(_executor, {}))
                waits[mode] += _play(product, people, mix, seed, mode == "parallel")
                model_calls[mode].append(len(product.model.requests))
    figures = {}
    for mode, seconds in waits.items():
        figures[f"replay_{mode}_median_s"] = median(seconds)
        figures[f"replay_{mode}_p95_s"] = percentile(seconds, 95)
        figures[f"replay_{mode}_model_calls_a_round"] = mean(model_calls[mode])
    print("  The mix of messages and the work times are synthetic.")
    return figures | {"replay_vs_serial": median(waits["parallel"]) / median(waits["serial"])}


def lines_of(mix: Mix, seed: int) -> list[Line]:
    chance = random.Random(seed)
    lines = [
        Line(chance.randrange(CHANNELS), chance.randrange(PEOPLE), f"점심 뭐 먹을까요? Idea {each}")
        for each in range(mix.messages)
    ]
    kinds = [kind for kind, count in mix.requests.items() for _ in range(count)]
    # Requests take even places and follow-ups odd ones, so neither overwrites the other.
    delay = mix.messages // 20 | 1
    places = chance.sample(range(0, mix.messages - delay, 2), len(kinds))
    for place, kind in zip(places, kinds, strict=True):
        text = f"Please {kind} for {chance.uniform(*WORK_SECONDS[kind]):.2f} seconds ({place})"
        lines[place] = Line(lines[place].channel, lines[place].person, text, is_request=True)
    for place in chance.sample(places[: -mix.requests["question"]], mix.follow_ups):
        asked = lines[place]
        lines[place + delay] = Line(asked.channel, asked.person, "Keep it short.", follows=place)
    return lines


def _colleague(product: Product, username: str) -> Person:
    product.owner.post("members/", username=username, password=PASSWORD, role="member")
    return Person(product.server.url, username)


def _play(
    product: Product, people: list[Person], mix: Mix, seed: int, parallel: bool
) -> list[float]:
    """Seconds from each request to its result."""
    owner, lines = product.owner, lines_of(mix, seed)
    channels = [owner.channel() for _ in range(CHANNELS)]
    for channel in channels:
        path = f"channels/{channel}/agent/"
        assert owner.call("PATCH", path, json={"parallel_reading": parallel}).ok
        assert owner.get(path)["parallel_reading"] == parallel
    posted: list[dict[str, Any]] = []
    began = time.monotonic()
    for place, line in enumerate(lines):
        time.sleep(max(0, began + place * mix.seconds / len(lines) - time.monotonic()))
        root = None if line.follows is None else posted[line.follows]["id"]
        body = {"text": line.text, "thread": root, "to_agent": line.is_request or bool(root)}
        posted.append(
            people[line.person].post(f"channels/{channels[line.channel]}/messages/", **body)
        )
    product.settle()
    return [_wait(owner, each) for each, line in zip(posted, lines, strict=True) if line.is_request]


def _wait(owner: Person, request: dict[str, Any]) -> float:
    thread = owner.thread(request["channel"], request["id"])
    result = next(each for each in thread if each["kind"] == "result" or each["text"] == "Yes.")
    asked, answered = (datetime.fromisoformat(each["created_at"]) for each in (request, result))
    return (answered - asked).total_seconds()


def _asked(request: ModelRequest) -> tuple[str, float] | None:
    found = REQUEST.search(request.user_texts[0].partition("The request:")[2])
    return found and (found[1], float(found[2]))


def _planner(request: ModelRequest) -> Reply:
    if not (asked := _asked(request)):
        return Text("Noted.")  # a follow-up that came after its ticket's end
    kind, seconds = asked
    if kind == "question":
        time.sleep(seconds)
        return Text("Yes.")
    reply: Reply = plan(access=kind, criteria=["It is done."])
    return reply


def _executor(done_at: dict[str, float], request: ModelRequest) -> Reply:
    """At a follow-up Codex asks for its answer again, which must not start the work again."""
    asked = _asked(request)
    assert asked
    match len(request.tool_results):
        case 0:
            end = done_at.setdefault(request.user_texts[0], request.arrived + asked[1])
            time.sleep(max(0, end - time.monotonic()))
            return Shell("date >> notes.txt" if asked[0] == "write" else "ls")
        case 1:
            return Call("step_done", {"step": 1})
        case _:
            return Text("All done.")
