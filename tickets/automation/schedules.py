"""When a schedule is next due. Plain choices become a cron expression, read in its own zone."""

from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from channels_app.accounts.actions import time_zones
from tickets.automation.models import LAST_DAY, Automation

Repeat = Automation.Repeat


def next_times(automation: Automation, after: datetime) -> list[datetime]:
    """The next three, in the schedule's zone."""
    times = CronSim(_expression(automation), after.astimezone(ZoneInfo(automation.time_zone)))
    # In the hour that comes twice, cronsim can name a time that has passed.
    return list(islice((each for each in times if each.astimezone(UTC) > after), 3))


def upcoming(automation: Automation, after: datetime | None = None) -> list[datetime]:
    if automation.paused or automation.starts != Automation.Start.SCHEDULE:
        return []
    return next_times(automation, after or timezone.now())


def next_due(automation: Automation, after: datetime | None = None) -> datetime | None:
    return next(iter(upcoming(automation, after)), None)


def check_schedule(automation: Automation) -> None:
    if automation.time_zone not in time_zones():
        raise ValidationError({"time_zone": _("Choose a time zone such as Asia/Seoul.")})
    if automation.starts != Automation.Start.SCHEDULE:
        return
    try:
        # A sixth field would count seconds.
        is_good = len(_expression(automation).split()) == 5 and next_times(
            automation, timezone.now()
        )
    except CronSimError:
        is_good = False
    if not is_good:
        advice = _("Write five fields that name a time that will come, such as 0 9 * * 1-5.")
        raise ValidationError({"cron": advice})


def in_words(automation: Automation) -> str:
    if automation.starts == Automation.Start.GITHUB:
        return f"GitHub: {automation.get_github_event_display()} {automation.github_label}".strip()
    if automation.starts != Automation.Start.SCHEDULE:
        return automation.get_starts_display()
    monthly = (
        _("On the last day of every month at %(time)s")
        if automation.day == LAST_DAY
        else _("On day %(day)s of every month at %(time)s")
    )
    words: dict[str, str] = {
        Repeat.HOUR: _("Every hour at minute %(minute)s"),
        Repeat.DAY: _("Every day at %(time)s"),
        Repeat.WEEKDAY: _("Every weekday at %(time)s"),
        Repeat.WEEK: _("Every %(weekday)s at %(time)s"),
        Repeat.MONTH: monthly,
        Repeat.CRON: "%(cron)s",
    }
    return words[automation.repeat] % {
        "time": f"{automation.at:%H:%M}",
        "minute": automation.at.minute,
        "weekday": automation.get_weekday_display(),
        "day": automation.day,
        "cron": automation.cron,
    }


def with_zone(time: datetime) -> str:
    return f"{date_format(time)} ({date_format(time, 'D')}) {time:%H:%M} · {time.tzinfo}"


def _expression(automation: Automation) -> str:
    time = f"{automation.at.minute} {automation.at.hour}"
    expressions: dict[str, str] = {
        Repeat.HOUR: f"{automation.at.minute} * * * *",
        Repeat.DAY: f"{time} * * *",
        Repeat.WEEKDAY: f"{time} * * 1-5",
        Repeat.WEEK: f"{time} * * {automation.weekday + 1}",
        Repeat.MONTH: f"{time} {'L' if automation.day == LAST_DAY else automation.day} * *",
        Repeat.CRON: automation.cron,
    }
    return expressions[automation.repeat]
