"""What only PID 1 can do, and what keeps the agent's hands off it."""

import os
import resource
import signal
import sys
from contextlib import suppress

# From inside, the kernel gives PID 1 only the signals that it handles or blocks.
AWAITED_SIGNALS = {signal.SIGTERM, signal.SIGCHLD}

# Holds back a burst of forks between two looks of the watchdog. Threads count too.
MAX_TASKS = 4096
PR_SET_DUMPABLE = 4


def take_charge() -> None:
    if os.getpid() != 1:
        sys.exit("The worker ends every process it can see, so it runs only as a sandbox's PID 1.")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_BLOCK, AWAITED_SIGNALS)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Docker would count all containers of this user together. Its launcher sets a limit instead.
    if not os.path.exists("/.dockerenv"):
        with suppress(ValueError):  # the host's own limit is lower
            resource.setrlimit(resource.RLIMIT_NPROC, (MAX_TASKS, MAX_TASKS))


def forbid_tracing() -> None:
    """Also closes this process's memory, environment and open files under /proc."""
    import ctypes  # slow, and not needed before the engine has started

    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0):
        raise OSError(ctypes.get_errno(), "prctl(PR_SET_DUMPABLE) failed")


def kill_all_others() -> None:
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
