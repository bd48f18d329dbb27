import fcntl
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from django.conf import settings


def held(name: str, *, shared: bool = False, wait: bool = True) -> AbstractContextManager[bool]:
    """A lock among all processes on this data folder. Yields whether it was got."""
    folder = settings.DATA_DIR / "locks"
    folder.mkdir(exist_ok=True)
    return file_held(folder / name, shared=shared, wait=wait)


@contextmanager
def file_held(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[bool]:
    with path.open("a+") as file:
        how = (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB)
        try:
            fcntl.flock(file, how)
            got = True
        except BlockingIOError:
            got = False
        yield got
