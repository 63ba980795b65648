"""A run's events in the shapes of the L2M webhook contract, and what servers tell each other."""

from datetime import timedelta
from typing import Any, NamedTuple

from handrail.protocol.moments import iso_time
from handrail.server.shortcuts import AnyRow
from handrail.server.workflows.tables import Run
from handrail.server.workflows.values import unpacked

LOOK = ""  # the tables have changed
RESEND = "resend"  # a follower lacks text that a node has streamed


def news_of(run_id: str) -> str:
    """The topic from the server that runs it: a new revision, or a `Said`, as JSON."""
    return f"run:{run_id}"


def orders_of(run_id: str) -> str:
    """The topic to that server: `LOOK` or `RESEND`."""
    return f"run:{run_id}:orders"


class Said(NamedTuple):
    node: str
    started_revision: int  # tells one attempt from the next
    offset: int
    text: str


class Event(NamedTuple):
    name: str
    data: dict[str, Any]


def execution_started(run: Run) -> Event:
    return Event("execution_started", _of_run(run) | {"triggerType": run.trigger})


def node_start(node: AnyRow) -> Event:
    return Event("node_start", _of_node(node))


def llm_delta(node: str, text: str, index: int) -> Event:
    return Event("llm_delta", {"nodeId": node, "delta": text, "index": index})


def node_complete(node: AnyRow) -> Event:
    data = _of_node(node) | {
        "status": node.status,
        "completedAt": iso_time(node.ended_at),
        "durationMs": (node.ended_at - node.started_at) // timedelta(milliseconds=1),
        "output": unpacked(node.output),
        "error": node.error,
        "branch": node.branch,
    }
    return Event("node_complete", _present(data))


def result(run: Run, nodes: list[dict[str, Any]]) -> Event:
    assert run.ended_at
    data = _of_run(run) | {
        "status": run.status,
        "completedAt": iso_time(run.ended_at),
        "nodeResults": nodes,
        "output": unpacked(run.output),
        "error": run.error,
    }
    return Event("result", _present(data))


def error(message: str) -> Event:
    return Event("error", {"message": message})


def _of_run(run: Run) -> dict[str, Any]:
    began = iso_time(run.created_at)
    return {"executionId": run.id, "workflowId": run.workflow_id, "startedAt": began}


def _of_node(node: AnyRow) -> dict[str, Any]:
    return {"nodeId": node.node, "nodeType": node.type, "startedAt": iso_time(node.started_at)}


def _present(data: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in data.items() if value is not None}
