"""What the inspectors of chats share. Their subject is CHAT, or CHAT:N for one event of it."""

from handrail.engine.inspectors.base import cell
from handrail.engine.inspectors.paging import filled, has_words, time_cursor, when
from handrail.engine.workspace import Workspace
from handrail.protocol.errors import UsageError
from handrail.protocol.inspectors import Inspector
from handrail.protocol.items import Item
from handrail.protocol.methods.inspect import Link, Page, Query, Row
from handrail.store.pages import ChatRow

_VIEWS: dict[Inspector, str] = {
    "history": "Events of this chat",
    "evidence": "Evidence of this chat",
    "policy": "Actions of this chat",
}


def chats_page(workspace: Workspace, query: Query, title: str, note: str) -> Page:
    def row(chat: ChatRow) -> Row:
        status = chat.status + ", excluded" * chat.is_excluded
        cells = [chat.id, when(chat.updated), status, cell(chat.title)]
        data = {**chat._asdict(), "is_excluded": bool(chat.is_excluded)}
        return Row(cells, data, Link(query.inspector, chat.id))

    page = Page(title, ["Chat", "Updated", "Status", "Title"], [], [note], can_search=True)
    chats = workspace.store.pages.chats(time_cursor(query))
    rows = ((at, row(chat) if has_words(query, chat.title) else None) for at, chat in chats)
    return filled(page, query, rows, "This workspace has no chats yet.")


def find(workspace: Workspace, subject: str) -> tuple[str, Item | None]:
    chat, _, number = subject.partition(":")
    workspace.require_chat(chat.partition("/")[0])
    if "/" in chat and not workspace.store.tasks.latest(chat):
        raise UsageError(f"There is no subagent {chat}. Its parent's events lead to it.")
    if not number:
        return chat, None
    is_number = number.isdecimal() and len(number) < 19
    if is_number and (item := workspace.store.item(chat, int(number))):
        return chat, item
    raise UsageError(f"The chat {chat} has no event {number}. Open the chat to list them.")


def title_of(workspace: Workspace, chat: str) -> str:
    if "/" in chat and (task := workspace.store.tasks.latest(chat)):
        return cell(f"Subagent: {task.objective}")
    return cell(workspace.store.chats.title(chat))


def links_from(query: Query, chat: str) -> dict[str, Link]:
    links = {label: Link(name, chat) for name, label in _VIEWS.items()}
    if "/" in chat:
        links["Parent chat"] = Link(query.inspector, chat.rpartition("/")[0])
    here = Link(query.inspector, query.subject or "")
    return {label: link for label, link in links.items() if link != here}
