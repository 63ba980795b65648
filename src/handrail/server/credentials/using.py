"""Hands a credential's headers out, but only for the address that they were saved for."""

import json

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession
from yarl import URL

from handrail.protocol.errors import HandrailError
from handrail.server.credentials.tables import Credential
from handrail.server.services import Services


async def credential_for(db: AsyncSession, org_id: str, name: str, url: URL | None) -> Credential:
    """`url` is None if it is not known yet."""
    found = await db.scalar(select(Credential).filter_by(org_id=org_id, name=name))
    if found is None:
        raise HandrailError(f"There is no credential named {name}. Add it on the Workflows page.")
    if url and not _is_under(url, URL(found.url)):
        raise HandrailError(
            f"The credential {name} is only for addresses under {found.url}. "
            "Change the node's address, or add a credential for it."
        )
    return found


async def headers_for(services: Services, org_id: str, name: str, url: URL) -> dict[str, str]:
    if not name:
        return {}
    async with services.db.session() as db:
        credential = await credential_for(db, org_id, name, url)
    headers: dict[str, str] = json.loads(services.vault.open(credential.sealed_headers))
    return headers


def _is_under(url: URL, base: URL) -> bool:
    is_same_site = (url.scheme, url.raw_host, url.port) == (base.scheme, base.raw_host, base.port)
    return is_same_site and f"{url.raw_path}/".startswith(f"{base.raw_path.rstrip('/')}/")
