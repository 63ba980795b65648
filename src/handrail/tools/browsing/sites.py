"""Which sites one task's browser may connect to."""

import asyncio
import re
import socket
from collections import defaultdict
from collections.abc import Callable

from handrail.bridge.registry import Registry
from handrail.host.jobs import Job, Jobs
from handrail.host.web.listeners import address_served
from handrail.host.web.relay import Streams
from handrail.policy.addresses import is_localhost, is_public, site_of
from handrail.protocol.effects import Effect, UseService
from handrail.tools import web

MAX_BLOCKED = 10  # that are named to the model
_NEWS_SECONDS = 20  # for word of a request, which can come after its connection
_LOOPBACKS = ("127.0.0.1", "::1")
_CONNECT_SECONDS = 3  # until the next address is tried


def visit(site: str, is_own: bool, detail: str = "") -> UseService:
    return UseService("browser", site, f"Use {site} in the browser", detail, True, is_own)


class Sites:
    def __init__(self, jobs: Jobs, chat: str, bridges: Registry) -> None:
        self.approved: set[str] = set()  # by a person, for the rest of the task
        self.blocked: dict[str, None] = {}
        self.verdict: Callable[[Effect], str] = lambda _: "deny"  # the rules', as they stand
        self._jobs, self._chat, self._bridges = jobs, chat, bridges
        self._served: dict[int, tuple[Job, str]] = {}
        self._wanted: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)

    def note_request(self, address: str) -> None:
        """Only what a page or a step asks for is dialled, never the browser's own services."""
        origin = "/".join(address.split("/", 3)[:3])
        if url := web.web_address(re.sub("//.*@", "//", origin), ("http", "https", "ws", "wss")):
            self._wanted[web.site(url)].set()

    def running_jobs(self) -> list[Job]:
        return [job for job in self._jobs.listed(self._chat) if job.running]

    async def is_own(self, host: str, port: int) -> bool:
        """A job's word will do here, as its server may be starting. `dial` looks for itself."""
        is_declared = any(job.launch.port == port for job in self.running_jobs())
        return is_localhost(host) and (is_declared or bool(await self._own_address(port)))

    async def dial(self, host: str, port: int) -> Streams:
        if self._bridges.has_port(port):  # whatever the host: any name can lead to this machine
            raise PermissionError
        if not is_localhost(host):
            await asyncio.wait_for(self._wanted[site_of(host, port)].wait(), _NEWS_SECONDS)
            self._require(site_of(host, port))  # before the lookup, which would carry the name out
            loop = asyncio.get_running_loop()
            found = await loop.getaddrinfo(host, port, type=socket.SOCK_STREAM)
            addresses = [str(info[4][0]) for info in found]
            # Whoever owns an approved name can point it into this machine or its network.
            if not any(map(is_public, addresses)):
                self._require(site_of(addresses[0], port))
            return await _connect(list(filter(is_public, addresses)) or addresses[:1], port)
        if own := await self._own_address(port):
            self._require(site_of(host, port), is_own=True)
            return await _connect([own], port)
        self._require(site_of(host, port))
        return await _connect([host] if host in _LOOPBACKS else list(_LOOPBACKS), port)

    def _require(self, site: str, is_own: bool = False) -> None:
        verdict = self.verdict(visit(site, is_own))
        if verdict == "deny" or (verdict == "ask" and site not in self.approved):
            if len(self.blocked) < MAX_BLOCKED:
                self.blocked[site] = None
            raise PermissionError
        self.blocked.pop(site, None)

    async def _own_address(self, port: int) -> str | None:
        if port in self._served and self._served[port][0].running:
            return self._served[port][1]
        for job in self.running_jobs():
            if address := await asyncio.to_thread(address_served, job, port):
                self._served[port] = job, address
                return address
        return None


async def _connect(addresses: list[str], port: int) -> Streams:
    for address in addresses[:-1]:
        try:
            return await asyncio.wait_for(asyncio.open_connection(address, port), _CONNECT_SECONDS)
        except OSError:
            continue
    return await asyncio.open_connection(addresses[-1], port)
