"""AXIT, used as its pages use it: with a session, and sent each message as HTML."""

import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Self

from benchmarks.bench import Product
from benchmarks.chats.base import Http, SessionChat


@dataclass
class Axit(SessionChat):
    channel: int

    @classmethod
    def with_people(cls, product: Product, count: int) -> Self:
        channel = product.owner.channel("talk")
        sessions = product.inside("seed.people", count=count, channel=channel)
        return cls(product.server.url, product.process.pid, sessions, channel)

    async def post(self, http: Http, person: int, text: str) -> None:
        path, client_id = f"/api/v1/channels/{self.channel}/messages/", str(time.monotonic_ns())
        await self.call(http, person, path, text=text, client_id=client_id)

    def listen(self, http: Http, person: int) -> AsyncIterator[str]:
        return self.frames(http, person, "/ws/events/")

    async def history(self, http: Http) -> str:
        url = f"{self.url}/channels/{self.channel}/history/"
        async with http.get(url, headers=self.headers(0)) as answer:
            return await answer.text()
