"""A chat as its client sees it, and an audience that notes when each message reaches everyone."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import aiohttp

from benchmarks.bench import PATIENCE_SECONDS

Http = aiohttp.ClientSession

MARK = re.compile(r"mark\d+x")


class Chat(Protocol):
    """One room. Its people are numbered from 0, and each has an account of their own."""

    @property
    def pid(self) -> int: ...

    async def post(self, http: Http, person: int, text: str) -> None: ...

    def listen(self, http: Http, person: int) -> AsyncIterator[str]:
        """Yields once when it is ready, and then whatever arrives."""


@dataclass
class SessionChat:
    """A Django site, whose people come with a session cookie and a CSRF token."""

    url: str
    pid: int
    sessions: list[str]

    def headers(self, person: int) -> dict[str, str]:
        csrf = "c" * 32
        cookie = f"sessionid={self.sessions[person]}; csrftoken={csrf}"
        return {"Cookie": cookie, "X-CSRFToken": csrf, "Origin": self.url}

    async def call(self, http: Http, person: int, path: str, **body: Any) -> Any:
        async with http.post(self.url + path, json=body, headers=self.headers(person)) as answer:
            return await answer.json()

    async def frames(self, http: Http, person: int, path: str) -> AsyncIterator[str]:
        async with http.ws_connect(self.url + path, headers=self.headers(person)) as socket:
            async for frame in socket:
                yield frame.data


def client() -> Http:
    return Http(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(sock_read=PATIENCE_SECONDS),
        raise_for_status=True,
    )


async def post_marked(chat: Chat, http: Http, person: int) -> str:
    mark = f"mark{time.monotonic_ns()}x"
    text = f"3분기 **매출** 보고서를 올렸어요. Could you look at `sales.csv` by noon? {mark}"
    await chat.post(http, person, text)
    return mark


class Audience:
    def __init__(self, size: int) -> None:
        self.size = size
        # For each mark, when each listener first had it.
        self.arrivals: dict[str, dict[int, float]] = defaultdict(dict)

    async def note(self, person: int, frames: AsyncIterator[str]) -> None:
        async for frame in frames:
            now = time.monotonic()
            for mark in MARK.findall(frame):
                self.arrivals[mark].setdefault(person, now)
        raise ConnectionError(f"Listener {person} was cut off.")

    async def has_all(self, marks: list[str]) -> float:
        """When the last listener had the last of them. A single loss fails the benchmark."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while missing := sum(self.size - len(self.arrivals[mark]) for mark in marks):
            assert time.monotonic() < deadline, f"{missing} deliveries were lost."
            await asyncio.sleep(0.005)
        return max(max(self.arrivals[mark].values()) for mark in marks)


@asynccontextmanager
async def listening(chat: Chat, http: Http, size: int) -> AsyncIterator[Audience]:
    audience, door, listeners = Audience(size), asyncio.Semaphore(10), []

    async def join(person: int) -> None:
        frames = chat.listen(http, person)
        async with door:
            await anext(frames)
        listeners.append(group.create_task(audience.note(person, frames)))

    async with asyncio.TaskGroup() as group:
        await asyncio.gather(*map(join, range(size)))
        await audience.has_all([await post_marked(chat, http, 0)])
        await asyncio.sleep(0.5)  # for long polls to come back
        yield audience
        for listener in listeners:
            listener.cancel()
