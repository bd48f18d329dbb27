import time
from collections.abc import Callable, Iterable, Mapping
from statistics import median, quantiles
from typing import TypeVar

import psutil

Name = TypeVar("Name")


def milliseconds(action: Callable[[], object]) -> float:
    began = time.monotonic()
    action()
    return (time.monotonic() - began) * 1000


def in_turns(rounds: int, takers: Mapping[Name, Callable[[], float]]) -> dict[Name, float]:
    """Each one's median, after a round to warm up. Taking turns spreads the machine's noise."""
    taken = [{name: take() for name, take in takers.items()} for _ in range(rounds + 1)]
    return medians(taken[1:])


def medians(rounds: list[dict[Name, float]]) -> dict[Name, float]:
    return {name: median(each[name] for each in rounds) for name in rounds[0]}


def percentile(values: Iterable[float], rank: int) -> float:
    return quantiles(values, n=100, method="inclusive")[rank - 1]


def cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system
