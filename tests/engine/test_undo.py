import json
import os
import random
import shlex
import shutil
import sqlite3
import stat
import threading

import pytest
from support.processes import crash
from support.project import wait_until
from support.scripted_model import Say, call

from handrail.rpc.client import new_command_id

LINES = "".join(f"line {n}.\n" for n in range(1, 41))


def run(command, **more):
    return call("run", command=command, **more)


def edit(path, old, new):
    return call("edit_file", path=path, old_text=old, new_text=new)


def write(path, content):
    return call("write_file", path=path, content=content)


def tree(folder, with_git=False):
    """Every file and link, with its mode and bytes."""
    return {
        str(path.relative_to(folder)): (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.read_bytes(),
        )
        for path in folder.rglob("*")
        if (with_git or ".git" not in path.parts) and (path.is_symlink() or path.is_file())
    }


def everything(project):
    return sorted(str(path.relative_to(project.root)) for path in project.root.rglob("*"))


def in_store(project, statement):
    (path,) = project.home.glob("workspaces/*/history.db")
    with sqlite3.connect(path) as database:
        rows = database.execute(statement).fetchall()
    database.close()
    return rows


def stored_bytes(project):
    return sum(file.stat().st_size for file in project.home.rglob("*") if file.is_file())


def test_undo_reverts_only_the_agents_work_and_can_be_undone(project, model):
    project.write("a", "a\n")
    project.write("b", "b\n")
    project.run(edit("a", "a", "A"), write("new/deep/n", "n\n"))
    project.write("b", "mine\n")
    project.write("c", "mine\n")
    done = tree(project.root)
    assert project.cli("undo").stdout == "Undid a\nUndid new/deep/n\n"
    assert sorted(os.listdir(project.root)) == ["a", "b", "c"]
    assert (project.read("a"), project.read("b")) == (b"a\n", b"mine\n")
    project.run(options=["--continue"])
    assert "undid changes of yours" in model.requests[-1]["messages"][-1]["content"]
    assert project.cli("redo").returncode == 0 and tree(project.root) == done
    assert "nothing to redo" in project.cli("redo").stderr


def test_a_file_that_the_user_also_edited_is_a_conflict_and_is_left_alone(project):
    project.write("a", LINES)
    project.run(edit("a", "line 2.", "two"), write("made", "agent\n"))
    mine = project.read("a").replace(b"line 30.", b"mine")
    project.write("a", mine)
    project.write("made", "agent\nmine\n")
    undone = project.cli("undo")
    assert (
        undone.returncode == 1 and undone.stderr.count("Conflict") == 2 and "+mine" in undone.stdout
    )
    assert project.read("a") == mine
    assert project.cli("undo", "--merge").returncode == 1
    assert project.read("a").decode() == LINES.replace("line 30.", "mine")
    assert project.read("made") == b"agent\nmine\n"


def test_what_the_user_did_between_two_steps_is_spared(project):
    project.write("a", LINES)
    project.write("b", "b\n")

    def after_the_user(_):
        project.write("a", project.read("a").replace(b"line 20.", b"mine"))
        project.write("b", "mine\n")
        return run("sed -i 's/line 39./last/' a")

    result = project.run(run("sed -i 's/line 2\\./two/' a"), after_the_user)
    assert result["files"] == [{"path": "a", "added": 2, "removed": 2}]
    assert project.cli("undo", "--merge").returncode == 0
    assert (project.read("a").decode(), project.read("b")) == (
        LINES.replace("line 20.", "mine"),
        b"mine\n",
    )


def test_what_an_editor_or_another_chat_does_during_a_command_is_not_the_commands(project):
    project.write("typed", "a\n")
    slow = project.start(run("touch begun; until [ -e go ]; do sleep 0.01; done; rm begun go"))
    wait_until((project.root / "begun").exists)
    project.run(write("other", "x\n"))
    editor = project.connect()
    editor.call("editor/unsaved", {"paths": [str(project.root / "typed")]})
    project.write("typed", "mine\n")
    editor.call("editor/unsaved", {"paths": []})
    project.write("go", "")
    assert slow.result()["files"] == []


