"""Requests to the team server. It follows no redirect, so the key goes nowhere else."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from typing import TypeVar
from urllib.parse import urlencode

import msgspec

from handrail.models import transport
from handrail.models.addresses import proxy_for
from handrail.models.curl import Transfer
from handrail.models.endpoint import Endpoint, named_authorities
from handrail.models.failures import Failure
from handrail.models.port import Caller
from handrail.models.providers import TEAM
from handrail.protocol.errors import HandrailError, UsageError

T = TypeVar("T")

SIGN_IN = "Sign in with `handrail login`, or with Handrail: Sign In in VS Code."
_SECONDS = 30.0
_LONGEST_MESSAGE = 1000
_FORM = "application/x-www-form-urlencoded"


class UnreachableError(HandrailError):
    """No answer came, or the server failed. The request may or may not have been carried out."""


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
    ca_file, ca_folder = named_authorities(caller.env)
    return Endpoint(
        provider=TEAM,
        url=address,
        key=key,
        headers={"Authorization": f"Bearer {key}"} if key else {},
        proxy=proxy_for(address, settings.proxy, caller.env),
        ca_file=settings.ca_file or ca_file,
        ca_folder=ca_folder,
        timeout=_SECONDS,
        retries=None,
    )


class TeamClient:
    """Every path begins with a slash."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint

    async def get(self, path: str, shape: type[T], **query: str | int) -> T:
        return await self.send("GET", f"{path}?{urlencode(query)}" if query else path, shape)

    async def send(
        self,
        method: str,
        path: str,
        shape: type[T],
        json: object = None,
        data: Mapping[str, str] | None = None,
        headers: Mapping[str, str] = {},
    ) -> T:
        """`data` is a form. No body reads as null."""
        body = None if json is None else msgspec.json.encode(json)
        if data:
            body, headers = urlencode(data).encode(), {**headers, "Content-Type": _FORM}
        with self._explained():
            document = await transport.whole(self._with(headers), method, path, body, _SECONDS)
        try:
            return msgspec.json.decode(document or b"null", type=shape)
        except ValueError:
            raise self._stranger("gave an answer that Handrail cannot read") from None

    @asynccontextmanager
    async def stream(
        self, path: str, headers: Mapping[str, str], silent_seconds: float
    ) -> AsyncIterator[Transfer]:
        endpoint = replace(self._with(headers), timeout=silent_seconds)
        with self._explained():
            async with transport.opened(endpoint, "GET", path) as transfer:
                yield transfer

    def _with(self, headers: Mapping[str, str]) -> Endpoint:
        headers = {**self.endpoint.headers, **headers}
        return replace(self.endpoint, headers=headers, title=self._name, refusal=self._refusal)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            sentence = failure.sentence(self._with({}))
            kind = HandrailError if failure.kind == "fatal" else UnreachableError
            raise kind(sentence) from None

    def _refusal(self, status: int, body: bytes, _: Mapping[str, str]) -> HandrailError:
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
        if status >= 500:
            return UnreachableError(message)
        return RefusedError(status, str(cause.code), message)

    def _stranger(self, what: str) -> HandrailError:
        return HandrailError(f"{self.endpoint.url} {what}. Check the team server's address.")

    @property
    def _name(self) -> str:
        return f"The team server at {self.endpoint.url}"
