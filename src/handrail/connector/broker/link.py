"""The socket of one connector that has proved itself."""

import asyncio
from contextlib import suppress

import msgspec
from aiohttp import WebSocketError, WSCloseCode, WSMsgType, web

from handrail.connector.wire import Hindrance
from handrail.protocol import connector
from handrail.protocol.connector import Done, Failed, Obstacle, Progress, Sent

News = Sent | Progress | Done | Failed | Hindrance  # the last is why the socket has closed

_PROBE_SECONDS = 20  # Chromium ends a service worker after 30 without a message
_SECONDS_TO_ANSWER = 2
_MESSAGES = msgspec.json.Decoder(connector.FromConnector)


class Link:
    def __init__(self, socket: web.WebSocketResponse) -> None:
        self._socket = socket
        self.pairing = ""  # its id, once it has been let in
        self.fault: str | None = None  # what was wrong with its last message
        self.obstacle: Obstacle | None = None
        self.ended: Hindrance | None = None
        self._probed = asyncio.Event()
        self._turn: str | None = None
        self._news: list[News] = []
        self._has_news = asyncio.Event()

    async def send(self, message: connector.FromBroker) -> None:
        with suppress(ConnectionError):  # `listen` notices that
            await self._socket.send_frame(msgspec.json.encode(message), WSMsgType.TEXT)

    async def receive(self) -> connector.FromConnector | None:
        """None once the socket has closed, or carries something else."""
        frame = await self._socket.receive()
        if (
            isinstance(data := frame.data, WebSocketError)
            and data.code == WSCloseCode.MESSAGE_TOO_BIG
        ):
            self.fault = f"A message is over {connector.MAX_MESSAGE_BYTES >> 20} MiB"
        try:
            return _MESSAGES.decode(data) if frame.type is WSMsgType.TEXT else None
        except (msgspec.DecodeError, RecursionError) as error:
            self.fault = str(error)
            return None

    async def listen(self) -> None:
        probing = asyncio.create_task(self._keep_awake())
        try:
            while message := await self.receive():
                if isinstance(message, connector.Readiness):
                    self.obstacle = message.obstacle
                    self._probed.set()
                elif isinstance(message, Sent | Progress | Done | Failed):
                    self._tell(message, message.turn == self._turn and not self.ended)
        finally:
            probing.cancel()
            self._end("garbled" if self.fault else "disconnected")

    async def probe(self) -> None:
        self._probed.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_ANSWER):
                await self.send(connector.Probe())
                await self._probed.wait()

    async def ask(self, ask: connector.Ask) -> None:
        self._turn, self._news = ask.turn, []
        await self.send(ask)

    async def news(self) -> News:
        while not self._news:
            if self.ended:
                return self.ended
            self._has_news.clear()
            await self._has_news.wait()
        return self._news.pop(0)

    async def close(self, refusal: connector.Refused | None = None) -> None:
        """After a refusal nothing more is passed on, whether or not the connector obeys."""
        if refusal:
            self._news.clear()
        self._end("unpaired" if refusal else "disconnected")
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_ANSWER):
                if refusal:
                    await self.send(refusal)
                await self._socket.close()

    def _tell(self, news: News, is_wanted: bool) -> None:
        if is_wanted:
            # Each has all of the one before it, so a slow reader costs no memory.
            self._news = [*(old for old in self._news if type(old) is not type(news)), news]
            self._has_news.set()

    def _end(self, reason: Hindrance) -> None:
        self.ended = self.ended or reason
        self._has_news.set()

    async def _keep_awake(self) -> None:
        while True:
            await self.send(connector.Probe())
            await asyncio.sleep(_PROBE_SECONDS)
