"""An approved patch is an edit like any other, to all of its files or to none."""

import codecs
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from backup.archives import back_up, key_of, restore
from support.l2m import KEY, patch
from support.project import Project, wait_until
from workflow_agent.talking import approve_patch, ask, change, creation, proposing, shown


def test_a_patch_of_every_kind_is_shown_applied_and_undone(project, l2m):
    for name in ("changed", "deleted", "moved", "script"):
        project.write(name, f"{name}\n")
    (project.root / "moved").chmod(0o755)
    project.commit()
    project.write("changed", "other\n")
    project.write("deep/new", "new\n")
    project.git("rm", "-q", "deleted")
    project.git("mv", "moved", "there")
    (project.root / "script").chmod(0o755)
    project.git("add", "-A")
    diff = project.git("diff", "--cached")
    project.git("reset", "-q", "--hard")

    task = ask(project, l2m, proposing(patch(diff)))
    approval = task.wait_for("approval", state="open")
    files = {file["path"]: file for file in approval["proposal"]["files"]}
    assert {path: file["kind"] for path, file in files.items()} == {
        **dict.fromkeys(["changed", "script"], "changed"),
        **dict.fromkeys(["deep/new", "there"], "created"),
        **dict.fromkeys(["deleted", "moved"], "deleted"),
    }
    assert "-changed\n+other" in files["changed"]["diff"]
    assert "Made executable" in files["script"]["diff"]
    asked = {"chat": task.chat, "id": approval["id"], "path": "deleted"}
    texts = task.client.call("approval/texts", asked)
    assert (texts["before"], texts["after"]) == ("deleted\n", None)
    assert project.git("status", "--short") == ""

    task.answer(approval)
    assert {file["path"] for file in task.result()["files"]} == set(files)
    project.git("add", "-A")
    assert project.git("diff", "--cached") == diff
    project.git("reset", "-q")
    assert "+other" in project.cli("diff").stdout
    assert project.cli("undo").returncode == 0
    assert project.git("status", "--short") == "" and not (project.root / "deep").exists()


def test_files_keep_their_encoding_and_their_line_endings(project, l2m):
    marks = {"utf-8": codecs.BOM_UTF8, "utf-16-le": codecs.BOM_UTF16_LE}
    for name, mark in marks.items():
        project.write(name, mark + "old\r\né\r\n".encode(name))
    approve_patch(project, l2m, "".join(change(name, "old", "new") for name in marks))
    for name, mark in marks.items():
        assert project.read(name) == mark + "new\r\né\r\n".encode(name)


def test_a_masked_secret_stays_and_its_placeholder_is_never_saved(project, l2m):
    project.write("conf", f"a = 1\nb = {KEY}\n")
    around = "--- a/conf\n+++ b/conf\n@@ -1,2 +1,2 @@\n-a = 1\n+a = 2\n b = [REDACTED:secret]\n"
    task, _ = approve_patch(project, l2m, around)
    assert KEY not in json.dumps([shown(task, "approval"), shown(task, "tool")])
    moved = change("conf", "b = [REDACTED:secret]", "c = [REDACTED:secret]")
    task = ask(project, l2m, proposing(patch(moved), patch(creation("new", "[REDACTED:secret]"))))
    task.result()
    assert [step["status"] for step in shown(task, "tool")] == ["failed"] * 2
    assert project.read("conf") == f"a = 2\nb = {KEY}\n".encode()


def test_a_file_that_changed_during_the_question_stops_the_whole_patch(project, l2m):
    project.write("a", "old\n")
    project.write("b", "old\n")
    task = ask(
        project, l2m, proposing(patch(change("a", "old", "new") + change("b", "old", "new")))
    )
    approval = task.wait_for("approval", state="open")
    project.write("b", "old\nmine\n")
    task.answer(approval)
    assert task.result()["files"] == []
    assert "b has changed since the patch was shown" in shown(task, "tool")[0]["summary"]
    assert (project.read("a"), project.read("b")) == (b"old\n", b"old\nmine\n")


def test_a_file_that_cannot_be_written_takes_back_the_others(project, l2m):
    project.write("a", "old\n")
    project.write("gone", "old\n").chmod(0o755)
    project.write("z", "old\n").chmod(0o444)
    removal = "--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-old\n"
    diff = change("a", "old", "new") + creation("d/e", "x") + removal + change("z", "old", "new")
    _, step = approve_patch(project, l2m, diff)
    assert step["summary"].startswith("Nothing was written: z could not be written.")
    assert sorted(os.listdir(project.root)) == ["a", "gone", "z"]
    assert project.read("a") == b"old\n" and os.access(project.root / "gone", os.X_OK)


