"""The code flow with one provider. Authlib makes and checks the messages; `fetch` carries them."""

import time
from typing import Annotated, Any, cast

from authlib.integrations.base_client import OAuthError
from authlib.integrations.base_client.async_openid import AsyncOpenIDMixin
from authlib.oauth2.auth import ClientAuth
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri, prepare_token_request
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc.errors import JoseError
from joserfc.jwk import KeySetSerialization
from msgspec import Meta, Struct, convert, to_builtins

from handrail.server.accounts.credentials import SESSION_LIFE
from handrail.server.oidc.discovery import Metadata, fetch
from handrail.server.oidc.failures import SignInError
from handrail.server.oidc.providers import Provider, redirect_uri
from handrail.server.services import Services

# No shared-secret algorithm, and never "none".
_ALGORITHMS = [f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)]


class Claims(Struct):
    sub: Annotated[str, Meta(pattern=r"^[ -~]{1,255}\Z")]
    email: str | None = None
    email_verified: bool | None = None
    name: str | None = None
    hd: str | None = None  # the domain of a Google Workspace
    auth_time: Annotated[float, Meta(ge=0, le=10**11)] | None = None


class _Tokens(Struct):
    id_token: str
    access_token: str


class Exchange(AsyncOpenIDMixin):
    def __init__(self, services: Services, provider: Provider, metadata: Metadata) -> None:
        self.client_id = provider.client_id
        self._services, self._provider, self._metadata = services, provider, metadata
        self._redirect_uri = redirect_uri(services.options, provider.name)
        # Also if an organization names Google as its own provider.
        self._is_google = provider.issuer == services.options.google_issuer

    def page(self, state: str, nonce: str, verifier: str, again: bool) -> str:
        if self._is_google:  # it cannot be made to ask for the password again
            demands = {"prompt": "select_account"}
        elif again:
            demands = {"prompt": "login", "max_age": "0"}
        else:  # with any max_age, the provider must say when the user last proved who they are
            demands = {"max_age": str(int(SESSION_LIFE.total_seconds()))}
        return prepare_grant_uri(
            self._metadata.authorization_endpoint,
            self._provider.client_id,
            "code",
            self._redirect_uri,
            "openid email profile",
            state,
            nonce=nonce,
            code_challenge=create_s256_code_challenge(verifier),
            code_challenge_method="S256",
            **demands,
        )

    async def claims(self, code: str, nonce: str, verifier: str) -> Claims:
        tokens, issuer = await self._tokens(code, verifier), self._metadata.issuer
        issuers = [issuer, issuer.removeprefix("https://")] if self._is_google else [issuer]
        try:
            signed = await self.parse_id_token(
                to_builtins(tokens), nonce, {"iss": {"essential": True, "values": issuers}}
            )
            claims = convert(dict(signed or {}), Claims, strict=False)
            if not claims.email and (url := self._metadata.userinfo_endpoint):
                claims = await self._completed(claims, url, tokens)
        # A key set and a token are the provider's text, and the libraries trust their shape.
        except (OAuthError, JoseError, ValueError, TypeError, KeyError, AttributeError) as error:
            cause = f"The provider's ID token is not valid: {str(error)[:200]!r}."
            raise SignInError("provider", cause) from None
        if self._is_google:
            claims.auth_time = time.time()
        return claims

    async def load_server_metadata(self) -> dict[str, Any]:
        return {"id_token_signing_alg_values_supported": _ALGORITHMS}

    async def fetch_jwk_set(self, force: bool = False) -> KeySetSerialization:
        keys = await fetch(self._services, "key set", self._metadata.jwks_uri, dict[str, Any])
        return cast(KeySetSerialization, keys)

    async def _tokens(self, code: str, verifier: str) -> _Tokens:
        takes_basic = "client_secret_basic" in self._metadata.token_endpoint_auth_methods_supported
        method = "client_secret_basic" if takes_basic else "client_secret_post"
        form = prepare_token_request(
            "authorization_code", "", self._redirect_uri, code=code, code_verifier=verifier
        )
        headers = {
            "Content-Type": "application/x-www-form-urlencoded",
            "Accept": "application/json",
        }
        auth = ClientAuth(self.client_id, self._provider.client_secret, method)
        url, signed, form = auth.prepare("POST", self._metadata.token_endpoint, headers, form)
        return await fetch(
            self._services, "token endpoint", url, _Tokens, "POST", headers=signed, data=form
        )

    async def _completed(self, signed: Claims, url: str, tokens: _Tokens) -> Claims:
        bearer = {"Authorization": f"Bearer {tokens.access_token}"}
        found = await fetch(self._services, "user info", url, dict[str, Any], headers=bearer)
        claims = convert({**found, "auth_time": signed.auth_time}, Claims, strict=False)
        if claims.sub != signed.sub:
            raise SignInError("provider", "The provider's user info is of another subject.")
        return claims
