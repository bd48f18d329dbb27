"""What model calls cost. Tokens of a model with no known price are counted beside the money."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum
from django.db.models.functions import Floor
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from channels_app.accounts.access import known_members
from channels_app.accounts.models import Member
from tickets.gateway.models import ModelCall
from tickets.insights.channels import channel_names, unreadable_channel
from tickets.insights.period import Epoch, Period

# Every time zone's days begin on a quarter of an hour.
QUARTER_SECONDS = 900

ROLES = {
    ModelCall.Role.PLANNER: gettext_lazy("Planner"),
    ModelCall.Role.EXECUTOR: gettext_lazy("Working agent"),
    ModelCall.Role.SUPERVISOR: gettext_lazy("Supervisor"),
    ModelCall.Role.REVIEWER: gettext_lazy("Reviewer"),
    ModelCall.Role.SCREENER: gettext_lazy("Screener"),
    ModelCall.Role.SETUP: gettext_lazy("Engine test"),
}


@dataclass
class Cost:
    name: str
    calls: int = 0
    tokens: int = 0
    unpriced_tokens: int = 0
    # None while no call had a price.
    dollars: Decimal | None = field(
        default=None, metadata={"serializer_kwargs": {"decimal_places": 8}}
    )

    def add(self, calls: int, tokens: int, unpriced_tokens: int, dollars: Decimal | None) -> None:
        self.calls += calls
        self.tokens += tokens
        self.unpriced_tokens += unpriced_tokens
        if dollars is not None:
            self.dollars = (self.dollars or 0) + round(dollars, 8)


@dataclass(frozen=True)
class Costs:
    total: Cost
    by_day: list[Cost]
    by_channel: list[Cost]
    by_person: list[Cost]
    by_role: list[Cost]


def costs(admin: Member, period: Period) -> Costs:
    calls = ModelCall.objects.filter(period.holds("started_at"), workspace_id=admin.workspace_id)
    groups = _sums(calls, "channel", "member", "role")
    channels = channel_names(admin)
    people = {each.id: each.name for each in known_members(admin)}

    def by(column: int, names: dict[Any, Any], other: Callable[[Any], str]) -> list[Cost]:
        """Whatever has no name that this admin may read is taken together."""
        rows: dict[object, Cost] = {}
        for group in groups:
            key = group[column]
            name = str(names[key]) if key in names else other(key)
            rows.setdefault(key if key in names else name, Cost(name)).add(*group[3:])
        return sorted(rows.values(), key=lambda row: (-(row.dollars or 0), -row.tokens, row.name))

    total = Cost(_("Total"))
    for group in groups:
        total.add(*group[3:])
    return Costs(
        total=total,
        by_day=_by_day(calls, period),
        by_channel=by(0, channels, lambda key: unreadable_channel() if key else _("No channel")),
        by_person=by(1, people, lambda key: _("Nobody in particular")),
        by_role=by(2, ROLES, str.capitalize),
    )


def _by_day(calls: QuerySet[ModelCall], period: Period) -> list[Cost]:
    days = {day: Cost(day.isoformat()) for day in period.days}
    quarter = Floor(Epoch("started_at") / QUARTER_SECONDS)
    for number, *sums in _sums(calls.annotate(quarter=quarter), "quarter"):
        day = datetime.fromtimestamp(number * QUARTER_SECONDS, period.zone).date()
        days[min(day, period.last)].add(*sums)  # SQLite rounds to the millisecond
    return list(days.values())


def _sums(calls: QuerySet[ModelCall], *columns: str) -> list[Any]:
    tokens = F("input_tokens") + F("output_tokens")
    unpriced = Sum(tokens, filter=Q(cost=None), default=0)
    return list(
        calls.values_list(*columns).annotate(
            calls=Count("id"), tokens=Sum(tokens), unpriced=unpriced, dollars=Sum("cost")
        )
    )
