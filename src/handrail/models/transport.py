"""HTTP, on connections that stay open from step to step."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

import msgspec

from handrail import __version__
from handrail.models.addresses import is_loopback
from handrail.models.endpoint import Endpoint
from handrail.models.failures import Failure, refusal
from handrail.models.trust import default_authorities, tls_context

# On import aiohttp spends 35 ms and 2 MB on default contexts. Every TLS session here has its own.
with default_authorities(os.devnull, os.devnull):
    import aiohttp

T = TypeVar("T")

MEGABYTE = 1 << 20
_LARGEST_DOCUMENT = 32 * MEGABYTE
_LARGEST_STREAM = 256 * MEGABYTE
_LONGEST_ERROR = 64 * 1024
_CONNECT_SECONDS = 30.0
_IDLE_SECONDS = 120.0
_LAST_BYTES_SECONDS = 0.5
_NEVER_SENT = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
)

answered: set[str] = set()  # addresses that have given a whole reply, so they are not wrong
_sessions: dict[tuple[str | None, str | None] | None, aiohttp.ClientSession] = {}


async def stream(endpoint: Endpoint, path: str, body: bytes, feed: Callable[[bytes], bool]) -> None:
    """POST `body`, and pass on the answer until it ends or `feed` says that it is complete."""
    async with posted(endpoint, path, body) as content:
        while (chunk := await next_chunk(content)) and not feed(chunk):
            pass


async def next_chunk(content: aiohttp.StreamReader) -> bytes:
    if content.total_bytes > _LARGEST_STREAM:
        raise too_large("a reply", _LARGEST_STREAM)
    return await content.readany()


@asynccontextmanager
async def posted(endpoint: Endpoint, path: str, body: bytes) -> AsyncIterator[aiohttp.StreamReader]:
    timeout = aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS, sock_read=endpoint.timeout)
    try:
        async with await _send(endpoint, path, body, timeout) as response:
            yield (content := response.content)
            if not content.is_eof():
                # The connection can be used again only once the end of the body has come.
                with suppress(aiohttp.ClientError, OSError):
                    async with asyncio.timeout(_LAST_BYTES_SECONDS):
                        await content.wait_eof()
    except aiohttp.SocketTimeoutError:
        setting = f"timeout under [providers.{endpoint.provider.name}] in config.toml"
        limit = "" if endpoint.session else f" (the limit is {setting})"
        cause = f"sent nothing for {endpoint.timeout:g} s{limit}"
        raise Failure("transient", cause) from None
    except (aiohttp.ClientError, OSError) as error:
        raise unreachable(endpoint, error) from None


async def fetch(
    endpoint: Endpoint, path: str, shape: type[T], seconds: float, body: object = None
) -> T:
    """GET a JSON document, or POST `body` for one."""
    data = None if body is None else msgspec.json.encode(body)
    timeout = aiohttp.ClientTimeout(total=seconds)
    try:
        async with await _send_twice(endpoint, path, data, timeout) as response:
            document = await read_up_to(response, _LARGEST_DOCUMENT)
    except TimeoutError:
        raise Failure("transient", f"did not answer within {seconds:g} s") from None
    except (aiohttp.ClientError, OSError) as error:
        raise unreachable(endpoint, error) from None
    if len(document) > _LARGEST_DOCUMENT:
        raise too_large("a document", _LARGEST_DOCUMENT)
    try:
        return msgspec.json.decode(document, type=shape)
    except ValueError as error:
        raise Failure("fatal", f"does not speak this API ({error}). Check the address") from None


async def close() -> None:
    answered.clear()
    while _sessions:
        await _sessions.popitem()[1].close()


def too_large(what: str, limit: int) -> Failure:
    cause = f"sent {what} over the limit of {limit // MEGABYTE} MB. Check the server"
    return Failure("fatal", cause)


async def _send_twice(
    endpoint: Endpoint, path: str, body: bytes | None, timeout: aiohttp.ClientTimeout
) -> aiohttp.ClientResponse:
    try:
        return await _send(endpoint, path, body, timeout)
    except Failure as failure:
        if failure.kind != "stale_connection":
            raise
    return await _send(endpoint, path, body, timeout)


async def _send(
    endpoint: Endpoint, path: str, body: bytes | None, timeout: aiohttp.ClientTimeout
) -> aiohttp.ClientResponse:
    try:
        response = await (endpoint.session or _session(endpoint)).request(
            "GET" if body is None else "POST",
            endpoint.url + path,
            data=body,
            headers=endpoint.headers,
            proxy=endpoint.proxy,
            timeout=timeout,
            allow_redirects=False,
        )
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError) as error:
        # A kept connection can close just as it is used again; llama-server's often do.
        raise Failure("stale_connection", _cause(endpoint, error).cause) from None
    if response.status != 200:
        async with response:
            detail = await read_up_to(response, _LONGEST_ERROR)
        raise (endpoint.refusal or refusal)(response.status, detail, response.headers)
    return response


def _session(endpoint: Endpoint) -> aiohttp.ClientSession:
    secure = any(url.lower().startswith("https:") for url in (endpoint.url, endpoint.proxy or ""))
    trust = (endpoint.ca_file, endpoint.ca_folder) if secure else None
    if trust not in _sessions:
        _sessions[trust] = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                ssl=tls_context(*trust) if trust else True, keepalive_timeout=_IDLE_SECONDS
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"Content-Type": "application/json", "User-Agent": f"handrail/{__version__}"},
        )
    return _sessions[trust]


async def read_up_to(response: aiohttp.ClientResponse, limit: int) -> bytes:
    received = bytearray()
    while len(received) <= limit and (chunk := await response.content.readany()):
        received += chunk
    return bytes(received)


def unreachable(endpoint: Endpoint, error: Exception) -> Failure:
    failure = _cause(endpoint, error)
    failure.is_unbilled = isinstance(error, _NEVER_SENT)
    return failure


def _cause(endpoint: Endpoint, error: Exception) -> Failure:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        reason = getattr(error.certificate_error, "verify_message", error.certificate_error)
        advice = "Name its authority's PEM file in SSL_CERT_FILE, or as ca_file in config.toml"
        return Failure("fatal", f"has a certificate that is not trusted ({reason}). {advice}")
    if isinstance(error, aiohttp.ClientSSLError):
        return Failure("fatal", f"failed the TLS handshake ({error.os_error}). Check the address")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        cause = f"is behind a proxy that answered {error.status}. Check the proxy's settings"
        return Failure("transient" if error.status >= 500 else "fatal", cause)
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        cause = f"is behind the proxy {error.host}:{error.port}, which cannot be reached"
        return Failure("transient", cause)
    if isinstance(error, aiohttp.ClientConnectorError):
        if endpoint.session and isinstance(error.os_error, PermissionError):  # from its guard
            return Failure("fatal", f"cannot be reached: {error.os_error.strerror}")
        if is_loopback(endpoint.url):
            return Failure(
                "not_running", "is not running. Start the server, or correct the address"
            )
        return Failure("transient", f"cannot be reached ({error.os_error})")
    if isinstance(error, aiohttp.ClientPayloadError | aiohttp.ServerDisconnectedError):
        return Failure("transient", "closed the connection before the reply was complete")
    return Failure("transient", f"lost the connection ({error})")
