"""The report as named bars. A bar's length is a percentage, and its figure is also written out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.utils.formats import number_format
from django.utils.translation import gettext as _

from tickets.insights.concurrency import TOP_LEVEL, Level
from tickets.insights.costs import Cost
from tickets.insights.report import Report
from tickets.insights.rounds import BANDS, Reviews, Times


@dataclass(frozen=True)
class Bar:
    name: str
    length: float
    figure: str
    remark: str = ""


def charts_of(report: Report) -> dict[str, Any]:
    costs, levels = report.costs, report.concurrency.levels
    # Money and tokens cannot share a scale. Tokens are drawn only where nothing has a price.
    in_tokens = costs.total.dollars is None
    return {
        "total": _cost_bars([costs.total], in_tokens)[0],
        "by_day": (days := _cost_bars(costs.by_day, in_tokens)),
        "highest_day": max(days, key=lambda day: day.length),
        "by_channel": _cost_bars(costs.by_channel, in_tokens),
        "by_person": _cost_bars(costs.by_person, in_tokens),
        "by_role": _cost_bars(costs.by_role, in_tokens),
        "waiting": _time_bars(report.waiting),
        "running": _time_bars(report.running),
        "levels": [Bar(level_name(each), each.share * 100, percent(each.share)) for each in levels],
        "reviews": _count_bars(review_counts(report.reviews)),
    }


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = [(hours, _("%(n)s h")), (minutes, _("%(n)s min")), (0 if hours else rest, _("%(n)s s"))]
    return " ".join(unit % {"n": n} for n, unit in parts if n) or _("%(n)s s") % {"n": 0}


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else f"{round(share * 100, 1):g}%"


def level_name(level: Level) -> str:
    if level.runs == TOP_LEVEL:
        return _("%(n)s or more at once") % {"n": level.runs}
    return _("%(n)s at once") % {"n": level.runs} if level.runs else _("None running")


def band_names() -> list[str]:
    under = [_("Under %(time)s") % {"time": duration(BANDS[1])}]
    between = [f"{duration(a)} – {duration(b)}" for a, b in pairwise(BANDS[1:])]
    return [*under, *between, _("%(time)s or more") % {"time": duration(BANDS[-1])}]


def review_counts(reviews: Reviews) -> list[tuple[str, int]]:
    return [
        (_("Reviewed"), reviews.reviewed),
        (_("Caught unfinished"), reviews.caught),
        (_("Sent back for a rerun"), reviews.rerun),
        (_("Mended by a rerun"), reviews.mended),
    ]


def _cost_bars(rows: list[Cost], in_tokens: bool) -> list[Bar]:
    sizes = [row.tokens if in_tokens else float(row.dollars or 0) for row in rows]
    return [
        Bar(row.name, n, *_cost_in_words(row)) for row, n in zip(rows, _scaled(sizes), strict=True)
    ]


def _cost_in_words(row: Cost) -> tuple[str, str]:
    tokens = {"tokens": number_format(row.unpriced_tokens, force_grouping=True)}
    if row.dollars is None:
        return _("%(tokens)s tokens") % tokens if row.tokens else "–", ""
    money = f"${row.dollars:,.4f}" if 0 < row.dollars < 0.01 else f"${row.dollars:,.2f}"
    remark = _("+ %(tokens)s tokens with no known price") % tokens
    return money, remark if row.unpriced_tokens else ""


def _time_bars(times: Times) -> list[Bar]:
    return _count_bars(list(zip(band_names(), (band.rounds for band in times.bands), strict=True)))


def _count_bars(counts: list[tuple[str, int]]) -> list[Bar]:
    lengths = _scaled([count for _name, count in counts])
    return [Bar(name, n, f"{count:,}") for (name, count), n in zip(counts, lengths, strict=True)]


def _scaled(sizes: Sequence[float]) -> list[float]:
    largest = max(sizes, default=0) or 1
    return [size / largest * 100 for size in sizes]
