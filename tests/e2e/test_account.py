"""Signing in to a team server from VS Code, and selecting who answers."""

import json
import re

import pytest
from playwright.sync_api import expect
from support import vscode_packages as packages
from support.canned_server import CannedServer
from support.signing_in import decide
from support.vscode_chat import config_restored
from support.vscode_looks import faults_of

from handrail.server.hosted.tables import Agent

pytestmark = pytest.mark.e2e

ADDRESS = "Address of your team server"


@pytest.fixture(scope="module")
def team(start_team):
    stripe = dict.fromkeys(["stripe_key", "stripe_webhook_secret", "stripe_monthly_price"], "any")
    options = {"host": "127.0.0.2", "plans": 1, **stripe}  # code-server rewrites links to 127.0.0.1
    with CannedServer() as mock, start_team(stripe_url=mock.url, **options) as made:
        yield made


@pytest.fixture(autouse=True)
def signed_out_again(chat, window, workspace):
    with config_restored(workspace):
        yield
        window.run_command("Notifications: Clear All Notifications")
        window.run_command("Handrail: Sign Out")
        expect(window.notifications).to_contain_text(re.compile("Signed out|not signed in"))
        window.run_command("Notifications: Clear All Notifications")
    expect(agent_button(chat)).to_have_count(0)


def agent_button(chat):
    return chat.frame.get_by_role("button", name=re.compile("^Agent: "))


def add_agent(org, name, editor_access=True):
    fields = {"instructions": "", "model": "team:any/model", "editor_access": editor_access}
    org.team.add(Agent(org_id=org.id, name=name, **fields))


def choices(window):
    return window.page.locator(".quick-input-widget .quick-input-list-row:first-child .label-name")


def opened_link(chat, team):
    """Lets VS Code open the page that it asks about."""
    context = chat.window.page.context
    with (
        context.expect_page() as opened,
        context.expect_event("request", lambda sent: sent.url.startswith(team.url)) as asked,
    ):
        chat.confirm("Open")
    opened.value.close()
    return asked.value.url


def test_the_browser_signs_in_and_the_chat_says_who_answers(
    chat, window, installed, workspace, team, org, configure, tmp_path
):
    add_agent(org, "Reviewer $(bug) <b>")
    add_agent(org, "Portal only", editor_access=False)
    team.organization("Second").join("admin", org.member)
    expect(agent_button(chat)).to_have_count(0)
    window.run_command("Handrail: Sign In")
    window.answer_input(ADDRESS, team.url)
    window.choose("Sign in with the browser")
    page, _, code = opened_link(chat, team).partition("?code=")
    assert page == f"{team.url}/device"
    expect(window.notifications).to_contain_text(f"if it shows the code {code}")
    window.page.screenshot(path=tmp_path / "waiting.png")
    decide(org.member, code)
    expect(choices(window)).to_have_text(["Example", "Second"])
    window.choose("Example")
    expect(window.notifications).to_contain_text(f"as {org.member.email}")

    agent_button(chat).click()
    expect(choices(window)).to_have_text(["Local agent", "Reviewer $(bug) <b>"])
    window.page.screenshot(path=tmp_path / "agents.png")
    window.choose("Reviewer $(bug) <b>")
    expect(agent_button(chat)).to_have_text("Reviewer $(bug) <b>")
    expect(chat.menu("Model")).to_have_count(0)
    assert faults_of(lambda: ["agent"], chat, configure, tmp_path) == []

    window.reload()
    chat.open()
    expect(agent_button(chat)).to_have_text("Reviewer $(bug) <b>")
    assert packages.run(installed, workspace, "account", "agent", "local").returncode == 0
    expect(agent_button(chat)).to_have_text("Local agent")
    chat.send()
    chat.result()
    agent_button(chat).click()
    window.choose("Reviewer $(bug) <b>")
    expect(window.notifications).to_contain_text("answers new chats")
    expect(agent_button(chat)).to_have_text("Local agent")  # this chat stays with it
    chat.start_afresh()
    expect(agent_button(chat)).to_have_text("Reviewer $(bug) <b>")
    window.run_command("Handrail: Select Organization")
    window.choose("Second")
    expect(agent_button(chat)).to_have_text("Local agent")


def test_the_account_page_takes_a_key_and_shows_the_plan(
    chat, configure, settings, window, workspace, profile, team, org, tmp_path, request
):
    planted = {"handrail.teamServer": "https://from-the-repository.invalid"}
    request.addfinalizer(workspace.write(".vscode/settings.json", json.dumps(planted)).unlink)
    configure({"handrail.teamServer": team.url})
    window.reload()
    settings.open("Account")
    window.page.screenshot(path=tmp_path / "signed-out.png")
    settings.press("Sign In")
    expect(window.input_box).to_have_value(team.url)
    window.answer_input(ADDRESS, team.url)
    window.choose("Paste a personal API key")
    expect(window.input_box).to_have_attribute("type", "password")
    window.answer_input("Personal API key", org.member.key)
    expect(settings.row("Member")).to_contain_text(org.member.email)
    expect(settings.row("Plan")).to_contain_text(re.compile(r"Trial: \d days left"))
    expect(settings.row("Organization")).to_contain_text("Example (member)")
    window.page.screenshot(path=tmp_path / "signed-in.png")
    for folder in (workspace.home, workspace.root, profile.folder / "data/User"):
        files = (path for path in folder.rglob("*") if path.is_file())
        assert not [path for path in files if org.member.key.encode() in path.read_bytes()]

    settings.press("Open Portal")
    assert opened_link(chat, team) == f"{team.url}/orgs/{org.id}"
    settings.press("Sign Out")
    expect(settings.status).to_contain_text("The key is revoked")
    expect(settings.row("Not signed in")).to_be_visible()
    assert org.member.ok("GET", "/api/me/keys")["items"] == []
