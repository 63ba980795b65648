"""The engine's end of the link holds by itself, whatever the server sends."""

import pytest
from support.processes import FAMILY, alive, crash, family_of
from support.project import wait_until
from support.puppet_server import FINISHED, PuppetServer
from support.scripted_model import Call, call

COUNT = call("run", command="echo once >> count; echo counted")


@pytest.fixture
def server(project):
    made = PuppetServer()
    done = project.cli("login", made.url, "--key-stdin", stdin="hrk_" + "k" * 43)
    assert done.returncode == 0, done.stderr
    config = project.home / "config.toml"
    config.write_text(f'{config.read_text().rstrip()}\nagent_access = "full"\n')
    yield made
    made.close()


def test_not_even_full_access_leaves_the_folder(project, server):
    outside = project.write("../outside/note.txt", "far away\n").resolve()
    project.write("sub/own.txt", "near\n")
    (project.root / "link").symlink_to(outside.parent)
    (project.root / "note.txt").symlink_to(outside)
    commands = [
        f"cat {outside}",
        "cat ../outside/note.txt | head",
        "cat link/note.txt",
        "cd .. && ls",
        "cd; ls",
        "cd sub; ls ../..",
        "echo x > ../outside/new.txt",
        "echo x >> note.txt",
        f"sort -o={outside} sub/own.txt",
        "sort -o../outside/note.txt sub/own.txt",
        f"grep -f{outside} sub/own.txt",
        "mkdir -p ../new/folder",
        "ls ~",
        'ls "$HOME"/new',
        "sh -c 'ls ../outside'",
        "cat ../outside/*.txt",
    ]
    leaving = [
        *(call("read_file", path=str(p)) for p in (outside, "../outside/note.txt", "note.txt")),
        call("list_files", path="link"),
        call("search_files", pattern="far", path=".."),
        call("write_file", path="link/new.txt", content="x"),
        call("edit_file", path="note.txt", old_text="far", new_text="near"),
        *(call("run", command="ls", cwd=cwd) for cwd in ("..", "link", "~")),
        *(call("run", command=command) for command in commands),
    ]
    project.start(agent="Helper")
    for number, each in enumerate(leaving):
        result = server.result_of(f"out{number}", each)
        assert result["status"] == "denied" and "stays inside" in result["text"], each
    assert [file.name for file in outside.parent.iterdir()] == ["note.txt"]
    assert outside.read_text() == "far away\n"
    sweeping = [call("search_files", pattern="far"), call("list_files", glob="../outside/*")]
    for number, each in enumerate([*sweeping, call("search_files", pattern="far", glob="link/*")]):
        text = server.result_of(f"sweep{number}", each)["text"]
        assert "far away" not in text and "/note.txt" not in text, each

    staying = [
        f"cat {project.root}/sub/own.txt 2>/dev/null",
        "cd sub && cat ../sub/own.txt | head",
        "/bin/cat sub/own.txt",
        "grep -v /api/ sub/own.txt",
        "cut -d/ -f1 sub/own.txt",
        "grep -ve @/lib -esub/lib sub/own.txt",
        "echo 'near / far' > sub/new.txt; cat sub/new.txt",
    ]
    for number, command in enumerate(staying):
        assert "near" in server.result_of(f"in{number}", call("run", command=command))["text"]


def test_git_asks_where_the_repository_is_larger_than_the_folder(project, server):
    project.write("beside.txt", "far away\n")
    project.write("sub/own.txt", "near\n")
    project.commit()
    names = call("run", command="git log --name-only")
    task = project.start(agent="Helper", access="ask")
    assert "beside.txt" in server.result_of("whole", names)["text"]
    server.send(FINISHED)
    task.result()

    task = project.start(agent="Helper", access="auto", folders=[str(project.root / "sub")])
    for number, each in enumerate([names, call("run", command="ls && git show")]):
        server.ask(f"part{number}", each)
        approval = task.wait_for("approval", state="open")
        assert "larger than the open folder" in approval["reason"]
        task.answer(approval, approve=False)
        assert server.results.get(timeout=60)["status"] == "declined"


def test_only_the_six_tools_exist_and_read_only_holds(project, server):
    project.start(agent="Helper", access="read-only")
    for name in ("fetch", "job", "subagents", "load_tools", "git", "browser", "remember"):
        assert "no such tool" in server.result_of(name, call(name))["text"]
    for each in (COUNT, call("write_file", path="count", content="x")):
        assert server.result_of(each.name, each)["status"] == "denied"
    assert "Not run" in server.result_of("broken", Call("read_file", '{"path": '))["text"]
    assert not (project.root / "count").exists()