def test_a_link_is_patched_through_but_never_deleted_through(project, l2m):
    project.write("real", "old\n")
    (project.root / "link").symlink_to("real")
    approve_patch(project, l2m, change("link", "old", "new"))
    removal = "--- a/link\n+++ /dev/null\n@@ -1 +0,0 @@\n-new\n"
    twice = change("link", "new", "1") + change("real", "new", "2")
    task = ask(project, l2m, proposing(patch(removal), patch(twice)))
    assert task.result()["files"] == []
    assert (project.root / "link").is_symlink() and project.read("real") == b"new\n"


class Editor:
    """Has one file open. It answers reads by itself, and leaves the first edit to the test."""

    def __init__(self, project, path, unsaved_text):
        self._socket = project.connect().socket
        self._frames, self._path, self._text = self._socket.makefile("rb"), path, unsaved_text
        held = {"paths": [path] * bool(unsaved_text), "open": [path]}
        self._send(id="first", method="editor/unsaved", params=held)
        self._frames.readline()

    def next_edit(self):
        while (request := json.loads(self._frames.readline()))["method"] == "editor/read":
            text = self._text if request["params"]["path"] == self._path else None
            self.reply(request, text=text, version=1)
        return request

    def reply(self, request, **result):
        self._send(id=request["id"], result=result)

    def _send(self, **frame):
        self._socket.sendall(json.dumps({"jsonrpc": "2.0", **frame}).encode() + b"\n")


@pytest.fixture
def half_way(project, l2m):
    """A patch of `a`, `new/b` and `z`, while the editor is being asked to change `z`."""

    def begin(unsaved_text):
        project.write("a", "old\n")
        editor = Editor(project, str(project.write("z", "old\n")), unsaved_text)
        diff = change("a", "old", "new") + creation("new/b", "x") + change("z", "old", "new")
        with ThreadPoolExecutor() as pool:
            edit = pool.submit(editor.next_edit)
            task = ask(project, l2m, proposing(patch(diff)))
            task.answer(task.wait_for("approval", state="open"))
            return task, editor, edit.result()

    return begin


def test_an_unsaved_buffer_is_patched_in_the_editor_even_if_a_stop_comes(project, half_way):
    task, editor, edit = half_way("old\ntyped\n")
    assert (edit["method"], edit["params"]["text"]) == ("editor/edit", "new\ntyped\n")
    task.stop()
    editor.reply(edit, applied=True)
    assert [file["path"] for file in task.result()["files"]] == ["a", "new/b", "z"]
    assert shown(task, "tool")[0]["summary"] == "3 files, +3 -2, unsaved"
    assert (project.read("a"), project.read("z")) == (b"new\n", b"old\n")


def test_a_crash_half_way_leaves_no_file_changed(project, half_way):
    task, _, edit = half_way(None)
    assert edit["method"] == "editor/save" and project.read("a") == b"new\n"
    os.kill(task.client.status["pid"], signal.SIGKILL)
    wait_until(lambda: project.cli("chats", "show", task.chat).returncode == 0)
    assert sorted(os.listdir(project.root)) == ["a", "z"] and project.read("a") == b"old\n"


def test_a_crash_after_the_last_file_leaves_a_patch_that_can_be_undone(project, half_way):
    task, _, _ = half_way(None)
    project.write("z", "new\n")  # as the editor saves it
    os.kill(task.client.status["pid"], signal.SIGKILL)
    wait_until(lambda: project.cli("chats", "show", task.chat).returncode == 0)
    assert (project.read("a"), project.read("new/b")) == (b"new\n", b"x\n")
    assert project.cli("undo").returncode == 0
    assert project.read("a") == project.read("z") == b"old\n"


def test_restoring_a_backup_from_half_way_mends_no_file(project, half_way, tmp_path, model):
    task, _, _ = half_way(None)
    key, archive = key_of(project), back_up(project)
    os.kill(task.client.status["pid"], signal.SIGKILL)  # or it would give up on the editor
    (folder := tmp_path.resolve() / "elsewhere").mkdir()
    with closing(Project(folder, model)) as elsewhere:
        restore(elsewhere, archive, key)
        assert "interrupted" in elsewhere.cli("chats", "show", task.chat).stdout
    assert project.read("a") == b"new\n"
