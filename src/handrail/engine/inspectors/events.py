"""An item of a chat, in words."""

from typing import NamedTuple, assert_never

from handrail.engine.inspectors.paging import when
from handrail.protocol import items


class Told(NamedTuple):
    kind: str
    headline: str  # all but the text
    text: str = ""


def told(item: items.Item) -> Told:
    match item:
        case items.PromptItem():
            return Told("prompt", f"{when(item.at)}, to {item.model}", item.text)
        case items.SteerItem():
            return Told("message", "", item.text)
        case items.AnswerItem():
            return Told("answer", "", item.text)
        case items.ThinkingItem():
            return Told("thinking", "", item.text)
        case items.NoticeItem():
            return Told("notice", "", item.text)
        case items.ToolItem():
            return Told("call", f"{item.title}: {outcome(item)}", _lines(item.diff, item.text))
        case items.ApprovalItem():
            text = _lines(item.command, item.reason, item.diff)
            return Told("approval", f"{item.title}: {item.state}", text)
        case items.QuestionItem():
            return Told("question", item.state, _lines(item.text, item.answer))
        case items.PlanItem(plan=plan):
            steps = (f"[{step.status}] {step.text}" for step in plan.steps)
            return Told("plan", "", _lines(*steps, *(f"Done when: {c}" for c in plan.criteria)))
        case items.SubagentItem():
            return Told("subagent", item.status, _lines(item.objective, item.text))
        case items.CompactionItem():
            return Told("compaction", item.title, item.text)
        case items.FactItem():
            return Told("fact", f"{item.fact}: {item.decision}", _lines(item.text, *item.evidence))
        case items.FileItem():
            return Told("file", f"{item.name}: {item.scan}", item.url)
        case items.WorkflowItem():
            nodes = (f"[{node.status}] {node.id} {node.error}".rstrip() for node in item.nodes)
            return Told("workflow", f"{item.name}: {item.status}", _lines(*nodes))
        case items.AttachmentItem():
            return Told("attachment", item.name, item.host)
        case items.ResultItem():
            files = (f"{file.path} +{file.added} -{file.removed}" for file in item.files)
            text = _lines(item.reason or "", *files)
            return Told("result", f"{when(item.at)}, {item.status}", text)
        case _:
            assert_never(item)


def outcome(call: items.ToolItem) -> str:
    status = call.status.replace("_", " ")
    return f"{status}, {call.summary}" if call.summary and status != "declined" else status


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))
