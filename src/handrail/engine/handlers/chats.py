from handrail.engine import moves
from handrail.engine.connection import Connection
from handrail.engine.service import Service
from handrail.models.allowance import UNKNOWN_WINDOW
from handrail.protocol.errors import UsageError
from handrail.protocol.events import Gauge
from handrail.protocol.methods.base import Empty
from handrail.protocol.methods.chats import (
    AdoptChats,
    ChangeMemory,
    ChatListing,
    CloseChat,
    DeleteChat,
    ListChats,
    OpenChat,
    RenameChat,
    Snapshot,
)
from handrail.protocol.methods.tasks import WORKFLOW


async def chat_list(engine: Service, params: ListChats, client: Connection) -> ChatListing:
    workspace, store = engine.workspace, engine.workspace.store
    client.watches_chats |= params.watch
    query = params.query.strip()
    limit = params.limit or (50 if query else 100)
    chats = store.words.search(query, limit) if query else store.chats.newest(limit)
    for chat in chats:
        if (task := engine.tasks.running.get(chat.id)) and task.approvals.open:
            chat.status = "waiting"
    origins = moves.likely_origins(workspace.root, workspace.state_folder)
    return ChatListing(chats, store.chats.count(), origins)


async def chat_open(engine: Service, params: OpenChat, client: Connection) -> Snapshot:
    engine.workspace.require_chat(params.chat.partition("/")[0])
    feed = engine.workspace.feeds.of(params.chat)
    client.subscribe(feed)
    return feed.snapshot(params.before, params.limit, bool(engine.tasks.at_work(params.chat)))


async def chat_close(engine: Service, params: CloseChat, client: Connection) -> Empty:
    client.unsubscribe(params.chat)
    return Empty()


async def chat_adopt(engine: Service, params: AdoptChats, client: Connection) -> Empty:
    from handrail.engine.reconciling import reconcile

    await reconcile(engine, params.old_root)
    return Empty()


async def chat_delete(engine: Service, params: DeleteChat, client: Connection) -> Empty:
    from handrail.engine.purging import purge

    await purge(engine, list(dict.fromkeys([params.chat, *params.others])), client.env)
    return Empty()


async def chat_rename(engine: Service, params: RenameChat, client: Connection) -> Empty:
    engine.workspace.require_chat(params.chat)
    if not params.title.strip():
        raise UsageError("A title cannot be empty.")
    with engine.workspace.store.transaction():
        engine.workspace.store.chats.rename(params.chat, " ".join(params.title.split()))
    engine.announce(params.chat)
    return Empty()


async def chat_compact(engine: Service, params: ChangeMemory, client: Connection) -> Empty:
    """A chat at rest has no task to pay for a model, so its summary is made without one."""
    from handrail.agent.compaction import Compaction

    chat = engine.workspace.chat_or_latest(params.chat)
    if (latest := engine.workspace.store.tasks.latest(chat)) and latest.terms.is_hosted:
        if latest.terms.model.startswith(WORKFLOW):
            raise UsageError("This chat is with a workflow. It is compacted with every message.")
        raise UsageError("This chat is with a hosted agent. The server compacts it when it must.")
    if chat in engine.tasks.running and (window := engine.tasks.controlled_by(chat, client).window):
        window.compaction_is_asked_for = True
        return Empty()
    with engine.tasks.reserved(chat):
        journal = engine.workspace.journal(chat)
        gauge = journal.feed.state.gauge or Gauge(journal.transcript.tokens, UNKNOWN_WINDOW)
        turns = engine.workspace.caller(client.env).settings.compaction.recent_turns
        compaction = Compaction(journal, gauge.window // 2, turns, is_asked_for=True)
        if not compaction.dropped:
            raise UsageError("There is nothing to compact yet.")
        compaction.record(None, gauge, 1.0)
    return Empty()


async def chat_reset(engine: Service, params: ChangeMemory, client: Connection) -> Empty:
    from handrail.agent.compaction import reset_memory

    with engine.tasks.reserved(params.chat) as chat:
        journal = engine.workspace.journal(chat)
        if not journal.feed.state.is_compacted:
            raise UsageError("This chat has not been compacted, so there is nothing to reset.")
        reset_memory(journal)
    return Empty()