def test_hunks_and_files_are_undone_and_redone_one_by_one(project):
    before = LINES.replace("\n", "\r\n").encode("utf-16")
    project.write("a", before)
    project.run(edit("a", "line 2.", "two"), edit("a", "line 30.", "thirty"), write("b", "b\n"))
    after = project.read("a")
    assert "Hunk 2\n@@ -27,7 +27,7 @@" in project.cli("diff").stdout
    assert project.cli("undo", "a", "--hunk", "2").returncode == 0
    assert project.read("a") == before.decode("utf-16").replace("line 2.", "two").encode("utf-16")
    (file,) = json.loads(project.cli("diff", "a", "--json").stdout)["files"]
    assert [hunk["undone"] for hunk in file["hunks"]] == [False, True]
    assert project.cli("undo", "a").returncode == 0
    assert (project.read("a"), project.read("b")) == (before, b"b\n")
    project.cli("redo", "a", "--hunk", "1")
    project.cli("redo", "a", "--hunk", "2")
    assert project.read("a") == after
    for wrong in (["a", "--hunk", "9"], ["--hunk", "1"], ["absent"], ["--task", "none"]):
        assert project.cli("undo", *wrong).returncode == 2


def test_a_rewind_takes_back_chat_and_code_together(project, model):
    project.write("a", "zero\n")
    project.run(edit("a", "zero", "one"), prompt="First")
    project.run(edit("a", "one", "two"), prompt="Second", options=["--continue"])
    second = json.loads(project.cli("diff", "--json").stdout)["task"]
    project.run(edit("a", "two", "three"), prompt="Third", options=["--continue"])
    project.write("a", "mine\n")
    assert "not rewound" in project.cli("undo", "--rewind", "--task", second).stdout
    project.write("a", "three\n")
    assert project.cli("undo", "--rewind", "--task", second).returncode == 0
    assert project.cli("redo").returncode == 0 and project.read("a") == b"three\n"
    project.cli("undo", "--rewind", "--task", second)
    project.cli("engine", "stop")
    project.run(edit("a", "one", "four"), prompt="Fourth", options=["--continue"])
    told = json.dumps(model.requests[-1]["messages"])
    assert "First" in told and "Second" not in told and "Third" not in told
    assert project.read("a") == b"four\n"


@pytest.mark.parametrize("git", ["none", "clean", "autocrlf", "filter"])
def test_what_a_command_changed_is_in_the_result_and_is_undone(project, git):
    for path in ("changed", "gone/file", "moved", "script", "was-a-file"):
        project.write(path, f"{path}\r\n")
    project.write("binary", bytes(range(256)))
    (project.root / "link").symlink_to("changed")
    if git != "none":
        project.git("init", "-q")
        project.git("config", "core.autocrlf", str(git == "autocrlf"))
        project.git("config", "filter.turn.clean", "tr a-z n-za-m")
        project.write(".gitattributes", "* filter=turn\n" * (git == "filter"))
        project.commit()
    (project.root / "gone").chmod(0o700)
    before, repository = tree(project.root), tree(project.root / ".git", with_git=True)
    result = project.run(
        run("echo new >> changed; rm -r gone; mv moved arrived; chmod +x script; echo > binary"),
        run("ln -sfn script link; rm was-a-file; mkdir was-a-file; touch was-a-file/inner"),
    )
    assert {file["path"]: (file["added"], file["removed"]) for file in result["files"]} == {
        **dict.fromkeys(["binary", "script", "was-a-file/inner"], (0, 0)),
        "link": (1, 1),
        **dict.fromkeys(["gone/file", "moved", "was-a-file"], (0, 1)),
        **dict.fromkeys(["changed", "arrived"], (1, 0)),
    }
    after = tree(project.root)
    assert project.cli("undo").returncode == 0 and tree(project.root) == before
    assert stat.S_IMODE((project.root / "gone").stat().st_mode) == 0o700
    assert project.cli("redo").returncode == 0 and tree(project.root) == after
    assert tree(project.root / ".git", with_git=True) == repository


