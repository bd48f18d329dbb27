"""Docker mounts the host's paths, which differ from the runner's when that is in a container."""

import re
from contextlib import suppress
from pathlib import Path

from docker import DockerClient
from docker.errors import NotFound

from workers.launchers.base import LaunchError

MOUNT_TABLE = Path("/proc/self/mountinfo")
# Docker gives each container this file from a folder that bears the container's id.
OWN_ID = re.compile(rb"/([0-9a-f]{64})/hostname /etc/hostname ")


class HostPaths:
    """Docker before 26 ignores a volume's sub-path and mounts all of it, so paths are bound."""

    def __init__(self, client: DockerClient) -> None:
        self._sources: dict[Path, str] | None = None
        if own := OWN_ID.search(MOUNT_TABLE.read_bytes()):
            with suppress(NotFound):  # the daemon runs in this same container, and sees its paths
                mounts = client.api.inspect_container(own[1].decode())["Mounts"]
                self._sources = {Path(each["Destination"]): each["Source"] for each in mounts}

    def of(self, path: Path) -> str:
        if self._sources is None:
            return str(path)
        for folder in (path, *path.parents):
            if source := self._sources.get(folder):
                return str(source / path.relative_to(folder))
        detail = f"{path} is in no volume of the runner's container, so Docker cannot mount it."
        raise LaunchError("other", detail)
