"""A workflow answers in the chat view. Its server is the stand-in for L2M."""

import json

import pytest
from playwright.sync_api import expect
from support.l2m import KEY, WEBHOOK_PATH, L2mServer, Run, command, patch
from support.vscode_looks import faults_of
from support.vscode_workflows import WorkflowChat, stand_in_as_agent
from support.workflows import Flow, chain, text

pytestmark = pytest.mark.e2e

TWO_FILES = (
    "--- a/flow/sum.py\n+++ b/flow/sum.py\n@@ -9,9 +9,9 @@\n def add(a, b):\n"
    "-    return a - b\n+    return a + b\n--- /dev/null\n+++ b/flow/<b>notes.md\n@@\n+Fixed.\n"
)
BROKEN = b"def add(a, b):\r\n    return a - b\r\n"


@pytest.fixture
def l2m(chat, workspace):
    with stand_in_as_agent(chat, workspace) as server:
        yield server


@pytest.fixture
def flow(chat, workspace, l2m):
    workspace.write("flow/sum.py", BROKEN)
    (workspace.root / "flow/<b>notes.md").unlink(missing_ok=True)
    return WorkflowChat(chat)


def test_setting_up_and_each_way_to_get_it_wrong(chat, settings, window, workspace, hold, tmp_path):
    flow = WorkflowChat(chat)
    with L2mServer() as server:
        settings.open("Workflows")
        settings.save("Save workflow", {"Address": "ftp://example"})
        expect(settings.alert).to_contain_text("address")
        flow.set_up(settings, server.url, "a-wrong-key-0123", "missing")
        chat.agent.click()
        expect(window.choices).to_have_text(["Local agent", "missing"])
        window.page.screenshot(path=tmp_path / "picker.png")
        window.choose("missing")
        expect(chat.agent).to_have_text("missing")
        expect(chat.menu("Model")).to_have_count(0)
        window.run_command("Notifications: Clear All Notifications")

        chat.send("One")
        expect(chat.result("Failed")).to_contain_text("key")
        settings.close()
        chat.button("Workflow Settings").click()
        settings.press("Replace Key")
        window.answer_input("Key for the workflow server", KEY)
        expect(settings.status).to_contain_text("VS Code keeps the key")
        chat.send("Two")
        expect(chat.result("Failed", 2)).to_contain_text("missing")

        settings.save("Save workflow", {"Workflow id": "", "Timeout": "1"})
        expect(settings.status).to_have_text("Saved.")
        server.play(Run(hold=hold))
        chat.send("Three")
        expect(chat.result("Failed", 3)).to_contain_text("timeout")
        window.page.screenshot(path=tmp_path / "errors.png")

        settings.save("Save workflow", {"Timeout": "120"})
        window.wait_for(lambda: "120" in (workspace.home / "config.toml").read_text(), "the save")
        settings.main.get_by_label("Stream replies").uncheck()
        window.wait_for(lambda: "false" in (workspace.home / "config.toml").read_text(), "the save")
        chat.send("Four")
        chat.result("Done", 4)
        assert server.calls[-1] == ("/api/webhooks/execute", f"Bearer {KEY}")
        assert server.requests[-1]["webhook_path"] == WEBHOOK_PATH
        files = [path for path in workspace.home.rglob("*") if path.is_file()]
        assert [path for path in files if KEY.encode() in path.read_bytes()] == []

        settings.press("Forget Key")
        expect(settings.row("API key")).to_contain_text("No key is stored")
        flow.select("Local agent")


def test_the_team_servers_workflows_are_in_the_picker(chat, window, team, org, signed_out_again):
    Flow(org, chain(text("greet", "You said: {{ user_prompt }}")), "Greeter $(bug)")
    window.sign_in(team.url, org.member.key)
    chat.agent.click()
    expect(window.choices).to_have_text(["Local agent", "Greeter $(bug)"])
    window.choose("Greeter $(bug)")
    expect(chat.agent).to_have_text("Greeter $(bug)")
    chat.send("Hello")
    chat.result()
    expect(chat.transcript).to_contain_text("You said: Hello")
    expect(chat.agent).to_have_text("Greeter $(bug)")


def test_progress_text_code_question_and_attachment(flow, chat, window, workspace, l2m, hold):
    l2m.files["/report"] = b"a,b\n"
    report = {"filename": "report.csv", "mimeType": "text/csv", "downloadUrl": f"{l2m.url}/report"}
    reply = {
        "message": "The sign is wrong.",
        "codes": [{"language": "python", "source": "print(add(1, 2))", "label": "Try it"}],
        "attachments": [report],
        "follow_up_question": "Shall I add a test?",
    }
    l2m.play(Run(reply, text=json.dumps(reply), hold=hold))
    chat.send("What is wrong?")
    expect(chat.transcript).to_contain_text("The sign is wrong.")
    expect(flow.nodes.nth(0).get_by_role("img")).to_have_accessible_name("Done")
    expect(flow.nodes.nth(1).get_by_role("img")).to_have_accessible_name("Running")
    expect(chat.transcript).not_to_contain_text("follow_up_question")
    hold.set()
    chat.result()
    expect(chat.transcript).to_contain_text("2 nodes")
    expect(chat.transcript).to_contain_text("Shall I add a test?")

    window.open_file("sum.py")
    window.select_lines(1, 2)
    chat.transcript.locator("pre", has_text="print(add").hover()
    chat.frame.get_by_role("button", name="Copy").click()
    chat.frame.get_by_role("button", name="Insert").click()
    expect(window.editor).to_have_text("print(add(1, 2))")
    window.editor.click()
    window.page.keyboard.press("Control+V")
    expect(window.editor).to_have_text("print(add(1, 2))" * 2)
    window.save()
    window.close_editors()

    expect(flow.attachments).to_contain_text("text/csv, from 127.0.0.1")
    chat.button("Download…").click()
    expect(window.input_box).to_have_value(str(workspace.root / "report.csv"))
    assert "/report" not in dict(l2m.calls)
    saved = workspace.root / "report.csv"
    window.accept_file_dialog()
    expect(window.notifications).to_contain_text(f"Saved {saved}")
    assert saved.read_bytes() == b"a,b\n"
    saved.unlink()
    window.run_command("Notifications: Clear All Notifications")