def test_a_stopped_command_is_undone_too(project):
    project.write("a", "a\n")
    task = project.start(run("echo b > a; sleep 999"))
    wait_until(lambda: project.read("a") == b"b\n")
    assert "still running" in project.cli("undo").stderr
    task.stop()
    assert task.result()["files"] == [{"path": "a", "added": 1, "removed": 1}]
    assert project.cli("undo").returncode == 0 and project.read("a") == b"a\n"


def test_what_cannot_be_covered_is_named_and_never_deleted(project):
    project.write(".gitignore", "*.db\nbuild/\nold.txt\n")
    for path in ("local.db", "build/out", "old.txt", "only.db"):
        os.utime(project.write(path, "precious\n"), (10**9, 10**9))
    project.write("big", b"x" * 9 * 2**20)
    script = (
        "echo > local.db; rm -r build; echo >> big; mv only.db renamed; echo '*.db' > .gitignore"
    )
    project.run(run(script), run("true"))
    undone = project.cli("undo")
    named = [line.split()[2] for line in undone.stderr.splitlines()]
    assert named == ["big", "build", "only.db", "renamed", "local.db"]
    assert undone.stdout == "Undid .gitignore\n"
    assert project.read("old.txt") == project.read("renamed") == b"precious\n"


def test_a_crash_leaves_nested_repositories_as_they_were_and_is_owned_up_to(project):
    project.write("outer", "a\n")
    project.commit()
    project.write("nested/inner", "a\n")
    project.git("init", "-q", cwd=project.root / "nested")  # it has no commit
    project.run(run("echo b > nested/inner"))
    before = {path: entry for path, entry in tree(project.root, True).items() if ".git" in path}
    task = project.start(run("echo b > outer; sleep 999"), continue_latest=True)
    wait_until(lambda: project.read("outer") == b"b\n")
    crash(task.client)
    refused = project.cli("undo")
    assert refused.returncode == 2 and "interrupted command" in refused.stderr
    assert project.read("nested/inner") == b"b\n"
    assert project.cli("undo", "nested").returncode == 0 and project.read("nested/inner") == b"a\n"
    assert {p: entry for p, entry in tree(project.root, True).items() if ".git" in p} == before


def test_a_missing_copy_is_an_error_and_nothing_is_deleted(project):
    project.write("a", "the original\n")
    project.run(write("made", "x\n"), edit("a", "the original", "b"))
    in_store(project, "DELETE FROM blobs WHERE data = CAST('the original\n' AS BLOB)")
    after = tree(project.root)
    failed = project.cli("undo")
    assert failed.returncode == 1 and "copy of a is missing" in failed.stderr
    assert tree(project.root) == after


def test_in_a_monorepo_siblings_are_never_touched(project):
    project.write("mine/f", "a\n")
    project.write("sibling/f", "a\n")
    project.write(".gitignore", "*.log\n")
    project.commit()
    result = project.run(run("echo b | tee f x.log ../sibling/f"), cwd=project.root / "mine")
    assert [file["path"] for file in result["files"]] == ["f"]
    project.cli("undo", cwd=project.root / "mine")
    assert (project.read("mine/f"), project.read("sibling/f")) == (b"a\n", b"b\n")


def test_storage_grows_with_the_changes_is_capped_and_is_freed_with_the_chat(project):
    with open(project.root / "data.bin", "wb") as file:
        file.truncate(5 * 2**30)
    project.write("untouched", os.urandom(5 * 2**20))
    project.run(*(run(f"echo {n} >> small") for n in range(20)))
    assert in_store(project, "SELECT total(length(data)) FROM blobs")[0][0] < 2000
    project.configure("[undo]\nmax_megabytes = 5")
    for _ in range(8):
        chat = project.run(run("head -c 1000000 /dev/urandom > noise"), options=["--continue"])[
            "chat"
        ]
    assert in_store(project, "SELECT total(length(data)) FROM blobs")[0][0] <= 5 * 10**6
    assert project.cli("undo").returncode == 0
    assert project.cli("chats", "delete", chat).returncode == 0
    assert stored_bytes(project) < 1_000_000  # less than one copy of the noise


