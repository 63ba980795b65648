"""The tables of a workspace's database, and how it is opened."""

import sqlite3

from handrail.store.faults import Database, explained
from handrail.store.format import format_of, upgrade


def _counted(table: str, column: str, event: str) -> str:
    """Keeps `sizes` true, in which a subagent counts towards its chat."""
    row, sign = ("new", "+") if event == "INSERT" else ("old", "-")
    return f"""
    CREATE TRIGGER {table}_{event.lower()} AFTER {event} ON {table} BEGIN
        INSERT INTO sizes VALUES (
            substr({row}.chat, 1, instr({row}.chat || '/', '/') - 1), {sign}length({row}.{column})
        ) ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
    END;"""


MIGRATIONS = (
    """
    CREATE TABLE chats (
        id TEXT PRIMARY KEY, title TEXT NOT NULL, updated REAL NOT NULL, status TEXT NOT NULL,
        is_excluded INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX chats_by_time ON chats (updated);
    CREATE INDEX chats_running ON chats (id) WHERE status = 'running';
    CREATE TABLE tasks (
        id TEXT PRIMARY KEY, chat TEXT NOT NULL, parent TEXT, began REAL NOT NULL,
        summary BLOB NOT NULL
    );
    CREATE INDEX tasks_by_chat ON tasks (chat);
    CREATE INDEX tasks_by_parent ON tasks (parent, began);
    CREATE TABLE states (chat TEXT PRIMARY KEY, state BLOB NOT NULL);
    CREATE TABLE follow_ups (
        chat TEXT NOT NULL, id INTEGER NOT NULL, request BLOB NOT NULL, PRIMARY KEY (chat, id)
    );
    CREATE TABLE log (chat TEXT NOT NULL, entry BLOB NOT NULL, evidence INTEGER);
    CREATE INDEX log_by_chat ON log (chat);
    CREATE INDEX log_by_evidence ON log (chat, evidence) WHERE evidence NOTNULL;
    CREATE TABLE items (
        chat TEXT NOT NULL, id INTEGER NOT NULL, item BLOB NOT NULL, PRIMARY KEY (chat, id)
    );
    CREATE TABLE blobs (
        chat TEXT NOT NULL, name TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (chat, name)
    );
    CREATE VIRTUAL TABLE words USING fts5 (chat UNINDEXED, text, item UNINDEXED, prefix = '1 2 3');
    CREATE TABLE unsent (chat TEXT PRIMARY KEY, message BLOB NOT NULL);
    CREATE TABLE runs (
        task TEXT NOT NULL, chat TEXT NOT NULL, role TEXT NOT NULL, model TEXT NOT NULL,
        is_local INTEGER NOT NULL, outcome TEXT NOT NULL, is_whole INTEGER NOT NULL,
        replies INTEGER NOT NULL, retries INTEGER NOT NULL, seconds REAL NOT NULL,
        input_tokens INTEGER NOT NULL, cached_tokens INTEGER NOT NULL, cost_usd REAL,
        steers INTEGER NOT NULL, declines INTEGER NOT NULL, is_undone INTEGER NOT NULL,
        PRIMARY KEY (chat, task, role, model)
    );
    CREATE INDEX runs_by_task ON runs (task);
    CREATE TABLE choices (
        chat TEXT NOT NULL, at REAL NOT NULL, choice BLOB NOT NULL, PRIMARY KEY (chat, at)
    );
    CREATE TABLE routing_revisions (number INTEGER PRIMARY KEY, revision BLOB NOT NULL);
    CREATE TABLE memories (
        id TEXT PRIMARY KEY, source TEXT NOT NULL, item INTEGER NOT NULL, status TEXT NOT NULL,
        version INTEGER NOT NULL, updated REAL NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX memories_by_time ON memories (updated);
    CREATE INDEX memories_by_status ON memories (status, updated);
    CREATE INDEX memories_by_source ON memories (source);
    CREATE TABLE memory_versions (
        fact TEXT NOT NULL, number INTEGER NOT NULL, at REAL NOT NULL, event TEXT NOT NULL,
        status TEXT NOT NULL, text TEXT NOT NULL, evidence BLOB NOT NULL, key TEXT NOT NULL,
        PRIMARY KEY (fact, number)
    );
    CREATE INDEX memory_versions_by_key ON memory_versions (key);
    CREATE TABLE memory_terms (
        term TEXT NOT NULL, fact TEXT NOT NULL, PRIMARY KEY (term, fact)
    ) WITHOUT ROWID;
    CREATE INDEX memory_terms_by_fact ON memory_terms (fact);
    CREATE TABLE publications (sha256 TEXT PRIMARY KEY, path TEXT NOT NULL, record BLOB NOT NULL);
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE receipts (
        command_id TEXT PRIMARY KEY, digest TEXT NOT NULL, result BLOB NOT NULL, chat TEXT
    ) WITHOUT ROWID;
    CREATE TABLE sizes (chat TEXT PRIMARY KEY, bytes INTEGER NOT NULL) WITHOUT ROWID;
    """
    + _counted("log", "entry", "INSERT")
    + _counted("items", "item", "INSERT")
    + _counted("blobs", "data", "INSERT")
    + _counted("blobs", "data", "DELETE"),
)
CHAT_TABLES = (
    "tasks",
    "states",
    "follow_ups",
    "log",
    "items",
    "blobs",
    "words",
    "unsent",
    "runs",
    "choices",
)
TABLES = (
    "chats",
    *CHAT_TABLES,
    "receipts",
    "routing_revisions",
    "memories",
    "memory_versions",
    "memory_terms",
    "publications",
)  # that go with the chats when they move
FILE_NAME = "history.db"


def open_database(path: str) -> Database:
    try:
        database = Database(path)
        if not (version := format_of(database, path, MIGRATIONS)):
            # Only an empty one takes these. A commit writes whole pages for a few short rows.
            database.execute("PRAGMA page_size = 2048")
            database.execute("PRAGMA auto_vacuum = INCREMENTAL")
        database.execute("PRAGMA journal_size_limit = 8000000")
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("PRAGMA wal_autocheckpoint = 250")  # flushing is slower while it grows
        database.execute("PRAGMA secure_delete = FAST")  # or deleting would need free space
        upgrade(database, version, MIGRATIONS)
    except sqlite3.Error as error:
        raise explained(path, error) from None
    return database
