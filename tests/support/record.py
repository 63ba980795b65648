"""Looks into the data folder, and changes it as time or damage would."""

import sqlite3
from contextlib import closing

from handrail.rpc import places
from handrail.rpc.client import new_command_id

MARKER = "zq7vxkwj93plumheron"


def state_folder(project):
    return project.home / "workspaces" / places.short_name(str(project.root))


def database(project):
    return state_folder(project) / "history.db"


def sql(path, query, *values):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(query, values).fetchall()


def traces(project):
    """The index stores a term without the beginning that it shares with the one before."""
    files = (path for path in project.home.rglob("*") if path.is_file())
    return sorted(path.name for path in files if MARKER[4:].encode() in content_of(path))


def content_of(path):
    try:
        return path.read_bytes()
    except FileNotFoundError:  # the engine is still at work, and its drafts come and go
        return b""


def chat_ids(project, **query):
    return [chat["id"] for chat in project.connect().call("chat/list", query)["chats"]]


def mutate(client, method, **params):
    return client.call(method, {"command_id": new_command_id(), **params})


def preview(client, action, inspector="pruning", **values):
    asked = {"inspector": inspector, "action": action, "values": values}
    return client.call("inspect/preview", asked)


def apply(client, action, digest=None, inspector="pruning", **values):
    digest = digest or preview(client, action, inspector, **values)["digest"]
    asked = {"inspector": inspector, "action": action, "values": values}
    return mutate(client, "inspect/apply", **asked, digest=digest)
