"""This host's runner, with the launcher that the settings name."""

import sys

from django.conf import settings
from django.utils.crypto import salted_hmac

from tickets.runs.runner import Runner
from workers.launchers.base import Launcher
from workers.launchers.choice import launcher_for


def make_launcher(runner_name: str) -> Launcher:
    # A copy of the data in another place is another installation, with sandboxes of its own.
    # So is another runner, which must not reap this one's.
    place = f"{settings.DATA_DIR} {runner_name}"
    installation = salted_hmac("installation", place).hexdigest()[:12]
    return launcher_for(settings.LAUNCHER, installation, settings.WORKER_IMAGE)


def make_runner(name: str) -> Runner:
    runner = Runner(name, make_launcher(name))
    runner.probe()
    if runner.problem:
        lines = ["", "Chat works, but the agent's sandbox does not start:", runner.problem.detail]
        if runner.problem.fix:
            lines += ["", "To mend it, run:", runner.problem.fix]
        print(*lines, "", sep="\n", file=sys.stderr, flush=True)
    return runner
