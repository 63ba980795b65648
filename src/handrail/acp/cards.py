"""Steps as ACP's tool calls."""

from handrail.acp import content
from handrail.acp.peer import Json
from handrail.protocol.items import (
    CompactionItem,
    Item,
    ResultItem,
    SubagentItem,
    ToolItem,
    WorkflowItem,
)

_KINDS = {"read": "read", "search": "search", "edit": "edit", "run": "execute"}
_STATUSES = {"running": "in_progress", "done": "completed"}


def card_id(item: Item) -> str:
    return f"{item.task}-{item.id}"


def tool_card(item: ToolItem) -> Json:
    is_fetch = item.title.startswith("Fetch ")
    card = _card(item, item.title, _KINDS.get(item.kind, "fetch" if is_fetch else "other"))
    card["status"] = _STATUSES.get(item.status, "failed")
    if item.path:
        line = content.first_changed_line(item.diff)
        card["locations"] = [{"path": item.path} | ({"line": line} if line else {})]
    if item.status != "running":
        outcome = item.summary or item.status.replace("_", " ")
        changes = content.hunks(item.path, item.diff)
        card["content"] = [*changes, *content.verbatim(item.text), *content.words(outcome)]
    return card


def subagent_card(item: SubagentItem) -> Json:
    objective = " ".join(item.objective.split())
    title = f"Subagent: {objective[:120]}" + "…" * (len(objective) > 120)
    status = _STATUSES.get(item.status, "failed")
    return _card(item, title, "think") | {"status": status, "content": content.words(item.text)}


def workflow_card(item: WorkflowItem) -> Json:
    rows = (f"{node.id}: {node.status} {node.error}".rstrip() for node in item.nodes)
    status, nodes = _STATUSES.get(item.status, "failed"), content.verbatim("\n".join(rows))
    return _card(item, f"Workflow {item.name}", "think") | {"status": status, "content": nodes}


def compaction_card(item: CompactionItem) -> Json:
    title = f"{item.title}: {item.tokens_before:,} to {item.tokens_after:,} tokens"
    return _card(item, title, "think") | {"content": content.verbatim(item.text)}


def record_card(result: ResultItem) -> Json:
    """What the engine recorded, whatever the model has said."""
    rows = [f"{file.path}  +{file.added} -{file.removed}" for file in result.files]
    for ran in result.commands:
        ending = "no exit code" if ran.exit_code is None else f"exit {ran.exit_code}"
        if ran.in_browser:
            ending = "failed" if ran.exit_code else "passed"
        name = ran.command if ran.in_browser else f"$ {ran.command}"
        rows.append(f"{name}  {ending}" + " (stale: missed later edits)" * ran.stale)
    latest = {ran.command: ran for ran in result.commands}.values()
    counts = {
        "files changed": len(result.files),
        "commands run": len(result.commands),
        "failing": sum(bool(ran.exit_code) for ran in latest),
        "stale": sum(ran.stale for ran in latest),
    }
    title = "Record: " + ", ".join(f"{name} {number}" for name, number in counts.items() if number)
    return _card(result, title, "other") | {"content": content.verbatim("\n".join(rows))}


def _card(item: Item, title: str, kind: str) -> Json:
    return {"toolCallId": card_id(item), "title": title, "kind": kind, "status": "completed"}
