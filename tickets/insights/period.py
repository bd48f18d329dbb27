"""The days that a figure covers, and times as numbers that a database can add up."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import FloatField, Func, Q
from django.utils import timezone
from django.utils.translation import gettext as _

DEFAULT_DAYS = 30
MAX_DAYS = 366
YEARS = range(2000, 3000)


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    zone: tzinfo  # in which the days begin

    @property
    def start(self) -> datetime:
        return datetime.combine(self.first, time(), self.zone)

    @property
    def end(self) -> datetime:
        return datetime.combine(self.last + timedelta(days=1), time(), self.zone)

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(days=n) for n in range((self.last - self.first).days + 1)]

    def holds(self, field: str) -> Q:
        return Q(**{f"{field}__gte": self.start, f"{field}__lt": self.end})


def period_of(zone: tzinfo, first: date | None = None, last: date | None = None) -> Period:
    """By default, the days up to today."""
    if all(day.year in YEARS for day in (first, last) if day):
        last = last or timezone.localdate(timezone=zone)
        first = first or last - timedelta(days=DEFAULT_DAYS - 1)
        if 0 <= (last - first).days < MAX_DAYS:
            return Period(first, last, zone)
    raise ValidationError(_("Choose a period of 1 to %(limit)s days.") % {"limit": MAX_DAYS})


class Epoch(Func):
    """Seconds since 1970. Django's own date functions run in Python on SQLite, row by row."""

    template = "CAST(EXTRACT(EPOCH FROM %(expressions)s) AS double precision)"
    output_field = FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "ROUND((julianday(%(expressions)s) - 2440587.5) * 86400, 3)"
        return self.as_sql(compiler, connection, template=template, **extra)
