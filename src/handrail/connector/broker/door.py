"""The port that connectors dial, and the handshake that lets one in."""

import asyncio
import hmac
import random
import re
import secrets
import time
from contextlib import suppress

from aiohttp import web

import handrail
from handrail.connector import folder
from handrail.connector.broker.link import Link
from handrail.connector.broker.pairings import Pairings, proof
from handrail.connector.diagnostics import Recorder
from handrail.connector.home import Home, Pairing
from handrail.connector.wire import LOOPBACK
from handrail.connector.wording import HOW_TO_PAIR
from handrail.host.bundles import EXTENSION
from handrail.protocol import connector
from handrail.protocol.connector import Challenge, Hello, Proof, Refused
from handrail.protocol.errors import HandrailError

_PORTS = range(20_000, 32_000)  # below those that systems lend to outgoing connections
_SECONDS_TO_PROVE = 10
_SECONDS_TO_FIND = 40  # a sleeping connector is woken every 30
_SECONDS_TO_RETURN = 2
_HEARTBEAT_SECONDS = 30
_PAIR_AGAIN = "Pair it again with a new value."
_UPDATE_CONNECTOR = (
    "If it has not updated itself within a minute, run `handrail connector folder` and load that."
)
_UPDATE_HANDRAIL = "Update Handrail, or run `handrail connector folder` to take the connector back."
_UNKNOWN = Refused("unknown", f"This pairing has expired, was used or was revoked. {_PAIR_AGAIN}")
_UNPAIRED = Refused("unpaired", f"This connector was unpaired. {_PAIR_AGAIN}")


class Door:
    def __init__(self, home: Home, pairings: Pairings, recorder: Recorder) -> None:
        self._home, self._pairings, self._recorder = home, pairings, recorder
        self.links: dict[str, Link] = {}  # by site
        self.outdated: dict[str, str] = {}  # why a site's connector was refused
        self._expected: dict[str, float] = {}  # until when a site's connector may not have noticed
        self._arrivals = asyncio.Condition()
        self._opening = asyncio.Lock()
        self._server: asyncio.Server | None = None

    async def open(self, may_move: bool = False) -> int:
        async with self._opening:
            port = self._pairings.port
            if port and (self._server or await self._listen(port)):
                return port
            for other in random.sample(_PORTS, 20) if may_move else ():
                if await self._listen(other):
                    self._pairings.move_to(other)
                    return other
        raise HandrailError(
            f"Another program has port {port}, where connectors look for Handrail. End that "
            f"program, or pair again to move to another port. {HOW_TO_PAIR}."
        )

    def close(self) -> None:
        if self._server:
            self._server.close()

    def is_worth_waiting_for(self, site: str) -> bool:
        return time.monotonic() < self._expected.get(site, 0)

    async def link_to(self, site: str) -> Link | None:
        patience = max(self._expected.get(site, 0) - time.monotonic(), _SECONDS_TO_RETURN)
        with suppress(TimeoutError):
            async with asyncio.timeout(patience), self._arrivals:
                await self._arrivals.wait_for(
                    lambda: site in self.links or site not in self._pairings.sites
                )
        return self.links.get(site)

    async def unpair(self, site: str) -> None:
        self._pairings.revoke(site)
        self._recorder.note(site, "unpaired")
        await self._replace(site, None, _UNPAIRED)

    async def _listen(self, port: int) -> bool:
        # No application and no log: there is one path, and nothing about a request is recorded.
        server = web.Server(self._accept, access_log=None)
        with suppress(OSError):
            self._server = await asyncio.get_running_loop().create_server(server, LOOPBACK, port)
            deadline = time.monotonic() + _SECONDS_TO_FIND
            self._expected = dict.fromkeys(self._pairings.sites, deadline)
        return self._server is not None

    async def _accept(self, request: web.BaseRequest) -> web.StreamResponse:
        # A page cannot forge its origin. Extensions and programs can come this far, but no further.
        is_extension = request.headers.get("Origin", "").startswith("chrome-extension://")
        if request.path != connector.SOCKET_PATH or not is_extension:
            return web.Response(status=403)
        socket = web.WebSocketResponse(
            heartbeat=_HEARTBEAT_SECONDS, max_msg_size=connector.MAX_MESSAGE_BYTES, compress=False
        )
        await socket.prepare(request)
        link, admitted = Link(socket), None
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_PROVE):
                admitted = await self._shake_hands(link)
        if isinstance(admitted, Pairing):
            await self._serve(link, admitted)
        await link.close(admitted if isinstance(admitted, Refused) else None)
        return socket

    async def _shake_hands(self, link: Link) -> Pairing | Refused | None:
        if not isinstance(hello := await link.receive(), Hello):
            return None
        if not (secret := self._pairings.secret_of(hello.id)):
            return _UNKNOWN
        nonces = (hello.nonce, secrets.token_hex(16))
        await link.send(Challenge(nonces[1], proof(secret, "broker", *nonces)))
        if not isinstance(claim := await link.receive(), Proof):
            advice = "Correct the site, or update the connector."
            return Refused("site", f"{link.fault}. {advice}") if link.fault else None
        is_proved = hmac.compare_digest(claim.proof, proof(secret, "connector", *nonces))
        if not is_proved or self._pairings.secret_of(hello.id) != secret:  # spent meanwhile
            return _UNKNOWN
        site, known = claim.site, self._pairings.paired(hello.id)
        if known and (known.site.id, known.site.origin) != (site.id, site.origin):
            self._recorder.note(known.site.id, "other_site")
            return Refused("site", f"This connector is paired to {known.site.title}. {_PAIR_AGAIN}")
        if claim.version != handrail.__version__:
            return self._outdated(site.id, claim.version)
        pairing = Pairing(hello.id, secret if known else proof(secret, "key", *nonces), site)
        self._pairings.keep(pairing)
        self._recorder.note(site.id, "connected" if known else "paired")
        return pairing

    def _outdated(self, site: str, version: str) -> Refused:
        # A broker can outlive an update, which it must not undo.
        is_behind = _numbers(version) <= _numbers(handrail.__version__)
        if is_behind and site not in self.outdated:
            with suppress(HandrailError):  # the message says how to see the cause
                if vsix := EXTENSION.carried():
                    folder.refresh(self._home, vsix)
        self._recorder.note(site, "other_version")
        self._expected.pop(site, None)
        self.outdated[site] = (
            f"The connector has version {version}, and Handrail {handrail.__version__}. "
            f"{_UPDATE_CONNECTOR if is_behind else _UPDATE_HANDRAIL}"
        )
        return Refused("version", self.outdated[site])

    async def _serve(self, link: Link, pairing: Pairing) -> None:
        site = pairing.site.id
        await link.send(connector.Welcome())
        if self._pairings.paired(pairing.id) is None:  # unpaired meanwhile
            await link.close(_UNPAIRED)
            return
        older = self.links.get(site)
        is_ousted = older is not None and older.pairing != pairing.id
        link.pairing = pairing.id
        await asyncio.gather(
            self._replace(site, link, _UNPAIRED if is_ousted else None), link.listen()
        )
        if self.links.get(site) is link:
            del self.links[site]
            self._recorder.note(site, "disconnected")

    async def _replace(self, site: str, link: Link | None, refusal: Refused | None) -> None:
        older = self.links.pop(site, None)
        self._expected.pop(site, None)
        self.outdated.pop(site, None)
        if link:
            self.links[site] = link
        async with self._arrivals:
            self._arrivals.notify_all()
        if older:
            await older.close(refusal)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
