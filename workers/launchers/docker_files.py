"""The files on the host that a container needs, beside the run's own."""

import compileall
import hashlib
import os
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from workers.engines.catalog import package_folder
from workers.launchers import layout
from workers.launchers.base import Bind

CODE = f"{layout.PACKAGES}/workers"

_writing = threading.Lock()


def own_binds(home: Path, user: tuple[int, int]) -> list[Bind]:
    """The runner's own worker code, so that an image never holds another version of it.

    It is a copy, because Docker cannot mount from the runner's container, and because an upgrade
    must not change a run that is going on.
    """
    digest, files = _contents(user)
    copy = home / "mounted" / digest
    with _writing:
        if not copy.exists():
            draft = copy.with_suffix(".draft")
            for path, content in files.items():
                file = draft / path.lstrip("/")
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
            compileall.compile_dir(draft, quiet=2)  # a sandbox cannot save bytecode
            for each in draft.rglob("*"):
                each.chmod(0o755)
            draft.rename(copy)
    return [Bind(copy / path.lstrip("/"), path) for path in (CODE, *layout.own_files(*user))]


@cache
def _contents(user: tuple[int, int]) -> tuple[str, dict[str, bytes]]:
    package = package_folder("workers")
    files = {path: text.encode() for path, text in layout.own_files(*user).items()}
    for file in sorted(package.rglob("*")):
        if file.is_file() and file.parent.name != "__pycache__":
            files[f"{CODE}/{file.relative_to(package)}"] = file.read_bytes()
    return hashlib.sha256(repr(files).encode()).hexdigest()[:16], files


def hand_over(binds: list[Bind], user: tuple[int, int]) -> None:
    """What a root runner has written would be closed to the agent, who is never root."""
    for source, *_ in binds:
        if source.exists():  # otherwise Docker says what is missing
            os.chown(source, *user)
        # fwalk cannot be led outside by a link, even by one that is made meanwhile.
        for _path, folders, files, descriptor in os.fwalk(source) if source.is_dir() else ():
            for name in folders + files:
                with suppress(FileNotFoundError):
                    os.chown(name, *user, dir_fd=descriptor, follow_symlinks=False)
