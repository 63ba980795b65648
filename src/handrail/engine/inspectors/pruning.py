"""What each chat takes up, and the ways to exclude it from recall or purge it."""

import os
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import get_args

from handrail.engine import purging
from handrail.engine.connection import Connection
from handrail.engine.inspectors.base import Action, Change, cell, parsed
from handrail.engine.inspectors.paging import amount, filled, time_cursor
from handrail.engine.service import Service
from handrail.protocol.errors import ConflictError, UsageError
from handrail.protocol.methods.inspect import Field, Link, Offer, Page, Query, Row
from handrail.records.pruning import Selection
from handrail.store.footprints import Footprint, Order
from handrail.store.store import UNSHED
from handrail.tools.base import count

_NAMED = 50  # chats in a preview
_FIELDS = (
    Field("older_than_days", "Unused for more than this many days"),
    Field("larger_than_mb", "Larger than this many megabytes"),
    Field("chats", "Only these chat ids"),
)


async def read(engine: Service, query: Query, client: Connection) -> Page:
    store = engine.workspace.store
    order: Order = "largest" if query.subject == "largest" else "oldest"
    if query.subject not in (None, *get_args(Order)):
        raise UsageError("The pruning inspector has the pages oldest and largest. Name one.")
    days = engine.workspace.caller(client.env).settings.history.purge_after_days
    notes = [
        f"{count(store.chats.count(), 'chat')}, about {amount(store.footprints.total())}.",
        f"Chats unused for {count(days, 'day')} are purged when the engine starts."
        if days
        else "Nothing is removed by age. To change that, set history.purge_after_days.",
    ]
    offers = [Offer(action, label, fields=_FIELDS) for action, label in _LABELS.items()]
    if UNSHED in store.facts():
        notes.append("The last purge is not finished: traces of its text may remain.")
        offers.append(Offer("finish", "Finish the purge"))
    other = "oldest" if order == "largest" else "largest"
    page = Page(
        f"{order.capitalize()} chats first",
        ["Chat", "Last used", "Size", "Recall", "Title"],
        [],
        notes,
        links={f"{other.capitalize()} first": Link("pruning", other)},
        offers=tuple(offers),
    )
    chats = store.footprints.ordered(order, time_cursor(query))
    return filled(
        page, query, ((at, _row(chat)) for at, chat in chats), "There is nothing to prune."
    )


async def _purge(engine: Service, values: Mapping[str, str], client: Connection) -> Change:
    workspace = engine.workspace
    chats = _some(parsed(values, Selection).among(workspace.store))
    ids, obstacle = [chat.id for chat in chats], None
    dependents = workspace.store.footprints.dependents(ids)
    going = {
        "subagent chat": dependents.subagents,
        "undo copy, output or image|undo copies, outputs or images": dependents.blobs,
        "waiting message": dependents.waiting_messages,
    }
    lines = _named(chats)
    lines += [f"Also erased: {count(n, *noun.split('|'))}." for noun, n in going.items() if n]
    if facts := [fact.id for fact in workspace.store.memories.from_chats(ids)]:
        named = cell(", ".join(facts))
        lines.append(f"Also erased: the text of {count(len(facts), 'fact')} in memory ({named}).")
    for review in purging.worktrees_of(workspace, ids, client.env):
        lines.append(f"Also removed: the worktree {review.worktree.path}.")
        try:
            await review.require_merged()
        except ConflictError as error:
            obstacle = obstacle or f"{error}\n"
    lines.append("Their changes can no longer be undone. Your files and spending totals stay.")
    if os.path.isdir(aside := os.path.join(workspace.state_folder, "sandbox", "set-aside")):
        lines.append(f"What the sandbox set aside may be yours, so it stays: {aside}")

    async def apply() -> list[str]:
        await purging.purge(engine, ids, client.env)
        return [f"Purged {count(len(ids), 'chat')}. Earlier backups and exports are unchanged."]

    title = f"Purge {count(len(ids), 'chat')}, about {amount(sum(chat.bytes for chat in chats))}"
    return Change(
        title, lines, [chats, facts], apply, is_permanent=True, needs_rest=True, obstacle=obstacle
    )


async def _set_excluded(
    is_excluded: bool, engine: Service, values: Mapping[str, str], client: Connection
) -> Change:
    store = engine.workspace.store
    selected = _some(parsed(values, Selection).among(store))
    chats = [chat for chat in selected if chat.is_excluded != is_excluded]
    state = "excluded from recall" if is_excluded else "included in recall"
    if not chats:
        raise UsageError(f"Those chats are {state} already.")

    async def apply() -> list[str]:
        with store.transaction():
            store.chats.set_excluded((chat.id for chat in chats), is_excluded)
        for chat in chats:
            engine.announce(chat.id)
        return [f"Now {state}: {count(len(chats), 'chat')}."]

    effect = (
        "Search skips them, and facts from them are not recalled. Nothing is erased."
        if is_excluded
        else "Search finds them again, and facts from them are recalled."
    )
    title = f"{'Exclude' if is_excluded else 'Include'} {count(len(chats), 'chat')}"
    return Change(title, [*_named(chats), effect], chats, apply, needs_rest=True)


async def _finish(engine: Service, values: Mapping[str, str], client: Connection) -> Change:
    if UNSHED not in engine.workspace.store.facts():
        raise UsageError("No purge is unfinished.")

    async def apply() -> list[str]:
        purging.finish(engine)
        return ["The purge is finished."]

    lines = ["Erases the traces of chats that are removed already."]
    return Change("Finish the purge", lines, None, apply, needs_rest=True)


def _some(chats: list[Footprint]) -> list[Footprint]:
    if not chats:
        raise UsageError("No chat meets that. `handrail inspect pruning` shows ages and sizes.")
    return chats


def _named(chats: Sequence[Footprint]) -> list[str]:
    lines = [f"{c.id}  {_day(c)}  {amount(c.bytes)}  {cell(c.title)}" for c in chats[:_NAMED]]
    if more := chats[_NAMED:]:
        lines.append(f"And {len(more):,} more, last used from {_day(more[0])} to {_day(more[-1])}.")
    return lines


def _row(chat: Footprint) -> Row:
    recall = "excluded" if chat.is_excluded else "included"
    actions = ("include" if chat.is_excluded else "exclude", "purge")
    return Row(
        [chat.id, _day(chat), amount(chat.bytes), recall, cell(chat.title)],
        {**chat._asdict(), "is_excluded": bool(chat.is_excluded)},
        Link("history", chat.id),
        tuple(Offer(action, _LABELS[action], {"chats": chat.id}) for action in actions),
    )


def _day(chat: Footprint) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(chat.updated))


_LABELS = {"exclude": "Exclude from recall", "include": "Include in recall", "purge": "Purge"}
ACTIONS: dict[str, Action] = {
    "exclude": partial(_set_excluded, True),
    "include": partial(_set_excluded, False),
    "purge": _purge,
    "finish": _finish,
}
