"""How many runs were open at once, and for how long."""

from dataclasses import dataclass

from django.db import connection
from django.db.models import F, Q, Value
from django.db.models.functions import Coalesce, Greatest, Least
from django.utils import timezone

from channels_app.accounts.models import Workspace
from tickets.insights.period import Epoch, Period
from tickets.runs.models import Run

TOP_LEVEL = 4  # this many or more

# A run is +1 as it opens and -1 as it closes. The running sum holds until the next such moment.
_SECONDS_AT_EACH_LEVEL = """
    SELECT level, SUM(seconds) FROM (
        SELECT SUM(SUM(change)) OVER (ORDER BY moment) AS level,
               LEAD(moment) OVER (ORDER BY moment) - moment AS seconds
        FROM ({changes}) AS changes GROUP BY moment
    ) AS stretches WHERE level > 0 GROUP BY level
"""


@dataclass(frozen=True)
class Level:
    runs: int
    seconds: float
    share: float


@dataclass(frozen=True)
class Concurrency:
    peak: int
    levels: list[Level]


def concurrency(workspace: Workspace, period: Period) -> Concurrency:
    """Time before the workspace was made, and time still to come, count for nothing."""
    start, end = max(period.start, workspace.created_at), min(period.end, timezone.now())
    whole = max(0.0, end.timestamp() - start.timestamp())
    seconds, peak = [0.0] * (TOP_LEVEL + 1), 0
    if whole:
        runs = Run.objects.filter(
            Q(closed_at=None) | Q(closed_at__gt=start),
            channel__workspace=workspace,
            created_at__lt=end,
        )
        opened = Greatest(F("created_at"), Value(start))
        closed = Least(Coalesce("closed_at", Value(end)), Value(end))
        changes = runs.values(moment=Epoch(opened), change=Value(1)).union(
            runs.values(moment=Epoch(closed), change=Value(-1)), all=True
        )
        sql, parameters = changes.query.sql_with_params()
        with connection.cursor() as cursor:
            cursor.execute(_SECONDS_AT_EACH_LEVEL.format(changes=sql), parameters)
            for level, length in cursor.fetchall():
                seconds[min(int(level), TOP_LEVEL)] += length
                peak = max(peak, int(level))
    seconds[0] = max(0.0, whole - sum(seconds))
    levels = [Level(n, round(each, 3), whole and each / whole) for n, each in enumerate(seconds)]
    return Concurrency(peak, levels)