def test_copying_starts_while_the_model_thinks(project):
    project.write("untracked", "x" * 100_000)
    hold = threading.Event()
    task = project.start(Say("Thinking", hold=hold))
    descriptors = f"/proc/{task.client.status['pid']}/fd"

    def has_copies():
        links = (os.path.join(descriptors, name) for name in os.listdir(descriptors))
        return any("deleted" in os.path.realpath(link) for link in links)

    wait_until(has_copies)
    hold.set()
    assert task.result()["status"] == "done"


def test_undo_follows_a_renamed_folder(project):
    project.write("a", "a\n")
    project.run(edit("a", "a", "b"))
    old = project.root
    project.root = old.rename(old.with_name("renamed"))
    project.cli("chats", "--moved-from", str(old))
    assert project.cli("undo").returncode == 0
    assert project.read("a") == b"a\n" and not old.exists()


def random_step(chance):
    path, other = chance.sample(["a", "b", "d/c", "d/e/f", "with space"], 2)
    word, p, q = chance.choice(["x", "é", "x\ny"]), shlex.quote(path), shlex.quote(other)
    return chance.choice(
        [
            [edit(path, f"line {chance.randint(1, 40)}.", word)],
            [edit(path, f"line {chance.randint(1, 40)}.\n", "")],
            [call("read_file", path=path), write(path, word)],
            [run(f"printf '\\xff\\0' >> {p}; true")],
            [run(f"sed -i '{chance.randint(1, 40)}s/./_/' {p}")],
            [run(chance.choice([f"rm {p}", f"mv {p} {q}", f"chmod 700 {p}", "rm -r d"]))],
            [run(f"mv d old; mkdir -p d/e; echo new > d/e/f; cp -RP old/. d; echo {path} >> d/c")],
            [run(f"ln -sf {chance.choice(['a', 'b', 'nowhere'])} {p}")],
        ]
    )


@pytest.mark.parametrize("padding", [0, 300])  # a large tree is watched, a small one is read
def test_any_sequence_of_changes_is_undone_and_redone_to_the_byte(project, padding):
    client = project.connect()
    for number in range(padding):
        project.write(f"padding/{number}", "")
    for seed in range(25):
        chance = random.Random(seed)
        for path in set(project.root.iterdir()) - {project.root / "padding"}:
            shutil.rmtree(path) if stat.S_ISDIR(path.lstat().st_mode) else path.unlink()
        for path in ("a", "b", "d/c"):
            text = LINES.replace("\n", chance.choice(["\n", "\r\n"]))[: chance.choice([None, -1])]
            project.write(path, text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])))
        before, names = tree(project.root), everything(project)
        steps = [made for _ in range(chance.randint(1, 12)) for made in random_step(chance)]
        task = project.start([*steps, write("always", "x")], client=client)
        task.result()
        after = tree(project.root)
        for method, expected in [("undo", before), ("redo", after), ("undo", before)]:
            outcome = client.call(
                f"change/{method}", {"command_id": new_command_id(), "merge": True}
            )
            assert (seed, outcome["conflicts"], tree(project.root)) == (seed, [], expected)
        assert (seed, everything(project)) == (seed, names)


def test_hunks_are_kept_or_undone_while_the_agent_works_on(project, model):
    path = str(project.write("a", LINES))
    hold = threading.Event()
    edits = [edit("a", f"line {n}.", f"new {n}") for n in (2, 20, 38)]
    task = project.start(edits, Say("Next", [call("list_files")], hold=hold))
    task.wait_for("answer")
    project.write("a", b"mine\n" + project.read("a").replace(b"line 10.\n", b"mine\nmine\n"))

    def pending():
        return task.client.call("change/pending", {"path": path})["hunks"]

    first, second, _ = pending()
    assert [(hunk["line"], hunk["lines"]) for hunk in pending()] == [(3, 1), (22, 1), (40, 1)]
    task.mutate("change/keep", ids=[first["id"]])
    task.mutate("change/undo", task=second["task"], paths=[path], hunk_id=second["id"])
    assert [hunk["line"] for hunk in pending()] == [40]
    assert b"line 20." in project.read("a") and project.read("a").count(b"mine") == 3
    hold.set()
    task.result()
    *_, reply, result, note = model.requests[-1]["messages"]
    assert (reply["role"], result["role"]) == ("assistant", "tool") and "undid" in note["content"]
    wanted = {"chat": task.chat, "task": first["task"], "paths": [path]}
    [texts] = task.client.call("change/texts", wanted)["files"]
    assert texts["before"] == LINES and "new 20" in texts["after"]


