"""From a template in the browser to a patch and a command in VS Code, as a person would go."""

import json
import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect
from support.canvas import Canvas
from support.portal import Portal
from support.vscode_workflows import WorkflowChat

pytestmark = pytest.mark.e2e

RULE = "Our team greets with Welcome."
DIFF = "--- a/drawn/greeting.txt\n+++ b/drawn/greeting.txt\n@@ -1,7 +1,7 @@\n-Hello\n+Welcome\n"
ACTIONS = [
    {"type": "patch", "title": "Greet our way", "diff": DIFF},
    {"type": "command", "title": "Keep a copy", "command": "cp drawn/greeting.txt drawn/copy.txt"},
]


@pytest.fixture
def server(start_team):
    with start_team() as made:
        yield made


@pytest.fixture
def portal(window, server):
    with closing(Portal(window.page.context.browser, server.url)) as opened:
        yield opened
    assert opened.faults == []


@pytest.fixture
def greeting(window, workspace):
    written = workspace.write("drawn/greeting.txt", b"Hello\r\n")
    yield written
    window.close_editors()
    shutil.rmtree(written.parent)


def test_a_template_edited_on_the_canvas_patches_a_file_and_runs_a_command_in_vs_code(
    server, model, portal, greeting, chat, settings, window, tmp_path
):
    # The template, with a model and a node of the team's own.
    canvas = Canvas(portal)
    portal.set_up(server.setup_link, "owner@example.com")
    portal.add_model(model.url)
    canvas.use_template("VS Code Coding Agent")
    canvas.node("Editor").click()
    canvas.add("Prompt template", {"Name": "House rules", "Id": "rules", "Template": RULE})
    canvas.show_all()
    canvas.connect("House rules", "Model")
    canvas.configure("Model", {"Model": "team:local/scripted"})
    canvas.field("System prompt").press("Control+End")
    portal.page.keyboard.type("\n{{ nodes.rules }}")
    canvas.save(2)
    portal.page.screenshot(path=tmp_path / "canvas.png")
    workflow_id, workflow_page = canvas.workflow_id, portal.page.url

    # A key, which VS Code is given with the address and the id.
    portal.follow("Use it")
    portal.follow("your account page")
    portal.press("New API key")
    portal.answer("Create key", {"Name": "Editor"})
    flow = WorkflowChat(chat)
    flow.set_up(settings, server.url, portal.shown_once("API key"), workflow_id)
    flow.select(workflow_id)

    # Nothing happens until it is approved.
    model.play(
        f"Here is the change.\n\n```json\n{json.dumps({'actions': ACTIONS})}\n```", "Glad to help."
    )
    copy = greeting.with_name("copy.txt")
    chat.send("Change the greeting.")
    expect(chat.approval).to_contain_text("Welcome")
    window.page.screenshot(path=tmp_path / "patch.png")
    assert greeting.read_bytes() == b"Hello\r\n"
    flow.apply("drawn/greeting.txt")
    expect(chat.approval.filter(has_text="cp drawn")).to_be_visible()
    assert (greeting.read_bytes(), copy.exists()) == (b"Welcome\r\n", False)
    flow.run("cp drawn")
    chat.result()
    window.page.screenshot(path=tmp_path / "done.png")
    assert copy.read_bytes() == b"Welcome\r\n"

    # The model got the edit from the canvas, and then the outcomes.
    chat.send("Thanks.")
    chat.result("Done", 2)
    first, second = (request["messages"][0]["content"] for request in model.requests)
    assert RULE in first
    assert '"Greet our way": applied' in second and '"Keep a copy": applied' in second

    # The portal has both runs.
    portal.open(workflow_page).follow("Runs")
    expect(portal.row("Webhook")).to_have_count(2)
    portal.row("Webhook").last.get_by_role("link").click()
    expect(canvas.settings).to_contain_text("Change the greeting.")
    canvas.shows("House rules", "Succeeded")

    flow.close_terminals()
    settings.open("Workflows")
    settings.press("Forget Key")
    flow.select("Local agent")
