"""What a bubblewrap sandbox sees of the host: only what is named here."""

import compileall
import os
import sys
from functools import cache
from pathlib import Path

from workers.engines.catalog import ENGINES, package_folder
from workers.launchers import libraries
from workers.launchers.base import Sandbox
from workers.launchers.layout import PACKAGES, SCRATCH_FOLDERS, scratch_bytes
from workers.toolbox import LIBPYTHON, LIBRARIES

PYTHON_HOME = "/opt/axit/python"
PYTHON = f"{PYTHON_HOME}/bin/python3"
ENGINE = "/opt/axit/engine"
PYTHON_ENVIRONMENT = {"PYTHONPATH": PACKAGES, "LD_LIBRARY_PATH": LIBPYTHON}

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


def system() -> list[str]:
    """The read-only system, the Python that runs AXIT, the agent's libraries, the worker's code."""
    arguments = ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]
    for path in filter(_is_link_in_root, SYSTEM):
        arguments += ["--symlink", os.readlink(path), path]
    for target, source in _shared_folders().items():
        arguments += ["--ro-bind-try", source, target]
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    arguments += ["--ro-bind", f"{sys.base_prefix}/bin/{version}", PYTHON]
    # A Python such as pyenv's seeks its own library where it was built.
    for library in Path(sys.base_prefix, "lib").glob(f"lib{version}.so*"):
        arguments += ["--ro-bind", str(library), f"{LIBPYTHON}/{library.name}"]
    arguments += ["--ro-bind-try", str(libraries.FOLDER), LIBRARIES]
    for package in ("workers", "websockets"):
        arguments += ["--ro-bind", str(_compiled(package)), f"{PACKAGES}/{package}"]
    return arguments


def of_run(sandbox: Sandbox) -> list[str]:
    arguments = []
    data = Path(os.path.commonpath([sandbox.state, sandbox.door]))
    # The deeper one first, as the data often lies inside the code's folder.
    for own in sorted({data.resolve(), package_folder("workers").parent}, reverse=True):
        arguments += _cover(own)
    for source, target, writable in sandbox.binds:
        arguments += ["--bind" if writable else "--ro-bind", str(source), target]
    if engine := ENGINES.get(sandbox.boot["engine"]):
        arguments += ["--ro-bind", str(engine.package_folder), ENGINE]
    for folder in SCRATCH_FOLDERS:
        arguments += ["--size", str(scratch_bytes(sandbox.boot)), "--tmpfs", folder]
    return arguments


def _is_link_in_root(path: str) -> bool:
    return os.path.islink(path) and os.path.dirname(path) == "/"


def _shared_folders() -> dict[str, str]:
    """From each path in the sandbox to the host's."""
    names = {"lib", sys.platlibdir}
    return {path: path for path in SYSTEM + CERTIFICATES if not _is_link_in_root(path)} | {
        f"{PYTHON_HOME}/{name}": f"{sys.base_prefix}/{name}" for name in names
    }


def _cover(own: Path) -> list[str]:
    """AXIT's code or data may lie inside a shared folder, as in /usr/local/share/axit."""
    arguments = []
    for target, source in _shared_folders().items():
        if (shared := Path(source).resolve()) in own.parents:
            inside = str(target / own.relative_to(shared))
            arguments += ["--tmpfs", inside, "--remount-ro", inside]
    return arguments


@cache
def _compiled(package: str) -> Path:
    """A sandbox cannot save bytecode, so without this every run would compile the package."""
    folder = package_folder(package)
    compileall.compile_dir(folder, quiet=2)
    return folder
