"""Answers the user's engines and commands, and leaves when none has come for a while."""

import asyncio
import hmac
import os
from collections.abc import Callable
from contextlib import closing, suppress

import msgspec

from handrail.connector import wire
from handrail.connector.broker.door import Door
from handrail.connector.broker.pairings import OFFER_MINUTES, Pairings
from handrail.connector.broker.turns import Tell, Turns
from handrail.connector.diagnostics import Recorder
from handrail.connector.home import Home, write
from handrail.connector.wording import explain, model_ids
from handrail.protocol.connector import Site
from handrail.protocol.errors import HandrailError, UsageError
from handrail.protocol.methods.connectors import Connectors, ConnectorStatus, PairingOffer
from handrail.rpc import handshake

IDLE_SECONDS = 600
_SECONDS_TO_PROVE = 10
_REQUESTS = msgspec.json.Decoder(wire.Request)


class Desk:
    def __init__(self, home: Home, idle_seconds: float = IDLE_SECONDS) -> None:
        self._home, self._idle_seconds = home, idle_seconds
        self._pairings, recorder = Pairings(home), Recorder(home)
        self._door = Door(home, self._pairings, recorder)
        self._turns = Turns(self._door, self._pairings, recorder)
        self._token = handshake.new_secret()
        self._clients = 0
        self._stirred, self._is_leaving = asyncio.Event(), False

    async def serve(self, build: str, on_ready: Callable[[], None]) -> None:
        with suppress(HandrailError):  # whoever needs the port is told
            await self._door.open()
        server = await asyncio.start_server(
            self._welcome, wire.LOOPBACK, 0, limit=wire.MAX_LINE_BYTES
        )
        port = server.sockets[0].getsockname()[1]
        endpoint = wire.Endpoint(port, self._token.decode(), build, os.getpid())
        write(self._home.endpoint_file, endpoint)
        on_ready()
        while not self._is_leaving:
            self._stirred.clear()
            try:
                await asyncio.wait_for(self._stirred.wait(), self._idle_seconds)
            except TimeoutError:
                self._is_leaving = not self._clients
        server.close()
        self._door.close()
        self._home.endpoint_file.unlink(missing_ok=True)

    async def _welcome(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        async def tell(answer: wire.Answer) -> None:
            writer.write(msgspec.json.encode(answer) + b"\n")
            await writer.drain()

        with closing(writer), suppress(OSError, ValueError):
            async with asyncio.timeout(_SECONDS_TO_PROVE):
                if not await self._is_proved(reader, writer):
                    return
            request = _REQUESTS.decode(await reader.readline())
            self._clients += 1
            work = asyncio.create_task(self._work(request, tell))
            hanging_up = asyncio.create_task(reader.read(1))
            hanging_up.add_done_callback(lambda _: isinstance(request, wire.Turn) and work.cancel())
            await asyncio.wait([work])
            hanging_up.cancel()
            self._clients -= 1
            self._stirred.set()
            if self._is_leaving:
                await asyncio.Future()  # the end of the process closes this connection

    async def _is_proved(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> bool:
        nonce, challenge = (await reader.readline()).strip(), handshake.new_secret()
        writer.write(b"%s %s\n" % (handshake.proof(self._token, b"broker", nonce), challenge))
        expected = handshake.proof(self._token, b"client", challenge)
        return hmac.compare_digest((await reader.readline()).strip(), expected)

    async def _work(self, request: wire.Request, tell: Tell) -> None:
        with suppress(ConnectionError):
            try:
                await tell(await self._answer(request, tell))
            except HandrailError as error:
                await tell(wire.Problem(error.code, str(error)))
            except OSError as error:
                advice = f"Check that {self._home.folder} is writable and has room."
                await tell(wire.Problem(HandrailError.code, f"{error}. {advice}"))

    async def _answer(self, request: wire.Request, tell: Tell) -> wire.Answer:
        match request:
            case wire.Turn():
                return await self._turns.take(request, tell)
            case wire.Pair(port):
                return wire.Offered(await self._offer(port))
            case wire.Unpair(site):
                return wire.Revoked(await self._unpair(site))
            case wire.Withdraw():
                self._pairings.withdraw_offer()
                return wire.Revoked([])
            case wire.Status():
                return wire.Standing(await self._standing())
            case wire.Leave(only_if_idle):
                is_busy = self._clients > 1 or self._pairings.is_offer_open
                self._is_leaving = not (only_if_idle and is_busy)
                return wire.Leaving(self._is_leaving)

    async def _offer(self, forwarded: int | None) -> PairingOffer:
        before = self._pairings.sites
        port = await self._door.open(may_move=True)
        text = f"Paste it into the connector within {OFFER_MINUTES} minutes. It works once."
        if before and not self._pairings.sites:
            titles = ", ".join(site.title for site in before.values())
            text += f" Another program has the earlier port, so pair these again too: {titles}."
        return PairingOffer(self._pairings.offer(forwarded or port), port, text)

    async def _unpair(self, name: str | None) -> list[str]:
        sites = self._pairings.sites
        if name is None:
            self._pairings.withdraw_offer()
        elif name not in sites:
            raise UsageError(f"No connector is paired to {name}. See `handrail connector status`.")
        chosen = [site for site in sites.values() if name in (None, site.id)]
        await asyncio.gather(*(self._door.unpair(site.id) for site in chosen))
        return [site.title for site in chosen]

    async def _standing(self) -> Connectors:
        pairings, folder, problem = self._pairings, self._home.managed_folder, None
        try:
            if pairings.sites:
                await self._door.open()
        except HandrailError as error:
            problem = str(error)
        paired = await asyncio.gather(*map(self._status, pairings.sites.values()))
        prepared = str(folder) if folder.exists() else None
        return Connectors(paired, prepared, pairings.port, pairings.is_offer_open, problem)

    async def _status(self, site: Site) -> ConnectorStatus:
        door = self._door
        status = ConnectorStatus(site.id, site.title, site.origin, model_ids(site), "ready", "")
        if (link := door.links.get(site.id)) is None:
            status.state = "not connected"
            status.advice = door.outdated.get(site.id) or f"{explain('not_connected', site)[1]}."
            if door.is_worth_waiting_for(site.id):
                status.advice = "If its browser is open, it connects within half a minute."
        elif self._turns.is_answering(site.id):
            status.state = "answering"
        else:
            await link.probe()
            if link.obstacle:
                status.state = "needs attention"
                status.advice = "{} {}.".format(*explain(link.obstacle, site))
        return status
