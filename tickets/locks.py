import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings


@contextmanager
def held(name: str, *, shared: bool = False, wait: bool = True) -> Iterator[bool]:
    """A lock among all processes on this data folder. Yields whether it was got."""
    folder = settings.DATA_DIR / "locks"
    folder.mkdir(exist_ok=True)
    with (folder / name).open("a+") as file:
        how = (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB)
        try:
            fcntl.flock(file, how)
            got = True
        except BlockingIOError:
            got = False
        yield got
