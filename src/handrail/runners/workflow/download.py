"""Fetches an attachment. The key goes to the workflow's own server and nowhere else."""

import asyncio
from urllib.parse import urljoin

from yarl import URL

from handrail.host.web.download import Route, download
from handrail.models.addresses import proxy_for
from handrail.models.endpoint import Endpoint, named_authorities
from handrail.models.port import Caller
from handrail.models.trust import tls_context
from handrail.policy import addresses
from handrail.policy.decide import forbidding
from handrail.protocol.errors import HandrailError
from handrail.tools.web import site, web_address

MAX_BYTES = 25_000_000
_SECONDS = 120
_REDIRECTS = 5


async def fetch(link: str, server: Endpoint | None, caller: Caller) -> bytes:
    """Apart from `server`, only public addresses are reached."""
    try:
        async with asyncio.timeout(_SECONDS):
            return await _follow(link, server, caller)
    except TimeoutError:
        raise HandrailError(f"The download took over {_SECONDS} s. Try again later.") from None
    except ValueError:
        raise HandrailError("The download redirects to what is not an address.") from None


async def _follow(link: str, server: Endpoint | None, caller: Caller) -> bytes:
    for _ in range(_REDIRECTS + 1):
        if (url := web_address(link, ("http", "https"))) is None:
            raise HandrailError("The attachment leads to what is not a plain http(s) address.")
        if rule := forbidding(f"fetch {site(url)}", caller.settings.tools):
            raise HandrailError(f"Nothing was saved: your rules forbid `{rule}`.")
        if server and not _is_at(url, URL(server.url)):
            server = None  # for good, or a stranger could steer the key back to any path there
        try:
            reply = await download(url, _route(url, server, caller))
        except HandrailError as error:  # further lines are advice for a model
            raise HandrailError(str(error).partition("\n")[0]) from None
        if reply.location is None:
            if reply.status != 200:
                raise HandrailError(
                    f"{url.raw_host} answered {reply.status}. The link may have expired: ask the "
                    "workflow for the file again."
                )
            return reply.body
        link = urljoin(str(url), reply.location)
    raise HandrailError(f"The download redirects more than {_REDIRECTS} times.")


def _is_at(url: URL, home: URL) -> bool:
    return (url.scheme, url.raw_host, url.port) == (home.scheme, home.raw_host, home.port)


def _route(url: URL, server: Endpoint | None, caller: Caller) -> Route:
    anything = {"Accept": "*/*"}
    if server:
        tls = tls_context(server.ca_file, server.ca_folder)
        return Route(lambda _: True, tls, server.proxy, anything | server.headers, MAX_BYTES)
    env = caller.env
    tls = tls_context(*named_authorities(env))
    return Route(addresses.is_public, tls, proxy_for(str(url), None, env), anything, MAX_BYTES)
