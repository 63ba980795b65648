"""One HTTPS request, which reaches only addresses that pass a check."""

import asyncio
import socket
from collections.abc import Callable, Mapping
from ssl import SSLContext
from typing import NamedTuple

import aiohttp
from yarl import URL

from handrail import __version__
from handrail.protocol.errors import HandrailError

MAX_BYTES = 5_000_000  # after decompression
_REDIRECTS = (301, 302, 303, 307, 308)
_HEADERS = {
    "User-Agent": f"handrail/{__version__}",
    "Accept": "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.1",
    "Accept-Encoding": "gzip, deflate",
}


class Route(NamedTuple):
    is_allowed: Callable[[str], bool]  # of an IP address
    tls: SSLContext
    proxy: str | None
    headers: Mapping[str, str] = {}
    max_bytes: int = MAX_BYTES


class Reply(NamedTuple):
    status: int
    location: str | None  # set if it is a redirect
    media_type: str = ""
    charset: str | None = None
    body: bytes = b""


async def download(url: URL, route: Route) -> Reply:
    """Follows no redirect, sends no cookie, and has no time limit of its own."""
    refused: list[str] = []

    def checked_socket(info: aiohttp.AddrInfoType) -> socket.socket:
        """Unlike a resolver, this sees literal addresses too, and the very one that is dialled."""
        family, kind, protocol, _, (address, *_) = info
        if not route.proxy and not route.is_allowed(address):
            refused.append(address)
            raise PermissionError
        return socket.socket(family, kind, protocol)

    connector = aiohttp.TCPConnector(ssl=route.tls, socket_factory=checked_socket)
    try:
        async with (
            aiohttp.ClientSession(connector=connector) as session,
            session.get(
                await _pinned(url, route) if route.proxy else url,
                headers={**_HEADERS, **route.headers, "Host": url.host_port_subcomponent or ""},
                server_hostname=url.raw_host if url.scheme == "https" else None,
                proxy=route.proxy,
                allow_redirects=False,
            ) as response,
        ):
            return await _read(response, route.max_bytes)
    except (aiohttp.ClientError, OSError) as error:
        raise _not_public(url, refused[0]) if refused else _failure(url, error) from None


async def _pinned(url: URL, route: Route) -> URL:
    """A proxy is given the checked address, never a name that it could resolve to another."""
    loop = asyncio.get_running_loop()
    found = await loop.getaddrinfo(url.raw_host, url.port, type=socket.SOCK_STREAM)
    addresses = [str(info[4][0]) for info in sorted(found, key=lambda info: info[0])]
    if not (allowed := list(filter(route.is_allowed, addresses))):
        raise _not_public(url, addresses[0])
    return url.with_host(allowed[0])


async def _read(response: aiohttp.ClientResponse, limit: int) -> Reply:
    if response.status in _REDIRECTS and (location := response.headers.get("Location")):
        return Reply(response.status, location)
    body = bytearray()
    while max(len(body), response.content_length or 0) <= limit:
        if not (chunk := await response.content.readany()):
            return Reply(
                response.status, None, response.content_type, response.charset, bytes(body)
            )
        body += chunk
    raise HandrailError(f"It is over the limit of {limit:,} bytes. Fetch a smaller one.")


def _not_public(url: URL, address: str) -> HandrailError:
    return HandrailError(
        f"Refused: {url.raw_host} leads to {address}, which is not a public address.\n"
        "For a local app, use the browser tool."
    )


def _failure(url: URL, error: Exception) -> HandrailError:
    """In words of our own, since the library's quote what the server sent."""
    match error:
        case aiohttp.ClientConnectorCertificateError():
            cause = "has a certificate that is not trusted. SSL_CERT_FILE can name its authority"
        case aiohttp.ClientHttpProxyError():
            cause = f"is behind a proxy that answered {error.status}. Check HTTPS_PROXY"
        case aiohttp.ClientProxyConnectionError():
            cause = "is behind a proxy that cannot be reached. Check HTTPS_PROXY"
        case aiohttp.ClientConnectorDNSError() | socket.gaierror():
            cause = "was not found. Check the name and the network"
        case aiohttp.ClientConnectorError():
            cause = (
                f"cannot be reached over {url.scheme.upper()}. Check the address and the network"
            )
        case aiohttp.InvalidURL():
            cause = "is not a valid host. Check the address"
        case _:
            cause = "sent a broken or incomplete reply. Try again later"
    return HandrailError(f"{url.raw_host} {cause}.")
