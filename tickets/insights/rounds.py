"""Figures about the rounds that ended in a period: how long they took, and how they were judged."""

import math
from dataclasses import dataclass

from django.db.models import Count, Exists, Expression, F, OuterRef, Q, QuerySet

from tickets.insights.period import Epoch, Period
from tickets.judges.models import Judgement
from tickets.lifecycle.models import Round

# Where each band of a chart of times begins, in seconds.
BANDS = (0, 10, 60, 300, 1800)


@dataclass(frozen=True)
class Band:
    from_seconds: int
    rounds: int


@dataclass(frozen=True)
class Times:
    rounds: int
    median_seconds: float | None
    p90_seconds: float | None
    bands: list[Band]


@dataclass(frozen=True)
class Reviews:
    reviewed: int
    caught: int  # found unfinished at least once
    rerun: int
    mended: int  # passed after a rerun


def ended_rounds(workspace_id: int, period: Period) -> QuerySet[Round]:
    """Of whole tasks that came to run."""
    return Round.objects.filter(
        period.holds("ended_at"),
        ticket__channel__workspace_id=workspace_id,
        ticket__listed=True,
        started_at__isnull=False,
    )


def waiting_times(rounds: QuerySet[Round]) -> Times:
    return _times(rounds, Epoch("started_at") - Epoch("opened_at"))


def running_times(rounds: QuerySet[Round]) -> Times:
    return _times(rounds, F("seconds_run"))


def reviews(rounds: QuerySet[Round]) -> Reviews:
    def judged(*outcomes: str) -> Q:
        return Q(Exists(Judgement.objects.filter(round=OuterRef("id"), outcome__in=outcomes)))

    caught = judged(Judgement.Outcome.INCOMPLETE)
    rerun = caught & Q(reruns__gt=0)
    counts = rounds.aggregate(
        reviewed=Count("id", filter=judged(Judgement.Outcome.DONE, Judgement.Outcome.INCOMPLETE)),
        caught=Count("id", filter=caught),
        rerun=Count("id", filter=rerun),
        mended=Count("id", filter=rerun & Q(verdict=Round.Verdict.DONE)),
    )
    return Reviews(**counts)


def _times(rounds: QuerySet[Round], length: Expression | F) -> Times:
    timed = rounds.annotate(seconds=length)
    counted = timed.aggregate(
        all=Count("id"), **{f"from_{n}": Count("id", filter=Q(seconds__gte=n)) for n in BANDS[1:]}
    )
    at_least = [*counted.values(), 0]
    in_order = timed.order_by("seconds").values_list("seconds", flat=True)

    def percentile(share: float) -> float | None:
        """By nearest rank, so it is a time that some round really took."""
        return round(in_order[math.ceil(share * at_least[0]) - 1], 3) if at_least[0] else None

    bands = [Band(start, at_least[n] - at_least[n + 1]) for n, start in enumerate(BANDS)]
    return Times(at_least[0], percentile(0.5), percentile(0.9), bands)
