"""What the view shows and keeps when a task moves on, or changes hands, under the user."""

import pytest
from cli.screen import QUESTION, Screen
from playwright.sync_api import expect
from support.scripted_model import Say, call

from handrail.rpc.client import Client

pytestmark = pytest.mark.e2e


def test_a_terminal_takes_over_a_task_of_the_view(chat, window, workspace):
    workspace.model.play(call("run", command="touch by-terminal.txt"), "Made from afar.")
    chat.send("Go to the terminal")
    expect(chat.button("Approve")).to_be_visible()
    chat.box.fill("Then this")
    chat.box.press("Enter")
    expect(chat.button("Remove Then this")).to_be_visible()

    with Screen(workspace, "tasks", "take") as terminal:
        terminal.wait_for(QUESTION)
        watching = chat.frame.get_by_role("region", name="Watching")
        expect(watching).to_contain_text("controlled from a terminal")
        for name in ("Approve", "Pause", "Stop", "Steer Instead", "Remove Then this"):
            expect(chat.button(name)).to_have_count(0)
        window.run_command("Handrail: Pause")
        expect(chat.problem).to_contain_text("Another client controls this chat")
        terminal.type("y\r")
        terminal.wait_for("Made from afar.")
        chat.result(number=2)
    expect(watching).to_have_count(0)
    assert (workspace.root / "by-terminal.txt").exists()


def test_a_task_whose_access_is_not_the_menus_says_so(chat, workspace):
    other = Client.attach(str(workspace.root), workspace.env)
    ask = call("ask_user", question="Go on?", choices=["Yes"])
    workspace.start(ask, client=other, prompt="Begun with more", access="auto").wait_for("question")
    chat.open_from_home("Begun with more")
    chat.button("Take Control").click()
    expect(chat.button("Yes")).to_be_visible()
    other.close()
    expect(chat.menu("Access")).to_have_text("Ask for approval")
    note = chat.frame.get_by_text("This task runs with")
    expect(note).to_contain_text("Approve for me")
    chat.button("Yes").click()
    chat.result()
    expect(note).to_have_count(0)


def test_a_follow_up_shows_the_full_access_that_it_will_have(chat, workspace, hold):
    workspace.model.play(Say("Busy", hold=hold), call("ask_user", question="Go on?"))
    chat.send()
    expect(chat.transcript).to_contain_text("Busy")
    chat.pick("Access", "Full access")
    chat.confirm("Allow")
    expect(chat.menu("Access")).to_have_text("Full access")
    chat.box.fill("With more")
    chat.box.press("Enter")
    expect(chat.menu("Access")).to_have_text("Ask for approval")
    waiting = chat.frame.get_by_role("list", name="Follow-ups")
    expect(waiting).to_contain_text("After this task · Full access")
    hold.set()
    expect(chat.button("Answer")).to_be_visible()
    expect(chat.frame.get_by_text("This task runs with")).to_contain_text("Full access")
    chat.button("Stop").click()
    chat.result("Stopped", number=2)


def test_words_outlive_the_field_that_they_were_typed_in(chat, window, workspace, hold):
    workspace.model.play(Say("Busy", hold=hold), call("ask_user", question="Its name?"))
    chat.send()
    expect(chat.transcript).to_contain_text("Busy")
    chat.box.fill("Next")
    chat.box.press("Enter")
    field = chat.frame.get_by_role("textbox", name="Follow-up")
    for text, key in (("Given up", "Escape"), ("Saved", "Enter")):
        chat.button("Edit Next").click()
        field.fill(text)
        field.press(key)
    chat.button("Edit Saved").click()
    field.fill("Half an edit")
    hold.set()
    expect(chat.box).to_have_value("Half an edit")

    chat.frame.get_by_role("textbox", name="Your answer").fill("Half an answer")
    chat.button("Pause").click()
    chat.result("Paused", number=2)
    expect(chat.box).to_have_value("Half an edit\nHalf an answer")


def test_half_an_answer_outlives_a_reload(chat, window, workspace):
    workspace.model.play(call("ask_user", question="Its colour?"))
    chat.send()
    chat.frame.get_by_role("textbox", name="Your answer").fill("Half a colour")
    client = workspace.connect()
    latest = {"chat": client.call("chat/list", {})["chats"][0]["id"]}
    window.wait_for(lambda: client.call("unsent/read", latest)["text"], "the words to be saved")
    window.reload()
    expect(chat.box).to_have_value("Half a colour")
