"""Delivery while many real engines are each streaming an answer through the gateway."""

import asyncio
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.bench import PATIENCE_SECONDS, Bench, Figures
from benchmarks.chats.base import client, listening, post_marked
from benchmarks.chats.ours import Axit
from benchmarks.timing import percentile
from tests.models import calls
from tests.server import until
from workers.scripted.script import Text

LISTENERS = 10
SECONDS_BETWEEN_POSTS = 0.02
ENDLESS_ANSWER = Text("word " * 6000, pace=0.05)


def measure(bench: Bench) -> Figures:
    runs, posts = bench.size(50, 3), bench.size(200, 10)
    # A process of its own for the clients: in this one, the scripted model would hold them up.
    with (
        bench.product(AXIT_MAX_RUNS=runs) as product,
        ProcessPoolExecutor(1, get_context("spawn")) as clients,
    ):
        chat, owner = Axit.with_people(product, LISTENERS), product.owner
        idle = clients.submit(_delays, chat, posts // 2).result()

        product.script(executor=ENDLESS_ANSWER)
        tickets = [owner.ask(owner.channel(), "Think aloud") for _ in range(runs)]
        until(lambda: len(calls(product.model, "executor")) >= runs, PATIENCE_SECONDS)
        busy = clients.submit(_delays, chat, posts).result()
        streaming = "SELECT 1 FROM tickets_modelcall WHERE role = 'executor' AND ended_at IS NULL"
        assert len(product.sql(streaming)) == runs, "Not every run streamed to the end."
        for ticket in tickets:
            owner.post(f"tickets/{ticket}/stop/")
        product.settle("stopped")

        idle += clients.submit(_delays, chat, posts // 2).result()
    figures = {
        f"delivery_{name}_p{rank}_ms": percentile(delays, rank) * 1000
        for name, delays in {"idle": idle, "busy": busy}.items()
        for rank in (50, 99)
    }
    return figures | {"busy_vs_idle": percentile(busy, 99) / percentile(idle, 99)}


def _delays(chat: Axit, posts: int) -> list[float]:
    """From the start of each post until each listener has it."""

    async def take() -> list[float]:
        sent = {}
        async with client() as http, listening(chat, http, LISTENERS) as audience:
            for _ in range(posts):
                began = time.monotonic()
                sent[await post_marked(chat, http, 0)] = began
                await asyncio.sleep(SECONDS_BETWEEN_POSTS)
            await audience.has_all(list(sent))
        return [at - sent[mark] for mark in sent for at in audience.arrivals[mark].values()]

    return asyncio.run(take())
