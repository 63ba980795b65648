"""The agent's `editor` tool, and the other ways by which the agent might reach the bridge."""

import json

import pytest
from support.processes import crash
from support.project import HANDRAIL, wait_until
from support.scripted_model import call
from support.web import browse, step

SECRET = "wq8Zr4-Lm2Xv9Tk7Pd"


def test_it_is_offered_only_while_a_bridge_is_registered(project, model, open_window):
    project.run(call("editor", code="1"))
    assert "editor" not in json.dumps(model.requests[0]["tools"])
    assert "no such tool" in model.results[0]
    open_window(project.root)
    project.run(call("load_tools", names=["editor"]), call("editor", code="vscode.version"))
    assert "editor (VS Code API)" in json.dumps(model.requests[2]["tools"])
    assert model.results[1] == "vscode.version"


@pytest.mark.parametrize("access", ["ask", "auto"])
def test_it_asks_every_time_with_the_whole_code(project, model, window, access):
    project.configure('[tools]\nallow = ["*"]')
    code = "// a line\n" * 1500 + "return 1"
    task = project.start(*[call("editor", code=code)] * 2, access=access)
    for approve in (True, False):
        approval = task.wait_for("approval", state="open")
        assert (approval["command"], approval["rule"]) == (code, None)
        assert window.id in approval["title"] and "not sandboxed" in approval["reason"]
        assert len(window.requests) == (not approve)
        task.answer(approval, approve)
    task.result()
    assert len(window.requests) == 1 and "declined" in model.results[1]


def test_what_refuses_it(project, model, window):
    project.run(call("editor", code="1"), access="read-only")
    assert "This task is read-only" in model.results[0]
    project.run(call("editor", code="'[REDACTED:github-token]'"))
    assert "stands for a secret" in model.results[0]
    project.configure('[tools]\ndeny = ["editor *"]')
    project.run(call("editor", code="1"))
    assert "forbid `editor *`" in model.results[0]
    project.configure('[tools]\nallow = ["editor *"]')
    assert "asks every time" in project.cli("run", "Go.").stderr
    assert not window.heard


def test_it_uses_only_a_window_of_its_own_folder(project, model, open_window, tmp_path):
    foreign = open_window(tmp_path / "elsewhere")
    project.run(call("editor", code="1"))
    assert "No window with the bridge on has" in model.results[0]
    first, second = open_window(project.root), open_window(project.root)
    project.run(*(call("editor", code="1", window=id) for id in (None, foreign.id, second.id)))
    assert first.id in model.results[0] and "`window`" in model.results[0]
    assert [len(window.requests) for window in (foreign, first, second)] == [0, 0, 1]


def test_its_output_is_bounded_and_redacted(project, model, window):
    project.write(".env", f"API_TOKEN={SECRET}\n")
    window.answer = lambda _: [window.token, f"{SECRET} " * 50_000]
    project.run(call("editor", code="1"))
    (said,) = model.results
    assert len(said) < 10_100 and "more characters" in said and "[REDACTED" in said
    assert SECRET[:6] not in said and window.token not in said


def test_undo_covers_its_changes(project, window):
    project.write("a.txt", "old\n")
    window.answer = lambda _: project.write("a.txt", "new\n").name
    assert [file["path"] for file in project.run(call("editor", code="1"))["files"]] == ["a.txt"]
    project.cli("undo")
    assert project.read("a.txt") == b"old\n"


def test_undo_covers_its_saves_but_not_the_users_typing(project, window):
    clean, typed_in = (project.write(name, "old\n") for name in ("clean.txt", "typed.txt"))
    extension = project.connect()

    def report_unsaved(*files):
        extension.call("editor/unsaved", {"paths": list(map(str, files))})

    def edit_and_save_all(_):
        report_unsaved(clean, typed_in)
        for file in (clean, typed_in):
            file.write_text("new\n")
        report_unsaved()

    report_unsaved(typed_in)
    window.answer = edit_and_save_all
    covered = project.run(call("editor", code="1"))["files"]
    assert [file["path"] for file in covered] == ["clean.txt"]


def test_a_stop_hangs_up_and_a_crash_never_repeats_it(project, model, window):
    task = project.start(call("editor", code="never", timeout=300))
    wait_until(lambda: window.requests)
    task.stop()
    assert task.result()["status"] == "cancelled" and window.hung_up.wait(60)

    task = project.start(call("editor", code="never", timeout=300))
    wait_until(lambda: len(window.requests) == 2)
    crash(task.client)
    project.start("Over.", chat=task.chat, prompt="", resume=True).result()
    assert "may have had effects" in model.results[0] and len(window.requests) == 2
    assert "interrupted evaluation" in project.cli("chats", "show", task.chat).stdout


def test_the_command_is_never_recognised_or_allowed_by_a_rule(project, window):
    project.configure(f'[commands]\nallow = ["handrail", "uv run", "{HANDRAIL} editor"]')
    project.env["PATH"] += f":{HANDRAIL.rpartition('/')[0]}"
    lines = [f"{program} editor info" for program in ("handrail", "uv run handrail", HANDRAIL)]
    task = project.start(*(call("run", command=line) for line in lines), access="auto")
    for line in lines:
        approval = task.wait_for("approval", state="open")
        assert (approval["command"], approval["rule"]) == (line, None)
        task.answer(approval, False)
    task.result()
    assert not window.heard


def test_file_fetch_and_browser_tools_are_kept_out_even_in_full_access(project, model, window):
    (project.root / "link").symlink_to(window.file.parent)
    address = f"127.0.0.1:{window.server_port}/health"
    project.run(
        call("read_file", path=str(window.file)),
        call("read_file", path=f"link/{window.file.name}"),
        call("write_file", path="link/planted.json", content="{}"),
        call("search_files", pattern="token", path=project.env["HOME"]),
        call("search_files", pattern="token", path=str(window.file.parents[2])),
        call("fetch", url=f"http://{address}"),
        call("fetch", url=f"https://{address}"),
        browse(step("goto", url=f"http://{address}")),
    )
    assert all("Handrail's own" in said for said in model.results[:3])
    assert "the editor bridge's" in model.results[-1]
    assert window.id not in "".join(model.results[3:])
    assert not window.heard and list(window.file.parent.iterdir()) == [window.file]