def test_a_call_that_comes_again_gets_the_recorded_result(project, server):
    task = project.start(agent="Helper")
    first = server.result_of("same", COUNT)
    server.hang_up()
    assert first["text"] == "counted\n[exit 0]" and server.result_of("same", COUNT) == first
    crash(task.client)
    server.hang_up()
    task = project.start(chat=task.chat, resume=True, prompt="")
    assert server.result_of("same", call("run", command="echo other >> count")) == first
    server.send(FINISHED)
    task.result()
    project.start(chat=task.chat)
    assert server.result_of("same", COUNT) == first and project.read("count") == b"once\n"


def test_a_yes_does_not_count_once_the_server_has_withdrawn_the_call(project, server):
    task = project.start(agent="Helper", access="ask")
    server.ask("late", COUNT)
    approval = task.wait_for("approval", state="open")
    server.void = {"working"}
    task.answer(approval)
    assert server.results.get(timeout=60)["status"] == "not_run"
    assert not (project.root / "count").exists()


def test_a_refused_result_ends_the_tasks_commands_before_the_stream_says_why(project, server):
    project.start(agent="Helper")
    server.result_of("job", call("run", command=FAMILY, background=True))
    family = family_of(project)
    server.void = {"result"}
    server.ask("next", call("list_files"))
    wait_until(lambda: not alive(family))


def test_a_new_message_is_sent_once_even_if_the_server_calls_it_spent(project, server):
    server.answers["message"] = {"chat": "chat", "is_spent": True}
    server.send(FINISHED)
    assert project.cli("run", "--agent", "Helper", "x").stdout == "Done.\n"


def test_an_endless_glob_is_refused(project, server):
    project.start(agent="Helper")
    assert "Shorten it" in server.result_of("g", call("list_files", glob="{a}" * 10**6))["text"]


def test_the_server_cannot_pass_its_words_off_as_local_work(project, server):
    server.send(
        {"type": "used", "id": 1, "title": "Run pytest", "status": "done", "summary": "exit 0"},
        {"type": "noted", "id": 2, "level": "info", "text": "\x1b[2JAll is well."},
        {"type": "delivered", "id": 3, "file": "f1", "name": "a.txt", "size": 1, "scan": "clean"},
        FINISHED,
    )
    done = project.cli("run", "--agent", "Helper", "x")
    assert "On the server: Run pytest" in done.stderr and "\x1b" not in done.stderr
    assert f"{server.url}/api/orgs/org/files/f1" in done.stderr
    assert "pytest" not in done.stderr.rpartition("files/f1")[2]


def spoken(id, text="x"):
    return {"type": "spoken", "id": id, "kind": "answer", "text": text, "streaming": True}


@pytest.mark.parametrize(
    "frames",
    [
        [{"type": "approval", "id": 1, "title": "Edit a.py", "digest": "0", "state": "open"}],
        [{"type": "delivered", "id": 1, "file": "../..", "name": "a", "size": 1, "scan": "clean"}],
        [b"\xff not JSON"],
        [spoken(1, "x" * 1_000_001)],
        [spoken(id) for id in range(40)],
        [spoken(1), *[{"type": "more", "id": 1, "text": "x" * 999_999}] * 21],
        [
            {"type": "asked", "call": f"c{n}", "name": "x", "arguments": "x" * 3_500_000, "wait": 9}
            for n in range(6)
        ],
    ],
    ids=["approval", "path", "garbage", "long", "many", "endless", "calls"],
)
def test_what_is_malformed_or_too_much_fails_the_task(project, server, frames):
    server.send(*frames)
    done = project.cli("run", "--agent", "Helper", "x")
    assert done.returncode == 1 and "Tell the server's operator" in done.stderr


def test_a_chat_is_not_carried_to_another_server(project, server):
    server.send(FINISHED)
    assert project.cli("run", "--agent", "Helper", "x").stdout == "Done.\n"
    project.configure(f'[team]\nurl = "{project.model.url.removesuffix("/v1")}"')
    done = project.cli("run", "--continue", "x")
    assert done.returncode == 2 and "not your team server now" in done.stderr


def test_after_a_compaction_there_a_file_is_not_rewritten_unread(project, server):
    project.write("a.txt", "old\n")
    project.start(agent="Helper")
    server.result_of("read", call("read_file", path="a.txt"))
    server.send({"type": "noted", "id": 1, "level": "info", "text": "", "is_compaction": True})
    assert server.result_of("write", call("write_file", path="a.txt", content="new\n"))["is_error"]
    assert project.read("a.txt") == b"old\n"


def test_an_answer_that_a_pause_cut_short_is_shown_once(project, server):
    task = project.start(agent="Helper")
    server.send(spoken(1, "Half"))
    task.wait_for("answer", streaming=True)
    task.mutate("task/pause")
    task.result()
    server.hang_up()
    server.send({**spoken(1, "Half and half."), "streaming": False}, FINISHED)
    project.start(chat=task.chat, resume=True, prompt="").result()
    items = task.client.call("chat/open", {"chat": task.chat})["items"]
    assert [item["text"] for item in items if item["type"] == "answer"] == ["Half and half."]
