"""Makes backups as a user would, and takes them apart."""

import base64
import json
import sqlite3
from contextlib import closing

import msgspec
import pyrage

from handrail.records.backup.keys import identities
from handrail.rpc.places import state_folder


def succeeds(project, *arguments, **options):
    done = project.cli(*map(str, arguments), **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def fails(project, *arguments):
    done = project.cli(*map(str, arguments))
    assert done.returncode in (1, 2) and "Traceback" not in done.stderr, done
    return done.stderr


def vault_of(project):
    return project.root.parent / "vault"


def key_of(project):
    return project.home / "backup-key.txt"


def back_up(project, *options):
    before = set(vault_of(project).glob("*"))
    succeeds(project, "backup", "create", vault_of(project), *options)
    (archive,) = set(vault_of(project).iterdir()) - before
    return archive


def restore(project, archive, key):
    return succeeds(project, "backup", "restore", archive, "--key", key)


def decrypted(archive, key):
    return pyrage.decrypt(archive.read_bytes(), identities(str(key)))


def encrypted(plain, key, path):
    path.write_bytes(pyrage.encrypt(plain, [own.to_public() for own in identities(str(key))]))
    return path


def edited(plain, table, change):
    """`change` gets each row of the table, and may alter it in place."""
    lines, current = [json.loads(line) for line in plain.split(b"\n")[:-1]], None
    for line in lines:
        if isinstance(line, dict):
            current = line.get("table")
        elif current == table:
            change(line)
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def in_record(column, change):
    """The same for the MessagePack in one column."""

    def change_row(row):
        record = msgspec.msgpack.decode(base64.b64decode(row[column]))
        change(record)
        row[column] = base64.b64encode(msgspec.msgpack.encode(record)).decode()

    return change_row


def history_of(project):
    return f"{state_folder(str(project.root), project.env)}/history.db"


def tables(path, without=("receipts", "publications", "facts", "sizes")):
    """All rows of all tables, whichever there are."""
    with closing(sqlite3.connect(path)) as database:
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            name: database.execute(f"SELECT * FROM {name}").fetchall()
            for (name,) in names
            if name not in without and not name.startswith("words_")
        }


def spending(project):
    report = project.connect().call("usage/read", {})
    return report["total"], report["models"]
