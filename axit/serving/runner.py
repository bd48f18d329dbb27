"""This host's runner, with the launcher that the settings name."""

import sys

from django.conf import settings
from django.utils.crypto import salted_hmac

from tickets.runs.runner import Runner
from workers.launchers.base import Launcher
from workers.launchers.bubblewrap import Bubblewrap


def make_launcher() -> Launcher:
    # A copy of the data in another place is another installation, with sandboxes of its own.
    installation = salted_hmac("installation", str(settings.DATA_DIR)).hexdigest()[:12]
    return Bubblewrap(installation)


def make_runner(name: str) -> Runner:
    runner = Runner(name, make_launcher())
    runner.probe()
    if runner.problem:
        lines = ["", "Chat works, but the agent's sandbox does not start:", runner.problem.detail]
        if runner.problem.fix:
            lines += ["", "To mend it, run:", runner.problem.fix]
        print(*lines, "", sep="\n", file=sys.stderr, flush=True)
    return runner
