"""Requests to a provider or the team server, on connections that stay open from step to step."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from typing import TypeVar

import msgspec

from handrail.models.curl import Transfer, close_connections
from handrail.models.endpoint import Endpoint
from handrail.models.failures import MEGABYTE, Failure, refusal, too_large

T = TypeVar("T")

_LARGEST_DOCUMENT = 32 * MEGABYTE
_LONGEST_ERROR = 64 * 1024
_LAST_BYTES_SECONDS = 0.5

answered: set[str] = set()  # addresses that have given a whole reply, so they are not wrong


@asynccontextmanager
async def opened(
    endpoint: Endpoint, method: str, path: str, body: bytes | None = None
) -> AsyncIterator[Transfer]:
    """A successful response. Everything else is a Failure, or what `endpoint.refusal` makes."""
    with closing(Transfer(endpoint, method, path, body)) as transfer:
        await transfer.wait_for_body()
        if not 200 <= transfer.status < 300:
            detail = await _read_up_to(transfer, _LONGEST_ERROR)
            raise (endpoint.refusal or refusal)(transfer.status, detail, transfer.headers)
        yield transfer
        # The connection can be used again only once the end of the body has come.
        with suppress(Failure, TimeoutError):
            async with asyncio.timeout(_LAST_BYTES_SECONDS):
                await _read_up_to(transfer, MEGABYTE)


async def stream(endpoint: Endpoint, path: str, body: bytes, feed: Callable[[bytes], bool]) -> None:
    """POST `body`, and pass on the answer until it ends or `feed` says that it is complete."""
    async with opened(endpoint, "POST", path, body) as transfer:
        while (chunk := await transfer.read()) and not feed(chunk):
            pass


async def fetch(
    endpoint: Endpoint, path: str, shape: type[T], seconds: float, body: object = None
) -> T:
    """GET a JSON document, or POST `body` for one."""
    method, data = ("GET", None) if body is None else ("POST", msgspec.json.encode(body))
    try:
        return msgspec.json.decode(await whole(endpoint, method, path, data, seconds), type=shape)
    except ValueError as error:
        raise Failure("fatal", f"does not speak this API ({error}). Check the address") from None


async def whole(
    endpoint: Endpoint, method: str, path: str, body: bytes | None, seconds: float
) -> bytes:
    """For a request that may be sent twice."""

    async def attempt() -> bytes:
        async with opened(endpoint, method, path, body) as transfer:
            document = await _read_up_to(transfer, _LARGEST_DOCUMENT)
            if len(document) > _LARGEST_DOCUMENT:
                raise too_large("a document", _LARGEST_DOCUMENT)
            return document

    try:
        async with asyncio.timeout(seconds):
            try:
                return await attempt()
            except Failure as failure:
                if failure.kind != "stale_connection":
                    raise
            return await attempt()
    except TimeoutError:
        raise Failure("transient", f"did not answer within {seconds:g} s") from None


async def close() -> None:
    answered.clear()
    await close_connections()


async def _read_up_to(transfer: Transfer, limit: int) -> bytes:
    received = bytearray()
    while len(received) <= limit and (chunk := await transfer.read()):
        received += chunk
    return bytes(received)
