"""`handrail inspect` leads on by commands that can be copied, and changes only with consent."""

import json
import subprocess
from typing import get_args

import pytest
from cli.screen import Screen
from support.inspecting import data, follow, page
from support.project import HANDRAIL
from support.scripted_model import call

from handrail.protocol.inspectors import Inspector


def chats(project):
    return [chat["id"] for chat in data(page(project, "history"))]


def test_all_nine_are_listed_and_open_in_an_empty_workspace(project):
    listed = json.loads(project.cli("inspect", "--json").stdout)["inspectors"]
    assert tuple(listed) == get_args(Inspector)
    for name in listed:
        done = project.cli("inspect", name)
        assert done.returncode == 0 and name in done.stdout.lower(), done.stderr


def test_the_printed_commands_lead_from_a_search_to_the_evidence(project):
    for number in (1, 2):
        project.start(prompt=f"It's $HOME -x number {number}").result()
    first = project.cli("inspect", "history", "--search=-x it's $HOME", "--limit", "1").stdout
    second = follow(project, first, "Next page")
    assert "number 2" in first and "number 1" in second and "Next page" not in second
    sent = follow(project, follow(project, second, "Open"), "All that was sent")
    assert "<environment>" in sent and "number 1" in sent


def test_text_cannot_act_on_the_terminal(project):
    nasty = "a\x1b[2Jb\u202ec"
    project.write("nasty.txt", nasty)
    chat = project.start(call("read_file", path="nasty.txt"), prompt=nasty).result()["chat"]
    for subject in ([], [chat], [f"{chat}:2"]):
        shown = project.cli("inspect", "evidence", *subject).stdout
        assert "a\\x1b[2Jb\\u202ec" in shown and "\x1b" not in shown


def test_without_a_terminal_a_change_is_previewed_and_applied_by_its_digest(project):
    kept, purged = (project.start().result()["chat"] for _ in range(2))
    preview = project.cli("inspect", "pruning", "--do", "purge", f"chats={purged}").stdout
    assert "cannot be undone" in preview and chats(project) == [purged, kept]
    digest = preview.split()[-1]
    other = project.cli("inspect", "pruning", "--do", "purge", f"chats={kept}", "--digest", digest)
    assert other.returncode == 1 and "out of date" in other.stderr
    assert "Purged" in follow(project, preview, "To apply")
    assert chats(project) == [kept]


def test_a_value_with_any_characters_survives_the_shell(project):
    text = "Use 'tabs', $(not) spaces\tü\nat all"
    preview = project.cli("inspect", "memory", "--do", "add", f"text={text}").stdout
    line = preview.splitlines()[-1].replace("handrail", f"'{HANDRAIL}'", 1)
    subprocess.run(["bash", "-c", line], cwd=project.root, env=project.env, check=True)
    assert data(page(project, "memory"))[0]["text"].split() == text.split()


@pytest.mark.parametrize(("answer", "left"), [("", 1), ("y", 0)])
def test_on_a_terminal_it_asks_and_the_default_is_no(project, answer, left):
    chat = project.start().result()["chat"]
    with Screen(project, "inspect", "pruning", "--do", "purge", f"chats={chat}") as screen:
        screen.wait_for("Apply?")
        screen.type(f"{answer}\r")
        assert screen.exit_status() == left
    assert len(chats(project)) == left


def test_an_observer_is_told_why_it_cannot_apply(project):
    chat = project.start().result()["chat"]
    task = project.start(call("run", command="touch a"), access="ask")
    task.wait_for("approval", state="open")
    arguments = ("inspect", "pruning", "--do", "purge", f"chats={chat}", "--json")
    assert "observing" in json.loads(project.cli(*arguments).stdout)["blocked"]
    done = project.cli(*arguments, "--yes")
    assert done.returncode == 1 and "observing" in done.stderr and chat in chats(project)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("histroy", "invalid choice"),
        ("history a b", "one subject"),
        ("history --yes", "go with --do"),
        ("history --limit 201", "at most 200"),
        ("cost days --search x", "cannot be searched"),
        ("cost --do erase", "only shows things"),
        ("pruning --do purge everything", "NAME=VALUE"),
    ],
)
def test_bad_usage_names_its_cause(project, arguments, cause):
    done = project.cli("inspect", *arguments.split())
    assert done.returncode == 2 and cause in done.stderr


def test_a_path_counts_from_the_current_folder(project):
    inner = project.write("inner/f", "f").parent
    project.commit()
    creation = ("inspect", "publication", "--do", "create", "folder=vault", "key_file=")
    follow(project, project.cli(*creation, cwd=inner).stdout, "To apply")
    (archive,) = (inner / "vault").iterdir()
    check = ("inspect", "publication", "--do", "verify", f"archive=vault/{archive.name}", "--yes")
    assert project.cli(*check, cwd=inner).returncode == 0
