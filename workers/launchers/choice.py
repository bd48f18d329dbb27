"""The launcher that a setting names."""

from workers.launchers.base import Launcher
from workers.launchers.bubblewrap import Bubblewrap
from workers.launchers.docker import Docker

LAUNCHERS = ("bubblewrap", "docker")


def launcher_for(name: str, installation: str, image: str) -> Launcher:
    """A launcher reaps every sandbox of `installation`, so no two runners may share one."""
    if name not in LAUNCHERS:
        raise ValueError(f"AXIT_LAUNCHER is {name!r}, but must be {' or '.join(LAUNCHERS)}.")
    return Docker(installation, image) if name == "docker" else Bubblewrap(installation)
