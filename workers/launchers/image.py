"""Whether a worker image holds the engines that this version of AXIT knows how to drive."""

import shlex
from importlib.metadata import version

from workers.launchers.base import LaunchError

ENGINE_DISTRIBUTIONS = ("claude-agent-sdk", "openai-codex-cli-bin")

# Run in the image, it prints a requirement for each package that the worker can import.
REPORT = """
from importlib.metadata import distributions
for each in distributions():
    print(f"{each.name}=={each.version}")
"""


def check(image: str, report: str) -> None:
    found = report.split()
    needed = [f"{name}=={version(name)}" for name in ENGINE_DISTRIBUTIONS]
    if lacking := [each for each in needed if each not in found]:
        detail = f"The image {image} was not built for this AXIT: it lacks {', '.join(lacking)}."
        raise LaunchError("image_missing", detail, fix(image))


def fix(image: str) -> str:
    return f"make worker-image AXIT_WORKER_IMAGE={shlex.quote(image)}"
