from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from channels.db import DatabaseSyncToAsync

P = ParamSpec("P")
T = TypeVar("T")

# Channels runs all its database work on one thread; busy workers must not queue chat behind them.
_pool = ThreadPoolExecutor(max_workers=6, thread_name_prefix="inside")


async def in_database_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    call = DatabaseSyncToAsync(function, thread_sensitive=False, executor=_pool)
    result: T = await call(*args, **kwargs)
    return result
