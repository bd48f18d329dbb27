"""One streamed model request, through a run's door and the gateway, and straight to the model."""

import asyncio
import threading
import time

import aiohttp

from benchmarks.bench import PATIENCE_SECONDS, Bench, Figures, Product
from benchmarks.timing import medians
from workers.engines.catalog import ENGINES
from workers.protocol import DOOR_SOCKET, GATEWAY_PATH
from workers.scripted.script import ModelRequest, Reply, Text

TOKEN = "the-benchmarks-own"
BODY = {
    "model": ENGINES["claude"].default_model,
    "max_tokens": 1000,
    "stream": True,
    "messages": [{"role": "user", "content": "ping " * 10_000}],
}


def measure(bench: Bench) -> Figures:
    running, measured = threading.Event(), threading.Event()

    def hold_the_run(request: ModelRequest) -> Reply:
        running.set()
        measured.wait(PATIENCE_SECONDS)
        return Text("Done.")

    with bench.product("claude") as product:
        product.script(executor=hold_the_run)
        product.owner.say(product.owner.channel(), "Wait")
        assert running.wait(PATIENCE_SECONDS)
        # Only a live run is let through, so the benchmark takes this one's place.
        product.sql(
            "UPDATE tickets_run SET token_digest = encode(sha256(%s), 'hex')", TOKEN.encode()
        )
        product.model.script = lambda _: Text("pong " * 200)
        figures = asyncio.run(_compare(product, bench.size(30, 3)))
    measured.set()
    return figures | {
        f"gateway_added_{part}_ms": figures[f"gateway_{part}_ms"] - figures[f"direct_{part}_ms"]
        for part in ("first_byte", "whole")
    }


async def _compare(product: Product, rounds: int) -> Figures:
    (door,) = product.server.data.glob(f"runners/*/door/{DOOR_SOCKET}")
    async with (
        aiohttp.ClientSession(connector=aiohttp.UnixConnector(str(door))) as inside,
        aiohttp.ClientSession() as outside,
    ):
        taken = [
            await _ask("gateway", inside, f"http://127.0.0.1{GATEWAY_PATH}")
            | await _ask("direct", outside, product.model.url)
            for _ in range(rounds + 1)
        ]
    return medians(taken[1:])


async def _ask(name: str, http: aiohttp.ClientSession, url: str) -> Figures:
    began, headers = time.monotonic(), {"Authorization": f"Bearer {TOKEN}"}
    async with http.post(f"{url}/v1/messages", json=BODY, headers=headers) as answer:
        stream = await answer.content.readany()
        first_byte = time.monotonic() - began
        stream += await answer.content.read()
    whole = time.monotonic() - began
    assert stream.count(b"pong") == 200, stream[:500]
    return {f"{name}_first_byte_ms": first_byte * 1000, f"{name}_whole_ms": whole * 1000}
