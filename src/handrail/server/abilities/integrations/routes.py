"""Headers are written here and never read back."""

import json

import msgspec
from fastapi import APIRouter
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession
from yarl import URL

from handrail.host.text import displayable
from handrail.mcp.catalog import Catalog
from handrail.policy.redaction import Redactor
from handrail.protocol.errors import HandrailError
from handrail.server.abilities.integrations.connection import CONNECT_SECONDS, Connection
from handrail.server.abilities.integrations.tools import catalog_of
from handrail.server.abilities.lookups import OF_AN_AGENT, check_name, check_room, part_of
from handrail.server.abilities.tables import Integration
from handrail.server.access import Admin
from handrail.server.audit import audit
from handrail.server.database import lock
from handrail.server.destinations import Address, Headers
from handrail.server.errors import Refusal
from handrail.server.hosted.finding import agent_of
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Body, Id, Page, Paging, View

MAX_INTEGRATIONS = 20
MAX_CATALOG_BYTES = 2 * 2**20
router = APIRouter(prefix=f"{OF_AN_AGENT}/integrations", tags=["integrations"])


class IntegrationRequest(Body):
    name: Id
    url: Address
    # None keeps them, as long as the address is the same.
    headers: Headers | None = None


class IntegrationView(View):
    id: str
    name: str
    url: str
    header_names: list[str]
    tools: list[str]
    problem: str


@router.get("")
async def list_integrations(
    actor: Admin, agent: Id, db: Db, paging: Paging
) -> Page[IntegrationView]:
    await agent_of(db, actor.org_id, agent)
    query = select(Integration).filter_by(agent_id=agent).order_by(Integration.name)
    return await paging.of(db, query, _view)


@router.post("", status_code=201)
async def add_integration(
    actor: Admin, agent: Id, body: IntegrationRequest, db: Db, services: Shared
) -> IntegrationView:
    found = await agent_of(db, actor.org_id, agent)
    await check_room(db, agent, Integration, MAX_INTEGRATIONS)
    audit(db, actor, "integration.added", f"{found.name}: {body.name}, {URL(body.url).origin()}")
    return await _save(db, services, Integration(agent_id=agent), body)


@router.put("/{integration}")
async def edit_integration(
    actor: Admin, agent: Id, integration: Id, body: IntegrationRequest, db: Db, services: Shared
) -> IntegrationView:
    found = await agent_of(db, actor.org_id, agent)
    await lock(db, Integration, integration)  # or one edit's headers could meet another's address
    row = await part_of(db, found, Integration, integration, "integration")
    if body.headers is None and row.header_names and body.url != row.url:
        raise Refusal(422, "Saved headers never go to a new address. Enter them again.", "invalid")
    audit(db, actor, "integration.changed", f"{found.name}: {body.name}, {URL(body.url).origin()}")
    return await _save(db, services, row, body)


@router.post("/{integration}/refresh")
async def refresh_integration(
    actor: Admin, agent: Id, integration: Id, db: Db, services: Shared
) -> IntegrationView:
    """Asks it for its tools again."""
    found = await agent_of(db, actor.org_id, agent)
    row = await part_of(db, found, Integration, integration, "integration")
    return await _refresh(db, services, row)


@router.delete("/{integration}", status_code=204)
async def delete_integration(actor: Admin, agent: Id, integration: Id, db: Db) -> None:
    found = await agent_of(db, actor.org_id, agent)
    await db.delete(row := await part_of(db, found, Integration, integration, "integration"))
    audit(db, actor, "integration.deleted", f"{found.name}: {row.name}")


async def _save(
    db: AsyncSession, services: Services, row: Integration, body: IntegrationRequest
) -> IntegrationView:
    await check_name(db, row.agent_id, Integration, body.name, row.id)
    if body.headers is not None or body.url != row.url:
        row.header_names = list(body.headers or {})
        row.sealed_headers = services.vault.seal(json.dumps(body.headers or {}))
    row.name, row.url = body.name, body.url
    row.catalog, row.problem = msgspec.json.encode(Catalog()), "It has not answered yet."
    db.add(row)
    return await _refresh(db, services, row)


async def _refresh(db: AsyncSession, services: Services, row: Integration) -> IntegrationView:
    await db.commit()  # no lock is held while another server takes its time
    redactor = Redactor()
    connection = Connection.to(services, row, redactor)
    try:
        catalog = await connection.ask(
            lambda session: session.catalog(row.name, redactor.mask), CONNECT_SECONDS
        )
        if len(encoded := msgspec.json.encode(catalog)) > MAX_CATALOG_BYTES:
            raise HandrailError(f"Its list of tools is over {MAX_CATALOG_BYTES >> 20} MiB.")
        row.catalog, problem = encoded, " ".join(catalog.left_out[:5])
    except HandrailError as error:
        problem = str(error)
    finally:
        await connection.close()
    row.problem = displayable(problem).replace("\0", "")
    return _view(row)


def _view(row: Integration) -> IntegrationView:
    return IntegrationView(
        id=row.id,
        name=row.name,
        url=row.url,
        header_names=row.header_names,
        tools=[tool.own_name for tool in catalog_of(row).tools],
        problem=row.problem,
    )
