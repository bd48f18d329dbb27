"""Posting, fan-out and history, beside Synapse and a textbook Channels chat."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import psutil

from benchmarks.bench import Bench, Figures
from benchmarks.chats.base import MARK, Chat, client, listening, post_marked
from benchmarks.chats.ours import Axit
from benchmarks.chats.synapse import Synapse, synapse
from benchmarks.chats.textbook import textbook
from benchmarks.timing import cpu_seconds, medians

SENDERS = 4
PAGE = 50
ENOUGH_SECONDS = 15


def post(bench: Bench) -> Figures:
    with (
        _axit(bench, SENDERS) as ours,
        synapse(bench, SENDERS) as matrix,
        textbook(bench, SENDERS) as channels,
    ):
        chats: dict[str, Chat] = {"axit": ours, "synapse": matrix, "channels": channels}
        figures = _compare("post", chats, 1, bench.size(100, PAGE + 2), bench.size(7, 1))
        return figures | asyncio.run(_history(ours, matrix, bench.size(200, 3)))


def fanout200(bench: Bench) -> Figures:
    people = bench.size(200, 8)
    with (
        _axit(bench, people) as ours,
        synapse(bench, people) as matrix,
        textbook(bench, people) as channels,
    ):
        chats: dict[str, Chat] = {"axit": ours, "synapse": matrix, "channels": channels}
        return _compare("fanout200", chats, people, bench.size(40, 8), bench.size(7, 1))


def fanout1000(bench: Bench) -> Figures:
    people = bench.size(1000, 40)
    with _axit(bench, people) as ours, textbook(bench, people) as channels:
        chats: dict[str, Chat] = {"axit": ours, "channels": channels}
        return _compare("fanout1000", chats, people, bench.size(40, 8), bench.size(3, 1))


@contextmanager
def _axit(bench: Bench, people: int) -> Iterator[Axit]:
    with bench.product() as product:
        yield Axit.with_people(product, people)


def _compare(
    name: str, chats: Mapping[str, Chat], listeners: int, messages: int, turns: int
) -> Figures:
    """A chat takes no more turns once they have lasted long enough to be steady."""
    taken: dict[str, list[Figures]] = {who: [] for who in chats}
    for _ in range(turns):
        for who, chat in chats.items():
            if sum(messages / each["per_second"] for each in taken[who]) < ENOUGH_SECONDS:
                taken[who].append(asyncio.run(_burst(chat, listeners, messages)))
    figures = {
        f"{name}_{who}_{unit}": value
        for who in chats
        for unit, value in medians(taken[who]).items()
    }
    ours, *peers = chats
    rates = {who: figures[f"{name}_{who}_per_second"] for who in chats}
    return figures | {f"{name}_vs_{peer}": rates[ours] / rates[peer] for peer in peers}


async def _burst(chat: Chat, listeners: int, messages: int) -> Figures:
    """Listeners stay for one burst only, so that no server works during another's turn."""
    server = psutil.Process(chat.pid)
    async with client() as http, listening(chat, http, listeners) as audience:

        async def send(person: int) -> list[str]:
            return [await post_marked(chat, http, person) for _ in range(messages // SENDERS)]

        began, cpu = time.monotonic(), cpu_seconds(server)
        marks = [mark for each in await asyncio.gather(*map(send, range(SENDERS))) for mark in each]
        seconds = await audience.has_all(marks) - began
        cpu = cpu_seconds(server) - cpu
    while await asyncio.to_thread(server.cpu_percent, 0.2) > 20:  # it is seeing them off
        pass
    return {"per_second": len(marks) / seconds, "cpu_ms_each": cpu * 1000 / len(marks)}


async def _history(ours: Axit, matrix: Synapse, rounds: int) -> Figures:
    async def page(chat: Axit | Synapse) -> float:
        began = time.monotonic()
        text = await chat.history(http)
        seconds = time.monotonic() - began
        assert len(set(MARK.findall(text))) == PAGE, text
        return seconds * 1000

    async with client() as http:
        taken = [
            {"history_axit_ms": await page(ours), "history_synapse_ms": await page(matrix)}
            for _ in range(rounds + 1)
        ]
    figures = medians(taken[1:])
    ratio = figures["history_axit_ms"] / figures["history_synapse_ms"]
    return figures | {"history_vs_synapse": ratio}
