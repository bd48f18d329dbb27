"""CSV that Excel opens as it was meant."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal

from django.utils.translation import gettext as _

from tickets.insights.audit import AuditEntry
from tickets.insights.charts import band_names, level_name, review_counts
from tickets.insights.report import Report

Row = Sequence[object]

# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_NOT_LEFT_ALONE = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]|[\d\s.,:/%$()eE+-]+$|(?i:true|false)$")


def as_csv(rows: Iterable[Row]) -> bytes:
    """Without the byte order mark, a Korean Excel reads the file as CP949."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def report_rows(report: Report) -> Iterator[Row]:
    yield [
        *(_("Figure"), _("Name"), _("Count"), _("US dollars"), _("Tokens")),
        *(_("Tokens with no known price"), _("Seconds"), _("Share of the time")),
    ]
    costs = report.costs
    for figure, rows in (
        (_("Cost"), [costs.total]),
        (_("Cost by channel"), costs.by_channel),
        (_("Cost by person"), costs.by_person),
        (_("Cost by role"), costs.by_role),
        (_("Cost by day"), costs.by_day),
    ):
        for row in rows:
            name = date.fromisoformat(row.name) if rows is costs.by_day else row.name
            yield [figure, name, row.calls, row.dollars, row.tokens, row.unpriced_tokens, "", ""]

    def line(
        figure: str, name: str, count: object, seconds: object = "", share: object = ""
    ) -> Row:
        return [figure, name, count, "", "", "", seconds, share]

    for figure, times in ((_("Waiting time"), report.waiting), (_("Running time"), report.running)):
        yield line(figure, _("Median"), "", times.median_seconds)
        yield line(figure, _("90th percentile"), "", times.p90_seconds)
        for name, band in zip(band_names(), times.bands, strict=True):
            yield line(figure, name, band.rounds)
    for level in report.concurrency.levels:
        yield line(_("Runs at once"), level_name(level), "", level.seconds, round(level.share, 6))
    yield line(_("Runs at once"), _("Peak"), report.concurrency.peak)
    for name, count in review_counts(report.reviews):
        yield line(_("Reviews"), name, count)


def audit_rows(entries: Iterable[AuditEntry]) -> Iterator[Row]:
    yield [_("Time"), _("Time zone"), _("Who"), _("What"), _("Channel"), _("Task"), _("Details")]
    for entry in entries:
        when = entry.at.replace(tzinfo=None, microsecond=0)
        where = (entry.channel, entry.task, entry.details)
        yield [when, str(entry.at.tzinfo), entry.who, entry.what, *where]


def _cell(value: object) -> object:
    if isinstance(value, str) and _NOT_LEFT_ALONE.match(value):
        return f"'{value}"
    return f"{value:f}" if isinstance(value, Decimal) else value
