"""Pausing, watching and taking over, and the views that oversee tasks."""

import re
import socket
import subprocess

import pytest
from playwright.sync_api import expect
from support.project import MODEL
from support.scripted_model import Say, call
from support.vscode_trees import Tree, trees

from handrail.protocol import PROTOCOL_VERSION
from handrail.rpc.client import Client

pytestmark = pytest.mark.e2e


def test_a_task_from_the_terminal_is_watched_taken_over_and_paused(
    chat, workspace, installed, hold
):
    write = call("write_file", path="taken.txt", content="x")
    workspace.model.play(Say("From afar", hold=hold), write)
    model = "openai-compatible:the-terminals"
    command = [installed, "run", "--model", model, "Begun in a terminal"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=workspace.root, env=workspace.env, **pipes) as terminal:
        try:
            chat.open_from_home("Begun in a terminal")
            expect(chat.transcript).to_contain_text("From afar")
            watching = chat.frame.get_by_role("region", name="Watching")
            expect(watching).to_contain_text("controlled from a terminal")
            for name in ("Stop", "Pause"):
                expect(chat.button(name)).to_have_count(0)
            chat.button("Take Control").click()
            expect(watching).to_have_count(0)
            chat.button("Pause").click()
            chat.result("Paused")
        finally:
            terminal.terminate()

    chat.button("Resume").click()
    expect(chat.approval).to_be_visible()
    assert workspace.model.requests[-1]["model"] == "the-terminals"
    chat.window.run_command("Handrail: Pause")
    chat.result("Paused", number=2)
    expect(chat.button("Approve")).to_have_count(0)
    chat.menu("Model").click()
    chat.frame.get_by_role("menuitemradio", name=re.compile("^scripted")).click()
    chat.window.run_command("Handrail: Resume")
    chat.answer("Approve", showing="taken.txt")
    chat.result(number=3)
    assert workspace.model.requests[-1]["model"] == "scripted"
    chat.pick("Model", "Default")


def test_the_view_only_watches_once_another_client_takes_over(chat, window, workspace):
    workspace.model.play(call("run", command="touch handed.txt"))
    chat.send("Hand me over")
    expect(chat.button("Approve")).to_be_visible()
    other = Client.attach(str(workspace.root), workspace.env)
    (listed,) = other.call("chat/list", {"query": "Hand me over"})["chats"]
    other.call("control/take", {"command_id": "hand-over", "chat": listed["id"]})
    expect(chat.approval).to_contain_text("Take control to answer.")
    expect(chat.button("Approve")).to_have_count(0)
    expect(chat.button("Stop")).to_have_count(0)

    window.reload()
    chat.open()
    expect(chat.approval).to_contain_text("Take control to answer.")
    chat.box.fill("Me too")
    chat.box.press("Enter")
    expect(chat.frame.get_by_text("Take control to send.")).to_be_visible()
    chat.button("Take Control").click()
    expect(chat.button("Approve")).to_be_visible()
    assert not (workspace.root / "handed.txt").exists()
    chat.answer("Approve", showing="handed.txt")
    chat.result()
    assert (workspace.root / "handed.txt").exists()
    other.close()


def test_an_interrupted_command_shows_its_id_and_evidence(chat, window, workspace):
    workspace.model.play(call("run", command="echo begun; sleep 600"))
    chat.send()
    chat.answer("Approve", showing="sleep 600")
    expect(chat.frame.get_by_role("group", name="Output")).to_contain_text("begun")
    chat.button("Stop").click()
    chat.result("Stopped")
    chat.unfold("interrupted, may have had effects · e")
    button = chat.frame.get_by_role("button", name="Open Evidence")
    button.click()
    expect(window.editor).to_contain_text(f"{button.inner_text().split()[-1]} Run echo begun")
    window.editor.click()
    window.page.keyboard.type("x")
    expect(window.page.get_by_text("Cannot edit in read-only editor").first).to_be_visible()
    window.close_editors()


def test_the_tasks_view_shows_a_family_its_question_and_pages_of_steps(chat, window, workspace):
    for number in range(55):
        workspace.write(f"paged/{number}.txt", f"content{number}")
    workspace.model.play(
        [call("read_file", path=f"paged/{number}.txt") for number in range(55)],
        call("subagents", tasks=[{"objective": "Count the pages"}]),
        "There are 55.",
        Say("One doubt remains.", [call("ask_user", question="Keep them?", choices=["Keep"])]),
    )
    chat.send("Oversee $(bug) me")
    expect(chat.button("Keep")).to_be_visible()
    chat.go_home()
    with trees(window) as (tasks, place):
        expect(place.row("Controlled by this window: Oversee")).to_be_visible()
        for fact in (
            f"Root: {workspace.root}",
            f"Host: {socket.gethostname()}",
            f"Protocol: {PROTOCOL_VERSION}",
            "Engine: build ",
            "Engine path: .*with space",
            "Editor trust: Trusted",
            "Engine trust: Trusted",
        ):
            expect(place.row(fact)).to_be_visible()

        expect(tasks.row("Oversee")).to_contain_text("Oversee $(bug) me")
        tasks.select(f"Oversee .* me: Waiting for you · cost unknown · {MODEL}")
        for fact in ("Commentary: One doubt remains.", "Cost: unknown", "Count the pages: Done"):
            expect(tasks.row(fact)).to_be_visible()
        tasks.select("Question: Keep them")
        chat.button("Keep").click()
        expect(tasks.row("Oversee .* me: Done")).to_be_visible()
        expect(place.row("Control: No task is running")).to_be_visible()

        tasks.select("Steps")
        expect(tasks.row("Read paged/7.txt")).to_be_visible()
        expect(tasks.row("Read paged/0.txt")).to_have_count(0)
        tasks.select("Show earlier steps")
        expect(tasks.row("Show the latest steps")).to_be_visible()
        tasks.select("Read paged/0.txt")
        expect(window.editor).to_contain_text("content0")
        window.run_command("View: Toggle Maximized Panel")  # the document took the panel's place
    window.close_editors()


def test_show_workspace_opens_its_view(chat, window, workspace):
    panel = window.page.locator(".part.panel")
    if panel.is_visible():
        window.run_command("View: Toggle Panel Visibility")
    expect(panel).to_be_hidden()
    window.run_command("Handrail: Show Workspace")
    try:
        place = Tree(window, "Workspace")
        expect(place.rows).to_be_focused()  # the Tasks view opens beside it
        place.rows.press("Home")
        expect(place.row(f"Root: {workspace.root}")).to_be_visible()
    finally:
        window.run_command("View: Toggle Panel Visibility")
        expect(panel).to_be_hidden()


def test_the_views_name_missing_evidence_and_restart_no_engine_unasked(chat, window, workspace):
    workspace.model.play(call("run", command="touch never.txt"))
    chat.send("Lose the evidence")
    expect(chat.approval).to_be_visible()
    chat.button("Pause").click()
    chat.result("Paused")
    with trees(window) as (tasks, place):
        tasks.select("Lose the evidence: Paused")
        expect(tasks.row("Objective: Lose the evidence")).to_be_visible()
        tasks.select("Steps")
        expect(tasks.row("Run touch never.txt: .*evidence unavailable")).to_be_visible()
        Client.attach(str(workspace.root), workspace.env).stop_engine()
        expect(place.row("Not connected")).to_be_visible()
        tasks.select("Not connected")
        expect(place.row("Root")).to_be_visible()
