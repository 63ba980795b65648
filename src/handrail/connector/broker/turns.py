"""Passes one prompt to a connector, and its reply back as Markdown."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress

from handrail.connector import wire
from handrail.connector.broker.door import Door
from handrail.connector.broker.link import Link
from handrail.connector.broker.markdown import as_markdown
from handrail.connector.broker.pairings import Pairings
from handrail.connector.diagnostics import Recorder
from handrail.protocol.connector import Cancel, Done, Failed, Progress, Sent
from handrail.protocol.errors import HandrailError
from handrail.protocol.methods.connectors import ConnectorEvent

Tell = Callable[[wire.Answer], Awaitable[None]]
Ending = wire.Answered | wire.Hindered

_SECONDS_TO_STOP = 10


class Turns:
    def __init__(self, door: Door, pairings: Pairings, recorder: Recorder) -> None:
        self._door, self._pairings, self._recorder = door, pairings, recorder
        self._in_use = defaultdict[str, asyncio.Lock](asyncio.Lock)

    def is_answering(self, site: str) -> bool:
        return self._in_use[site].locked()

    async def take(self, turn: wire.Turn, tell: Tell) -> Ending:
        site, ask, began = turn.site, turn.ask, time.monotonic()
        event = ConnectorEvent(time.time(), site, "cancelled", ask.after is None, turn.retries)
        event.prompt_characters, event.attachments = len(ask.text), len(ask.attachments)

        def elapsed() -> int:
            return round((time.monotonic() - began) * 1000)

        if site in self._pairings.sites:
            await self._door.open()
        if self.is_answering(site) or self._door.is_worth_waiting_for(site):
            await tell(wire.Waiting(self.is_answering(site)))
        try:
            async with self._in_use[site]:
                if link := await self._door.link_to(site):
                    ending = await _follow(link, turn, tell, event, elapsed)
                else:
                    ending = self._absence(site)
            event.status = ending.reason if isinstance(ending, wire.Hindered) else "answered"
            return ending
        except HandrailError:
            event.status = "other_version"
            raise
        finally:
            event.total_ms = elapsed()
            self._recorder.add(event)

    def _absence(self, site: str) -> wire.Hindered:
        if site not in self._pairings.sites:
            return wire.Hindered("unpaired", is_sent=False)
        if site in self._door.outdated:
            raise HandrailError(self._door.outdated[site])
        return wire.Hindered("not_connected", is_sent=False)


async def _follow(
    link: Link, turn: wire.Turn, tell: Tell, event: ConnectorEvent, elapsed: Callable[[], int]
) -> Ending:
    try:
        await link.ask(turn.ask)
        while True:
            match await link.news():
                case Sent():
                    event.sent_ms = elapsed()
                case Progress(html=html):
                    event.first_text_ms = event.first_text_ms or elapsed()
                    await tell(wire.Streamed(as_markdown(html) or ""))
                case Done(html=html, images=images, mark=mark):
                    if (markdown := as_markdown(html)) is None:
                        return wire.Hindered("garbled", is_sent=True)
                    event.reply_characters, event.images = len(markdown), len(images)
                    return wire.Answered(markdown, images, mark)
                case Failed(reason=reason):
                    return wire.Hindered(reason, event.sent_ms is not None)
                case str(reason):  # word of the sending may have been lost with the socket
                    return wire.Hindered(reason, event.sent_ms is not None or None)
    except BaseException:
        await _stop(link, turn.ask.turn)
        raise


async def _stop(link: Link, turn: str) -> None:
    """The next prompt must not meet a page that is still writing."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS_TO_STOP):
            await link.send(Cancel(turn))
            while isinstance(await link.news(), Sent | Progress):
                pass
            return
    await link.close()
