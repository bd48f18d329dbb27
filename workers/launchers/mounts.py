"""What a bubblewrap sandbox sees of the host: only what is named here."""

import compileall
import os
import sys
from functools import cache
from pathlib import Path

from workers.engines.catalog import ENGINES, package_folder
from workers.engines.spawn import HOME
from workers.launchers.base import Sandbox

UID = "1000"
HOSTNAME = "axit"

PYTHON_HOME = "/opt/axit/python"
PYTHON = f"{PYTHON_HOME}/bin/python3"
PACKAGES = "/opt/axit/packages"
ENGINE = "/opt/axit/engine"
PYTHON_ENVIRONMENT = {"PYTHONPATH": PACKAGES, "LD_LIBRARY_PATH": f"{PYTHON_HOME}/lib"}

# Not all of /usr: applications and their data are often kept in /usr/src or /usr/local.
SYSTEM = [
    f"{prefix}/{name}"
    for prefix in ("", "/usr", "/usr/local")
    for name in ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
] + [
    f"/etc/{name}" for name in ("alternatives", "fonts", "ld.so.cache", "mime.types", "os-release")
]

# Where Debian, Fedora, Arch and SUSE keep what they trust. Private keys lie elsewhere.
CERTIFICATES = [
    *("/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem"),
    *("/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/pki/tls/cert.pem"),
    *("/etc/ca-certificates", "/var/lib/ca-certificates"),
]

OWN_FILES = {
    "/etc/passwd": f"agent:x:{UID}:{UID}:Agent:{HOME}:/bin/bash\n",
    "/etc/group": f"agent:x:{UID}:\n",
    "/etc/hosts": f"127.0.0.1 localhost {HOSTNAME}\n::1 localhost\n",
}

SCRATCH_FOLDERS = ("/tmp", "/dev/shm", HOME)


def system() -> list[str]:
    """The read-only system, the Python that runs AXIT, and the worker's code."""
    arguments = ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]
    for path in SYSTEM + CERTIFICATES:
        if os.path.islink(path) and os.path.dirname(path) == "/":
            arguments += ["--symlink", os.readlink(path), path]
        else:
            arguments += ["--ro-bind-try", path, path]
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    arguments += ["--ro-bind", f"{sys.base_prefix}/bin/{version}", PYTHON]
    for name in {"lib", sys.platlibdir}:
        arguments += ["--ro-bind", f"{sys.base_prefix}/{name}", f"{PYTHON_HOME}/{name}"]
    for package in ("workers", "websockets"):
        arguments += ["--ro-bind", str(_compiled(package)), f"{PACKAGES}/{package}"]
    return arguments


def of_run(sandbox: Sandbox) -> list[str]:
    arguments = []
    for source, target, writable in sandbox.binds:
        arguments += ["--bind" if writable else "--ro-bind", str(source), target]
    if engine := ENGINES.get(sandbox.boot["engine"]):
        arguments += ["--ro-bind", str(engine.package_folder), ENGINE]
    # These folders live in memory, where the worker's watchdog does not see them.
    size = sandbox.boot["memory_bytes"] // len(SCRATCH_FOLDERS)
    for folder in SCRATCH_FOLDERS:
        arguments += ["--size", str(size), "--tmpfs", folder]
    return arguments


@cache
def _compiled(package: str) -> Path:
    """A sandbox cannot save bytecode, so without this every run would compile the package."""
    folder = package_folder(package)
    compileall.compile_dir(folder, quiet=2)
    return folder
