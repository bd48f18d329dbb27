"""The agent's Python: the pinned libraries, and a place in its state for whatever it installs.

This runs inside the sandbox while the engine boots, so it imports nothing slow, such as `venv`.
"""

import os
import sys
from contextlib import suppress

from workers.protocol import STATE

# What each launcher provides.
LIBRARIES = "/opt/axit/libraries"
IMAGE_PROGRAMS = "/opt/axit/agent/bin"
LIBPYTHON = "/opt/axit/libpython"

VENV = f"{STATE}/python"
ENVIRONMENT = {
    "PATH": f"{VENV}/bin:{IMAGE_PROGRAMS}:/usr/local/bin:/usr/bin:/bin",
    "LD_LIBRARY_PATH": LIBPYTHON,
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "PIP_NO_CACHE_DIR": "1",  # the home folder lives in memory
}

# The second family supplies what the first lacks, such as the minus sign.
CHART_FONTS = "font.family: sans-serif, DejaVu Sans\nfont.sans-serif: NanumGothic, DejaVu Sans\n"
# An exponent is set in the first font alone, so a logarithmic axis writes 0.001 in full.
CHART_NUMBERS = "axes.formatter.min_exponent: 5\n"
# These name fonts of their own. A user's style of the same name is laid over each.
STYLES = [
    f"seaborn-v0_8{end}" for end in ("", "-dark", "-darkgrid", "-ticks", "-white", "-whitegrid")
]


def lay_out(home: str) -> None:
    """Done for every run, since the last may have had another launcher or another Python."""
    python = os.path.realpath(sys.executable)
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    _write(f"{home}/.config/matplotlib/matplotlibrc", CHART_FONTS + CHART_NUMBERS)
    for style in STYLES:
        _write(f"{home}/.config/matplotlib/stylelib/{style}.mplstyle", CHART_FONTS)
    _link(f"{home}/.fonts", f"{LIBRARIES}/koreanize_matplotlib/fonts")
    with suppress(OSError):  # an earlier agent spoiled its own state; this one can mend it
        _write(f"{VENV}/pyvenv.cfg", f"home = {os.path.dirname(python)}\n")
        _write(f"{VENV}/lib/{version}/site-packages/axit.pth", f"{LIBRARIES}\n")
        for name in ("pip", "pip3", "pytest"):
            script = f'#!/bin/sh\nexec {VENV}/bin/python3 -m {name.removesuffix("3")} "$@"\n'
            _write(f"{VENV}/bin/{name}", script, mode=0o755)
        for name in ("python", "python3"):
            _link(f"{VENV}/bin/{name}", python)


def _write(path: str, text: str, mode: int = 0o644) -> None:
    _make_way(path)
    with open(path, "x", encoding="utf-8") as file:
        file.write(text)
    os.chmod(path, mode)


def _link(path: str, target: str) -> None:
    _make_way(path)
    os.symlink(target, path)


def _make_way(path: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with suppress(FileNotFoundError):
        os.unlink(path)
