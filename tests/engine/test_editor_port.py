"""The engine's side of drafts and saves, where an editor fails or surprises it."""

import json
import subprocess
from contextlib import contextmanager

import pytest
from support.project import HANDRAIL
from support.scripted_model import call

from handrail.rpc.client import new_command_id

DRAFT = "untitled:draft"


class Editor:
    """A client that answers `editor/read` by itself, and hands every other request to the test."""

    def __init__(self, relay, project):
        self._relay, self.texts = relay, {}
        self.folders = [str(project.root)]

    def send(self, **frame):
        self._relay.stdin.write(json.dumps({"jsonrpc": "2.0", **frame}).encode() + b"\n")
        self._relay.stdin.flush()

    def call(self, method, **params):
        self.send(id="test", method=method, params=params)
        return self.next()

    def receive(self):
        return json.loads(self._relay.stdout.readline())

    def next(self):
        while True:
            frame = self.receive()
            if frame.get("method") == "editor/read":
                text = self.texts.get(frame["params"]["path"])
                self.send(id=frame["id"], result={"text": text, "version": 1})
            elif "id" in frame:
                return frame

    def answer(self, method, **result):
        request = self.next()
        assert request["method"] == method
        self.send(id=request["id"], result=result)

    def review(self, file):
        self.texts = {str(file): file.read_text(), DRAFT: "drafted\n"}
        self.call("editor/unsaved", paths=[], drafts={str(file): DRAFT})
        assert self.call("draft/review")["result"]["files"][0]["after"] == "drafted\n"

    def apply(self, trusted=True):
        command_id = new_command_id()
        return self.call(
            "draft/apply", command_id=command_id, folders=self.folders, trusted=trusted
        )


@contextmanager
def attached(project):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([HANDRAIL, "connect"], cwd=project.root, env=project.env, **pipes) as run:
        yield Editor(run, project)


def statuses(client, method="draft/outcomes"):
    return [outcome["status"] for outcome in client.call(method, {})["outcomes"]]


def test_an_unanswered_edit_stays_unknown_and_is_never_sent_again(project):
    file = project.write("a.txt", "old\n")
    with attached(project) as editor:
        editor.review(file)
        assert editor.apply()["method"] == "editor/edit"
        assert statuses(project.connect()) == ["unknown"]  # stored before it was sent
    project.connect().stop_engine()
    file.write_text("drafted\n")

    [outcome] = project.connect().call("draft/observe", {})["outcomes"]
    assert (outcome["status"], outcome["observed"]) == (
        "unknown",
        "The reviewed text is saved on disk.",
    )
    with attached(project) as editor:
        assert "No review is waiting" in editor.apply()["error"]["message"]


@pytest.mark.parametrize("cause", ["restricted", "revoked", "changed or closed"])
def test_each_file_is_admitted_afresh(project, cause):
    with attached(project) as editor:
        editor.review(project.write("a.txt", "old\n"))
        if cause == "revoked":
            assert project.cli("trust", "revoke").returncode == 0
        if cause == "changed or closed":
            editor.texts[DRAFT] = "not what was reviewed\n"
        [outcome] = editor.apply(trusted=cause != "restricted")["result"]["outcomes"]
    assert outcome["status"] == "rejected"
    assert (cause if "changed" in cause else "not trusted") in outcome["detail"]


@pytest.mark.parametrize(("name", "cause"), [(".env", "excluded"), ("../out.txt", "outside")])
def test_no_draft_is_made_of_a_file_that_tasks_must_leave_alone(project, name, cause):
    path = str(project.write(name, "A=b\n"))
    with attached(project) as editor:
        refusal = editor.call("draft/begin", command_id="1", path=path, folders=editor.folders)
    assert cause in refusal["error"]["message"]


@pytest.mark.parametrize("outcome", ["saved", "typed"])
def test_what_a_save_adds_is_taken_back_unless_the_user_typed_it(project, outcome):
    file = project.write("a.txt", "old\n")
    with attached(project) as editor:
        editor.call("editor/unsaved", paths=[], open=[str(file)])
        task = project.start(call("edit_file", path="a.txt", old_text="old", new_text="new"))
        editor.answer("editor/diagnostics", found=None)
        request = editor.next()
        file.write_text(request["params"]["text"] + "added\n")
        editor.send(id=request["id"], result={"outcome": outcome})
        if outcome == "saved":
            editor.send(id=editor.receive()["id"], result={"text": None, "version": 0})
        task.result()
    assert file.read_text() == ("new\n" if outcome == "saved" else "new\nadded\n")
    assert ("2|added" in project.model.results[0]) == (outcome == "typed")


def test_problems_in_excluded_files_stay_out_of_an_edit_s_result(project):
    file = project.write("a.txt", "old\n")
    found = [
        {"path": str(project.root / name), "line": 1, "severity": "error", "message": f"in {name}"}
        for name in (".env", "../elsewhere.txt", "b.txt")
    ]
    with attached(project) as editor:
        editor.call("editor/unsaved", paths=[], open=[str(file)])
        task = project.start(call("edit_file", path="a.txt", old_text="old", new_text="new"))
        editor.answer("editor/diagnostics", found=[])
        editor.answer("editor/save", outcome="unfit")
        editor.answer("editor/diagnostics", found=found)
        task.result()
    assert project.model.results[0].endswith("new problems:\nb.txt:1: error: in b.txt")


def test_a_stop_during_the_wait_for_problems_keeps_the_edit_on_record(project):
    path = str(project.write("a.txt", "old\n"))
    with attached(project) as editor:
        editor.texts[path] = "old, unsaved\n"
        editor.call("editor/unsaved", paths=[path], open=[path])
        task = project.start(
            [
                call("edit_file", path="a.txt", old_text="old", new_text="new"),
                call("write_file", path="next.txt", content="too late\n"),
            ]
        )
        editor.answer("editor/diagnostics", found=[])
        editor.answer("editor/edit", applied=True)
        assert editor.next()["method"] == "editor/diagnostics"
        task.stop()
        result = task.result()
    assert (result["status"], [file["path"] for file in result["files"]]) == (
        "cancelled",
        ["a.txt"],
    )
    assert not (project.root / "next.txt").exists()


def test_a_review_brings_the_files_later_changes_into_its_draft(project):
    path = str(project.write("a.txt", "one\ntwo\nthree\n"))
    with attached(project) as editor:
        editor.texts = {path: "one\ntwo\nthree\n"}
        editor.call("draft/begin", command_id=new_command_id(), path=path, folders=editor.folders)
        editor.texts = {path: "one\ntwo\nmine\n", DRAFT: "drafted\ntwo\nthree\n"}
        editor.call("editor/unsaved", paths=[], drafts={path: DRAFT})
        edit = editor.call("draft/review")
        assert edit["params"]["path"] == DRAFT
        editor.texts[DRAFT] = edit["params"]["text"]
        editor.send(id=edit["id"], result={"applied": True})
        review = editor.next()["result"]
        assert review["files"][0]["after"] == "drafted\ntwo\nmine\n" and not review["warnings"]

        editor.texts[path] = "clashing\ntwo\nmine\n"
        assert "cannot be merged" in editor.call("draft/review")["result"]["warnings"][0]
