"""How a time is written in the L2M webhook contract: as JavaScript's `toISOString` does."""

from datetime import UTC, datetime


def iso_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