def test_the_texts_of_large_files_come_a_few_at_a_time(project):
    task = project.start(run("for n in a b c; do yes $n | head -c 1500000 >$n; done"))
    wanted = {"chat": task.chat, "task": task.result()["task"]}
    paths = [str(project.root / name) for name in "cab"]
    files = task.client.call("change/texts", {**wanted, "paths": paths})["files"]
    assert [(file["path"], file["after"][0]) for file in files] == [
        (paths[0], "c"),
        (paths[1], "a"),
    ]


def test_of_two_commands_that_overlap_only_one_is_credited(project):
    project.write("a", "a\n")
    slow = project.start(run("touch ../begun; until [ -e ../go ]; do sleep 0.01; done"))
    wait_until((project.root.parent / "begun").exists)
    assert len(project.run(run("echo b >> a"))["files"]) == 1
    (project.root.parent / "go").touch()
    assert slow.result()["files"] == []


def test_a_file_that_either_of_two_commands_may_have_made_is_undone_only_on_request(project):
    def until(signal):
        return f"until [ -e ../{signal} ]; do sleep 0.01; done"

    project.write("make.sh", f"{until('second')}; echo first > theirs; touch ../made")
    first = project.start(run(f"touch ../begun; sh make.sh; {until('go')}"))
    wait_until((project.root.parent / "begun").exists)
    second = project.run(run(f"touch ../second; {until('made')}"))
    (project.root.parent / "go").touch()
    first.result()
    undone = project.cli("undo", "--chat", second["chat"])
    assert undone.returncode == 1 and "another chat" in undone.stderr
    assert project.read("theirs") == b"first\n"


def test_what_changed_during_a_slow_command_is_undone_only_on_request(project):
    project.write("named", "a\n")
    project.write("yours", "a\n")
    task = project.start(run("echo b > named; sleep 1.1; until [ -e ../go ]; do sleep 0.01; done"))
    wait_until(lambda: project.read("named") == b"b\n")
    project.write("yours", "mine\n")
    (project.root.parent / "go").touch()
    task.result()
    undone = project.cli("undo")
    assert undone.returncode == 1 and "may be yours" in undone.stderr
    assert (project.read("named"), project.read("yours")) == (b"a\n", b"mine\n")
    assert project.cli("undo", "yours").returncode == 0 and project.read("yours") == b"a\n"


def test_ignored_things_are_named_and_do_not_hold_up_undo(project):
    project.write(".gitignore", "data/\n*.db\n")
    os.utime(project.write("data/only.csv", "precious\n"), (10**9, 10**9))
    project.write("data/other", "")
    project.run(run("mv data/only.csv ."), write("made", "x"))
    project.run(run("rm data/other; touch new.db"), options=["--continue"])
    undone = project.cli("undo")
    assert undone.stdout == "Undid made\n" and project.read("only.csv") == b"precious\n"
    assert {line.split()[2] for line in undone.stderr.splitlines()} == {
        "only.csv",
        "data",
        "new.db",
    }


def test_a_rewind_that_fails_half_way_changes_nothing(project):
    project.write("a", "a\n")
    project.write("x", "x\n")
    project.run(edit("a", "a", "b"), run("rm x"))
    project.write("x/mine", "mine\n")
    before = tree(project.root)
    assert project.cli("undo", "--rewind").returncode == 1 and tree(project.root) == before


