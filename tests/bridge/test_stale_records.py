"""Records that have outlived their windows."""

import json
import os
import socket
import subprocess

import pytest


@pytest.fixture
def silent():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


def test_a_dead_window_is_pruned_and_makes_nothing_ambiguous(editor, project, open_window):
    dead, live = open_window(project.root), open_window(project.root)
    dead.close()
    assert editor.value("info") == live.id
    assert list(editor.registry.iterdir()) == [live.file]
    live.close()
    assert editor.error("info", "--all")["code"] == "no-window"
    assert not list(editor.registry.iterdir())


def test_whoever_has_the_port_now_gets_neither_token_nor_code(editor, window):
    window.register(token="a" * 64, pid=os.getpid())
    assert editor.error("eval", "--code", "private()")["code"] == "no-window"
    (heard,) = window.heard
    assert "a" * 64 not in heard and "private" not in heard
    assert not window.file.exists()


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({}, "no-window"),
        ({"pid": os.getpid(), "startedAt": 1000}, "no-window"),  # a later process has the number
        ({"pid": os.getpid()}, "window-unresponsive"),
    ],
)
def test_a_silent_port_is_pruned_only_if_the_process_is_gone(editor, window, silent, fields, code):
    window.register(port=silent.getsockname()[1], **fields)
    assert editor.error("eval", "--code", "private()", "--timeout", "1")["code"] == code
    assert window.file.exists() == (code == "window-unresponsive")
    with silent.accept()[0] as connection:
        heard = connection.makefile().read()
    assert window.token not in heard and "private" not in heard


def test_a_terminal_waits_for_its_reloading_window(editor, project, open_window):
    old, other = open_window(terminals=[os.getpid()]), open_window(project.root)
    old.close()
    error = editor.error("info", "--timeout", "1")
    assert "still reloading" in error["message"]
    command = [editor.program, "editor", "info"]
    with subprocess.Popen(command, env=project.env, stdout=subprocess.PIPE, text=True) as waiting:
        new = open_window(terminals=[os.getpid()])
        assert waiting.stdout.read() == f"{new.id}\n"
    assert not other.heard


def test_a_window_that_closed_long_ago_is_forgotten(editor, project, open_window):
    old, other = open_window(terminals=[os.getpid()]), open_window(project.root)
    closed = old.file.rename(old.file.with_suffix(".closed"))
    os.utime(closed, (0, 0))
    assert editor.value("info") == other.id
    assert not closed.exists()


def test_damaged_records_are_passed_over(editor, window):
    broken = [b"", b"[]", b"\xff", json.dumps(window.record | {"token": "a\r\nb"}).encode()]
    for number, content in enumerate(broken):
        (editor.registry / f"{number}.json").write_bytes(content)
    assert editor.value("info") == window.id


def test_folders_match_through_links_and_not_by_prefix(editor, open_window, tmp_path):
    for name in ("app/src", "app2"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "app")
    linked, longer = open_window(tmp_path / "link"), open_window(tmp_path / "app2")
    assert editor.value("info", cwd=tmp_path / "app/src") == linked.id
    assert editor.value("info", cwd=tmp_path / "app2") == longer.id
    outer = open_window(tmp_path, workspaceFile=str(tmp_path / "all.code-workspace"))
    assert editor.error("info", cwd=tmp_path / "app2")["code"] == "ambiguous-window"
    assert editor.value("info", "--workspace", tmp_path / "app2") == longer.id
    assert editor.value("info", "--workspace", tmp_path / "all.code-workspace") == outer.id
