"""Around the canvas: templates, files, versions, test runs and their history."""

import json
import shlex

import pytest
from playwright.sync_api import expect
from support.canvas import Canvas
from support.scripted_model import Say
from support.team_models import enable_model
from support.workflows import END, START, Flow, chain, graph, node, text

pytestmark = pytest.mark.e2e
TEMPLATE = "VS Code Coding Agent"


def test_a_template_works_at_once_and_only_its_pages_load_the_canvas(team, org, visit, look):
    portal = visit(team, org.owner)
    portal.context.grant_permissions(["clipboard-read", "clipboard-write"])
    loaded, canvas = [], Canvas(portal)
    portal.page.on("request", lambda request: loaded.append(request.url))
    portal.open(f"/orgs/{org.id}/workflows")
    look(portal, "workflows-empty")
    assert not [url for url in loaded if "canvas" in url]
    assert not any("react-flow" in org.owner.get(url).text for url in loaded if "/assets/" in url)
    canvas.use_template(TEMPLATE)
    portal.press("Copy workflow id")
    [listed] = org.owner.ok("GET", f"{org.api}/workflows")["items"]
    assert portal.page.evaluate("navigator.clipboard.readText()") == listed["id"]
    look(portal, "canvas-template")
    assert [url for url in loaded if "canvas" in url]
    canvas.run("Is this thing on?")
    expect(canvas.output).to_contain_text('"message": "Is this thing on?')
    canvas.node("Model").click()
    look(portal, "canvas-run")
    portal.follow("Use it")
    look(portal, "workflow-use")
    _, address, *_, body = shlex.split(portal.page.get_by_role("group", name="curl").inner_text())
    assert org.member.by_key().ok("POST", address, json.loads(body))["status"] == "success"

    canvas.use_template(TEMPLATE)  # whose path is now taken
    expect(canvas.node("Editor")).to_contain_text("has this path already")
    portal.follow("Workflows")
    look(portal, "workflows")
    portal.page.get_by_role("link", name="Never saved").click()
    canvas.configure("Editor", {"Webhook path": "second"})
    canvas.save(1)
    assert (
        org.owner.ok("GET", f"{org.api}/workflows/{canvas.workflow_id}")["webhook_path"] == "second"
    )
    portal.press("Delete the workflow")
    portal.answer("Delete")
    portal.shows("Workflows")
    assert org.owner.ok("GET", f"{org.api}/workflows")["items"] == [listed]


def test_a_run_is_live_and_stays_in_the_history(team, org, model, hold, visit, look):
    nodes = [
        *(START, END, text("aside", "Not this way"), node("ask", "llm_call")),
        node("check", "if_node", condition="user_prompt != blank"),
        node("pick", "output_parser", path="answer"),
    ]
    flow = Flow(org, graph(nodes, "start check:true ask pick end", "check:false aside end"))
    chosen = enable_model(org, model)
    portal = visit(team, org.owner).open(flow.api.removeprefix("/api"))
    canvas = Canvas(portal)
    canvas.configure("ask", {"Model": chosen})
    model.play(Say("<i>Thinking</i> aloud", hold=hold), Say("Endless", hold=hold), '{"answer": 42}')

    canvas.run("First")
    expect(canvas.output).to_contain_text("<i>Thinking</i>")
    for name, state in {"check": "Succeeded", "ask": "Running", "aside": "Skipped"}.items():
        canvas.shows(name, state)
    look(portal, "canvas-running")
    portal.press("Stop")
    canvas.shows("ask", "Stopped")
    hold.set()
    canvas.run("Second")
    canvas.shows("pick", "Failed")
    portal.press("Show the result")
    portal.press("Show the node")
    expect(canvas.drawer).to_contain_text("Its input holds no JSON")
    canvas.save(2)
    canvas.run("Third")
    canvas.node("end").click()
    expect(canvas.output).to_have_text("42")

    portal.follow("Runs")
    expect(portal.page.locator("tbody .badge")).to_have_text(["Succeeded", "Failed", "Stopped"])
    expect(portal.row("Failed")).to_contain_text("Draft")
    look(portal, "workflow-runs")
    portal.row("Failed").get_by_role("link").click()
    expect(canvas.settings).to_contain_text("Second")
    canvas.shows("pick", "Failed")
    look(portal, "workflow-past-run")
    canvas.node("ask").click()
    expect(canvas.output).to_have_text("Endless")
    expect(canvas.field("Prompt")).not_to_be_editable()


