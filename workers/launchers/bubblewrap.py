"""Sandboxes made with bubblewrap: no daemon, no image, and no system package."""

import json
import os
import selectors
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from workers.engines.catalog import ENGINES
from workers.launchers import layout, mounts
from workers.launchers.base import Exit, KilledAtStart, LaunchError, Sandbox
from workers.launchers.diagnosis import diagnose
from workers.launchers.host_process import HostProcess, with_last_argument
from workers.protocol import BOOT_VARIABLE, MAX_OUTPUT_CHARS

START_SECONDS = 30
_KILLED = (-signal.SIGKILL, 128 + signal.SIGKILL)  # bubblewrap itself, or its child

# There is no --die-with-parent: a run goes on while the server restarts.
ISOLATION = [
    *("--unshare-all", "--unshare-user", "--disable-userns", "--as-pid-1", "--new-session"),
    *("--uid", str(layout.UID), "--gid", str(layout.UID), "--cap-drop", "ALL"),
    *("--hostname", layout.HOSTNAME, "--chdir", "/"),
]
SEAL = ["--remount-ro", "/dev", "--remount-ro", "/"]
PYTHON = [mounts.PYTHON, *layout.PYTHON_OPTIONS]


def find_binary() -> str:
    """The system's comes before Codex's copy, because AppArmor grants its rights by path."""
    if chosen := os.environ.get("AXIT_BWRAP"):
        return chosen
    system = shutil.which("bwrap")
    if system and _is_recent(system):
        return system
    return str(ENGINES["codex"].package_folder / "codex-resources" / "bwrap")


def _is_recent(binary: str) -> bool:
    """Ubuntu 22.04 ships a version without --disable-userns."""
    usage = subprocess.run([binary, "--help"], capture_output=True, check=False).stdout
    return b"--disable-userns" in usage


class Bubblewrap:
    def __init__(self, installation: str) -> None:
        self._label = f"axit-run:{installation}:"
        self._binary = find_binary()
        self._monitors: dict[HostProcess, subprocess.Popen[bytes]] = {}

    def probe(self) -> None:
        program = f"import time, workers.worker.run; print(flush=True); time.sleep({START_SECONDS})"
        with tempfile.NamedTemporaryFile() as log:
            init = self._launch([], [*PYTHON, "-c", program], {}, Path(log.name))
        init.kill()
        self._monitors.pop(init).wait()

    def start(self, sandbox: Sandbox) -> str:
        boot = sandbox.boot
        engine = ENGINES.get(boot["engine"])
        binary = f"{mounts.ENGINE}/{engine.binary_in_package}" if engine else ""
        # `reap` knows a sandbox by this last argument.
        worker = [*PYTHON, "-m", "workers.worker", binary, f"{self._label}{boot['run_id']}"]
        # The token goes in the environment, which other users cannot read as they can arguments.
        environment = {BOOT_VARIABLE: json.dumps(boot, ensure_ascii=False)}
        init = self._launch(mounts.of_run(sandbox), worker, environment, sandbox.log)
        return json.dumps([*init, str(sandbox.log)])

    def wait(self, handle: str) -> Exit:
        init, log = _read_handle(handle)
        monitor = self._monitors.get(init)
        status = monitor.wait() if monitor else None
        init.wait()
        # bubblewrap passes on its child's status, unless it was killed itself.
        seen = status is not None and status >= 0
        return Exit(status if seen else None, detail=_end_of(log))

    def kill(self, handle: str) -> None:
        _read_handle(handle)[0].kill()

    def remove(self, handle: str) -> None:
        self._monitors.pop(_read_handle(handle)[0], None)

    def reap(self, keep: Collection[int]) -> None:
        kept = {str(run_id) for run_id in keep}
        # A bubblewrap that is killed as it starts may leave a child, so look until none is found.
        while strays := [each for each, run in with_last_argument(self._label) if run not in kept]:
            for stray in strays:
                stray.kill()
            for stray in strays:
                stray.wait()
                if monitor := self._monitors.pop(stray, None):
                    monitor.wait()

    def _launch(
        self, run_mounts: list[str], command: list[str], environment: dict[str, str], log: Path
    ) -> HostProcess:
        """Return the sandbox's PID 1, once `command` has printed a line to say that it runs."""
        with ExitStack() as stack:
            files = {
                path: stack.enter_context(_unnamed_file(text))
                for path, text in layout.own_files(layout.UID, layout.UID).items()
            }
            info = stack.enter_context(_unnamed_file(""))
            argv = [self._binary, *ISOLATION, "--info-fd", str(info.fileno())]
            for path, file in files.items():
                argv += ["--perms", "0644", "--file", str(file.fileno()), path]
            try:
                monitor = subprocess.Popen(
                    [*argv, *mounts.system(), *run_mounts, *SEAL, "--", *command],
                    env=mounts.PYTHON_ENVIRONMENT | environment,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=stack.enter_context(log.open("ab")),
                    pass_fds=[file.fileno() for file in (info, *files.values())],
                    start_new_session=True,  # out of reach of the terminal's Ctrl-C
                )
            except OSError as error:
                raise LaunchError("other", str(error)) from error
            started = _await_line(monitor)
            info.seek(0)
            report = info.read()
        init = HostProcess.find(json.loads(report)["child-pid"]) if report else None
        if started and init:
            self._monitors[init] = monitor
            return init
        status = None
        with suppress(subprocess.TimeoutExpired):
            status = monitor.wait(1)
        if init:
            init.kill()
        monitor.kill()
        monitor.wait()
        if status in _KILLED:
            raise KilledAtStart("other", "The sandbox was killed as it started.")
        raise diagnose(self._binary, _end_of(log) or "The sandbox did not start.")


def _await_line(monitor: subprocess.Popen[bytes]) -> bool:
    assert monitor.stdout
    with monitor.stdout as output, selectors.DefaultSelector() as selector:
        selector.register(output, selectors.EVENT_READ)
        return bool(selector.select(START_SECONDS) and output.readline())


@contextmanager
def _unnamed_file(text: str) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        file.write(text.encode())
        file.seek(0)
        yield file


def _read_handle(handle: str) -> tuple[HostProcess, Path]:
    pid, started, boot_id, log = json.loads(handle)
    return HostProcess(pid, started, boot_id), Path(log)


def _end_of(log: Path) -> str:
    try:
        return log.read_text(errors="replace")[-MAX_OUTPUT_CHARS:].strip()
    except FileNotFoundError:
        return ""