def test_nothing_happens_unasked_and_outcomes_last(flow, chat, window, workspace, l2m, tmp_path):
    script = "echo started; until [ -e flow/go ]; do sleep 0.1; done; printf ended; exit 3"
    actions = [
        patch(TWO_FILES, title="Fix the sum", requiresApproval=False),
        patch("@@\n one\n...\n-two\n", file="flow/sum.py", title="Sloppy"),
        patch("+x\n", file="../outside.txt", title="Outside"),
        command("touch flow/unwanted", requiresApproval=False),
        command(script),
    ]
    l2m.play({"message": "Here is a fix.", "actions": actions})
    chat.choose_access("Approve for me")
    chat.send("Fix it.")
    expect(chat.approval.get_by_role("group", name="flow/sum.py")).to_contain_text("+    return a")
    notes = chat.approval.get_by_role("group", name="flow/<b>notes.md")
    expect(notes).to_contain_text("created +1 -0")
    notes.get_by_role("button", name="Open Diff").click()
    expect(window.page.locator(".monaco-diff-editor")).to_contain_text("Fixed.")
    chat.answer("Apply…", "flow/sum.py")
    expect(chat.dialog).to_contain_text("flow/sum.py (changed +1 -1)")
    window.page.screenshot(path=tmp_path / "dialog.png")
    chat.confirm("Cancel")
    assert workspace.read("flow/sum.py") == BROKEN

    flow.apply("flow/sum.py")
    chat.answer("Reject", "touch flow/unwanted")
    assert workspace.read("flow/sum.py") == BROKEN.replace(b"-", b"+")
    assert workspace.read("flow/<b>notes.md") == b"Fixed.\n"
    expect(window.page.locator(".monaco-diff-editor")).to_have_count(0)
    flow.run("echo started")
    expect(flow.terminal.get_by_text("started", exact=True)).to_be_visible()
    workspace.write("flow/go", "")
    expect(flow.terminal.get_by_text("ended", exact=True)).to_be_visible()
    expect(flow.terminal).to_contain_text("exit 3]")
    chat.result()
    flow.close_terminals()
    chat.choose_access("Ask for approval")

    window.reload()
    chat.open()
    words = ["applied", "Ask for it again as a unified diff", "has `..`", "rejected", "exit 3"]
    expect(flow.outcomes).to_contain_text(words)
    assert not (workspace.root / "flow/unwanted").exists()
    chat.send("And now?")
    chat.result(number=2)
    outcomes = [each["status"] for each in l2m.requests[1]["variables"]["actionResults"]]
    assert outcomes == ["applied", "failed", "failed", "rejected", "failed"]


def test_ctrl_c_in_the_terminal_stops_the_command(flow, chat, window, l2m):
    l2m.play({"message": "Wait.", "actions": [command("echo waiting; sleep 600")]})
    chat.send()
    flow.run("sleep 600")
    expect(flow.terminal.get_by_text("waiting", exact=True)).to_be_visible()
    window.page.locator(".terminal-wrapper.active .xterm-screen").click()
    window.page.keyboard.press("Control+C")
    chat.result("Stopped")
    expect(flow.terminal).to_contain_text("interrupted")
    flow.close_terminals()


def test_a_card_left_open_is_asked_afresh_and_looks_right(
    configure, flow, chat, window, workspace, l2m, tmp_path
):
    file = {"filename": "a" * 60 + ".txt", "mimeType": "text/plain", "base64": "YQ=="}
    actions = [patch("nonsense"), patch(TWO_FILES, title="Fix the sum", description="A sign.")]
    l2m.play({"message": "Here is a fix.", "actions": actions, "attachments": [file]})
    chat.send()
    expect(chat.approval).to_be_visible()
    assert faults_of(lambda: ["patch"], chat, configure, tmp_path) == []
    window.reload()
    chat.open()
    expect(flow.outcomes.last).to_contain_text("not answered")
    expect(chat.approval).to_have_count(0)
    assert workspace.read("flow/sum.py") == BROKEN
    chat.button("Resume").click()
    flow.apply("flow/sum.py")
    chat.result(number=2)
    assert workspace.read("flow/sum.py") != BROKEN
    assert len(l2m.requests) == 1
