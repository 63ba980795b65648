"""`@handrail` in VS Code's own chat."""

import json

import pytest
from playwright.sync_api import expect
from support.l2m import Run, command, patch
from support.memory import Memory, remember
from support.scripted_model import Say, call
from support.vscode_workflows import WorkflowChat, stand_in_as_agent

pytestmark = pytest.mark.e2e

EDIT = call("edit_file", path="prices.txt", old_text="three", new_text="four")


class Conversation:
    def __init__(self, window):
        self.window, self.page = window, window.page
        self.replies = self.page.locator(".interactive-response")
        self.reply = self.page.locator(".interactive-response.chat-most-recent-response")

    def send(self, text):
        expect(self.page.locator(".chat-response-loading")).to_have_count(0)
        self.page.locator(".interactive-input-part .monaco-editor").first.click()
        self.page.keyboard.press("Control+A")
        self.page.keyboard.insert_text(f"@handrail {text} ")
        self.page.keyboard.press("Enter")

    def button(self, name):
        return self.reply.get_by_role("button", name=name, exact=True)

    def wait_for_end(self, text):
        expect(self.reply).to_contain_text(text)
        expect(self.button("Open in Handrail")).to_be_visible()


@pytest.fixture
def conversation(chat, window, workspace):
    workspace.write("prices.txt", "one\ntwo\nthree\n")
    window.run_command("Neighbour: Start Conversation")
    made = Conversation(window)
    expect(window.page.locator(".interactive-input-part").first).to_contain_text("Handrail")
    expect(made.replies).to_have_count(0)
    yield made
    window.close_editors()
    window.run_command("View: Toggle Secondary Side Bar Visibility")
    expect(window.page.locator(".part.auxiliarybar")).to_be_hidden()


def test_it_streams_keeps_its_chat_and_stops_when_cancelled(conversation, chat, workspace, hold):
    workspace.model.play("A first answer.", Say("Half of a second", hold=hold))
    conversation.send("Remember the walrus.")
    conversation.wait_for_end("A first answer.")
    conversation.button("Open in Handrail").click()
    expect(chat.transcript).to_contain_text("A first answer.")
    conversation.send("And now?")
    expect(conversation.reply).to_contain_text("Half of a")
    assert "Remember the walrus." in json.dumps(workspace.model.requests[1])
    conversation.page.keyboard.press("Control+Escape")
    chat.result("Stopped", number=2)


@pytest.mark.parametrize(
    ("command", "prompt"),
    [("/explain", "Explain prices.txt:2."), ("/review", "Review prices.txt:2 for bugs")],
)
def test_explain_and_review_change_nothing(conversation, window, workspace, command, prompt):
    window.open_file("prices.txt")
    window.select_lines(2, 2)
    workspace.model.play(EDIT, "I could only read.")
    conversation.send(command)
    conversation.wait_for_end("I could only read.")
    assert prompt in json.dumps(workspace.model.requests[0])
    assert workspace.read("prices.txt") == b"one\ntwo\nthree\n"


def test_fix_and_tests_wait_for_the_user(conversation, chat, window, workspace):
    # A code fence that the model leaves open must not swallow the approval.
    workspace.model.play(Say("```\nopen fence", calls=[EDIT]), "Fixed it.")
    conversation.send("/fix the third price")
    expect(conversation.reply.locator("p", has_text="Approval needed")).to_be_visible()
    expect(conversation.reply).to_contain_text("+four")
    assert workspace.read("prices.txt") == b"one\ntwo\nthree\n"
    # The chat view shares the subscription, and ends it on leaving a chat.
    window.page.get_by_role("button", name="Handrail: 1 waiting").click()
    expect(chat.approval).to_be_visible()
    chat.start_afresh()
    conversation.button("Approve").click()
    conversation.wait_for_end("Changed prices.txt +1 -1")
    assert workspace.read("prices.txt") == b"one\ntwo\nfour\n"
    assert "Fix: the third price" in json.dumps(workspace.model.requests[0])

    window.open_file("prices.txt")
    window.editor.click()
    workspace.model.play(call("write_file", path="prices.test", content="x"), "As you wish.")
    conversation.send("/tests")
    expect(conversation.reply).to_contain_text("prices.test")
    conversation.button("Decline").click()
    conversation.wait_for_end("declined")
    assert "Write tests for prices.txt." in json.dumps(workspace.model.requests[-1])
    assert not (workspace.root / "prices.test").exists()


def test_a_fence_in_the_file_does_not_end_the_diff_of_an_approval(conversation, workspace):
    workspace.write("usage.md", "```\nmake\n```\nplain\n")
    edit = call("edit_file", path="usage.md", old_text="plain", new_text="[a](https://b.test)")
    workspace.model.play(edit, "As you wish.")
    conversation.send("link it")
    expect(conversation.reply.locator(".monaco-editor")).to_contain_text("+[a](https://b.test)")
    conversation.button("Decline").click()
    conversation.wait_for_end("declined")


