"""What an agent is given: instructions, Editor access, memory, skills, routines, integrations."""

import pytest
from playwright.sync_api import expect
from support.mcp_http import HttpServer
from support.team import PASSWORD

pytestmark = pytest.mark.e2e
SKILL = "---\nname: release\ndescription: How to cut a release\n---\nTag it."


def test_editor_access_takes_a_confirmation_and_a_recent_sign_in(team, org, agent, visit, look):
    def is_on():
        return org.admin.ok("GET", f"/api{agent}")["editor_access"]

    team.age_sign_in(org.admin)
    portal = visit(team, org.admin).open(f"{agent}/settings")
    switch = portal.switch("Editor access")
    switch.click()
    expect(portal.dialog).to_contain_text("edit files and run commands")
    look(portal, "editor-access")
    portal.answer("Cancel")
    switch.click()
    portal.press("Turn on")
    portal.submit("Confirm", {"Password": "wrong"})
    expect(portal.alert).to_contain_text("The password is wrong")
    look(portal, "reauthenticate")
    assert not is_on()
    portal.answer("Confirm", {"Password": PASSWORD})
    expect(switch).to_be_checked()
    assert is_on()
    look(portal, "agent-settings")
    portal.button("Delete agent").scroll_into_view_if_needed()
    look(portal, "agent-abilities")
    portal.page.emulate_media(forced_colors="active")
    off = portal.switch("Shared workspace").evaluate("off => getComputedStyle(off).backgroundColor")
    expect(switch).not_to_have_css("background-color", off)

    member = visit(team, org.member).open(f"{agent}/settings")
    expect(member.switch("Editor access")).to_be_disabled()
    expect(member.section("General")).to_contain_text("Help with releases.")
    member.follow("Agents")
    expect(member.page.get_by_role("link", name="Helper")).to_contain_text("Editor access")
    look(member, "agents")
    portal.set_editor_access(False)
    assert not is_on()


def test_an_agent_is_changed_and_deleted(team, org, agent, visit):
    portal = visit(team, org.owner).open(f"{agent}/settings")
    portal.submit("Save", {"Name": "Renamed", "Instructions": "Be brief."})
    portal.shows("Renamed")
    assert org.owner.ok("GET", f"/api{agent}")["instructions"] == "Be brief."
    expect(portal.switch("Web search")).to_be_disabled()  # the server has no endpoint
    portal.switch("Shared workspace").click()
    portal.answer("Share")
    expect(portal.switch("Shared workspace")).to_be_checked()
    portal.press("Empty workspace")
    portal.answer("Empty")
    portal.press("Delete agent")
    portal.answer("Delete")
    expect(portal.section("Get started")).to_be_visible()
    portal.open(agent)
    expect(portal.alert).to_contain_text("There is no such agent")


def test_notes_and_skills_reach_the_model(team, org, agent, model, visit, look):
    portal = visit(team, org.owner).open(f"{agent}/memory")
    portal.press("New note")
    portal.answer("Save", {"Note": "We ship on Mondays.", "For every member": True})
    portal.press("Edit the note “We ship on Mondays.”")
    portal.answer("Save", {"Note": "We ship on Tuesdays."})
    look(portal, "memory")

    portal.follow("Skills")
    portal.press("New skill")
    portal.press("Add a file")
    portal.fill({"SKILL.md": SKILL, "Path": "steps.md", "Content": "Push the tag."})
    look(portal, "new-skill")
    portal.answer("Save")
    portal.press("Edit release")
    portal.answer("Save", {"SKILL.md": SKILL.replace("cut", "publish")})
    look(portal, "skills")

    member = visit(team, org.member).open(f"{agent}/skills")
    member.press("Read release")
    expect(member.dialog).to_contain_text("Push the tag.")
    member.answer("Done")
    member.follow("Chat")
    member.ask("Hello", "Done.")
    for told in ("We ship on Tuesdays.", "How to publish a release"):
        assert told in str(model.requests[0])

    portal.press("Delete release")
    portal.answer("Delete")
    expect(portal.section("Skills")).to_contain_text("No skills yet")
    portal.follow("Memory")
    portal.press("Delete the note “We ship on Tuesdays.”")
    portal.answer("Delete")
    expect(portal.section("Memory")).to_contain_text("Nothing remembered yet")


def test_a_routines_run_is_a_chat_in_the_history(team, org, agent, model, visit, look):
    portal = visit(team, org.member).open(f"{agent}/routines")
    portal.press("New routine")
    fields = {"Name": "Digest", "Message": "Sum it up.", "Schedule": "Other…"}
    portal.submit("Save", {**fields, "Cron expression": "often"}, portal.dialog)
    expect(portal.alert).to_be_visible()
    look(portal, "new-routine")
    portal.answer("Save", {"Cron expression": "30 7 29 2 *", "Time zone": "Europe/Paris"})
    expect(portal.row("Digest")).to_contain_text("Feb 29")
    look(portal, "routines")
    portal.press("Edit Digest")
    portal.answer("Save", {"Run on schedule": False})
    expect(portal.row("Digest")).to_contain_text("30 7 29 2 * · Europe/ParisOff")

    model.play("All quiet.")
    portal.press("Run now: Digest")
    expect(portal.messages).to_contain_text("All quiet.")
    expect(portal.history.get_by_role("listitem")).to_contain_text("Routine")
    portal.follow("Routines")
    portal.press("Delete Digest")
    portal.answer("Delete")
    expect(portal.section("Routines")).to_contain_text("No routines yet")


def test_an_integration_keeps_its_secret_header(team, org, agent, visit, look, tmp_path, request):
    server = HttpServer(tmp_path / "mcp.log")
    request.addfinalizer(server.close)
    server.tokens = {"a-secret-token"}
    portal = visit(team, org.admin).open(f"{agent}/integrations")
    portal.press("New integration")
    portal.submit(
        "Connect", {"Name": "tracker", "Address": server.url, "Headers": "a-secret-token"}
    )
    expect(portal.alert).to_contain_text("Header 1 has no name")
    portal.answer("Connect", {"Headers": "Authorization: Bearer a-secret-token\n"})
    expect(portal.row("tracker")).to_contain_text("1 tool")
    look(portal, "integrations")

    portal.press("Edit tracker")
    expect(portal.dialog.get_by_label("Headers", exact=True)).to_have_value("")
    portal.answer("Connect", {"Name": "issues"})
    portal.press("Refresh issues")
    expect(portal.toast).to_contain_text("It offers 1 tool.")
    portal.press("Delete issues")
    portal.answer("Delete")
    expect(portal.section("Integrations")).to_contain_text("No integrations yet")
