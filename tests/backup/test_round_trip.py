import json
import shutil
import threading

import pytest
from backup.archives import (
    back_up,
    decrypted,
    history_of,
    key_of,
    restore,
    spending,
    succeeds,
    tables,
    vault_of,
)
from spending.billing import resume
from support.cast import Cast, delegate
from support.inspecting import data, page
from support.project import wait_until
from support.scripted_model import Say, call

from handrail.protocol.errors import UsageError
from handrail.rpc.client import new_command_id

ORIGINAL = b"\xef\xbb\xbfVAT = 0.19\r\n"
EDIT = call("edit_file", path="rates.py", old_text="0.19", new_text="0.21")
KEY = "sk-ant-api03-" + "k7Qz" * 20


def test_an_empty_home_at_another_path_gets_the_same_chats_ledger_memory_and_undo(
    project, elsewhere, model
):
    project.write("rates.py", ORIGINAL)
    project.write("logo.bin", bytes(range(256)) * 999)
    remember = call("remember", fact="Rates live in rates.py.", files=[{"path": "rates.py"}])
    steps = [EDIT, call("run", command="rm logo.bin"), delegate("helper"), remember]
    Cast(model, steps, helper=[call("write_file", path="new.txt", content="new\n")])
    chat = project.start(prompt="Raise the axolotl tax \u2028 🦎").result()["chat"]
    succeeds(project, "inspect", "memory", "--do", "add", "text=Tests need make.", "--yes")
    archive = back_up(project)
    shutil.copytree(project.root, elsewhere.root, dirs_exist_ok=True)

    assert "Added 1 chat, and 7 requests" in restore(elsewhere, archive, key_of(project))
    stored = tables(history_of(project))
    assert len(stored["memories"]) == 2 and stored["blobs"]
    assert tables(history_of(elsewhere)) == stored
    ledgers = [tables(p.home / "spending/ledger.db", ["shares"]) for p in (project, elsewhere)]
    assert ledgers[0]["days"] and spending(elsewhere) == spending(project)
    assert ledgers[0]["tasks"] == ledgers[1]["tasks"]
    assert data(page(elsewhere, "memory")) == data(page(project, "memory"))
    found = elsewhere.connect().call("chat/list", {"query": "axolotl"})["chats"]
    assert [each["id"] for each in found] == [chat]

    succeeds(elsewhere, "undo")
    assert elsewhere.read("rates.py") == ORIGINAL and not (elsewhere.root / "new.txt").exists()
    assert elsewhere.read("logo.bin") == bytes(range(256)) * 999
    assert b"0.21" in project.read("rates.py")


def test_it_has_every_table_but_no_credential(project):
    project.env["OPENAI_API_KEY"] = KEY
    project.connect().call("key/save", {"provider": "anthropic", "key": KEY + "x"})
    project.write("notes.txt", KEY)
    project.run(call("read_file", path="notes.txt"), prompt=f"Find the numbat with {KEY}")
    archive = back_up(project)
    plain = decrypted(archive, key_of(project))
    lines = [json.loads(line) for line in plain.split(b"\n")[:-1]]
    named = {line.get("table") for line in lines if isinstance(line, dict)}
    assert named == {*tables(history_of(project), ["sizes"]), "ledger", None}
    assert b"numbat" in plain and b"numbat" not in archive.read_bytes()
    secret = key_of(project).read_text().split()[-1].encode()
    rows = repr(tables(history_of(project), [])).encode()
    assert not any(text in plain + rows for text in (KEY.encode(), secret))
    assert list(vault_of(project).iterdir()) == [archive]
    assert {path.stat().st_mode & 0o777 for path in (archive, key_of(project))} == {0o600}


def test_restoring_again_or_at_home_adds_nothing_and_loses_nothing(project, elsewhere):
    first = project.run("One.")["chat"]
    early, key = back_up(project), key_of(project)
    project.run("Two.", options=["--chat", first])
    late = back_up(project)
    own = elsewhere.run("Mine.")["chat"]

    restore(elsewhere, early, key)
    once = tables(history_of(elsewhere)), spending(elsewhere)
    assert {row[0] for row in once[0]["chats"]} == {first, own} and once[1][0]["requests"] == 2
    assert "Added 0 chats, and 0 requests" in restore(elsewhere, early, key)
    assert (tables(history_of(elsewhere)), spending(elsewhere)) == once
    assert f"Longer in the backup than here: {first}" in restore(elsewhere, late, key)
    assert tables(history_of(elsewhere)) == once[0] and spending(elsewhere)[0]["requests"] == 3

    before = tables(history_of(project)), spending(project)
    restore(project, early, key)
    assert (tables(history_of(project)), spending(project)) == before


def test_the_ledger_has_deleted_chats_of_this_workspace_and_nothing_of_another(project, elsewhere):
    succeeds(project, "chats", "delete", project.run("Gone.")["chat"])
    ours = spending(project)
    (other := project.root.parent / "other").mkdir()
    project.run("Another workspace.", cwd=other)
    restore(elsewhere, back_up(project), key_of(project))
    assert spending(elsewhere) == ours != spending(project)


def test_a_backup_of_running_work_comes_back_paused_and_with_no_grant(project, elsewhere, model):
    for each in (project, elsewhere):
        each.write("rates.py", ORIGINAL)
    succeeds(project, "trust", "grant")
    hold = threading.Event()
    task = project.start(Say("Thinking", hold=hold), access="auto", base_url=model.url)
    wait_until(lambda: model.requests)
    queued = {"prompt": "Then more.", "folders": [str(project.root)], "access": "auto"}
    task.mutate("task/start", follow_up="queue", **queued)
    archive = back_up(project)
    hold.set()
    assert task.result()["status"] == "done"
    task.result()
    paid = spending(project)
    restore(project, archive, key_of(project))
    assert spending(project) == paid  # what was in flight then has been settled since

    asked = len(model.requests)
    restore(elsewhere, archive, key_of(project))
    client = elsewhere.connect()
    opened = client.call("chat/open", {"chat": task.chat})
    assert opened["items"][-1]["status"] == "paused" and len(model.requests) == asked
    assert [waiting["text"] for waiting in opened["state"]["follow_ups"]] == ["Then more."]
    assert client.call("permission/list")["trust"] == "unknown"
    assert spending(elsewhere)[0]["unresolved_usd"] > 0
    with pytest.raises(UsageError, match="comes from a backup and used the address"):
        resume(elsewhere, task.chat)
    going_on = {"chat": task.chat, "prompt": "", "resume": True, "base_url": model.url}
    elsewhere.start(EDIT, access=None, **going_on).wait_for("approval", state="open")


def test_a_fact_that_was_erased_here_stays_erased(project):
    succeeds(project, "inspect", "memory", "--do", "add", "text=Quokkas need make.", "--yes")
    client = project.connect()
    saved = {"command_id": new_command_id(), "instructions": "Be brief."}
    client.call("settings/save", saved)
    archive = back_up(project)
    (fact,) = tables(history_of(project))["memories"]
    succeeds(project, "inspect", "memory", "--do", "erase", f"fact={fact[0]}", "--yes")
    client.call("settings/save", {"command_id": new_command_id(), "instructions": ""})
    restore(project, archive, key_of(project))
    assert "uokka" not in repr(tables(history_of(project)))
    assert client.call("settings/read")["instructions"] == "Be brief."
