from datetime import datetime, timedelta, tzinfo

from channels_app.push.models import PushPreferences


def end_of_quiet(preferences: PushPreferences, zone: tzinfo, now: datetime) -> datetime | None:
    """When the quiet hours end, if `now` is within them on the person's own clock."""
    if not preferences.quiet:
        return None
    local, start, end = now.astimezone(zone), preferences.quiet_from, preferences.quiet_until
    has_begun, has_ended = local.time() >= start, local.time() >= end
    spans_midnight = start > end
    if not (has_begun or not has_ended if spans_midnight else has_begun and not has_ended):
        return None
    day = local.date() + timedelta(days=int(has_ended))
    # Where the clocks go back an hour comes twice, and its first end may be past already.
    return datetime.combine(day, end, zone).replace(fold=local.fold if day == local.date() else 0)
