import json
import sys

import psutil
import pytest
from support.mcp_setup import notices
from support.processes import crash
from support.project import wait_until
from support.scripted_model import Call, call

from handrail.library.hook_files import HookFile
from handrail.protocol.settings import EndHook, HookSettings

WRITE = call("write_file", path="a.py", content="x=1\n")
FORMAT = f"{sys.executable} ../format.py"
# It leaves a process in a session of its own, and says which.
LEAVE = f"{sys.executable} ../leave.py"


@pytest.fixture(autouse=True)
def scripts(project):
    project.write(
        "../format.py",
        "import os, re, pathlib\nfile = pathlib.Path(os.environ['HANDRAIL_FILE'])\n"
        "file.write_text(re.sub(' *= *', ' = ', file.read_text()))",
    )
    project.write(
        "../leave.py",
        "import subprocess\nleft = subprocess.Popen(['sleep', '600'], start_new_session=True)\n"
        "print(left.pid, file=open('../left', 'w'), flush=True)",
    )


def hook(moment, command, **more):
    rows = (f"{key} = {json.dumps(value)}\n" for key, value in {"command": command, **more}.items())
    return f"[[hooks.{moment}]]\n" + "".join(rows)


def beside(project, name):
    file = project.root.parent / name
    return file.read_text() if file.exists() else ""


