from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from channels.db import DatabaseSyncToAsync

P = ParamSpec("P")
T = TypeVar("T")

# Channels runs all its database work on one thread; busy workers must not queue chat behind them.
_pool = ThreadPoolExecutor(max_workers=6, thread_name_prefix="inside")
_waiting = ThreadPoolExecutor(max_workers=4, thread_name_prefix="outside")


async def in_database_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return await _in(_pool, partial(function, *args, **kwargs))


async def in_network_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """For database work that also waits for another service."""
    return await _in(_waiting, partial(function, *args, **kwargs))


async def _in(pool: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    result: T = await DatabaseSyncToAsync(work, thread_sensitive=False, executor=pool)()
    return result
