"""The six tools, when the member's engine answers them. Calls and results pass through rows."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import replace
from sqlalchemy import delete, select, update

from handrail.agent.loop import Answered
from handrail.gate.report import Report
from handrail.host.baseline.findings import Findings
from handrail.protocol import link
from handrail.protocol.errors import HandrailError
from handrail.protocol.items import CallStatus, Ruling, SteerItem
from handrail.protocol.messages import ToolCall
from handrail.server.background import nudged
from handrail.server.database import lock, upsert
from handrail.server.hosted.turn import Hands, Turn
from handrail.server.link.standing import NO_ANSWER, standing_of, topic_of
from handrail.server.link.tables import EditorCall, EditorLink
from handrail.tools.base import Outcome
from handrail.tools.catalog import CORE
from handrail.tools.schemas import specs_of

IN_THE_EDITOR = Ruling("asked", "the rules on the member's computer decide")
_POLL_SECONDS = 1.0
_NO_MORE = "No call reaches the user's folder for the rest of this reply. Say what is left to do."
_MAY_HAVE_RUN = "This call is void, but it may have run in part or in full."


async def editor_hands(turn: Turn) -> Sequence[Hands]:
    if turn.origin != "editor":
        return []
    hands = EditorHands(turn, turn.order.details["link"])
    turn.closing.push_async_callback(hands.forget_calls)
    return [hands]


class EditorHands:
    asks_again = True  # the engine answers a key that it knows with the recorded result
    instructions = (
        "This message comes from the user's editor. Your file tools and commands work in the "
        "folder that is open on their computer, under their rules, and cannot leave it. There is "
        "no job tool there: give a slow command a timeout, or you will not get its result, and to "
        "see more of a long output, narrow the command."
    )

    def __init__(self, turn: Turn, link_id: str) -> None:
        names = link.READING_TOOLS if turn.read_only else link.TOOLS
        self.specs = specs_of([CORE[name] for name in names])
        self._turn, self._services, self._link = turn, turn.services, link_id

    def only_reads(self, call: ToolCall) -> bool:
        return call.name in link.READING_TOOLS

    async def answer(self, call: ToolCall) -> Answered:
        if len(call.arguments) > link.MAX_ARGUMENT_CHARACTERS:
            raise HandrailError("Not run: the arguments are too long. Work in smaller steps.")
        turn, tool = self._turn, CORE[call.name]
        report, key = Report(call, turn.journal, turn.redactor), turn.call_key(call)
        report.item.kind, title = tool.kind, call.name
        with suppress(msgspec.DecodeError):  # the engine says what is wrong with them
            title = tool.title(
                msgspec.json.decode(call.arguments, type=tool.arguments, strict=False)
            )
        with self._services.bus.subscribe(topic_of(self._link)) as news:
            if closed := await self._put(key, call):
                report.open(title)
                report.refuse("not_run", f"{closed}\nThis call was not run. {_NO_MORE}")
                return report.answered(Findings())
            report.ruled(IN_THE_EDITOR)
            report.open(title)  # which makes the engine's stream look for the row
            result = await self._await_result(key, news)
        if isinstance(result, str):
            status: CallStatus = "not_run" if self.only_reads(call) else "unknown"
            report.refuse(status, f"{result}\n{_MAY_HAVE_RUN} {_NO_MORE}")
            return report.answered(Findings())
        return self._answered(report, result)

    async def forget_calls(self) -> None:
        if not self._turn.is_handed_over:
            async with self._services.db.transaction() as db:
                await db.execute(delete(EditorCall).filter_by(link_id=self._link))

    async def _put(self, key: str, call: ToolCall) -> str | None:
        """Gives the reason if it cannot be put."""
        async with self._services.db.transaction() as db:
            if await db.scalar(select(EditorCall.id).filter_by(id=key)):
                return None  # by the node that had the turn before
            standing = await standing_of(db, self._link)
            if standing is None or standing.closed:
                return standing.closed if standing else NO_ANSWER
            row = upsert(db, EditorCall).values(
                id=key, link_id=self._link, name=call.name, arguments=call.arguments.encode()
            )
            await db.execute(row.on_conflict_do_nothing())
        return None

    async def _await_result(self, key: str, news: asyncio.Queue[str]) -> link.Result | str:
        """Or the reason why none will come."""
        patience, beats, deadline = self._services.options.editor_wait, -1, 0.0
        while True:
            async with self._services.db.session() as db:
                standing, row = await standing_of(db, self._link), await db.get(EditorCall, key)
            if row and row.result:
                return msgspec.msgpack.decode(row.result, type=link.Result)
            if not (standing and row) or standing.closed:
                return (standing and standing.closed) or NO_ANSWER
            if row.beats != beats:
                beats, deadline = row.beats, time.monotonic() + patience
            if time.monotonic() >= deadline:
                await self._give_up(key, beats)
                continue
            await nudged(news, _POLL_SECONDS)

    async def _give_up(self, key: str, beats: int) -> None:
        """Unless word has just come. The engine's requests take the same lock."""
        async with self._services.db.transaction() as db:
            await lock(db, EditorLink, self._link)
            if await db.scalar(select(EditorCall.id).filter_by(id=key, beats=beats, result=None)):
                still_open = update(EditorLink).filter_by(id=self._link, closed=None)
                await db.execute(still_open.values(closed=NO_ANSWER))

    def _answered(self, report: Report, result: link.Result) -> Answered:
        journal, mask = self._turn.journal, self._turn.redactor.mask
        if result.steer:
            journal.write(
                items=[SteerItem(journal.feed.new_id(), journal.task, mask(result.steer))]
            )
        has_output = report.item.kind == "run" and result.status in ("done", "failed")
        outcome = Outcome(
            result.text,
            mask(result.summary),
            failed=result.is_error,
            output=mask(result.text) * has_output,
            images=result.images,
            request=mask(result.steer),
            standing={label: mask(text) for label, text in result.standing.items()},
        )
        report.finish(outcome)
        report.item = replace(report.item, status=result.status)
        return report.answered(Findings())