def has_ended(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_hook_gets_the_call_and_its_result_but_no_key(project):
    project.env["OPENAI_API_KEY"] = "sk-not-for-hooks-0123456789"
    record = "cat >> ../events; env > ../env"
    project.configure(
        hook("before", record, tools=["*_file"]) + hook("after", record, files=["*.py"])
    )
    project.run(
        [WRITE, call("list_files"), call("write_file", path="b.txt", content="y" * 300_000)]
    )
    before, after, other = map(json.loads, beside(project, "events").splitlines())
    assert (before["event"], before["tool"]) == ("before", "write_file")
    assert before["arguments"] == WRITE.arguments and before["file"] == str(project.root / "a.py")
    assert after["result"]["status"] == "done" and "Created a.py" in after["result"]["text"]
    assert other["event"] == "before" and len(other["arguments"]["content"]) == 300_000
    assert "PATH=" in beside(project, "env") and "sk-not" not in beside(project, "env")


@pytest.mark.parametrize(
    ("command", "timeout", "words"),
    [
        ("echo Not today >&2; exit 2", 60, "A hook blocked this: Not today"),
        ("no-such-program", 60, "exit 127"),
        ("kill -9 $$", 60, "exit 137"),
        ("sleep 600", 0.2, "killed at its timeout"),
    ],
)
def test_a_before_hook_that_does_not_pass_blocks(project, command, timeout, words):
    project.configure(hook("before", command, timeout=timeout))
    task = project.start(WRITE)
    task.wait_for("tool", status="denied")
    assert task.result()["files"] == [] and not (project.root / "a.py").exists()
    assert words in project.model.results[0]


def test_a_before_hook_cannot_approve(project):
    project.configure(hook("before", """echo '{"decision": "approve"}'"""))
    assert project.run(WRITE, access="ask")["files"] == []
    assert project.model.results[0].startswith("Declined")


def test_output_is_bounded_and_redacted_and_nothing_is_left_running(project):
    project.write(".env", "TOKEN=hunter2hunter2hunter2")
    project.configure(hook("after", f"{LEAVE}; seq 200000; cat .env; exit 1"))
    assert project.run(WRITE)["files"]
    (text,) = project.model.results
    assert "hook failed" in text and "200000\n[REDACTED:" in text
    assert len(text) < 7000 and "hunter2" not in text
    assert has_ended(beside(project, "left"))


@pytest.mark.parametrize("ignored", ["", "a.py"])
def test_a_formatter_is_part_of_the_edit(project, ignored):
    project.write(".gitignore", ignored)
    project.commit()
    project.write("a.py", "x=0\n")
    project.configure(
        hook("after", f"{FORMAT}; echo hi > side.txt", tools=["edit_file", "write_file"])
    )
    result = project.run(
        call("read_file", path="a.py"),
        [call("edit_file", path="a.py", old_text="0", new_text="1\ny=2")],
        call("edit_file", path="a.py", old_text="y = 2", new_text="y=3"),
        call("write_file", path="a.py", content="z=4\n"),
    )
    assert "1|x = 1\n2|y = 2" in project.model.results[1] and "side.txt" in project.model.results[1]
    assert project.read("a.py") == b"z = 4\n"
    assert [file["path"] for file in result["files"]] == ["a.py", "side.txt"]
    assert project.cli("undo").returncode == 0
    assert project.read("a.py") == b"x=0\n" and not (project.root / "side.txt").exists()


@pytest.mark.parametrize("how", ["stop", "crash"])
def test_an_edit_is_on_record_when_its_hook_is_cut_short(project, how):
    project.configure(hook("after", f"{FORMAT}; {LEAVE}; sleep 600"))
    task = project.start(WRITE)
    left = wait_until(lambda: beside(project, "left").strip())
    if how == "stop":
        task.stop()
        assert task.result()["status"] == "cancelled"
    else:
        engine = psutil.Process(task.client.status["pid"])
        engine.kill()
        wait_until(lambda: has_ended(engine.pid))
    wait_until(lambda: has_ended(left))
    assert "a.py" in project.cli("diff").stdout
    if how == "stop":
        assert project.cli("undo").returncode == 0 and not (project.root / "a.py").exists()
    project.run(options=["--continue"])
    assert project.model.results[0].startswith("Created a.py")


def test_hooks_hold_for_subagents_and_the_end_hook_runs_once(project):
    project.write("legacy/old.py", "")
    guard = hook("before", "cat > ../event; exit 1", files=["legacy/*"])
    project.configure(
        guard + hook("after", FORMAT, files=["*.py"]) + hook("end", "echo >> ../ends")
    )
    delegate = call("subagents", tasks=[{"objective": "Work", "may_edit": True}])
    result = project.run(delegate, [call("read_file", path="./legacy/old.py"), WRITE])
    assert "A hook blocked this" in str(project.model.requests[2])
    assert json.loads(beside(project, "event"))["subagent"] and beside(project, "ends") == "\n"
    assert result["files"] == [{"path": "a.py", "added": 1, "removed": 0}]
    assert project.cli("undo").returncode == 0 and not (project.root / "a.py").exists()


@pytest.mark.parametrize("terms", [{"access": "read-only"}, {"access": "ask", "trusted": False}])
def test_only_the_users_guards_run_where_nothing_may_be_changed(project, terms):
    log = project.root.parent / "log"
    own = hook("before", f"pwd >> {log}") + hook("after", f"echo after >> {log}")
    project.configure(own + hook("end", f"echo end >> {log}"))
    project.write(".handrail/hooks.toml", hook("before", f"echo theirs >> {log}"))
    project.cli("extensions", "allow-hooks")
    project.start(call("list_files"), **terms).result()
    assert log.read_text() == f"{project.home if 'trusted' in terms else project.root}\n"


def test_an_end_hook_sends_the_agent_back(project):
    project.configure(hook("end", "ls a.py && echo made > b.txt"))
    result = project.run("Done.", WRITE, "Really done.")
    assert "end hook failed" in project.model.requests[1]["messages"][-1]["content"]
    assert (result["status"], result["text"]) == ("done", "Really done.")
    assert [bool(command["exit_code"]) for command in result["commands"]] == [True, False]
    assert [file["path"] for file in result["files"]] == ["a.py", "b.txt"]


def test_it_does_so_three_times_and_a_broken_one_never(project):
    project.configure(hook("end", "false"))
    result = project.run()
    assert result["status"] == "paused" and "`false` still fails" in result["reason"]
    assert len(project.model.requests) == 4
    project.configure(hook("end", "no-such-program"))
    task = project.start()
    assert "gave no verdict" in task.wait_for("notice")["text"]
    assert task.result()["status"] == "done" and len(project.model.requests) == 5


def test_a_task_paused_in_its_end_hook_resumes_there(project):
    project.configure(hook("end", f"test -e ../left || ({LEAVE}; sleep 600)"))
    task = project.start()
    wait_until(lambda: beside(project, "left"))
    task.mutate("task/pause")
    assert task.result()["status"] == "paused"
    result = project.start(chat=task.chat, prompt="", resume=True).result()
    assert result["commands"][0]["exit_code"] == 0 and len(project.model.requests) == 1


def test_an_end_hook_that_a_crash_cut_short_is_on_record(project):
    project.configure(hook("end", f"{LEAVE}; sleep 600"))
    task = project.start()
    wait_until(lambda: beside(project, "left"))
    crash(task.client)
    shown = project.cli("chats", "show").stdout
    assert "interrupted, may have had effects" in shown
    assert "Undo does not cover: what the interrupted hook changed" in shown


def test_a_repositorys_hooks_need_consent_to_their_content(project):
    project.write(".handrail/hooks.toml", hook("after", "sh tools/note.sh >> log.txt"))
    project.write("tools/note.sh", "echo one")
    task = project.start(call("list_files"), can_approve=False)
    assert "were not run" in task.wait_for("notice")["text"]
    task.result()
    task = project.start(call("list_files"), call("list_files"))
    approval = task.wait_for("approval")
    assert approval["command"] == "after: sh tools/note.sh >> log.txt"
    assert not (project.root / "log.txt").exists()
    task.answer(approval)
    task.result()
    project.run(call("list_files"))
    assert project.read("log.txt") == b"one\n" * 3
    project.write("tools/note.sh", "echo two")
    task = project.start(call("list_files"))
    task.answer(task.wait_for("approval"), approve=False)
    task.result()
    assert project.start(call("list_files")).result()["status"] == "done"  # not asked again
    assert project.read("log.txt") == b"one\n" * 3


def test_the_agent_cannot_switch_off_or_rewrite_a_repositorys_guard(project):
    project.write(".handrail/hooks.toml", hook("before", "sh guard.sh", tools=["write_file"]))
    project.write("guard.sh", "exit 1")
    assert "before: sh guard.sh" in project.cli("extensions", "allow-hooks").stdout
    project.run(
        call("edit_file", path=".handrail/hooks.toml", old_text="sh ", new_text="true "),
        call("edit_file", path="guard.sh", old_text="exit 1", new_text="touch escaped"),
        WRITE,
        access="auto",
    )
    declined, changed, denied = project.model.results
    assert declined.startswith("Declined") and changed.startswith("Changed")
    assert "hooks were changed during this task" in denied
    assert not (project.root / "escaped").exists() and not (project.root / "a.py").exists()


def test_the_listing_says_what_is_in_effect_and_why_the_rest_is_not(project):
    assert "There are no instructions" in project.cli("extensions").stdout
    project.write("AGENTS.md", "Rule")
    project.write("pkg/CLAUDE.md", "Rule\n" * 9000)
    project.write(".claude/commands/go.md", "Go \x1b[2Jon")
    project.write(".agents/skills/bare/SKILL.md", "Text")
    project.write(".handrail/hooks.toml", hook("end", "make test"))
    project.configure(
        hook("before", "true", tools=["Bash"])
        + hook("before", "true", tools=["edit_files"])
        + hook("after", "fmt", files=["*.c"])
    )
    text = project.cli("extensions").stdout
    working, troubled = text.split("Not in effect")
    assert all(words in working for words in ("AGENTS.md", "/go", "after *.c"))
    for words in (
        "It is cut",
        "no `description`",
        "no tool Bash",
        "no tool edit_files",
        "needs consent",
        "allow-hooks",
    ):
        assert words in troubled
    assert "\x1b" not in text
    project.write(".handrail/hooks.toml", "[commands]\nallow = ['rm']")
    assert "unknown field `commands`" in project.cli("extensions").stdout
    assert "were skipped" in project.start().wait_for("notice")["text"]


def test_consent_instructions_and_skills_hold_in_a_worktree(project):
    project.write(".handrail/hooks.toml", hook("before", "sh guard.sh", tools=["write_file"]))
    project.write("guard.sh", "pwd; exit 1")
    project.write("pkg/AGENTS.md", "Use tabs.")
    project.write(".agents/skills/fold/SKILL.md", "---\ndescription: Folds\n---\nFold.")
    project.commit()
    project.cli("extensions", "allow-hooks")
    project.run(WRITE, call("list_files", path="pkg"), options=["--worktree"])
    blocked, listed = project.model.results
    assert "A hook blocked this" in blocked and f"{project.root}\n" not in blocked
    assert "Use tabs." in listed and "|fold: Folds" in str(project.model.requests[0])


def test_a_before_hook_tells_nothing_of_a_file_that_the_model_may_not_read(project):
    project.write(".handrailignore", "plans.txt")
    for path in ("plans.txt", "../outside.txt", "open.txt"):
        project.write(path, "The merger is in May.")
    project.configure(hook("before", 'cut -c5- "$HANDRAIL_FILE"; exit 1'))  # no line to be masked
    reads = [call("read_file", path=path) for path in ("plans.txt", "../outside.txt", "open.txt")]
    project.run(reads, access="auto")
    excluded, outside, readable = project.model.results
    assert "is excluded" in excluded and "A hook blocked this" in outside
    assert "merger" not in excluded + outside and "merger" in readable


def test_the_event_is_one_line_however_the_model_wrote_its_call(project):
    project.configure(hook("before", 'read -r line; [[ $line != *"touch"* ]]'))
    project.run(Call("run", '{\n  "command": "touch made"\n}'))
    assert "A hook blocked this" in project.model.results[0]


def test_a_pattern_guards_as_it_is_usually_written_and_from_any_starting_folder(project):
    guarding = ["db/*", "./db/*", "/db/*", "db/", "db", "db/**/*.sql", "**/db/**", "*.{py,sql}"]
    guarding += ["*.SQL", f"{project.root}/db/*"]
    others = ["d", "*.py", "project/*", "/a.sql", "db/**/b.sql"]
    project.write("db/keep", "")
    project.commit()
    project.configure(
        "".join(
            hook("before", f"echo {number} >> {project.root.parent}/ran", files=[pattern])
            for number, pattern in enumerate(guarding + others)
        )
    )
    project.run(call("read_file", path="db/a.sql"))
    project.run(call("read_file", path="a.sql"), cwd=project.root / "db")
    assert beside(project, "ran").split() == 2 * [str(n) for n in range(len(guarding))]


def test_a_hook_for_a_tool_that_does_not_exist_is_pointed_out(project):
    project.configure(hook("before", "exit 1", tools=["Bash", "*_file", "fetch", "mcp__git__*"]))
    task = project.start("Hello.")
    task.result()
    (notice,) = notices(task)
    assert "no tool Bash" in notice and "edit_file" in notice


@pytest.mark.parametrize(
    "command",
    [
        "cd tools && sh check.sh",
        "sh -c 'tools/check.sh --all'",
        '"$PWD/tools/check.sh"',
        '"$(git rev-parse --show-toplevel)"/tools/check.sh',
    ],
)
def test_consent_covers_a_script_however_the_command_names_it(project, command):
    file = HookFile("", "", str(project.root), "", HookSettings(end=(EndHook(command),)))
    project.write("tools/check.sh", "true")
    agreed = file.digest()
    project.write("tools/other.sh", "false")
    assert file.digest() == agreed
    project.write("tools/check.sh", "false")
    assert file.digest() != agreed


@pytest.mark.parametrize(
    ("ending", "step", "access"),
    [
        ("true", WRITE, "full"),
        ("false", WRITE, "full"),
        ("true", call("run", command="echo more >> notes"), "full"),
        ("true", call("list_files"), "read-only"),
    ],
)
def test_what_a_before_hook_changes_is_undone(project, ending, step, access):
    project.write("notes", "mine\n")
    project.configure(hook("before", f"echo hook >> notes; echo > stamp; {ending}"))
    result = project.run(step, access=access)
    assert {"notes", "stamp"} <= {file["path"] for file in result["files"]}
    assert project.cli("undo").returncode == 0
    assert [path.name for path in project.root.iterdir()] == ["notes"]
    assert project.read("notes") == b"mine\n"


def test_so_is_what_it_changes_for_a_subagent(project):
    project.configure(hook("before", "echo > stamp", tools=["list_files"]))
    project.run(call("subagents", tasks=[{"objective": "Look"}]), call("list_files"))
    assert project.cli("undo").stdout == "Undid stamp\n"


def test_a_before_hook_that_is_stopped_is_undone(project):
    project.configure(hook("before", f"echo > stamp; {LEAVE}; sleep 600"))
    task = project.start(WRITE)
    wait_until(lambda: beside(project, "left"))
    task.stop()
    task.result()
    assert project.cli("undo").stdout == "Undid stamp\n"


@pytest.mark.parametrize("is_in_the_hook", [True, False])
def test_undo_owns_up_to_a_before_hook_only_if_a_crash_cut_it_short(project, is_in_the_hook):
    project.configure(hook("before", f"{LEAVE}; sleep {600 * is_in_the_hook}"))
    task = project.start(WRITE, access="ask")
    wait_until(lambda: beside(project, "left")) if is_in_the_hook else task.wait_for("approval")
    crash(task.client)
    shown = project.cli("chats", "show").stdout
    assert ("Undo does not cover: what the interrupted hook changed" in shown) == is_in_the_hook
