import importlib
from types import ModuleType

import msgspec

from handrail.engine.connection import Connection
from handrail.engine.inspectors.base import Action, Change
from handrail.engine.service import Service
from handrail.host.files import digest
from handrail.protocol.errors import ConflictError, UsageError
from handrail.protocol.inspectors import Inspector
from handrail.protocol.methods.inspect import (
    Applied,
    ApplyChange,
    Page,
    Preview,
    PreviewChange,
    Query,
)


async def inspect_read(engine: Service, params: Query, client: Connection) -> Page:
    page: Page = await _inspector(params.inspector).read(engine, params, client)
    return page


async def inspect_preview(engine: Service, params: PreviewChange, client: Connection) -> Preview:
    change = await _prepare(engine, params, client)
    blocked = _obstacle(engine, change, client)
    return Preview(
        change.title, change.lines, _digest(params, change), change.is_permanent, blocked
    )


async def inspect_apply(engine: Service, params: ApplyChange, client: Connection) -> Applied:
    change = await _prepare(engine, params, client)
    if obstacle := _obstacle(engine, change, client):
        raise ConflictError(f"{obstacle} Nothing was changed.")
    if _digest(params, change) != params.digest:
        raise ConflictError("The preview is out of date. Nothing was changed. Preview it again.")
    return Applied(await change.apply())


def _inspector(name: Inspector) -> ModuleType:
    return importlib.import_module(f"handrail.engine.inspectors.{name}")


async def _prepare(
    engine: Service, params: PreviewChange | ApplyChange, client: Connection
) -> Change:
    actions: dict[str, Action] = getattr(_inspector(params.inspector), "ACTIONS", {})
    if params.action not in actions:
        advice = f"Use one of: {', '.join(actions)}." if actions else "It only shows things."
        raise UsageError(
            f"The {params.inspector} inspector has no action {params.action}. {advice}"
        )
    return await actions[params.action](engine, params.values, client)


def _digest(params: PreviewChange | ApplyChange, change: Change) -> str:
    whole = [params.inspector, params.action, params.values, change.lines, change.basis]
    return digest(msgspec.json.encode(whole, order="sorted"))[:16]


def _obstacle(engine: Service, change: Change, client: Connection) -> str | None:
    """While others control all the running tasks, this client is an observer."""
    controllers = [task.controller for task in engine.tasks.running.values() if task.controller]
    if change.needs_control and controllers and client not in controllers:
        name = controllers[0].identity.name
        return f"You are observing: {name} has control. Take control, or wait for its task."
    if change.needs_rest and engine.tasks.are_at_work:
        return "A task or a job is at work in this workspace. Wait for it, or stop it."
    if engine.is_backing_up and (change.needs_rest or not change.needs_control):
        return "A backup is being written or read. Wait for it."
    return change.obstacle
