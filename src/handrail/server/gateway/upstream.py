"""How the server reaches one of an organization's providers."""

import os
from collections.abc import Mapping

from handrail.models.endpoint import Endpoint, key_header, usual_timeout
from handrail.models.failures import Failure, Kind, refusal
from handrail.models.providers import PROVIDERS
from handrail.server.outgoing import NOT_PUBLIC, may_dial
from handrail.server.services import Services

ADMINS_FAULTS: Mapping[Kind, str] = {
    "key": "An admin can enter another in the portal, under Models.",
    "quota": "The organization's credit there is used up. Tell an admin, or choose another model.",
    "missing": "An admin can check its address and the model's name in the portal, under Models.",
}
_ADVICE: Mapping[Kind, str] = {
    **ADMINS_FAULTS,
    **dict.fromkeys(("no_tools", "no_images"), "Choose another model."),
}


class Answered(Failure):
    """A provider's error, together with what it sent."""

    status: int
    body: bytes


def endpoint_of(
    services: Services, name: str, kind: str, base_url: str, sealed_key: str | None
) -> Endpoint:
    provider = PROVIDERS[kind]
    key = services.vault.open(sealed_key) if sealed_key else None
    headers = {**provider.headers, **(key_header(provider.key_header, key) if key else {})}
    return Endpoint(
        provider=provider,
        url=base_url,
        key=key,
        headers=headers,
        proxy=None,
        ca_file=os.environ.get("SSL_CERT_FILE") or None,
        ca_folder=os.environ.get("SSL_CERT_DIR") or None,
        timeout=usual_timeout(provider),
        retries=None,
        title=f"The provider {name}",
        advice=_ADVICE,
        refusal=_refusal,
        objection_to=lambda address: None if may_dial(address, services.options) else NOT_PUBLIC,
    )


def _refusal(status: int, body: bytes, headers: Mapping[str, str]) -> Failure:
    meant = refusal(status, body, headers)
    failure = Answered(meant.kind, meant.cause, meant.wait, meant.window)
    failure.status, failure.body, failure.is_unbilled = status, body, meant.is_unbilled
    if meant.kind == "key" or status == 401:  # its words may hold a part of the key
        failure.kind, failure.cause = "key", f"refused the organization's key ({status})"
    return failure
