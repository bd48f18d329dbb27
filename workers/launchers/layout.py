"""What is alike inside a sandbox, whichever launcher made it."""

from workers.engines.spawn import HOME
from workers.protocol import Boot

UID = 1000
HOSTNAME = "axit"
PACKAGES = "/opt/axit/packages"

# -P and -S keep the agent's files and every site-packages off the worker's import path.
PYTHON_OPTIONS = ["-P", "-S", "-X", "utf8"]

SCRATCH_FOLDERS = ("/tmp", "/dev/shm", HOME)


def scratch_bytes(boot: Boot) -> int:
    """The size of each. They live in memory, where the worker's watchdog does not see them."""
    return boot["memory_bytes"] // len(SCRATCH_FOLDERS)


def own_files(uid: int, gid: int) -> dict[str, str]:
    return {
        "/etc/passwd": f"agent:x:{uid}:{gid}:Agent:{HOME}:/bin/bash\n",
        "/etc/group": f"agent:x:{gid}:\n",
        "/etc/hosts": f"127.0.0.1 localhost {HOSTNAME}\n::1 localhost\n",
    }
