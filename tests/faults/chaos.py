"""The faults. A seed fixes their order and victims; they overlap, as real ones do."""

import random
import signal
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from tests.faults.team import LEASE_SECONDS
from tests.server import until

PAST_THE_LEASE = LEASE_SECONDS * 1.25
KINDS = [
    *((how, what) for how in ("kill", "freeze") for what in ("web", "jobs", "runner", "sandbox")),
    *(("kill", "beat"), ("empty", "redis"), ("restart", "redis"), ("restart", "database")),
]


class Chaos:
    def __init__(self, team):
        self.team = team
        self.done = Counter()
        self._busy = defaultdict(threading.Lock)

    def run(self, seed, rounds, seconds_apart):
        """Each round has every kind once. Returns when everything is up again."""
        chance, faults = random.Random(seed), []
        with ThreadPoolExecutor(len(KINDS)) as pool:
            for _ in range(rounds):
                for how, what in chance.sample(KINDS, len(KINDS)):
                    time.sleep(seconds_apart)
                    faults.append(pool.submit(self._cause, how, what, chance.randrange(1000)))
        for fault in faults:
            fault.result()

    def _cause(self, how, what, pick):
        if what == "sandbox":
            until(lambda: self._hit_sandbox(how, pick), 120, what=lambda: "a sandbox to hit")
        else:
            name = f"{what}-{pick % 2 + 1}" if what in ("web", "jobs") else what
            with self._busy[name]:
                getattr(self, f"_{how}")(name)
        self.done[f"{how} {what}"] += 1

    def _kill(self, name):
        self.team.end(name)
        self.team.launch(name)

    def _freeze(self, name):
        self.team.processes[name].send_signal(signal.SIGSTOP)
        time.sleep(PAST_THE_LEASE)
        self.team.processes[name].send_signal(signal.SIGCONT)

    def _empty(self, name):
        self.team.redis.empty()

    def _restart(self, name):
        service = getattr(self.team, name)
        service.stop()
        time.sleep(2)
        service.start()

    def _hit_sandbox(self, how, pick):
        """Only its PID 1 is frozen: the worker falls silent while its commands write on."""
        with suppress(psutil.NoSuchProcess):
            if sandboxes := list(filter(_is_marking, self.team.sandboxes())):
                victim = sandboxes[pick % len(sandboxes)]
                if how == "kill":
                    victim.kill()
                else:
                    victim.suspend()
                    time.sleep(PAST_THE_LEASE)
                    with suppress(psutil.NoSuchProcess):
                        victim.resume()
                return True


def _is_marking(sandbox):
    """Only a sandbox that is writing puts the one-writer promise to the test."""
    for process in sandbox.children(recursive=True):
        with suppress(psutil.Error):
            if ">> marks" in " ".join(process.cmdline()):
                return True
    return False
