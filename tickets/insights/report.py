"""Everything on the Insights page, for one admin and one period."""

from dataclasses import dataclass
from datetime import date

from channels_app.accounts.models import Member
from tickets.insights import rounds
from tickets.insights.concurrency import Concurrency, concurrency
from tickets.insights.costs import Costs, costs
from tickets.insights.period import Period


@dataclass(frozen=True)
class Report:
    first: date
    last: date
    time_zone: str
    costs: Costs
    waiting: rounds.Times
    running: rounds.Times
    concurrency: Concurrency
    reviews: rounds.Reviews


def report_for(admin: Member, period: Period) -> Report:
    ended = rounds.ended_rounds(admin.workspace_id, period)
    return Report(
        first=period.first,
        last=period.last,
        time_zone=str(period.zone),
        costs=costs(admin, period),
        waiting=rounds.waiting_times(ended),
        running=rounds.running_times(ended),
        concurrency=concurrency(admin.workspace, period),
        reviews=rounds.reviews(ended),
    )
