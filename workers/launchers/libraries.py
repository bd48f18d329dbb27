"""The agent's Python libraries under bubblewrap. The worker image holds its own."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

from workers.engines.catalog import package_folder

# Apart from the server's packages, which no sandbox sees.
FOLDER = Path(sys.prefix) / "agent-libraries"
PINS = package_folder("workers") / "toolbox/libraries.txt"


class NotInstalled(Exception):
    """Its text says why."""


def are_installed() -> bool:
    return _mark().exists()


def install() -> None:
    # A sandbox cannot save bytecode, so it is compiled here.
    command = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--compile-bytecode"]
    command += ["--python", sys.executable, "--target", str(FOLDER), "--requirements", str(PINS)]
    # Like pip, it is to trust what the system does, such as a company's proxy.
    environment = {"UV_TLS_CA_STORE": "system", **os.environ}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise NotInstalled(done.stderr.strip())
    _mark().touch()


def _mark() -> Path:
    """Made last, and named after the pins, so that an upgrade or a broken install is seen."""
    return FOLDER / f".installed-{hashlib.sha256(PINS.read_bytes()).hexdigest()[:16]}"
