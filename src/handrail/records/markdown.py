"""Items as Markdown. All that a user, a model or a tool wrote is set as code, so it stays text."""

import re
import time
from typing import assert_never

from handrail.protocol.items import (
    AnswerItem,
    ApprovalItem,
    AttachmentItem,
    CompactionItem,
    FactItem,
    FileItem,
    Item,
    NoticeItem,
    PlanItem,
    PromptItem,
    QuestionItem,
    ResultItem,
    SteerItem,
    SubagentItem,
    ThinkingItem,
    ToolItem,
    WorkflowItem,
)
from handrail.protocol.money import dollars
from handrail.protocol.unseen import one_line, visible


def heading(chat: str, title: str) -> str:
    return f"# {_inline(title)}\n\nHandrail chat {_inline(chat)}\n\n"


def quoted(markdown: str) -> str:
    lines = markdown.rstrip("\n").split("\n")
    return "".join(f"> {line}\n" for line in lines) + "\n" if markdown else ""


def section(item: Item) -> str:
    return "".join(f"{paragraph}\n\n" for paragraph in _paragraphs(item) if paragraph)


def _paragraphs(item: Item) -> list[str]:
    match item:
        case PromptItem():
            at = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(item.at))
            attached = [*item.attached, *["image"] * min(item.images, 100)]
            about = f"{at}, to {_inline(item.model)}"
            return ["## Prompt", about, _block(item.text), _list("Attached", attached)]
        case SteerItem():
            return ["**Steering**", _block(item.text), _list("Attached", list(item.attached))]
        case AnswerItem():
            return ["**Answer**", _block(item.text)]
        case ThinkingItem():
            return ["**Thinking**", _block(item.text)]
        case ToolItem():
            outcome = ", ".join(filter(None, (item.status, _inline(item.summary))))
            title = f"**Step** {_inline(item.title)}: {outcome}"
            return [title, _block(item.diff, "diff"), _block(item.text)]
        case ApprovalItem():
            title = f"**Approval** {_inline(item.title)}: {item.state}"
            return [title, _block(item.command), _block(item.diff, "diff")]
        case QuestionItem():
            choices = _list("Choices", item.choices)
            return [f"**Question** ({item.state})", _block(item.text), choices, _block(item.answer)]
        case PlanItem():
            steps = "\n".join(f"- {step.status}: {_inline(step.text)}" for step in item.plan.steps)
            return ["**Plan**", steps, _list("Done when", item.plan.criteria)]
        case SubagentItem():
            return [f"**Subagent** {_inline(item.chat)}: {item.status}"]
        case CompactionItem():
            return [f"**Compaction** {_inline(item.title)}", _block(item.text)]
        case FactItem():
            return [f"**Fact** ({item.decision})", _block(item.text)]
        case FileItem():
            return [f"**File** {_inline(item.name)} ({item.scan}): {_inline(item.url)}"]
        case WorkflowItem():
            nodes = "\n".join(f"- {_inline(node.id)}: {node.status}" for node in item.nodes)
            return [f"**Workflow** {_inline(item.name)}: {item.status}", nodes]
        case AttachmentItem():
            return [f"**Attachment** {_inline(item.name)}"]
        case NoticeItem():
            return [f"**Notice** {_inline(item.text)}"]
        case ResultItem():
            return _result(item)
        case _:
            assert_never(item)


def _result(item: ResultItem) -> list[str]:
    cost = "cost unknown" if item.cost_usd is None else dollars(item.cost_usd)
    tokens = f"{item.usage.input_tokens:,} tokens in, {item.usage.output_tokens:,} out"
    facts = [f"- {_inline(file.path)}: +{file.added} -{file.removed}" for file in item.files]
    for command in item.commands:
        ending = "no exit code" if command.exit_code is None else f"exit {command.exit_code}"
        facts.append(f"- {_inline(command.command)}: {ending}{', stale' * command.stale}")
    summary = f"**Result** {item.status}; {tokens}; {cost}"
    return [summary, _block(item.reason or ""), "\n".join(facts)]


def _list(label: str, texts: list[str]) -> str:
    return f"{label}: {', '.join(map(_inline, texts))}" if texts else ""


def _block(text: str, language: str = "text") -> str:
    fence = _backticks(text, 3)
    return f"{fence}{language}\n{visible(text).rstrip()}\n{fence}" if text.strip() else ""


def _inline(text: str) -> str:
    marks, pad = _backticks(text, 1), " " * ("`" in text)
    return f"{marks}{pad}{one_line(text)}{pad}{marks}" if text else ""


def _backticks(text: str, fewest: int) -> str:
    """More than any run of them in the text, which therefore cannot end its code."""
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])
