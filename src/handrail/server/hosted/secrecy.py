"""The secrets that the server knows, which no model and no chat may get."""

from contextlib import suppress
from functools import cache
from urllib.parse import unquote, urlsplit

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.policy.redaction import Redactor
from handrail.protocol.errors import HandrailError
from handrail.server.gateway.tables import ModelProvider
from handrail.server.options import Options
from handrail.server.services import Services

# Masking a short one would mangle ordinary words, and tell whoever types it that it is a secret.
_FEWEST_CHARACTERS = 16


async def redactor_for(services: Services, db: AsyncSession, org_id: str) -> Redactor:
    known = list(_of_the_operator(services.options))
    for sealed in await db.scalars(select(ModelProvider.sealed_key).filter_by(org_id=org_id)):
        with suppress(HandrailError):  # what cannot be decrypted cannot leak
            known.append(services.vault.open(sealed) if sealed else "")
    return Redactor(secret for secret in known if len(secret) >= _FEWEST_CHARACTERS)


@cache
def _of_the_operator(options: Options) -> tuple[str, ...]:
    hidden = (name for name, field in Options.model_fields.items() if not field.repr)
    values = (str(getattr(options, name) or "") for name in hidden)
    return tuple(unquote(urlsplit(v).password or "") if "://" in v else v for v in values)
