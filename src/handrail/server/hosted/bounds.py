"""How a turn begins and ends in its chat's journal."""

import time

from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.gate.closing import close_open_items, close_task, not_run
from handrail.host.baseline.findings import Findings
from handrail.protocol.items import PromptItem, TaskStatus, ToolItem
from handrail.protocol.log import Began, Said
from handrail.protocol.messages import AssistantMessage, Image, Text, UserMessage
from handrail.server.hosted.turn import Turn

_TAKEN_OVER = "The server was interrupted. The reply goes on from its last finished step."
_HELD_A_SECRET = "Your message held what looks like a secret. The model does not get that."


def begin(turn: Turn, held_a_secret: bool) -> None:
    journal, order = turn.journal, turn.order
    if journal.task == turn.id:
        if journal.intent:
            journal.feed.reserve(journal.intent.item.id)
        journal.notice(_TAKEN_OVER)
        return
    item = PromptItem(
        journal.feed.new_id(), turn.id, order.text, turn.agent.model, time.time(), len(order.images)
    )
    said = order.context + order.text
    parts: list[Text | Image] = [Text(said)] if said.strip() else []
    journal.write(
        *not_run(journal),  # those that a paused turn left open
        Began(turn.id, "", ""),
        Said(UserMessage([*parts, *order.images]), item.id, order.text, order.standing),
        items=[item],
    )
    if held_a_secret:
        journal.notice(_HELD_A_SECRET)


def is_answered(journal: Journal) -> bool:
    """After a crash between the final answer and the end, asking again would double it."""
    lines = journal.transcript.lines
    last = lines[-1].message if lines else None
    return isinstance(last, AssistantMessage) and not last.calls


def end(turn: Turn, status: TaskStatus, reason: str | None, code: int | None) -> None:
    journal = turn.journal
    shown = [item for item in journal.feed.live_items() if isinstance(item, ToolItem)]
    if journal.intent and shown:  # the hands have a better item for it than the intent had
        journal.write(replace(journal.intent, item=shown[0]))
    close_open_items(journal)
    close_task(journal, status, reason and turn.redactor.mask(reason), Findings(), code=code)
