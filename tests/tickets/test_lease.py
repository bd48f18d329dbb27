"""Random lives of one channel's queue, driven through the functions that the product calls."""

import random

import pytest

from tickets.clock import from_now
from tickets.leases import rules
from tickets.leases.models import Lease
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.states import OPEN, RETRIABLE
from tickets.runs import presence
from tickets.runs.models import Run, RunEvent
from tickets.runs.starting import ready_tickets, start_run
from tickets.steering.tickets import retry_ticket, stop_ticket
from tickets.sweep import sweep


class World:
    """What is really so, kept apart from what the database believes."""

    def __init__(self, stage, chance):
        self.stage, self.chance = stage, chance
        self.queue = []  # tickets, in the order that they asked
        self.workers = []  # every one that ever started
        self.alive = None  # the one whose sandbox exists
        self.revoked = True
        self.epoch = 0

    def ask(self):
        self.queue.append(self.stage.post())

    def plan(self):
        if planning := [each for each in self.queue if self.stage.fresh(each).state == "planning"]:
            self.stage.plan(self.chance.choice(planning))

    def acquire(self):
        for ticket in self.queue:
            due = not self.alive and ticket == self.queue[0]
            if due and self.stage.fresh(ticket).state == "waiting":
                self.alive, self.revoked = self.stage.start(ticket), False
                self.workers.append(self.alive)
            else:
                assert start_run(ticket, "another-host") is None

    def renew(self):
        self._attempt(lambda worker: presence.renew(worker.run))

    def write(self):
        before = RunEvent.objects.count()
        accepted = self._attempt(lambda worker: worker.command("touch file"))
        assert RunEvent.objects.count() == before + accepted

    def expire(self):
        Run.objects.update(expires_at=from_now(-1))
        sweep()
        self.revoked = True

    def finish(self):
        if self.alive and not self.revoked:
            self.alive.report(kind="outcome", ending="success", text="Done")
            self.revoked = True

    def confirm_gone(self):
        if self.alive:
            self.alive.exit(137)
            self.alive, self.revoked = None, True

    def review(self):
        self.stage.script(reviewer=self.chance.choice(["DONE", "INCOMPLETE: more"]))
        for ticket in self.queue[:1]:
            self.stage.review(ticket)

    def stop(self):
        if self.queue and self.chance.random() < 0.4:
            ticket = self.chance.choice(self.queue)
            stop_ticket(self.stage.author, ticket.id)
            self.revoked |= bool(self.alive) and self.alive.run.ticket_id == ticket.id

    def retry(self):
        if ticket := Ticket.objects.filter(state__in=RETRIABLE).order_by("id").first():
            retry_ticket(self.stage.author, ticket.id)
            self.queue.append(ticket)

    def check(self):
        self.queue = [each for each in self.queue if self.stage.fresh(each).state in OPEN]
        assert list(Run.objects.open()) == ([self.alive.run] if self.alive else [])
        assert list(ready_tickets()) in ([], self.queue[:1])
        if lease := Lease.objects.first():
            assert lease.epoch >= self.epoch
            self.epoch = lease.epoch
            if self.alive:
                assert lease.holder.round_id == self.alive.run.round_id

    def _attempt(self, act):
        """By the newest worker, or by one long revoked."""
        if not self.workers:
            return False
        worker = self.chance.choice([self.workers[-1], self.chance.choice(self.workers)])
        if worker is self.alive and not self.revoked:
            act(worker)
            return True
        with pytest.raises(presence.Revoked):
            act(worker)
        assert presence.caller_of(worker.token) is None
        return False


MOVES = [
    *(World.ask, World.plan, World.plan, World.acquire, World.acquire, World.renew, World.write),
    *(World.write, World.expire, World.finish, World.confirm_gone, World.review, World.stop),
    World.retry,
]


@pytest.mark.parametrize("seed", range(3))
def test_one_writer_at_a_time_in_order_and_no_late_write_lands(stage, seed):
    world = World(stage, random.Random(seed))
    for _ in range(120):
        world.chance.choice(MOVES)(world)
        world.check()
    assert len(world.workers) > 1

    for _ in range(50):
        for move in (World.plan, World.acquire, World.finish, World.confirm_gone, World.review):
            move(world)
            world.check()
    assert world.queue == []
    assert Lease.objects.get().holder is None
    assert not Round.objects.filter(result=None)


def test_the_lease_cannot_pass_on_or_admit_again_until_its_writer_is_confirmed_gone(work_channel):
    claim = rules.ask(work_channel.id)
    rules.make_ready(claim)
    rules.admit_writer(claim)
    rules.revoke(claim)

    for move in (rules.release, rules.admit_writer):
        with pytest.raises(rules.LeaseError):
            move(claim)

    rules.vacate(claim)
    rules.release(claim)
    assert Lease.objects.get().holder is None
