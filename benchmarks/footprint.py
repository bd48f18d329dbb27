"""What the server costs when nobody is looking: its start, its idle CPU and its memory."""

import asyncio
from collections.abc import Callable
from queue import Queue

import requests

from benchmarks.bench import PATIENCE_SECONDS, Bench, Figures, Product
from benchmarks.chats.base import client, listening
from benchmarks.chats.ours import Axit
from benchmarks.timing import in_turns, milliseconds
from tests.models import work
from workers.scripted.script import ModelRequest, Reply, Shell

MB = 2**20
CHANNELS = 2
EXECUTOR = work(Shell("date > notes.txt"))


def startup(bench: Bench) -> Figures:
    with bench.product() as product:
        server = product.server

        def start() -> None:
            requests.get(f"{server.start().url}/sign-in/", timeout=60).raise_for_status()

        def restart() -> float:
            server.stop()
            return milliseconds(start)

        return in_turns(bench.size(5, 1), {"startup_ms": restart})


def idle(bench: Bench) -> Figures:
    """Longer than one of the hub's patrols, in which it looks at every socket."""
    seconds, sockets = bench.size(30, 2), bench.size(200, 10)
    with bench.product() as product:
        chat = Axit.with_people(product, sockets)

        def percent() -> float:
            return product.process.cpu_percent(seconds)

        return {
            "idle_cpu_percent": percent(),
            "idle_cpu_with_sockets_percent": _with_sockets(chat, sockets, percent),
        }


def memory(bench: Bench) -> Figures:
    sockets, runs = bench.size(1000, 40), bench.size(1000, 4)
    with bench.product() as product:
        chat = Axit.with_people(product, sockets)

        def resident() -> float:
            return product.process.memory_info().rss

        few = _with_sockets(chat, sockets // 10, resident)
        many = _with_sockets(chat, sockets, resident)
        figures = {"socket_kb": (many - few) / (sockets - sockets // 10) / 1024}
    with bench.product() as product:
        channels = [product.owner.channel() for _ in range(CHANNELS)]
        figures["server_at_start_mb"] = product.process.memory_info().rss / MB
        warm_up = max(runs // 10, CHANNELS)
        for stage, count in {"early": warm_up, "late": runs - warm_up}.items():
            _work(product, channels, count)
            figures[f"server_{stage}_mb"] = product.process.memory_info().rss / MB
            figures[f"server_{stage}_threads"] = product.process.num_threads()
            figures[f"server_{stage}_open_files"] = product.process.num_fds()
            figures[f"worker_{stage}_mb"] = _worker_mb(product, channels[0])
    return figures | {
        "memory_late_vs_early": figures["server_late_mb"] / figures["server_early_mb"]
    }


def _with_sockets(chat: Axit, count: int, take: Callable[[], float]) -> float:
    async def while_open() -> float:
        async with client() as http, listening(chat, http, count):
            return await asyncio.to_thread(take)

    return asyncio.run(while_open())


def _work(product: Product, channels: list[int], runs: int) -> None:
    for _ in range(runs // len(channels)):
        product.script(executor=EXECUTOR)
        for channel in channels:
            product.owner.say(channel, "Note the date")
        product.settle()


def _worker_mb(product: Product, channel: int) -> float:
    """The sandbox's first process without its engine, just before the run's last answer."""
    sizes = Queue[int]()

    def executor(request: ModelRequest) -> Reply:
        if len(request.tool_results) == 3:
            sizes.put(max(each.memory_info().rss for each in product.server.sandboxes(channel)))
        reply: Reply = EXECUTOR(request)
        return reply

    product.script(executor=executor)
    product.owner.say(channel, "Note the date")
    product.settle()
    return sizes.get(timeout=PATIENCE_SECONDS) / MB
