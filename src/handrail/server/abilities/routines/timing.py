"""When a routine is due. DBOS reads its schedules with the same library."""

import functools
import re
from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo, available_timezones

from croniter import CroniterError, croniter

from handrail.server.database import now
from handrail.server.errors import Refusal

_FIELDS = re.compile(r"@\w+|\S+( \S+){4,5}")
_BY_CHANCE = re.compile(r"(^|[ ,])[rh]", re.IGNORECASE)  # each node would draw other times
_MOST_COMPARED = 1500  # a day's worth of minutes, and so all the gaps that a schedule has
_COMPARED_FOR = timedelta(days=366)
_zones = functools.cache(available_timezones)


def check(cron: str, time_zone: str, least: timedelta) -> None:
    if time_zone not in _zones():
        raise _invalid("time_zone: give a name such as Europe/Berlin or UTC.")
    is_readable = _FIELDS.fullmatch(cron) and not _BY_CHANCE.search(cron)
    times = [next_run(cron, "UTC", now())] if is_readable else [None]  # no clock change there
    if times[0] is None:
        raise _invalid(
            "cron: give minute, hour, day, month and weekday of a date that exists, "
            "such as 0 9 * * 1-5 for nine on weekdays."
        )
    later, found = croniter(cron, times[0], second_at_beginning=True), [times[0]]
    while len(found) < _MOST_COMPARED and found[-1] - found[0] < _COMPARED_FOR:
        found.append(later.get_next(datetime))
    if any(second - first < least for first, second in pairwise(found)):
        seconds = f"{least.total_seconds():,g}"
        raise _invalid(f"cron: runs must be at least {seconds} seconds apart. Run it less often.")


def next_run(cron: str, time_zone: str, after: datetime) -> datetime | None:
    try:
        times = croniter(cron, after.astimezone(ZoneInfo(time_zone)), second_at_beginning=True)
        found: datetime = times.get_next(datetime)
    except (CroniterError, ValueError):
        return None
    return found


def _invalid(message: str) -> Refusal:
    return Refusal(422, message, "invalid")
