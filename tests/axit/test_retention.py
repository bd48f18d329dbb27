from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from tests.tickets.conftest import _model, engine, model, own_data_folder, stage  # noqa: F401
from tickets.folders.places import Places
from tickets.retention import forget
from tickets.steering.tickets import retry_ticket, stop_ticket
from tickets.sweep import sweep


@pytest.fixture
def aged(stage, tmp_path):  # noqa: F811
    """A stopped ticket, and a way to ask what is left of it: run log, worker log, engine state."""

    def make(days):
        worker = stage.running()
        worker.command("ls")
        ticket = stage.fresh(worker.run.ticket)
        stop_ticket(stage.author, ticket.id)
        worker.exit(0)
        ticket.rounds.update(ended_at=timezone.now() - timedelta(days=days))
        places = Places(ticket.channel_id)
        log, state = places.log(worker.run.id), places.state(ticket.id)
        log.touch()
        (worker.folder / "kept").touch()
        (state / "closed").mkdir()
        (state / "closed/link").symlink_to(worker.folder)
        (state / "closed").chmod(0)
        return ticket, lambda: (worker.run.events.exists(), log.exists(), state.exists())

    return make


@pytest.mark.parametrize(
    ("days", "left"), [(29, (True,) * 3), (31, (True, True, False)), (91, (False,) * 3)]
)
def test_the_sweep_forgets_by_age_and_follows_no_link(aged, days, left, tmp_path):
    ticket, what_is_left = aged(days)
    sweep()
    assert what_is_left() == left
    assert (Places(ticket.channel_id).folder / "kept").exists()
    assert not (tmp_path / "trash").exists()


def test_a_reopened_ticket_keeps_everything(aged, owner):
    ticket, what_is_left = aged(100)
    retry_ticket(owner, ticket.id)
    forget()
    assert all(what_is_left())


def test_zero_days_keeps_everything(aged, settings):
    settings.KEEP_LOGS_DAYS = settings.KEEP_ENGINE_STATE_DAYS = 0
    _, what_is_left = aged(100)
    forget()
    assert all(what_is_left())


def test_only_expired_sign_ins_are_forgotten(db):
    for key, days in (("expired", -1), ("valid", 1)):
        Session.objects.create(session_key=key, expire_date=timezone.now() + timedelta(days))
    forget()
    assert [each.pk for each in Session.objects.all()] == ["valid"]