def test_files_and_versions_come_back_as_they_were(team, org, visit, look, tmp_path):
    portal = visit(team, org.owner).open(f"/orgs/{org.id}/workflows")
    canvas, file = Canvas(portal), tmp_path / "workflow.json"
    file.write_text("{")
    canvas.choose_file("Import", file)
    expect(portal.toast).to_contain_text("The file is not JSON")
    document = {"name": "Grüße", "graph": chain(text("greet", "Grüß dich"))}
    file.write_text(json.dumps(document, indent=2, ensure_ascii=False), "utf-16", newline="\r\n")
    canvas.choose_file("Import", file)
    portal.answer("Create workflow")
    portal.shows("Grüße")
    file.write_text(first := canvas.exported(), "utf-8")
    assert "Grüß dich" in first

    canvas.configure("greet", {"Template": "Changed"})
    assert "Changed" in canvas.exported()
    canvas.save(2)
    canvas.choose_file("Import a file", file)
    expect(canvas.field("Template")).to_have_value("Grüß dich")
    portal.press("Undo")
    expect(canvas.unsaved).to_have_count(0)

    portal.follow("Versions")
    look(portal, "workflow-versions")
    portal.follow("Version 1")
    look(portal, "workflow-past-version")
    portal.press("Restore")
    canvas.save(3)
    assert "Grüß dich" in canvas.exported()


def test_each_kind_of_node_has_a_form_that_the_server_takes(team, org, agent, visit, look):
    credential = {"name": "tracker", "url": "https://example.com/", "headers": {"X-Key": "k" * 20}}
    org.owner.ok("POST", f"{org.api}/credentials", credential)
    portal = visit(team, org.owner).open(f"/orgs/{org.id}/workflows")
    canvas = Canvas(portal)
    portal.press("New workflow")
    portal.answer("Create workflow", {"Name": "Everything"})
    canvas.configure("Trigger", {"Webhook path": "all", "Offer as an MCP tool": True})
    canvas.select_edge("trigger", "output")
    canvas.add("Prompt template")  # into that edge
    canvas.add("Hosted agent", {"Agent": "Helper", "Read-only": True})
    canvas.add("JSON extraction", {"If nothing is there": "Give null"})
    canvas.add("MCP tool", {"Address": "https://example.com/mcp", "Tool": "search"})
    canvas.add("HTTP request", {"Address": "https://example.com/api", "Credential": "tracker"})
    canvas.field("Headers").press_sequentially("Accept: text/plain\nX-When:12:30")
    portal.fill({"Time limit": 5}, canvas.settings)
    portal.press("Arrange the nodes")
    portal.press("Wider settings")
    look(portal, "canvas-request")
    canvas.save(2)
    saved = json.loads(canvas.exported())["graph"]
    nodes = {one["id"]: one for one in saved["nodes"]}
    assert [edge["source"] for edge in saved["edges"] if edge["target"] == "output"] == ["prompt"]
    assert nodes["trigger"]["mcp_tool"] and nodes["extract"]["if_missing"] == "null"
    assert (nodes["agent"]["agent"], nodes["agent"]["read_only"]) == (
        agent.rpartition("/")[2],
        True,
    )
    assert nodes["request"]["headers"] == {"Accept": "text/plain", "X-When": "12:30"}
    assert (nodes["request"]["credential"], nodes["request"]["timeout_seconds"]) == ("tracker", 5)


def test_a_member_reads_and_runs_but_changes_nothing(team, org, visit):
    flow = Flow(org, chain(text("greet", "Hello, {{ user_prompt }}")))
    portal = visit(team, org.member).open(flow.api.removeprefix("/api"))
    canvas = Canvas(portal)
    portal.press("Go to a node")
    portal.answer("Go", {"Node": "greet"})
    expect(canvas.field("Template")).not_to_be_editable()
    canvas.node("greet").press("Delete")
    canvas.run("Ada")
    expect(canvas.output).to_have_text("Hello, Ada")
    expect(canvas.nodes).to_have_count(3)
    expect(portal.button("Save").or_(portal.button("Add node"))).to_have_count(0)


def test_a_test_never_runs_a_version_that_the_canvas_does_not_show(team, org, visit):
    flow = Flow(org, chain(text("greet", "Hello")))
    canvas = Canvas(visit(team, org.member).open(flow.api.removeprefix("/api")))
    expect(canvas.nodes).to_have_count(3)
    steps = [text(f"step{number}", "Theirs") for number in range(30)]  # more than a frame draws
    assert flow.save(chain(*steps), by=org.admin).is_success
    canvas.run("Ada")
    expect(canvas.drawer).to_contain_text("version 2 was saved meanwhile")
    expect(canvas.nodes).to_have_count(32)
    assert org.member.ok("GET", f"{flow.api}/runs")["items"] == []
    canvas.run("Ada")
    expect(canvas.output).to_have_text("Theirs")
    assert canvas.page.locator(".node.success").count() == 32
