"""The images that images.sh builds."""

from functools import cache

import docker

from tests.needs import missing

BASE = "axit-stand-in-base"
SERVICES = "axit-stand-in-services"
SERVER = "axit-test"
WORKER = "axit-test-worker"


@cache
def client():
    return docker.from_env()


def require(*names):
    try:
        for name in names:
            client().images.get(name)
    except docker.errors.DockerException as error:
        missing(f"Docker, or an image of tests/compose/images.sh, is missing: {error}")
