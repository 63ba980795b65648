"""The one way in which the server calls an address, so that nobody can aim it at its network."""

import errno
import socket
from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Network, ip_address

import aiohttp

from handrail import __version__
from handrail.policy.addresses import is_public
from handrail.server.options import PREFIX, Options

NOT_PUBLIC = f"it is not a public address. The operator can allow it with {PREFIX}ALLOW_PRIVATE"


def is_within(address: str, networks: Sequence[IPv4Network | IPv6Network]) -> bool:
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    return any((getattr(parsed, "ipv4_mapped", None) or parsed) in network for network in networks)


def may_dial(address: str, options: Options) -> bool:
    return is_public(address) or is_within(address, options.allow_private)


def guarded_session(options: Options) -> aiohttp.ClientSession:
    """It keeps no cookies, since organizations share it. A stream needs a timeout of its own."""

    def checked_socket(info: aiohttp.AddrInfoType) -> socket.socket:
        """Sees the very address that is dialled, whatever name or redirect led to it."""
        family, kind, protocol, _, (address, *_) = info
        if not may_dial(address, options):
            raise PermissionError(errno.EACCES, NOT_PUBLIC)
        return socket.socket(family, kind, protocol)

    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, socket_factory=checked_socket),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"User-Agent": f"handrail/{__version__}"},
        timeout=aiohttp.ClientTimeout(total=30),
    )


async def read_up_to(response: aiohttp.ClientResponse, limit: int) -> bytes:
    """Stops reading once it has more than `limit` bytes."""
    body = bytearray()
    while len(body) <= limit and (chunk := await response.content.readany()):
        body += chunk
    return bytes(body)


def why_unreachable(error: Exception) -> str:
    """To follow "X cannot be reached: ". It never quotes what the other side sent."""
    match error:
        case aiohttp.ClientConnectorError() if NOT_PUBLIC in str(error.os_error):
            return NOT_PUBLIC
        case aiohttp.ClientConnectorCertificateError():
            return "its certificate is not trusted"
        case aiohttp.ClientConnectorDNSError():
            return "its name was not found"
        case aiohttp.ClientConnectorError():
            return "it does not accept connections"
        case aiohttp.InvalidURL():
            return "the address is not valid"
        case TimeoutError():
            return "it did not answer in time"
        case _:
            return "its reply was broken or incomplete"
