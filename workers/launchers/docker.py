"""Sandboxes made with Docker: a new container for every run, removed once its exit is recorded."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from http import HTTPStatus
from typing import Any

from docker import DockerClient
from docker.errors import APIError, DockerException, ImageNotFound, NotFound
from docker.models.containers import Container
from docker.types import LogConfig, Mount

from workers.engines.catalog import ENGINES
from workers.launchers import docker_files, image, layout
from workers.launchers.base import Exit, LaunchError, Sandbox
from workers.launchers.host_paths import HostPaths
from workers.protocol import BOOT_VARIABLE, MAX_OUTPUT_CHARS

INSTALLATION_LABEL = "axit.installation"
RUN_LABEL = "axit.run"

CPUS = 2
MAX_TASKS = 2048  # threads count too
# The worker's watchdog can name the reason, so the kernel's limit lies a little beyond its own.
MEMORY_HEADROOM = 1.25

ISOLATION: dict[str, Any] = {
    "network_mode": "none",
    "read_only": True,
    "cap_drop": ["ALL"],
    "security_opt": ["no-new-privileges"],
    "init": False,  # the worker must be PID 1, whatever the daemon's default
    "ipc_mode": "none",  # /dev/shm is one of the scratch folders
    "pids_limit": MAX_TASKS,
    "log_config": LogConfig(type="json-file", config={"max-size": "1m", "max-file": "2"}),
    "hostname": layout.HOSTNAME,
    "working_dir": "/",
    "use_config_proxy": False,  # the host's proxy settings may hold a password
}

UNREACHABLE_FIX = 'sudo systemctl start docker\nsudo usermod --append --groups docker "$USER"'


class Docker:
    _checked_images: set[str] = set()

    def __init__(self, installation: str, image: str) -> None:
        self._installation = installation
        self._image = image
        is_root = os.getuid() == 0
        self._user = (layout.UID, layout.UID) if is_root else (os.getuid(), os.getgid())

    @cached_property
    def _client(self) -> DockerClient:
        return DockerClient.from_env()

    @cached_property
    def _host_paths(self) -> HostPaths:
        return HostPaths(self._client)

    @cached_property
    def _cpus(self) -> int:
        return min(CPUS, int(self._client.info()["NCPU"]))

    def probe(self) -> None:
        with self._explained():
            self._check(self._image_id())

    def start(self, sandbox: Sandbox) -> str:
        boot = sandbox.boot
        engine = ENGINES.get(boot["engine"])
        binary = f"{layout.PACKAGES}/{engine.package}/{engine.binary_in_package}" if engine else ""
        memory = int(boot["memory_bytes"] * MEMORY_HEADROOM)
        scratch = f"exec,mode=1777,size={layout.scratch_bytes(boot)}"
        binds = sandbox.binds + docker_files.own_binds(sandbox.door.parent, self._user)
        if os.getuid() == 0:
            docker_files.hand_over(sandbox.binds, self._user)
        with self._explained():
            if (image_id := self._image_id()) not in self._checked_images:
                self._check(image_id)
            container = self._launch(
                image_id,
                str(boot["run_id"]),
                ["-m", "workers.worker", binary],
                {BOOT_VARIABLE: json.dumps(boot, ensure_ascii=False)},
                mounts=[
                    Mount(target, self._host_paths.of(source), "bind", read_only=not writable)
                    for source, target, writable in binds
                ],
                tmpfs=dict.fromkeys(layout.SCRATCH_FOLDERS, scratch),
                mem_limit=memory,
                memswap_limit=memory,
                nano_cpus=self._cpus * 10**9,
            )
        return str(container.id)

    def wait(self, handle: str) -> Exit:
        status = None
        with _unless_gone():
            status = self._client.api.wait(handle)["StatusCode"]
            container = self._client.containers.get(handle)
            errors = container.logs(stdout=False).decode(errors="replace")
            # Docker also says OOMKilled of a run that only lost a child and then ended well.
            out_of_memory = status != 0 and container.attrs["State"]["OOMKilled"]
            return Exit(status, out_of_memory, errors[-MAX_OUTPUT_CHARS:].strip())
        return Exit(status)

    def kill(self, handle: str) -> None:
        with _unless_gone():
            self._client.api.kill(handle)

    def remove(self, handle: str) -> None:
        with _unless_gone():
            self._client.api.remove_container(handle, v=True, force=True)

    def reap(self, keep: Collection[int]) -> None:
        kept = {str(run_id) for run_id in keep}
        mine = {"label": f"{INSTALLATION_LABEL}={self._installation}"}
        for container in self._client.api.containers(all=True, filters=mine):
            if container["Labels"][RUN_LABEL] not in kept:
                self.remove(container["Id"])

    def _image_id(self) -> str:
        return str(self._client.images.get(self._image).id)

    def _check(self, image_id: str) -> None:
        container = self._launch(image_id, "probe", ["-c", image.REPORT], {})
        try:
            container.wait()
            image.check(self._image, container.logs().decode(errors="replace"))
        finally:
            self.remove(str(container.id))
        self._checked_images.add(image_id)

    def _launch(
        self, image_id: str, run: str, command: list[str], variables: dict[str, str], **options: Any
    ) -> Container:
        container = self._client.containers.create(
            image_id,
            command,
            entrypoint=["python3", *layout.PYTHON_OPTIONS],
            environment={"PYTHONPATH": layout.PACKAGES, **variables},
            user="{}:{}".format(*self._user),
            labels={INSTALLATION_LABEL: self._installation, RUN_LABEL: run},
            **ISOLATION,
            **options,
        )
        try:
            container.start()
        except APIError:
            self.remove(str(container.id))
            raise
        return container

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ImageNotFound as error:
            detail = f"Docker has no image named {self._image}."
            raise LaunchError("image_missing", detail, image.fix(self._image)) from error
        except APIError as error:
            raise LaunchError("other", str(error.explanation)) from error
        except (DockerException, OSError) as error:
            detail = f"Docker does not answer: {error}"
            raise LaunchError("docker_unreachable", detail, UNREACHABLE_FIX) from error


@contextmanager
def _unless_gone() -> Iterator[None]:
    """Docker answers 409 for a container that has stopped, or that is being removed."""
    try:
        with suppress(NotFound):
            yield
    except APIError as error:
        if error.status_code != HTTPStatus.CONFLICT:
            raise
