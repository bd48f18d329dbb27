"""A peer runs from a virtual environment of its own, so its packages are never the product's."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import requests

from tests.server import until


def python_with(name: str, *requirements: str) -> str:
    """Installs them on first use."""
    folder, uv = Path(sys.prefix, "peers", name), [sys.executable, "-m", "uv", "--quiet"]
    python = str(folder / "bin/python")
    if not folder.exists():
        subprocess.check_call([*uv, "venv", "--python", sys.executable, str(folder)])
    install = ["pip", "install", "--python", python]
    subprocess.check_call([*uv, *install, *requirements])
    return python


@contextmanager
def serving(command: list[str], home: Path, probe: str, **environment: str) -> Iterator[int]:
    """Yields its process id, once `probe` answers."""
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)

        def answers() -> bool:
            assert process.poll() is None, Path(log.name).read_text()
            with suppress(requests.ConnectionError):
                requests.get(probe, timeout=60)
                return True
            return False

        try:
            until(answers, 120)
            yield process.pid
        finally:
            process.kill()
            process.wait()