def test_empty_folders_come_back(project):
    for folder in ("app/logs/old", "spool", "swapped"):
        (project.root / folder).mkdir(parents=True)
    (project.root / "spool").chmod(0o700)
    project.write("app/main.py", "pass\n")
    project.write("emptied/last.txt", "last\n")

    def modes():
        return {path: path.lstat().st_mode for path in project.root.rglob("*")}

    before = modes()
    steps = ["rm -r app spool swapped emptied/last.txt; echo > swapped", "rmdir emptied"]
    result = project.run(*map(run, steps))
    assert "app/logs/old/" in [file["path"] for file in result["files"]]
    after = modes()

    assert project.cli("undo").returncode == 0 and modes() == before
    assert project.cli("redo").returncode == 0
    assert after.items() <= modes().items() and not (project.root / "spool").exists()
    assert not (project.root / "emptied").exists()


@pytest.mark.parametrize(
    "steps",
    [
        [run("mkdir -p new/deep old/inner")],
        [run("mkdir -p new/deep"), write("new/deep/file", "x")],
        [write("new/the-first", "x"), write("new/next", "x")],
        [write("new/file", "x"), run("rm new/file")],
        [run("mkdir brief"), run("rmdir brief"), write("old/file", "x")],
        [run("rmdir old"), write("old/file", "x")],
        [run("rm -r logs"), run("mkdir logs"), write("file", "x")],
        [run("mv old renamed")],
        [run("rm plain; mkdir -p plain/inner")],
    ],
)
def test_undo_leaves_the_folders_that_were_there_and_no_others(project, steps):
    project.write("plain", "x\n")
    for folder in ("old", "logs/__pycache__"):
        (project.root / folder).mkdir(parents=True)
    os.utime(project.root / "old", (10**9, 10**9))
    before = set(everything(project))
    project.run(*steps)
    after = everything(project)
    for _ in range(2):
        assert project.cli("undo").returncode == 0
        assert set(everything(project)) | {"logs/__pycache__"} == before
        assert "nothing to undo" in project.cli("undo").stderr
        assert project.cli("redo").returncode == 0 and everything(project) == after


def test_a_new_folder_stays_if_the_user_has_put_something_in_it(project):
    project.run(write("earlier", "x"))
    project.run(run("mkdir a b c d"), options=["--continue"])
    project.write("a/mine", "mine\n")
    (project.root / "b/mine").mkdir()
    assert project.cli("undo", "d").stdout == "Undid d/\n"
    assert project.cli("undo").stdout == "Undid c/\n"
    (project.root / "c").mkdir()
    assert project.cli("undo").stdout == "Undid earlier\n"
    assert everything(project) == ["a", "a/mine", "b", "b/mine", "c"]


def test_a_folder_that_cannot_be_made_again_is_a_conflict(project):
    project.run(run("mkdir new"))
    project.cli("undo")
    project.write("new", "mine\n")
    redone = project.cli("redo")
    assert redone.returncode == 1 and "Conflict: new/" in redone.stderr
    assert project.read("new") == b"mine\n"


def test_a_folder_that_may_be_the_users_stays(project):
    (project.root.parent / "outside/empty").mkdir(parents=True)
    os.utime(project.root.parent / "outside/empty", (10**9, 10**9))
    wait = "sleep 1.1; until [ -e ../go ]; do sleep 0.01; done"
    task = project.start(run("mv ../outside/empty ."), run(f"mkdir named; {wait}"))
    wait_until((project.root / "named").exists)
    (project.root / "yours").mkdir()
    project.write("../go", "")
    task.result()
    assert project.cli("undo").returncode == 0 and everything(project) == ["empty", "yours"]


def test_a_rewind_keeps_a_folder_that_one_task_removed_and_the_next_made_again(project):
    (project.root / "old").mkdir()
    first = project.start(run("rmdir old")).result()["task"]
    project.run(run("mkdir old new"), options=["--continue"])
    assert project.cli("undo", "--rewind", "--task", first).returncode == 0
    assert everything(project) == ["old"]
    assert project.cli("redo").returncode == 0 and everything(project) == ["new", "old"]
