"""Drawing a workflow: by mouse, by keyboard, against the server's refusals, and losing nothing."""

import pytest
from playwright.sync_api import expect
from support.canvas import Canvas
from support.workflows import Flow, chain, text

pytestmark = pytest.mark.e2e


@pytest.fixture
def flow(org):
    return Flow(
        org, chain(text("greet", "Hello, {{ user_prompt }}"), text("shout", "{{ nodes.greet }}!"))
    )


@pytest.fixture
def canvas(team, org, flow, visit):
    return Canvas(visit(team, org.owner).open(flow.api.removeprefix("/api")))


def saved(flow):
    """Its nodes by id, and its edges."""
    graph = flow.org.owner.ok("GET", flow.api)["graph"]
    edges = {
        " ".join(filter(None, (e["source"], e["branch"], e["target"]))) for e in graph["edges"]
    }
    return {node["id"]: node for node in graph["nodes"]}, edges


def test_a_graph_is_drawn_by_mouse_and_each_step_can_be_undone(flow, canvas, look):
    portal = canvas.portal
    canvas.node("start").click()
    portal.press("Add node")
    look(portal, "canvas-palette")
    canvas.page.get_by_role("button", name="Condition").click()
    canvas.field("Condition").press_sequentially("variables.loud")
    canvas.add("Output", {"Name": "<b>Loud</b>", "Template": "LOUD"})
    canvas.show_all()
    canvas.select_edge("start", "greet")
    canvas.page.keyboard.press("Delete")
    expect(canvas.edges).to_have_count(4)
    canvas.connect("Condition", "greet", branch="false")
    expect(canvas.edges).to_have_count(5)
    canvas.node("end").drag_to(
        canvas.page.locator(".surface"), target_position={"x": 550, "y": 80}, steps=5
    )
    canvas.configure("greet", {"Id": "Say hello"})
    canvas.node("Condition").click()
    expect(canvas.field("Condition")).to_have_value("variables.loud")
    look(portal, "canvas-condition")
    canvas.save(2)

    nodes, edges = saved(flow)
    assert edges == {
        *("start condition", "condition true output", "condition false say_hello"),
        *("say_hello shout", "shout end"),
    }
    assert nodes["shout"]["template"] == "{{ nodes.say_hello }}!"
    assert nodes["end"]["position"]["y"] < nodes["shout"]["position"]["y"]
    assert flow.run("Ada")["output"] == "Hello, Ada!"
    assert flow.run("Ada", variables={"loud": True})["output"] == "LOUD"
    expect(canvas.node("<b>Loud</b>")).to_be_visible()

    steps = 9  # typing in one field is one, and so is a drag
    for _ in range(steps):
        portal.press("Undo")
    expect(portal.button("Undo")).to_be_disabled()
    expect(canvas.nodes).to_have_text(
        ["start" + "Webhook trigger", "greetPrompt template", "shoutPrompt template", "endOutput"]
    )
    expect(canvas.unsaved).to_be_visible()
    for _ in range(steps):
        portal.press("Redo")
    expect(canvas.unsaved).to_have_count(0)


def test_a_new_id_changes_what_liquid_reads_and_no_other_text(flow, canvas):
    template = """nodes.greet {{ nodes.greet | append: " nodes.greet " }}{{ nodes['greet'] }}"""
    canvas.configure("shout", {"Template": template})
    canvas.add("Condition", {"Condition": 'nodes.greet != "nodes.greet"'})
    canvas.add("JSON extraction", {"Path": "nodes.greet", "If nothing is there": "Give null"})
    canvas.show_all()
    canvas.configure("greet", {"Id": "hello"})
    canvas.save(2)
    nodes, _ = saved(flow)
    assert nodes["shout"]["template"] == (
        """nodes.greet {{ nodes.hello | append: " nodes.greet " }}{{ nodes['hello'] }}"""
    )
    assert nodes["condition"]["condition"] == 'nodes.hello != "nodes.greet"'
    assert nodes["extract"]["path"] == "nodes.greet"


def test_the_keyboard_is_enough(flow, canvas):
    portal, keys = canvas.portal, canvas.page.keyboard

    def reach(control, key="Tab"):
        for _ in range(40):
            if control.evaluate("control => control === document.activeElement"):
                return
            keys.press(key)
        pytest.fail(f"{key} does not reach {control}")

    def use(control, key="Tab"):
        reach(control, key)
        keys.press("Enter")

    use(canvas.node("shout"))
    keys.press("Delete")
    expect(canvas.nodes).to_have_count(3)
    use(canvas.node("greet"))
    use(portal.button("Add node"), "Shift+Tab")
    use(canvas.page.get_by_role("button", name="Model call"))
    reach(canvas.field("Prompt"))
    keys.press("Control+a")
    keys.type("{{ input }}?!")
    keys.press("Backspace")  # which removes no node
    use(portal.button("Connect to…"))
    keys.type("end")
    use(portal.button("Connect"))
    expect(portal.button("Connect to…")).to_be_focused()
    keys.press("Escape")
    expect(canvas.node("Model call")).to_be_focused()
    keys.press("Control+d")
    expect(canvas.node("Model call 2")).to_be_visible()
    keys.press("Control+z")
    expect(canvas.nodes).to_have_count(4)
    keys.press("Enter")
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(canvas.settings).to_be_focused()
    reach(canvas.field("Id"))
    keys.type("ask")
    keys.press("Control+s")
    expect(portal.toast).to_contain_text("Saved as version 2.")
    nodes, edges = saved(flow)
    assert edges == {"start greet", "greet ask", "ask end"}
    assert nodes["ask"]["position"] == {"x": 520, "y": 10}
    assert flow.run("Ada")["output"] == "Hello, Ada?"


