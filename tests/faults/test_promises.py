"""Promises 1 to 4 while everything around them breaks. `make faults` runs the long form."""

import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults import checker
from tests.faults.chaos import KINDS, Chaos
from tests.faults.team import running_team
from tests.faults.workload import Screen, Workload
from tests.server import ENDED, until

SEED = int(os.environ.get("FAULTS_SEED") or 1)
TICKETS, ROUNDS, SECONDS_APART = (200, 6, 4) if os.environ.get("FAULTS_LONG") else (24, 1, 1.5)


@pytest.mark.timeout(ROUNDS * 400)
def test_the_promises_hold_through_every_fault(tmp_path):
    with running_team(tmp_path) as team, ThreadPoolExecutor() as pool:
        began = time.monotonic()
        workload, chaos = Workload(team, channels=8), Chaos(team)
        (screen := Screen(team, workload.channels)).start()
        posting = pool.submit(workload.post, TICKETS, SEED, ROUNDS * len(KINDS) * SECONDS_APART)
        chaos.run(SEED, ROUNDS, SECONDS_APART)
        ended_meanwhile = sum(each["state"] in ENDED for each in team.everything("tickets/"))
        posting.result()
        checker.settle(team, 120 + 2 * TICKETS)

        assert checker.violations(team, workload) == {}
        until(
            lambda: not checker.missed_by(screen, team),
            what=lambda: checker.missed_by(screen, team),
        )
        screen.open = False
        until(lambda: not team.sandboxes())
        assert [name for name, each in team.processes.items() if each.poll() is not None] == []
        tickets = list(team.everything("tickets/"))
        assert len(tickets) == TICKETS
        report = [
            f"Seed {SEED}, {time.monotonic() - began:.0f} s",
            f"Faults: {dict(chaos.done)}",
            f"Tickets: {dict(Counter(each['state'] for each in tickets))}",
            f"Ended before the faults did: {ended_meanwhile}",
            f"Runs: {dict(Counter(run['ending'] for each in tickets for run in each['runs']))}",
        ]
    print(*report, sep="\n")


def test_the_checker_objects_when_the_lease_and_the_lock_are_taken_out(tmp_path):
    with running_team(
        tmp_path, ("web-1", "jobs-1", "beat", "runner"), WITHOUT_LEASE_AND_LOCK=1
    ) as team:
        workload = Workload(team, channels=1)
        channel = workload.channels[0]
        # One after the other: unguarded runs that start together also trip over their checkpoints.
        workload.say(channel, "task-0 for 100 s")
        until((team.folder(channel) / "marks").exists)
        assert "overlapping writers" not in checker.violations(team, workload)

        workload.say(channel, "task-1 for 100 s")
        until(lambda: "overlapping writers" in checker.violations(team, workload))
