"""HTTP and WebSockets to the team server. It follows no redirect, so the key goes nowhere else."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, Self, TypeVar

import msgspec

from handrail import __version__
from handrail.models import transport  # before aiohttp, whose import it makes cheaper
from handrail.models.addresses import first_set, proxy_for
from handrail.models.endpoint import CA_FILE_VARIABLES, Endpoint
from handrail.models.port import Caller
from handrail.models.providers import TEAM
from handrail.models.trust import tls_context
from handrail.protocol.errors import HandrailError, UsageError

# isort: split
import aiohttp

T = TypeVar("T")

SIGN_IN = "Sign in with `handrail login`, or with Handrail: Sign In in VS Code."
_SECONDS = 30.0
_LONGEST_MESSAGE = 1000
_LARGEST_DOCUMENT = 32 * transport.MEGABYTE


class UnreachableError(HandrailError):
    """No answer came. The request may or may not have been carried out."""


class RefusedError(HandrailError):
    """The server said no. `reason` is its error code."""

    def __init__(self, status: int, reason: str, message: str) -> None:
        super().__init__(message)
        self.status, self.reason = status, reason
        if status in (401, 402, 403, 404):
            self.code = UsageError.code


class _Cause(msgspec.Struct):
    code: str | int
    message: str


class _Refusal(msgspec.Struct):
    error: _Cause | str  # OAuth's errors are a bare code
    error_description: str = ""


def endpoint_for(address: str, key: str | None, caller: Caller) -> Endpoint:
    settings = caller.settings.team
    return Endpoint(
        provider=TEAM,
        url=address,
        key=key,
        headers={"Authorization": f"Bearer {key}"} if key else {},
        proxy=proxy_for(address, settings.proxy, caller.env),
        ca_file=settings.ca_file or first_set(caller.env, CA_FILE_VARIABLES),
        ca_folder=caller.env.get("SSL_CERT_DIR") or None,
        timeout=_SECONDS,
        retries=None,
    )


class TeamClient:
    """Use it with `async with`. Every path begins with a slash."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint

    async def __aenter__(self) -> Self:
        endpoint = self.endpoint
        is_secure = any(url.startswith("https:") for url in (endpoint.url, endpoint.proxy or ""))
        self._session = aiohttp.ClientSession(
            endpoint.url,
            connector=aiohttp.TCPConnector(
                ssl=tls_context(endpoint.ca_file, endpoint.ca_folder) if is_secure else True
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={**endpoint.headers, "User-Agent": f"handrail/{__version__}"},
            proxy=endpoint.proxy,
            timeout=aiohttp.ClientTimeout(sock_connect=_SECONDS, sock_read=_SECONDS),
            middlewares=[self._checked],
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def get(self, path: str, shape: type[T], **query: str | int) -> T:
        return await self.send("GET", path, shape, params=query)

    async def send(self, method: str, path: str, shape: type[T], **options: Any) -> T:
        """`options` are aiohttp's, except that `json` may hold structs. No body reads as null."""
        timeout = aiohttp.ClientTimeout(total=_SECONDS)
        async with self.open(method, path, **{"timeout": timeout, **options}) as response:
            document = await transport.read_up_to(response, _LARGEST_DOCUMENT)
        try:
            return msgspec.json.decode(document or b"null", type=shape)
        except ValueError:
            raise self._stranger("gave an answer that Handrail cannot read") from None

    @asynccontextmanager
    async def open(
        self, method: str, path: str, json: object = None, **options: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """A successful response, to be streamed. By default it may be silent for 30 s."""
        async with (
            self._explained(),
            self._session.request(
                method, path, json=msgspec.to_builtins(json), **options
            ) as response,
        ):
            yield response

    @asynccontextmanager
    async def socket(
        self, path: str, params: Mapping[str, str] | None = None, **options: Any
    ) -> AsyncIterator[aiohttp.ClientWebSocketResponse]:
        async with (
            self._explained(),
            self._session.ws_connect(path, params=params, **options) as socket,
        ):
            yield socket

    @asynccontextmanager
    async def _explained(self) -> AsyncIterator[None]:
        try:
            yield
        except TimeoutError:
            raise UnreachableError(f"{self._name} did not answer in time. Try again.") from None
        except aiohttp.ClientError as error:
            cause = self.endpoint.masked(transport.unreachable(self.endpoint, error).cause)
            raise UnreachableError(f"{self._name} {cause}.") from None

    async def _checked(
        self, request: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        response = await handler(request)
        if response.status < 300:
            return response
        async with response:
            body = await transport.read_up_to(response, transport.MEGABYTE)
        raise self._refusal(response.status, body)

    def _refusal(self, status: int, body: bytes) -> HandrailError:
        if status < 400:
            return self._stranger("redirects elsewhere, and your key goes to one address only")
        try:
            refusal = msgspec.json.decode(body, type=_Refusal)
        except ValueError:
            if status >= 500:  # a proxy in front of a server that is down
                return UnreachableError(f"{self._name} is not available ({status}). Try again.")
            return self._stranger(f"answered {status}, and not as a team server does")
        cause = refusal.error
        if isinstance(cause, str):
            cause = _Cause(cause, refusal.error_description or cause)
        if status == 401 and self.endpoint.key:
            cause.message = f"{self._name} does not accept your key. {SIGN_IN}"
        message = self.endpoint.masked(cause.message)[:_LONGEST_MESSAGE]
        return RefusedError(status, str(cause.code), message)

    def _stranger(self, what: str) -> HandrailError:
        return HandrailError(f"{self.endpoint.url} {what}. Check the team server's address.")

    @property
    def _name(self) -> str:
        return f"The team server at {self.endpoint.url}"