def test_a_refusal_shows_on_the_node_that_it_names_until_it_is_put_right(flow, canvas, look):
    portal = canvas.portal
    canvas.configure("shout", {"Template": "{% if %}"})
    canvas.configure("start", {"Webhook path": "no spaces"})
    canvas.connect("shout", "greet")
    canvas.node("end").click()
    portal.press("Save")
    expect(canvas.node("start")).to_contain_text("path: ")
    canvas.field("Webhook path").fill("fine")  # its form has opened
    expect(canvas.node("greet")).to_contain_text("part of a cycle")
    expect(canvas.problems).to_have_count(2)
    portal.button("shout", canvas.problems).click()
    expect(canvas.settings).to_contain_text("template: ")
    look(portal, "canvas-refused")
    canvas.field("Template").fill("{{ input }}")
    expect(canvas.problems).to_have_count(1)
    canvas.run("Hi")
    expect(canvas.settings).to_contain_text("part of a cycle")
    portal.button("Disconnect shout").last.click()
    expect(canvas.problems).to_have_count(0)
    canvas.configure("greet", {"Id": "shout"})
    canvas.field("Id").press("Enter")
    expect(portal.toast).to_contain_text("Another node has the id shout")
    canvas.save(2)
    assert saved(flow)[1] == {"start greet", "greet shout", "shout end"}


def test_unsaved_work_outlives_leaving_a_reload_and_somebody_elses_save(org, flow, canvas, look):
    portal, asked = canvas.portal, []
    canvas.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    canvas.configure("greet", {"Template": "Mine"})
    portal.follow("Workflows")
    expect(canvas.unsaved).to_be_visible()
    portal.press("Sign out")
    expect(portal.dialog).to_contain_text("unsaved changes to Example")
    portal.answer("Cancel")
    assert flow.save(chain(text("greet", "Theirs")), by=org.admin).is_success
    canvas.page.reload()
    assert asked == ["beforeunload"]
    canvas.page.get_by_role("link", name="Example").click()
    portal.press("Save")
    expect(portal.dialog).to_contain_text(f"{org.admin.email} saved version 2")
    look(portal, "canvas-conflict")
    portal.answer("Save mine over it")
    assert flow.run()["output"] == "Mine!"

    canvas.configure("greet", {"Template": "Second thoughts"})
    portal.press("Discard")
    expect(canvas.field("Template")).to_have_value("Mine")
    expect(canvas.unsaved).to_have_count(0)
    portal.press("Undo")
    expect(canvas.field("Template")).to_have_value("Second thoughts")

    org.admin.ok("DELETE", flow.api)
    portal.follow("Workflows")
    canvas.page.get_by_role("link", name="Changes to version 3").click()
    canvas.page.reload()
    with canvas.page.expect_download() as download:
        portal.press("Export them")
    assert "Second thoughts" in download.value.path().read_text()
    portal.press("Discard them")
    canvas.page.reload()
    assert len(asked) == 2


def test_undoing_a_discard_does_not_replace_somebody_elses_version_unasked(org, flow, canvas):
    portal = canvas.portal
    canvas.configure("greet", {"Template": "Mine"})
    assert flow.save(chain(text("greet", "Theirs")), by=org.admin).is_success
    portal.press("Discard")
    expect(canvas.field("Template")).to_have_value("Theirs")
    portal.press("Undo")
    portal.press("Save")
    expect(portal.dialog).to_contain_text(f"{org.admin.email} saved version 2")
    portal.answer("Cancel")

    portal.press("Redo")
    canvas.configure("greet", {"Template": "Ours"})
    canvas.save(3)
    portal.press("Undo")
    canvas.save(4)
    assert flow.run()["output"] == "Theirs"


def test_drafts_are_shown_only_to_the_person_who_wrote_them(org, agent, flow, canvas):
    portal, page = canvas.portal, canvas.page
    page.on("dialog", lambda dialog: dialog.accept())
    canvas.configure("greet", {"Template": "Private"})
    portal.open(agent).composer.fill("A private draft")

    for person, draft, template in [
        (org.admin, "", "Hello, {{ user_prompt }}"),
        (org.owner, "A private draft", "Private"),
    ]:
        page.context.clear_cookies()  # the session ends
        portal.open(agent).sign_in(person.email)
        expect(portal.composer).to_have_value(draft)
        portal.open(flow.api.removeprefix("/api"))
        canvas.node("greet").click()
        expect(canvas.field("Template")).to_have_value(template)
