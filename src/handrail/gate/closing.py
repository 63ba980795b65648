"""Ends a task that may have calls in flight, after a stop or a crash. Nothing is run again."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import dropwhile, takewhile

from msgspec.structs import replace

from handrail.agent.feed import LiveItem
from handrail.agent.journal import Journal
from handrail.gate.wording import INTERRUPTED, NOT_RUN
from handrail.host import files
from handrail.host.baseline.findings import Findings
from handrail.models.charges import Shortfall
from handrail.protocol.effects import RunCommand, WriteFile, WriteFiles
from handrail.protocol.errors import HandrailError
from handrail.protocol.items import (
    ApprovalItem,
    Item,
    QuestionItem,
    SubagentItem,
    TaskStatus,
    ToolItem,
    WorkflowItem,
)
from handrail.protocol.log import Delegated, Settled
from handrail.protocol.messages import ToolCall, ToolResult

_NAMES_IN_A_NOTICE = 5
_HOOK_CUT_SHORT = "what the interrupted hook changed"


def close_task(
    journal: Journal,
    status: TaskStatus,
    reason: str | None,
    found: Findings,
    shortfall: Shortfall | None = None,
    code: int | None = None,
) -> None:
    """`found` is what the call in flight had changed, if it was a command."""
    # Where nothing had begun, the calls stay open, so that a resumed task puts them afresh.
    is_untouched = status == "paused" and not (journal.intent or found.changes)
    settle_calls(journal, found, journal.feed.live_items(), is_untouched)
    if not journal.parent:
        _tell_what_the_result_lacks(journal)
    journal.end(status, reason, shortfall, code)


def settle_calls(
    journal: Journal, found: Findings, live: Sequence[LiveItem], is_untouched: bool = False
) -> None:
    items: dict[int, Item] = {
        item.id: replace(item, status="not_run", diff="")
        if isinstance(item, ToolItem)
        else replace(item, streaming=False)
        for item in live
    }
    results = [] if is_untouched else not_run(journal)
    changes = found.changes
    if (intent := journal.intent) and intent.done:
        result = intent.done.result
        text = f"{result.text}\n[The hooks after this call were interrupted.]"
        results[0] = replace(intent.done, result=replace(result, text=text))
        changes = [*intent.done.changes, *changes]
        items[intent.item.id] = intent.item
        journal.feed.reserve(intent.item.id)
    elif intent:
        results[0], unknown = unknown_outcome(journal.open_calls[0], intent.item)
        if isinstance(intent.effect, WriteFile) and _was_written(intent.effect, journal):
            changes = [intent.effect.change]
        elif isinstance(intent.effect, WriteFiles):
            from handrail.gate.torn_patch import mend

            changes = mend(intent.effect, journal.blob, found)
        printed = getattr(items.get(intent.item.id), "text", "")
        items[intent.item.id] = replace(unknown, text=printed)
        journal.feed.reserve(intent.item.id)
    if results:
        results[0] = replace(found.added_to(results[0]), changes=tuple(changes))
    if results or items:
        journal.write(*results, items=list(items.values()), blobs=found.blobs)


def unknown_outcome(call: ToolCall, item: ToolItem) -> tuple[Settled, ToolItem]:
    summary = "interrupted, may have had effects"
    result = ToolResult(call.id, call.name, INTERRUPTED, is_error=True)
    entry = Settled(result, took_effect=True, evidence=item.id, label=f"{item.title}: {summary}")
    return entry, replace(item, status="unknown", summary=summary)


def _tell_what_the_result_lacks(journal: Journal) -> None:
    if names := list(journal.tally.not_covered):
        journal.notice(f"Undo does not cover: {_listed(names)}.")
    *earlier, _ = dropwhile(lambda task: task != journal.origin, journal.tallies)
    changes = (runs for task in earlier for runs in journal.tallies[task].changes.values())
    if names := list(dict.fromkeys(runs[0].shown for runs in changes)):
        journal.notice(
            f"Before it was resumed, this task changed: {_listed(names)}. "
            "Those changes are reviewed and undone with the earlier results."
        )


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMES_IN_A_NOTICE
    return "; ".join(names[:_NAMES_IN_A_NOTICE]) + f"; and {more} more" * (more > 0)


def not_run(journal: Journal) -> list[Settled]:
    results = [ToolResult(c.id, c.name, NOT_RUN, is_error=True) for c in journal.open_calls]
    if journal.spawned:
        results[0] = replace(results[0], text=INTERRUPTED)
    return [Settled(result) for result in results]


def close_crashed_task(
    journal: Journal, reason: str = "The engine stopped during this task."
) -> None:
    found, newest = Findings(), next(iter(journal.store.newest_items(journal.chat)), None)
    if isinstance(newest, ToolItem) and newest.status == "running":
        _close_end_hook(journal, newest)
    elif journal.is_in_a_hook:
        outcome = Settled(ToolResult("", "hook", ""), not_covered=(_HOOK_CUT_SHORT,))
        journal.write(Delegated(None, outcome))
    close_open_items(journal)
    for child in map(journal.child, journal.spawned):
        if child.task_is_open:
            close_crashed_task(child, reason)
    if journal.intent and journal.intent.done:
        found.not_covered.append(_HOOK_CUT_SHORT)
    elif journal.intent and isinstance(journal.intent.effect, RunCommand):
        found.not_covered.append("what the interrupted command changed")
    elif journal.intent and getattr(journal.intent.effect, "reaches_files", False):
        is_mcp = getattr(journal.intent.effect, "kind", "") == "mcp"
        call = "MCP call" if is_mcp else "evaluation"
        found.not_covered.append(f"what the interrupted {call} changed")
    close_task(journal, "paused", reason, found)


def _close_end_hook(journal: Journal, item: ToolItem) -> None:
    """It is the only step that is stored while it runs, having no call to record an intent for."""
    outcome, unknown = unknown_outcome(ToolCall("", "hook", ""), item)
    outcome = replace(outcome, not_covered=(_HOOK_CUT_SHORT,))
    journal.write(Delegated(None, outcome), items=[unknown])


def close_open_items(journal: Journal) -> None:
    stored = takewhile(lambda i: i.task == journal.task, journal.store.newest_items(journal.chat))
    journal.write(items=[item for item in map(_closed, stored) if item])


def _closed(item: Item) -> Item | None:
    if isinstance(item, ApprovalItem | QuestionItem) and item.state == "open":
        return replace(item, state="void")
    if isinstance(item, SubagentItem) and item.status == "running":
        return replace(item, status="paused")
    if isinstance(item, WorkflowItem) and item.status == "running":
        return replace(item, status="stopped", nodes=item.nodes_at_rest())
    return None


def _was_written(effect: WriteFile, journal: Journal) -> bool:
    versions = (effect.change.before, effect.change.after)
    before, after = (journal.blob(version.digest) if version else None for version in versions)
    if after is not None and not effect.in_buffer:
        with suppress(OSError, HandrailError):
            return files.tidy_interrupted_write(effect.place.path, before, after)
    return False
