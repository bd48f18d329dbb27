"""Why bubblewrap made no sandbox, and the commands that mend it."""

import shlex
from pathlib import Path

from workers.launchers.base import LaunchError

KERNEL_SETTINGS = Path("/proc/sys")

# AppArmor lets the namespace be made, and then refuses the first thing done inside it.
REFUSED_INSIDE = ("setting up uid map: Permission denied", "loopback: Failed RTM_NEW")
NO_NAMESPACE = "new namespace"

PROFILE = "/etc/apparmor.d/axit-bwrap"
SYSCTL_FILE = "/etc/sysctl.d/60-axit.conf"
NAMESPACE_SWITCHES = {"kernel.unprivileged_userns_clone": 1, "user.max_user_namespaces": 15000}


def diagnose(binary: str, output: str) -> LaunchError:
    if any(sign in output for sign in REFUSED_INSIDE):
        return LaunchError("apparmor", output, _apparmor_fix(binary))
    if NO_NAMESPACE in output:
        return LaunchError("user_namespaces", output, _namespace_fix())
    return LaunchError("other", output)


def _apparmor_fix(binary: str) -> str:
    """A profile for this one program. The restriction stays on for every other."""
    rule = f'profile axit-bwrap "{Path(binary).resolve()}" flags=(unconfined) {{ userns, }}'
    lines = shlex.join(["abi <abi/4.0>,", "include <tunables/global>", rule])
    return f"printf '%s\\n' {lines} | sudo tee {PROFILE}\nsudo apparmor_parser -r {PROFILE}"


def _namespace_fix() -> str:
    """Not every kernel has both switches. With neither off, as in a container, no fix is known."""
    settings = [f"{name}={on}" for name, on in NAMESPACE_SWITCHES.items() if _is_off(name)]
    if not settings:
        return ""
    lines = shlex.join(settings)
    return f"printf '%s\\n' {lines} | sudo tee {SYSCTL_FILE}\nsudo sysctl -p {SYSCTL_FILE}"


def _is_off(name: str) -> bool:
    switch = KERNEL_SETTINGS / name.replace(".", "/")
    return switch.exists() and switch.read_text().strip() == "0"
