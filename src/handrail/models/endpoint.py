"""Everything needed to reach one provider for one caller: address, key, proxy and trust."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlsplit

from handrail.models.addresses import checked_url, first_set, is_loopback, proxy_for, settings_of
from handrail.models.port import Caller
from handrail.models.providers import COMPATIBLE, OPENAI, Provider
from handrail.protocol.errors import SetupError

if TYPE_CHECKING:
    from handrail.models.failures import Kind

_CA_FILE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_HOSTED_TIMEOUT = 600.0
_LOCAL_TIMEOUT = 1800.0  # reading a long prompt on a CPU takes many minutes
_SHORTEST_SECRET = 4  # masking a dummy key such as "x" would only garble messages

Objection = Callable[[str], str | None]  # to dialling an IP address


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    url: str
    key: str | None = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    proxy: str | None = field(repr=False)
    ca_file: str | None
    ca_folder: str | None
    timeout: float
    retries: int | None  # as the user set it
    # The rest is for the two ends of the team server's gateway, where the user sets nothing.
    title: str | None = None
    advice: "Mapping[Kind, str] | None" = None
    refusal: "Callable[[int, bytes, Mapping[str, str]], Exception] | None" = None
    objection_to: Objection | None = None

    @property
    def label(self) -> str:
        return self.title or f"{self.provider.name} at {self.url}"

    def masked(self, text: str) -> str:
        password = urlsplit(self.proxy or "").password or ""
        key = self.key or ""
        escaped = (key.replace("/", "\\/"), quote(key, safe=""))
        for secret in (key, *escaped, password, unquote(password)):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[hidden]")
        return text


async def own_key(provider: Provider, caller: Caller) -> str | None:
    given = caller.key or first_set(caller.env, provider.key_variables)
    return given or await asyncio.to_thread(caller.stored_key, provider.name)


async def reach(provider: Provider, url: str, caller: Caller) -> Endpoint:
    """The endpoint at an address that the user chose, or at the provider's own."""
    url = checked_url(provider, url)
    key = await own_key(provider, caller)
    if not key and provider is COMPATIBLE and _may_see_openai_key(url, caller):
        key = first_set(caller.env, OPENAI.key_variables)
    if not key and provider.needs_key:
        raise SetupError(
            f"There is no key for {provider.name}. "
            f"Set {provider.key_variables[0]}, or store one with `handrail setup`."
        )
    return endpoint_at(provider, url, key, caller)


def endpoint_at(provider: Provider, url: str, key: str | None, caller: Caller) -> Endpoint:
    settings = settings_of(provider, caller)
    key = key.strip() if key else None
    ca_file, ca_folder = named_authorities(caller.env)
    return Endpoint(
        provider=provider,
        url=url,
        key=key,
        headers={**provider.headers, **(_own_key_header(provider, key, caller) if key else {})},
        proxy=proxy_for(url, settings.proxy, caller.env),
        ca_file=settings.ca_file or ca_file,
        ca_folder=ca_folder,
        timeout=settings.timeout or usual_timeout(provider),
        retries=settings.retries,
    )


def named_authorities(env: Mapping[str, str]) -> tuple[str | None, str | None]:
    """A file and a folder of certificates, to be trusted beside the system's."""
    return first_set(env, _CA_FILE_VARIABLES), env.get("SSL_CERT_DIR") or None


def usual_timeout(provider: Provider) -> float:
    return _HOSTED_TIMEOUT if provider.needs_key else _LOCAL_TIMEOUT


def _may_see_openai_key(url: str, caller: Caller) -> bool:
    openai_url = first_set(caller.env, OPENAI.url_variables) or ""
    return is_loopback(url) or url == openai_url.rstrip("/")


def _own_key_header(provider: Provider, key: str, caller: Caller) -> dict[str, str]:
    if not (key.isascii() and key.isprintable()):
        raise SetupError(
            f"The key for {provider.name} holds a line break or a character outside ASCII. "
            f"Copy it again into {provider.key_variables[0]} or `handrail setup`."
        )
    is_token = key == caller.env.get(provider.token_variable or "", "").strip()
    return key_header("Authorization" if is_token else provider.key_header, key)


def key_header(name: str, key: str) -> dict[str, str]:
    return {name: f"Bearer {key}" if name == "Authorization" else key}
