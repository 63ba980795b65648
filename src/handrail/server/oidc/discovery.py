"""Requests to a provider, and what it says of itself."""

from typing import Any, TypeVar

import aiohttp
import msgspec
from yarl import URL

from handrail.policy.addresses import is_loopback
from handrail.server.oidc.failures import SignInError
from handrail.server.outgoing import read_up_to, why_unreachable
from handrail.server.services import Services

T = TypeVar("T")
_LARGEST_ANSWER = 500_000
_TIMEOUT = aiohttp.ClientTimeout(total=15)


class Metadata(msgspec.Struct):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    token_endpoint_auth_methods_supported: tuple[str, ...] = ("client_secret_basic",)


async def discover(services: Services, issuer: str) -> Metadata:
    url = f"{issuer.rstrip('/')}/.well-known/openid-configuration"
    metadata = await fetch(services, "configuration", url, Metadata)
    if metadata.issuer.rstrip("/") != issuer.rstrip("/"):
        cause = f"The provider calls itself {metadata.issuer[:200]!r}. Give that as the issuer."
        raise SignInError("provider", cause)
    _require_safe(services, "sign-in page", metadata.authorization_endpoint)
    return metadata


async def fetch(
    services: Services, what: str, url: str, shape: type[T], method: str = "GET", **options: Any
) -> T:
    """It follows no redirect, since the request may hold a secret."""
    _require_safe(services, what, url)
    try:
        async with services.outgoing.request(
            method, url, allow_redirects=False, timeout=_TIMEOUT, **options
        ) as response:
            body = await read_up_to(response, _LARGEST_ANSWER)
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise _unusable(what, f"cannot be reached: {why_unreachable(error)}") from None
    if response.status != 200:
        raise _unusable(what, f"answered {response.status}")
    try:
        return msgspec.json.decode(body[:_LARGEST_ANSWER], type=shape)
    except (ValueError, RecursionError):
        raise _unusable(what, "is not as OpenID Connect has it") from None


def _require_safe(services: Services, what: str, address: str) -> None:
    try:
        url = URL(address)
        host = url.host
    except ValueError:
        raise _unusable(what, "has no valid address") from None
    may_be_plain = services.options.allow_http or is_loopback(host or "")
    if not host or url.scheme not in ("https", *["http"] * may_be_plain):
        raise _unusable(what, "is not at an https:// address")


def _unusable(what: str, fault: str) -> SignInError:
    return SignInError("provider", f"The provider's {what} {fault}. Check its settings.")
