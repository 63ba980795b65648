"""Keeps DBOS's schedules in step with the table of routines, which is the truth."""

from dbos import DBOS
from sqlalchemy import select

from handrail.server.abilities.routines.runs import when_due
from handrail.server.abilities.tables import Routine
from handrail.server.database import Database

_PREFIX = "routine-"


async def match_routines(database: Database, only: str = "") -> None:
    """`only` is the id of one routine, which may be gone."""
    listed = await DBOS.list_schedules_async(schedule_name_prefix=_PREFIX + only)
    known = {s["schedule_name"]: (s["schedule"], s["cron_timezone"]) for s in listed}
    query = select(Routine.id, Routine.cron, Routine.time_zone).filter_by(enabled=True)
    async with database.session() as db:
        wanted = (await db.execute(query.filter_by(id=only) if only else query)).all()
    for id, cron, time_zone in wanted:
        if known.pop(_PREFIX + id, None) != (cron, time_zone):
            await DBOS.apply_schedules_async(
                [
                    {
                        "schedule_name": _PREFIX + id,
                        "workflow_fn": when_due,
                        "schedule": cron,
                        "cron_timezone": time_zone,
                        "context": id,
                    }
                ]
            )
    for name in known:
        await DBOS.delete_schedule_async(name)
