"""Puts a workflow's reply into the chat: its words for the user, its actions as open calls."""

import os
import re

import msgspec

from handrail.agent.journal import Journal
from handrail.protocol.effects import PATCH
from handrail.protocol.items import AnswerItem, Item, NoticeItem
from handrail.protocol.log import Said
from handrail.protocol.messages import AssistantMessage, Text, ToolCall
from handrail.runners.workflow.attachments import offered
from handrail.runners.workflow.memory import About, Remarks, now
from handrail.runners.workflow.reply import Action, Reply, fenced

_EMPTY = "The workflow gave no answer. Check that its output node gets a value."
_FENCE = re.compile(r"^ {0,3}(`{3,}|~{3,})(.*)$", re.MULTILINE)
_MARKUP = re.compile(r"[\\`*_\[\]<>&~|!#]")


def as_markdown(reply: Reply) -> str:
    parts = [_closed(reply.message)]
    for code in reply.codes:
        label = _MARKUP.sub(r"\\\g<0>", code.label)
        parts += [label and f"**{label}**", fenced(code.source, code.language)]
    if reply.question not in reply.message:
        parts.append(f"**Question:** {reply.question}")
    return "\n\n".join(filter(None, parts))


def record(journal: Journal, reply: Reply, text: str, item_id: int | None, label: str) -> None:
    feed, task, at = journal.feed, journal.task, now()
    items: list[Item] = [AnswerItem(item_id or feed.new_id(), task, text)] if text else []
    attachments, blobs, unusable = offered(reply.attachments, journal)
    items += attachments
    if left_out := list(dict.fromkeys([*reply.left_out, *unusable])):
        words = f"Left out of the workflow's reply: {'; '.join(left_out)}."
        items.append(NoticeItem(feed.new_id(), task, "warning", words))
    if not (items or reply.actions):
        items.append(NoticeItem(feed.new_id(), task, "warning", _EMPTY))
    remarks = Remarks(
        at,
        reply.memory,
        [{"language": c.language, "label": c.label, "chars": len(c.source)} for c in reply.codes],
        [{"filename": a.name, "mimeType": a.media_type, "sizeBytes": a.size} for a in attachments],
    )
    total = len(reply.actions)
    calls = [_call(action, at, n, total) for n, action in enumerate(reply.actions, 1)]
    message = AssistantMessage([Text(text, msgspec.to_builtins(remarks)), *calls], label)
    journal.write(Said(message), items=items, blobs=blobs)


def _call(action: Action, at: str, number: int, total: int) -> ToolCall:
    name, arguments = PATCH, {"diff": action.body, "file": action.place or None}
    if action.kind == "command":
        name, arguments = "run", {"command": action.body, "cwd": action.place or None}
    own_id = os.urandom(8).hex()
    title = action.title or (action.body[:200] if action.kind == "command" else "Patch")
    words = "\n".join(dict.fromkeys(filter(None, [action.title, action.description])))
    about = About(action.id or own_id, action.kind, title, words, at, number, total)
    encoded = msgspec.json.encode(arguments).decode()
    return ToolCall(own_id, name, encoded, echo=msgspec.to_builtins(about))


def _closed(markdown: str) -> str:
    """A fence that was left open would turn the code blocks after it inside out."""
    opening = ""
    for fence, rest in _FENCE.findall(markdown):
        if not opening and "`" not in rest:
            opening = fence
        elif opening and fence.startswith(opening) and not rest.strip():
            opening = ""
    return f"{markdown}\n{opening}" if opening else markdown
