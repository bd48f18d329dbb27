"""Deadlines are set and read by the database's clock, so servers need not agree on the time."""

from datetime import timedelta

from django.conf import settings
from django.db.models.expressions import CombinedExpression
from django.db.models.functions import Now


def from_now(seconds: float) -> CombinedExpression:
    return Now() + timedelta(seconds=seconds)


def heartbeat_seconds() -> float:
    return float(settings.LEASE_SECONDS) / 6


def give_up_seconds() -> float:
    """Shorter than the lease, so a worker that is cut off stops before its run expires."""
    return float(settings.LEASE_SECONDS) * 3 / 4


def job_seconds() -> float:
    """How long a job's claim on its row lasts unless the job renews it."""
    return float(settings.LEASE_SECONDS) / 2
