"""Runs a workflow of any organization that the caller belongs to."""

import asyncio
from collections.abc import AsyncIterator

import msgspec
from fastapi import APIRouter, Request, Response
from sqlalchemy import select
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from handrail.server.access import Actor, Caller, SignedIn
from handrail.server.accounts.tables import Membership
from handrail.server.errors import Refusal
from handrail.server.hosted.streams import EventStream
from handrail.server.services import Services, Shared
from handrail.server.webhooks.calling import Calling
from handrail.server.webhooks.contract import (
    ContractRoute,
    WebhookCall,
    WebhookFailure,
    WebhookResult,
)
from handrail.server.workflows.following import RESTARTING, result_of
from handrail.server.workflows.streams import frames
from handrail.server.workflows.tables import Workflow
from handrail.server.workflows.values import Call

router = APIRouter(
    prefix="/api/webhooks/execute",
    tags=["workflows"],
    route_class=ContractRoute,
    responses={"4XX": {"model": WebhookFailure, "description": "Refused"}},
)


@router.post("", response_model=WebhookResult)
async def execute_workflow(
    caller: SignedIn, body: WebhookCall, request: Request, services: Shared
) -> Response:
    """A run that fails is answered with status 400, and its result."""
    calling, run_id = await _start(services, caller, body)
    async with calling:
        result = asyncio.create_task(result_of(services, run_id, calling.actor))
        leaving = asyncio.ensure_future(request.receive())  # after the body, only a disconnect
        try:
            await asyncio.wait([result, leaving], return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                raise ClientDisconnect
        finally:
            result.cancel()
            leaving.cancel()
    status = 400 if result.result()["status"] == "error" else 200
    return Response(msgspec.json.encode(result.result()), status, media_type="application/json")


@router.post("/stream", response_class=EventStream)
async def stream_workflow(caller: SignedIn, body: WebhookCall, services: Shared) -> EventStream:
    """Read to the end: after the `result` of a run that did not succeed comes `error`."""
    calling, run_id = await _start(services, caller, body)
    return _CallersStream(calling, _to_an_end(frames(services, calling.actor, run_id)))


async def _to_an_end(stream: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """These callers cannot connect again, so they are told why a stream stops early."""
    last = b""
    async for last in stream:
        yield last
    if not last.startswith((b"event: result", b"event: error")):
        yield b"event: error\ndata: %s\n\n" % msgspec.json.encode({"message": RESTARTING})


class _CallersStream(EventStream):
    def __init__(self, calling: Calling, content: AsyncIterator[bytes]) -> None:
        super().__init__(content)
        self._calling = calling

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._calling:
            await super().__call__(scope, receive, send)


async def _start(services: Services, caller: Caller, body: WebhookCall) -> tuple[Calling, str]:
    actor, workflow = await _find(services, caller, body)
    calling = Calling(services, actor, "webhook")
    call = Call.model_construct(**{name: getattr(body, name) for name in Call.model_fields})
    return calling, await calling.start(workflow, call, body.timeout_ms and body.timeout_ms / 1000)


async def _find(services: Services, caller: Caller, body: WebhookCall) -> tuple[Actor, Workflow]:
    if id := (body.workflow_id or "").strip():
        named, is_it = f'the id "{id:.100}"', Workflow.id == id
    elif path := (body.webhook_path or "").strip():
        named = f'the webhook path "{path:.100}"'
        is_it = Workflow.webhook_path == path.strip("/")
    else:
        raise Refusal(400, "The request names no workflow. Send workflow_id or webhook_path.")
    query = select(Workflow, Membership.role).join(Membership, Membership.org_id == Workflow.org_id)
    theirs = query.where(Membership.user_id == caller.user_id, is_it).limit(2)
    async with services.db.session() as db:
        found = (await db.execute(theirs)).all()
    if not found:
        advice = "Copy its id from the portal's Workflows page, or create one there."
        raise Refusal(404, f"No workflow of your organizations has {named}. {advice}")
    if len(found) > 1:
        advice = "Name the workflow by its id instead."
        raise Refusal(409, f"Several of your organizations have {named}. {advice}")
    workflow, role = found[0]
    return Actor(**vars(caller), org_id=workflow.org_id, role=role), workflow
