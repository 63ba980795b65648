"""Asks the model about the transcript, and keeps that inside the model's window."""

from collections.abc import Callable, Sequence

from handrail.agent import prompt
from handrail.agent.generated import with_calls_to_save, with_paths
from handrail.agent.journal import Journal
from handrail.agent.limits import Limits, Paused
from handrail.agent.narrator import Narrator
from handrail.agent.route import Route, Seat
from handrail.models.estimate import fixed_tokens
from handrail.models.port import ContextOverflowError, OutageError, Reply, UnavailableError
from handrail.protocol.events import Gauge
from handrail.protocol.messages import Effort, Text, ToolSpec, UserMessage
from handrail.protocol.settings import CompactionSettings, Role

_NO_LIMIT = 2**62
_AFTER_AN_OVERFLOW = 0.75
_MOST_SCALE = 4.0
_MOST_FRUITLESS_COMPACTIONS = 8
_REMEDY = "Start a new chat, or choose a model with a larger window."
_TOO_LONG = (
    "Compaction cannot make this chat fit the model's window: your messages, the instructions "
    f"and the tools alone are too long for it. {_REMEDY}"
)


class Window:
    def __init__(
        self,
        route: Route,
        effort: Effort | None,
        journal: Journal,
        limits: Limits,
        settings: CompactionSettings,
        tools: Callable[[], Sequence[ToolSpec]],
        on_compaction: Callable[[], None],
        system: str = prompt.SYSTEM,
    ) -> None:
        self.compaction_is_asked_for, self._system = False, system
        self._route, self._effort, self._journal = route, effort, journal
        self._role: Role = "subagent" if journal.parent else "main"
        self._settings, self._tools, self._on_compaction = settings, tools, on_compaction
        self._limits, self._offered = limits, tools()
        self._fixed = fixed_tokens(self._system, self._offered)
        self._has_seat = False
        self._fruitless: list[object] = []  # the latest calls of steps that each had to compact

    def _take(self, seat: Seat) -> None:
        """Nothing that was learnt of one model holds for the next."""
        self._seat, self._has_seat, chat = seat, True, self._journal.chat
        self._conversation = seat.model.converse(self._system, self._offered, self._effort, chat)
        self._sent: int | None = None  # lines; None if the conversation has to start afresh
        self._ceiling: int | None = None  # for requests after an overflow
        self._doubts_window = False  # it is only assumed, and too small for the user's words

    async def reply(self) -> Reply:
        while True:
            seat = await self._route.enter(self._journal)
            await seat.model.ready()
            if not (self._has_seat and seat is self._seat):
                self._take(seat)
            await self._make_room()
            self._catch_up()
            size, measure, has_fallback = self._size, seat.measure, self._route.has_fallback
            narrator = Narrator(self._journal, self._limits, seat, self._role)
            narrator.run.outcome = ""
            self._show_gauge()
            try:
                reply = await narrator.ask(
                    self._conversation, seat.room_after(size), outlasts_outages=not has_fallback
                )
            except UnavailableError as error:
                narrator.run.outcome = "unavailable"
                if isinstance(error, OutageError) and not has_fallback:
                    raise Paused(str(error)) from None
                self._route.fall_back(error)
                narrator.discard()
                continue
            except ContextOverflowError as overflow:
                measure.window = overflow.window or measure.window
                self._ceiling, self._doubts_window = int(size * _AFTER_AN_OVERFLOW), False
                narrator.retrying("The request was too long for the model, so it is made shorter.")
                continue
            if reply.usage.input_tokens:
                measure.scale = min(max(reply.usage.input_tokens / size, 1.0), _MOST_SCALE)
            narrator.conclude(*with_calls_to_save(reply))
            return reply

    @property
    def _size(self) -> int:
        return self._fixed + self._journal.transcript.tokens

    @property
    def _gauge(self) -> Gauge:
        return Gauge(round(self._size * self._seat.measure.scale), self._seat.window)

    @property
    def _limit(self) -> int:
        limit = _NO_LIMIT if self._doubts_window else self._seat.limit
        return min(limit, self._ceiling or _NO_LIMIT)

    async def _make_room(self) -> None:
        self._offer(self._tools())
        if self._size > self._limit:
            self._check_progress()
        else:
            self._fruitless.clear()
        while self._size > self._limit or self.compaction_is_asked_for:
            await self._compact()
            self._offer(self._tools())  # the first compaction brings the evidence tool

    async def _compact(self) -> None:
        from handrail.agent.compaction import Compaction
        from handrail.agent.notes import write_notes

        journal, settings, before = self._journal, self._settings, self._journal.transcript.tokens
        room = self._limit - self._fixed
        is_asked_for, self.compaction_is_asked_for = self.compaction_is_asked_for, False
        compaction = Compaction(journal, room, settings.recent_turns, is_asked_for)
        dropped, notes = compaction.dropped, None
        if is_asked_for and not dropped and before <= room:
            journal.notice("There is nothing to compact yet.")
            return
        if compaction.cuts_requests and not (self._seat.knows_window or self._ceiling):
            self._doubts_window = True
            return
        if compaction.entry is None:
            raise Paused(_TOO_LONG)
        if dropped and settings.summary == "model":
            route, length = self._route.for_notes(), compaction.summary.room_for_notes
            notes = await write_notes(route, journal, self._limits, dropped, room, length)
        compaction.record(notes, self._gauge, self._seat.measure.scale)
        self._sent = None
        self._on_compaction()
        if journal.transcript.tokens >= before > room:
            raise Paused(_TOO_LONG)

    def _check_progress(self) -> None:
        lines = reversed(self._journal.transcript.lines)
        calls = next((calls for line in lines if (calls := getattr(line.message, "calls", ()))), ())
        made = [(call.name, call.arguments) for call in calls]
        if made not in self._fruitless:
            del self._fruitless[:-2]  # these show a model that goes round in a small circle
        self._fruitless.append(made)
        if len(self._fruitless) >= _MOST_FRUITLESS_COMPACTIONS:
            raise Paused(
                "Compaction repeats with no progress: the same calls fill the model's window at "
                f"every step. {_REMEDY}"
            )

    def _offer(self, tools: Sequence[ToolSpec]) -> None:
        if tools is not self._offered:
            self._offered, self._sent = tools, None
            self._fixed = fixed_tokens(self._system, tools)

    def _catch_up(self) -> None:
        transcript, conversation = self._journal.transcript, self._conversation
        if self._sent is None:
            conversation.restart(self._offered)
            if transcript.summary:
                conversation.add(UserMessage([Text(transcript.summary)]))
        for message in with_paths([line.message for line in transcript.lines[self._sent :]]):
            conversation.add(message)
        self._sent = len(transcript.lines)

    def _show_gauge(self) -> None:
        """Only when it has moved by a percent: most steps then cost clients no event."""
        now, shown = self._gauge, self._journal.feed.state.gauge
        if (
            not shown
            or shown.window != now.window
            or abs(now.tokens - shown.tokens) * 100 > now.window
        ):
            self._journal.feed.change(gauge=now)
