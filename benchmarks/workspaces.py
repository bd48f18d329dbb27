"""A workspace with a past, and its owner's browser session."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import requests

from benchmarks.bench import Bench, Product
from benchmarks.timing import milliseconds
from tests.models import work
from workers.scripted.script import Shell


@dataclass(frozen=True)
class Size:
    members: int
    channels: int
    messages: int
    tickets: int


SMALL = Size(members=5, channels=3, messages=300, tickets=5)
LARGE = Size(members=1000, channels=100, messages=200_000, tickets=5000)
QUICK_LARGE = Size(members=30, channels=10, messages=2000, tickets=60)


@dataclass
class Workspace:
    product: Product
    channels: list[int]
    ticket: int  # one that really ran, in the first channel

    @cached_property
    def browser(self) -> requests.Session:
        browser = requests.Session()
        browser.cookies["sessionid"] = self.product.inside("seed.owner_session")
        return browser

    def fetch_ms(self, address: str) -> float:
        browser, url = self.browser, self.product.server.url + address

        def fetch() -> None:
            answer = browser.get(url, allow_redirects=False)
            assert answer.status_code == 200, f"{address} answered {answer.status_code}."

        return milliseconds(fetch)


@contextmanager
def workspace(bench: Bench, size: Size) -> Iterator[Workspace]:
    with bench.product() as product:
        channels = product.inside(
            "seed.workspace", members=size.members, rooms=size.channels, said=size.messages
        )
        product.script(executor=work(Shell("date > notes.txt")))
        ticket = product.owner.ask(channels[0], "Note the date")
        product.settle()
        product.inside("seed.tickets", count=size.tickets, like=ticket)
        product.sql("VACUUM ANALYZE")
        yield Workspace(product, channels, ticket)
