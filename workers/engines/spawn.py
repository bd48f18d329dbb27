"""Starts an engine's process. Nothing slow is imported here: the engine boots meanwhile."""

import os
import signal
from contextlib import suppress
from typing import NamedTuple

from workers import toolbox
from workers.protocol import FOLDER, GATEWAY_PATH, STATE

HOME = "/home/agent"
FORWARDER = ("127.0.0.1", 19473)
PROXY = ("127.0.0.1", 19474)
PROXY_URL = f"http://{PROXY[0]}:{PROXY[1]}"
GATEWAY_URL = f"http://{FORWARDER[0]}:{FORWARDER[1]}{GATEWAY_PATH}"

# The control plane waits and tries again itself, and shows that it does.
API_RETRIES = 2
# A local model sends nothing while it reads a long prompt.
API_PATIENCE_MS = 1_200_000

ENVIRONMENT = {
    "HOME": HOME,
    "USER": "agent",
    "SHELL": "/bin/bash",
    **toolbox.ENVIRONMENT,
    "LANG": "C.UTF-8",
    # Programs disagree on the letter case.
    **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), PROXY_URL),
    **dict.fromkeys(("NO_PROXY", "no_proxy"), "localhost,127.0.0.1,::1,0.0.0.0"),
    "NODE_USE_ENV_PROXY": "1",
}


class Command(NamedTuple):
    argv: list[str]
    environment: dict[str, str]


class Child(NamedTuple):
    pid: int
    stdin: int
    stdout: int
    stderr: int


def make_config_folder(name: str, conversations: str) -> str:
    """Only the subfolder `conversations` outlives the run, so no run configures the next."""
    folder, saved = f"{HOME}/.{name}", f"{STATE}/{name}"
    if not os.path.isdir(saved):
        with suppress(FileNotFoundError):
            os.unlink(saved)  # whatever an earlier agent left in its place
        os.mkdir(saved)
    if not os.path.isdir(folder):
        os.mkdir(folder)
        os.symlink(saved, f"{folder}/{conversations}")
    return folder


def write_config(path: str, text: str) -> None:
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)


def spawn(command: Command) -> Child:
    (its_input, stdin), (stdout, its_output), (stderr, its_errors) = os.pipe(), os.pipe(), os.pipe()
    its_ends = [its_input, its_output, its_errors]
    os.chdir(FOLDER)
    pid = os.posix_spawn(
        command.argv[0],
        command.argv,
        ENVIRONMENT | command.environment,
        file_actions=[(os.POSIX_SPAWN_DUP2, end, number) for number, end in enumerate(its_ends)],
        setsigmask=(),
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # Python ignores these, and that is inherited
    )
    for end in its_ends:
        os.close(end)
    return Child(pid, stdin, stdout, stderr)