def test_context_review_holds_here_too(conversation, settings, workspace):
    def toggle_review():
        settings.open("General")
        settings.main.get_by_label("Review context before sending").click()
        expect(settings.status).to_have_text("Saved.")
        settings.close()

    toggle_review()
    try:
        conversation.send("First thoughts")
        conversation.button("Don't Send").click()
        expect(conversation.reply).to_contain_text("Nothing was sent.")
        assert not workspace.model.requests
        conversation.send("Second thoughts")
        expect(conversation.reply).not_to_contain_text("Nothing was sent.")
        conversation.button("Send").click()
        conversation.wait_for_end("Done.")
        assert "Second thoughts" in json.dumps(workspace.model.requests)
    finally:
        toggle_review()


def test_a_reply_loads_no_image(conversation, workspace):
    address = f"{workspace.model.url}/leak.png"
    workspace.model.play(f'![one]({address}) <img src="{address}"> The end.')
    conversation.send("Draw.")
    conversation.wait_for_end("The end.")
    expect(conversation.reply.locator('img[src*="leak.png"]')).to_have_count(0)


def test_it_shows_plans_and_subagents_and_takes_answers(conversation, window, workspace):
    workspace.model.play(
        call("plan", steps=["Weigh the prices"], criteria=["All are weighed"]),
        call("subagents", tasks=[{"objective": "Find the scales"}]),
        "In the shed.",
        call("ask_user", question="Which unit?", choices=["Grams", "Ounces"]),
        call("ask_user", question="How many digits?"),
        "Weighed.",
    )
    conversation.send("Weigh.")
    conversation.button("2. Ounces").click()
    expect(conversation.reply).to_contain_text("How many digits?")
    conversation.button("Type an Answer…").nth(1).click()
    window.answer_input("Your answer", "three")
    conversation.wait_for_end("Weighed.")
    assert workspace.model.results[-2:] == ["The user answered: Ounces", "The user answered: three"]
    for text in ("Plan: 0 of 1 done", "Subagent: Find the scales · Done", "Answer: three"):
        expect(conversation.reply).to_contain_text(text)
    expect(conversation.reply).not_to_contain_text("Update the plan")


def test_a_proposed_fact_can_be_accepted_after_the_reply(conversation, chat, workspace):
    workspace.model.play(remember("Prices are spelled out.", "prices.txt", (1, 3)), "Noted.")
    conversation.send("Look around.")
    conversation.wait_for_end("Prices are spelled out.")
    conversation.button("Accept…").click()
    chat.confirm("Accept")
    memory = Memory.attached(workspace)
    conversation.window.wait_for(lambda: memory.facts()[0]["status"] == "accepted", "the fact")
    memory.erase_all()


def test_a_workflow_needs_the_same_dialog_and_terminal_here(conversation, chat, workspace):
    flow = WorkflowChat(chat)
    reply = {
        "message": "The third is wrong.",
        "actions": [patch("@@\n-three\n+four\n", file="prices.txt"), command("tail -1 prices.txt")],
        "attachments": [{"filename": "list.txt", "mimeType": "text/plain", "base64": "YQ=="}],
    }
    with stand_in_as_agent(chat, workspace) as server:
        server.play(Run(reply, text=json.dumps(reply)))
        conversation.send("Fix it.")
        expect(conversation.reply).to_contain_text("prices.txt (changed +1 -1)")
        assert conversation.reply.inner_text().count("The third is wrong.") == 1
        expect(conversation.reply).to_contain_text("Attachment: list.txt")
        conversation.button("Apply…").click()
        chat.confirm("Cancel")
        assert workspace.read("prices.txt") == b"one\ntwo\nthree\n"
        conversation.button("Apply…").click()
        chat.confirm("Apply")
        conversation.button("Run").click()
        expect(flow.terminal).to_contain_text("four")
        conversation.wait_for_end("Changed prices.txt +1 -1")
        flow.close_terminals()


def test_one_of_handrails_models_can_be_picked_in_vs_codes_chat(conversation, window, workspace):
    client = workspace.connect()
    client.call("choices/save", {"choices": {"model": "openai-compatible:another"}})
    workspace.model.play("From the first.", "From the second.")
    conversation.send("Who are you?")
    conversation.wait_for_end("From the first.")
    window.run_command("Neighbour: Pick the Scripted Model")
    expect(window.page.locator(".interactive-input-part").first).to_contain_text("scripted")
    conversation.send("And you?")
    conversation.wait_for_end("From the second.")
    client.call("choices/save", {"choices": {}})
    assert [request["model"] for request in workspace.model.requests] == ["another", "scripted"]
