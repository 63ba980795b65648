import json
import shutil
import sqlite3
import subprocess
import threading
from contextlib import closing, contextmanager

import psutil
import pytest
from backup.archives import back_up, decrypted, fails, key_of, succeeds, vault_of
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)
from pyrage import x25519
from support.inspecting import all_pages, data, follow, page
from support.processes import alive, crash
from support.project import HANDRAIL, wait_until
from support.scripted_model import Say

from handrail.records.backup import cipher, vault


def claims(project):
    return [row["cells"][2:5] for row in page(project, "publication")["rows"]]


def test_each_of_the_three_claims_goes_only_as_far_as_what_was_seen(project, elsewhere, tmp_path):
    project.run("One.")
    archive = back_up(project)
    assert claims(project) == [["here", "unknown", "not tried"]]
    detail = follow(project, succeeds(project, "backup"), "Open")
    assert "Local publication" in detail and "Handrail uploads nothing" in detail
    succeeds(project, "backup", "verify", archive)
    assert claims(project) == [["here", "unknown", "passed"]]
    copy = shutil.copy(archive, tmp_path / "copy.age")
    assert "an identical copy was read" in succeeds(project, "backup", "verify", copy)
    archive.write_bytes(archive.read_bytes()[:-1])
    assert "damaged" in fails(project, "backup", "verify", archive)
    assert claims(project) == [["here", "copy read", "failed"]]

    said = succeeds(elsewhere, "backup", "verify", copy, "--key", key_of(project), "--json")
    assert len(json.loads(said)["lines"]) == 3
    assert claims(elsewhere) == [["not seen", "unknown", "passed"]]
    assert not elsewhere.connect().call("chat/list")["chats"]
    newer = back_up(project)
    listed = data(*all_pages(project, "publication", limit=1))
    assert [each["path"] for each in listed] == [str(newer), str(archive)]


@pytest.mark.e2e
def test_the_age_program_reads_it_with_keys_as_people_save_them(project, tmp_path):
    first, second = tmp_path / "first.txt", tmp_path / "second.txt"
    for key in (first, second):
        subprocess.run(["age-keygen", "-o", key], check=True, capture_output=True)
    public = subprocess.check_output(["age-keygen", "-y", second], text=True).strip()
    (saved := tmp_path / "saved.txt").write_text(first.read_text(), "utf-16", newline="\r\n")
    archive = back_up(project, "--key", saved, "--recipient", public)
    for key in (first, second):
        plain = subprocess.check_output(["age", "--decrypt", "--identity", key, archive])
        assert plain == decrypted(archive, first) != b""
    succeeds(project, "backup", "verify", archive, "--key", saved)
    assert not key_of(project).exists()
    assert "There is no key file" in fails(project, "backup", "verify", archive)


def test_an_ssh_key_will_do(project, tmp_path):
    key, private, public = Ed25519PrivateKey.generate(), tmp_path / "id", tmp_path / "id.pub"
    private.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()))
    line = key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
    public.write_bytes(line + b" my laptop, at home\n")
    archive = back_up(project, "--key", public)
    assert decrypted(archive, private)
    succeeds(project, "backup", "verify", archive, "--key", private)
    assert "no usable secret key" in fails(project, "backup", "verify", archive, "--key", public)


def test_bad_input_writes_nothing_and_repeats_no_secret(project, tmp_path):
    folder, secret = vault_of(project), str(x25519.Identity.generate())
    folder.mkdir()
    (beside := folder / "key.txt").write_text(secret)
    (broken := tmp_path / "broken.txt").write_text(secret[:-1])
    for options, cause in [
        ([folder, "--recipient", secret], "That is a secret key"),
        ([folder, "--key", secret], "That is a secret key"),
        ([folder, "--key", broken], "public keys"),
        ([folder, "--recipient", "age1nonsense"], "public keys"),
        ([folder, "--recipient", ""], "cannot be empty"),
        ([folder, "--key", beside], "would get its key too"),
        ([tmp_path], "would get its key too"),
        ([project.home / "backups"], "would be lost"),
        ([tmp_path / "unplugged/drive"], "is not a folder"),
    ]:
        said = fails(project, "backup", "create", *options)
        assert cause in said and secret[20:-1] not in said
    assert list(folder.iterdir()) == [beside] and not key_of(project).exists()


@contextmanager
def backup_in_progress(project):
    """It has its snapshot and its file, and waits for the ledger."""
    engine = project.connect()
    with closing(sqlite3.connect(project.home / "spending/ledger.db")) as ledger:
        ledger.execute("BEGIN IMMEDIATE")
        command = [HANDRAIL, "backup", "create", vault_of(project)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=project.root, env=project.env, **pipes) as cli:
            assert cli.stderr.readline() == "Encrypting\n"
            children = psutil.Process(engine.status["pid"]).children()
            (worker,) = [child for child in children if "backup.worker" in child.cmdline()[-1]]
            yield cli, engine, worker
            ledger.rollback()
            cli.communicate()
    wait_until(lambda: not alive([worker.pid]))


@pytest.mark.parametrize("victim", ["client", "engine", "worker"])
def test_a_killed_backup_leaves_nothing(project, victim):
    project.run("One.")
    with backup_in_progress(project) as (cli, engine, worker):
        if victim == "engine":
            crash(engine)
        elif victim == "client":
            cli.kill()
            cli.wait()
            engine.call("chat/list")  # by its answer, the engine has seen the client go
        else:
            worker.kill()
    assert cli.returncode and not list(vault_of(project).iterdir()) and not claims(project)


def test_during_a_backup_the_engine_answers_and_nothing_is_purged(project):
    chat = project.run("One.")["chat"]
    with backup_in_progress(project) as (cli, _, _):
        succeeds(project, "inspect", "memory", "--do", "add", "text=Too late for it.", "--yes")
        assert "A backup is being" in fails(project, "backup", "create", vault_of(project))
        assert "backup" in fails(project, "chats", "delete", chat)
    (archive,) = vault_of(project).iterdir()
    assert cli.returncode == 0 and b"Too late" not in decrypted(archive, key_of(project))
    assert project.connect().call("chat/list")["total"] == 1


def test_a_restore_waits_for_running_work(project):
    archive, hold = back_up(project), threading.Event()
    project.start(Say("Working", hold=hold))
    assert "Nothing was changed" in fails(project, "backup", "restore", archive)
    hold.set()


@pytest.mark.parametrize("has_nameless_files", [True, False])
def test_a_file_appears_whole_and_replaces_nothing(tmp_path, monkeypatch, has_nameless_files):
    if not has_nameless_files:  # as on macOS, Windows and FAT
        monkeypatch.setattr(vault, "_open_nameless", lambda _: None)
    path, draft = tmp_path / "a.age", tmp_path / ".partial"
    draft.write_text("left by a crash")
    with vault.publishing(str(path), str(draft)) as file:
        file.write(b"first")
        assert not path.exists()
    with pytest.raises(FileExistsError), vault.publishing(str(path), str(draft)) as file:
        file.write(b"second")
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"first"


def test_a_full_disk_is_noticed_even_in_the_last_write():
    recipients = [x25519.Identity.generate().to_public()]
    with open("/dev/full", "wb", buffering=0) as full, pytest.raises(OSError, match="No space"):
        cipher.encrypt(iter([b"short"]), full, recipients, lambda _: None)
