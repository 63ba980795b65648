"""Begins and stops runs, from any server."""

import asyncio
from datetime import timedelta

from dbos import DBOS
from sqlalchemy import delete, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server import durable
from handrail.server.access import Actor
from handrail.server.accounts.tables import Organization
from handrail.server.database import lock, new_id, now
from handrail.server.errors import Refusal
from handrail.server.hosted.secrecy import redactor_for
from handrail.server.hosted.writers import Writers
from handrail.server.plans.standing import require_plan
from handrail.server.rates import limit
from handrail.server.services import Services
from handrail.server.workflows.carrier import Carrier
from handrail.server.workflows.events import LOOK, orders_of
from handrail.server.workflows.graph import Graph
from handrail.server.workflows.saving import version_of
from handrail.server.workflows.tables import Run, Trigger, Workflow
from handrail.server.workflows.values import Call, masked, packed

_MOST_OF_A_MEMBER = 10
_MOST_OF_AN_ORGANIZATION = 100
_RUNS_KEPT = 100  # of each member in each workflow, so that none pushes out another's


async def start_run(
    services: Services,
    actor: Actor,
    workflow: Workflow,
    call: Call,
    trigger: Trigger,
    timeout_seconds: float | None = None,
    draft: Graph | None = None,
) -> str:
    """`timeout_seconds` can only shorten the workflow's own. A draft must have been checked."""
    most = services.options.workflow_calls
    await limit(services, f"workflows {actor.user_id}", most, timedelta(minutes=1))
    packed(vars(call), "The input")
    async with services.db.session() as db:
        saved = await version_of(db, workflow.id)
        redactor = await redactor_for(services, db, actor.org_id)
        await require_plan(services, db, actor.org_id)
    graph = draft or Graph.model_validate_json(saved.graph)
    seconds = min(timeout_seconds or graph.timeout_seconds, graph.timeout_seconds)
    run = Run(
        id=new_id(),
        org_id=actor.org_id,
        workflow_id=workflow.id,
        user_id=actor.user_id,
        trigger=trigger,
        version=None if draft else saved.version,
        graph=draft.packed() if draft else saved.graph,
        call=packed(await asyncio.to_thread(masked, vars(call), redactor), "The input"),
        created_at=(began := now()),
        deadline=began + timedelta(seconds=seconds),
    )
    async with services.the(Writers), services.db.transaction() as db:
        await _make_room(db, run)
        db.add(run)
    await launch(run.id)
    return run.id


async def _make_room(db: AsyncSession, run: Run) -> None:
    await lock(db, Organization, run.org_id)
    running = select(Run.user_id).filter_by(org_id=run.org_id, status="running")
    members = list(await db.scalars(running))
    advice = "Wait for one to end, or cancel one in the portal."
    if members.count(run.user_id) >= _MOST_OF_A_MEMBER:
        raise Refusal(429, f"You have {_MOST_OF_A_MEMBER} runs under way. {advice}")
    if len(members) >= _MOST_OF_AN_ORGANIZATION:
        raise Refusal(429, f"The organization has {len(members)} runs under way. {advice}")
    theirs = select(Run.id).filter_by(workflow_id=run.workflow_id, user_id=run.user_id)
    old = theirs.order_by(Run.created_at.desc()).offset(_RUNS_KEPT - 1).correlate(None)
    ended = delete(Run).where(Run.id.in_(old), Run.status != "running")
    await db.execute(ended.execution_options(synchronize_session=False))


async def stop_run(services: Services, run_id: str, reason: str) -> None:
    running = update(Run).filter_by(id=run_id, status="running", stop_reason=None)
    async with services.db.engine.begin() as db:
        await db.execute(running.values(stop_reason=reason))
    await services.bus.publish(orders_of(run_id), LOOK)


async def launch(run_id: str) -> None:
    await durable.start_once(_run, run_id)


@DBOS.workflow(name="graph")
async def _run(run_id: str) -> None:
    """Its checkpoints are the nodes' rows: DBOS's steps need an order, and branches have none."""
    await durable.services().the(Carrier).carry(run_id)
