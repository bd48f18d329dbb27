"""docker-compose.yml, really brought up, and reachable only from this machine."""

import asyncio
import os
import subprocess
import uuid
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from tests.compose import images
from tests.needs import missing
from tests.services import free_port
from workers.launchers.docker import RUN_LABEL
from workers.loop_thread import LoopThread
from workers.relay import relay

ROOT = Path(__file__).parents[2]


class Stack:
    def __init__(self, **settings):
        images.require(images.BASE, images.SERVICES, images.SERVER, images.WORKER)
        if subprocess.run(["docker", "compose", "version"], capture_output=True).returncode:
            missing("docker compose is missing")
        self.name = f"axit-test-{uuid.uuid4().hex[:8]}"
        self.network = f"{self.name}_default"
        self.data = f"/{self.name}_data/_data"  # how the volume's path on the host ends
        port = free_port()
        self.url = f"http://localhost:{port}"
        self.environment = {
            **{name: value for name, value in os.environ.items() if name.startswith("DOCKER_")},
            **{name: os.environ[name] for name in ("PATH", "HOME")},
            "COMPOSE_PROJECT_NAME": self.name,
            "AXIT_IMAGE": images.SERVER,
            "AXIT_WORKER_IMAGE": images.WORKER,
            "AXIT_BASE_IMAGE": images.BASE,
            **{f"AXIT_{each}_IMAGE": images.SERVICES for each in ("POSTGRES", "REDIS", "CADDY")},
            "AXIT_PORT": str(port),
            "AXIT_HTTP_PORT": "127.0.0.1:",
            "AXIT_HTTPS_PORT": "127.0.0.1:",
            **settings,
        }

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        print(self.compose("logs", "--tail", "60"))
        self.compose("kill")
        for sandbox in self.sandboxes():
            sandbox.remove(force=True)
        self.compose("down", "--volumes")

    def compose(self, *arguments):
        done = subprocess.run(
            ["docker", "compose", *arguments],
            cwd=ROOT,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def containers(self, service):
        labels = [
            f"com.docker.compose.project={self.name}",
            f"com.docker.compose.service={service}",
        ]
        return images.client().containers.list(filters={"label": labels})

    def run(self, service, *command):
        status, output = self.containers(service)[0].exec_run(command)
        assert status == 0, output
        return output.decode()

    def port(self, inside):
        return int(self.containers("caddy")[0].ports[f"{inside}/tcp"][0]["HostPort"])

    def sandboxes(self):
        return sandboxes_under(self.data)

    @contextmanager
    def reaching(self, url):
        """An address at which containers reach a server on this machine's loopback."""
        host = images.client().networks.get(self.network).attrs["IPAM"]["Config"][0]["Gateway"]

        async def carry(reader, writer):
            with closing(writer), suppress(OSError, asyncio.CancelledError):
                upstream = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
                await relay((reader, writer), upstream)

        with closing(LoopThread("bridge")) as thread:
            server = thread.run(asyncio.start_server(carry, host, 0))
            yield f"http://{host}:{server.sockets[0].getsockname()[1]}"


def sandboxes_under(path):
    """The runs' containers, ended ones too, that mount something with this in its path."""
    wanted = {"label": RUN_LABEL}
    found = images.client().containers.list(all=True, filters=wanted, ignore_removed=True)
    return [each for each in found if any(path in one["Source"] for one in each.attrs["Mounts"])]
