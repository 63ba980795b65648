"""Asks the user's broker, and starts it if there is none."""

import asyncio
import hmac
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, closing, suppress
from typing import TypeVar

import msgspec

from handrail.connector import wire
from handrail.connector.home import Home, read
from handrail.protocol.errors import HandrailError, error_for
from handrail.protocol.methods.connectors import Connectors, PairingOffer, UnpairedConnectors
from handrail.rpc import handshake, places
from handrail.rpc.launch import launch

A = TypeVar("A")
_Line = tuple[asyncio.StreamReader, asyncio.StreamWriter]

BROKER_GONE = "The browser connector's broker has stopped."
_START = "from handrail.connector.broker.main import main; main()"
_SECONDS_TO_START = 30
_SECONDS_TO_PROVE = 5
_ANSWERS = msgspec.json.Decoder(wire.Answer)


class BrokerClient:
    def __init__(self, home: Home, env: Mapping[str, str]) -> None:
        self._home, self._env = home, env

    async def pair(self, port: int | None) -> PairingOffer:
        return (await _only(self.answers(wire.Pair(port)), wire.Offered)).offer

    async def withdraw(self) -> None:
        await _only(self.answers(wire.Withdraw()), wire.Revoked)

    async def unpair(self, site: str | None) -> UnpairedConnectors:
        titles = (await _only(self.answers(wire.Unpair(site)), wire.Revoked)).titles
        text = f"Unpaired {', '.join(titles)}." if titles else "No connector was paired."
        return UnpairedConnectors(text)

    async def status(self) -> Connectors:
        """Someone who has never paired gets no broker for looking."""
        if not self._home.roster().pairings and not self._endpoint():
            folder = self._home.managed_folder
            return Connectors([], str(folder) if folder.exists() else None, None, False, None)
        return (await _only(self.answers(wire.Status()), wire.Standing)).connectors

    async def stop(self, only_if_idle: bool = False) -> bool:
        """True if a broker has left."""
        line = await _dial(self._endpoint())
        if line is None:
            return False
        answers = [answer async for answer in _exchange(line, wire.Leave(only_if_idle))]
        return answers == [wire.Leaving(True)]

    async def answers(self, request: wire.Request) -> AsyncGenerator[wire.Answer, None]:
        async with aclosing(_exchange(await self._reach(), request)) as answers:
            async for answer in answers:
                yield answer

    async def _reach(self) -> _Line:
        home, endpoint = self._home, self._endpoint()
        if endpoint and endpoint.build != places.current_build():
            await self.stop(only_if_idle=True)
        try:
            async with asyncio.timeout(_SECONDS_TO_START):
                while not (line := await _dial(self._endpoint())):
                    folders = [home.data_folder, str(home.folder)]
                    start = ("broker", _START, [home.data_folder], folders, self._env)
                    if not await asyncio.to_thread(launch, *start):
                        await asyncio.sleep(0.1)  # another is starting or leaving
        except TimeoutError:
            raise HandrailError(
                f"The browser connector's broker does not answer. End the process named in "
                f"{home.endpoint_file}, and try again."
            ) from None
        return line

    def _endpoint(self) -> wire.Endpoint | None:
        with suppress(msgspec.DecodeError):
            return read(self._home.endpoint_file, wire.Endpoint)
        return None


async def _dial(endpoint: wire.Endpoint | None) -> _Line | None:
    """None if nobody there knows the token: after a crash, the port may be someone else's."""
    if endpoint is None:
        return None
    token, nonce, writer = endpoint.token.encode(), handshake.new_secret(), None
    with suppress(OSError, ValueError):
        async with asyncio.timeout(_SECONDS_TO_PROVE):
            reader, writer = await asyncio.open_connection(
                wire.LOOPBACK, endpoint.port, limit=wire.MAX_LINE_BYTES
            )
            writer.write(nonce + b"\n")
            proof, challenge = (await reader.readline()).split()
        if hmac.compare_digest(proof, handshake.proof(token, b"broker", nonce)):
            writer.write(handshake.proof(token, b"client", challenge) + b"\n")
            return reader, writer
    if writer:
        writer.close()
    return None


async def _exchange(line: _Line, request: wire.Request) -> AsyncGenerator[wire.Answer, None]:
    reader, writer = line
    with closing(writer), suppress(ConnectionError, asyncio.IncompleteReadError):
        writer.write(msgspec.json.encode(request) + b"\n")
        while True:
            answer = _ANSWERS.decode(await reader.readuntil())
            if isinstance(answer, wire.Problem):
                raise error_for(answer.code, answer.message)
            yield answer


async def _only(answers: AsyncGenerator[wire.Answer, None], kind: type[A]) -> A:
    async with aclosing(answers):
        answer = await anext(answers, None)
    if not isinstance(answer, kind):
        raise HandrailError(f"{BROKER_GONE} Try again.")
    return answer
