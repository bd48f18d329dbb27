"""The command line of the process that runs a workflow's script."""

import os
import sys

from workers.engines.spawn import Command
from workers.protocol import Boot

FINDING_PYTHON = ("PYTHONPATH", "LD_LIBRARY_PATH")


def prepare(binary: str, boot: Boot) -> Command:
    environment = {name: os.environ[name] for name in FINDING_PYTHON if name in os.environ}
    environment["PYTHONHASHSEED"] = "0"  # a set must keep its order from one replay to the next
    # -P and -S keep the folder's files and the agent's packages off the import path.
    argv = [sys.executable, "-P", "-S", "-X", "utf8", "-m", "workers.engines.workflow"]
    return Command(argv, environment)
