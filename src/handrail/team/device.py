"""The client's half of the device authorization flow (RFC 8628)."""

import asyncio
import socket
import time
from collections.abc import Callable
from typing import Annotated, Self
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from handrail.models.endpoint import Endpoint
from handrail.protocol.errors import HandrailError
from handrail.protocol.methods.account import LoginPage
from handrail.team.address import checked_address
from handrail.team.client import RefusedError, TeamClient, UnreachableError

_CLIENT = {"client_id": "handrail"}
_GRANT_TYPE = "urn:ietf:params:oauth:grant-type:device_code"
_SLOWING_SECONDS = 5
_LONGEST_NAME = 100
_EXPIRED = "The code expired before it was approved. Sign in again."


class _Codes(Struct):
    device_code: str
    user_code: Annotated[str, Meta(pattern=r"^[\w-]{1,40}\Z")]
    verification_uri_complete: Annotated[str, Meta(pattern=r"^https?://[!-~]{1,2000}\Z")]
    expires_in: Annotated[int, Meta(gt=0, le=86_400)]
    interval: Annotated[int, Meta(gt=0, le=600)] = 5


class _Token(Struct):
    access_token: str


class DeviceLogin:
    def __init__(self, endpoint: Endpoint, codes: _Codes) -> None:
        self.endpoint, self._codes = endpoint, codes
        self.page = LoginPage(codes.verification_uri_complete, codes.user_code)
        self._deadline = time.monotonic() + codes.expires_in

    @classmethod
    async def begin(cls, endpoint: Endpoint, program: str) -> Self:
        device = f"{program} on {socket.gethostname()}"[:_LONGEST_NAME]
        form = {**_CLIENT, "device": device}
        codes = await TeamClient(endpoint).send("POST", "/api/device/code", _Codes, data=form)
        page = urlsplit(codes.verification_uri_complete)
        checked_address(f"{page.scheme}://{page.netloc}")  # a password will be typed there
        return cls(endpoint, codes)

    async def key(self, is_wanted: Callable[[], bool]) -> str:
        """Waits for the user's decision. An outage of the server only slows the asking."""
        form = {**_CLIENT, "grant_type": _GRANT_TYPE, "device_code": self._codes.device_code}
        interval, trouble = self._codes.interval, _EXPIRED
        client = TeamClient(self.endpoint)
        while (left := self._deadline - time.monotonic()) > 0:
            await asyncio.sleep(min(interval, left))
            if not is_wanted():
                raise HandrailError("The sign-in was cancelled.")
            try:
                token = await client.send("POST", "/api/device/token", _Token, data=form)
                return token.access_token
            except UnreachableError as error:
                interval, trouble = interval * 2, str(error)
            except RefusedError as refusal:
                trouble = _EXPIRED
                if refusal.reason == "slow_down" or refusal.status == 429:
                    interval += _SLOWING_SECONDS
                elif refusal.reason != "authorization_pending":
                    raise
        raise HandrailError(trouble)
