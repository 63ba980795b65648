"""What the nodes that call another service have in common."""

import asyncio
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncSession
from yarl import URL

from handrail.policy.redaction import Redactor
from handrail.protocol.errors import HandrailError
from handrail.server.credentials.using import credential_for, headers_for
from handrail.server.destinations import secrets_in, web_address
from handrail.server.shapes import Line
from handrail.server.workflows.nodes.base import Node
from handrail.server.workflows.step import Step
from handrail.server.workflows.values import masked, packed


class OutsideNode(Node):
    url: Line = ""
    credential: Line = ""  # its name
    timeout_seconds: Annotated[int, Field(ge=1, le=3600)] = 60

    async def check(self, db: AsyncSession, org_id: str) -> None:
        for setting, source in {"url": self.url, **self.templates()}.items():
            if Redactor().mask(source) != source:
                raise holds_a_secret(setting)
        if self.credential:
            fixed = None if "{" in self.url else address(self.url)
            await credential_for(db, org_id, self.credential, fixed)

    async def secret_headers(self, step: Step, url: URL) -> dict[str, str]:
        headers = await headers_for(step.services, step.org_id, self.credential, url)
        step.redactor.learn(secrets_in("", headers))
        return headers


def holds_a_secret(setting: str) -> HandrailError:
    cause = "This looks like a secret, which members, versions and exports would show"
    return HandrailError(f"{setting}: {cause}. Save it as a credential, and choose that here.")


def address(text: str) -> URL:
    try:
        return URL(web_address(text))
    except ValueError as error:
        raise HandrailError(f"url: It is not valid: {error}.") from None


async def without_secrets(step: Step, answer: Any) -> Any:
    """A service may send a credential back."""
    packed(answer, "The answer")
    return await asyncio.to_thread(masked, answer, step.redactor)
