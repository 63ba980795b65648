"""Signing in to a team server from VS Code, and selecting who answers."""

import json
import re

import pytest
from playwright.sync_api import expect
from support.canned_server import CannedServer
from support.vscode_looks import faults_of

from handrail.server.hosted.tables import Agent

pytestmark = pytest.mark.e2e


@pytest.fixture(scope="module")
def team(start_team):
    stripe = dict.fromkeys(["stripe_key", "stripe_webhook_secret", "stripe_monthly_price"], "any")
    options = {"host": "127.0.0.2", "plans": 1, **stripe}  # code-server rewrites links to 127.0.0.1
    with CannedServer() as mock, start_team(stripe_url=mock.url, **options) as made:
        yield made


def test_the_chat_says_who_answers(
    chat, window, workspace, team, org, configure, signed_out_again, tmp_path
):
    fields = {"instructions": "", "model": "team:any/model", "editor_access": True}
    team.add(Agent(org_id=org.id, name="Reviewer $(bug) <b>", **fields))
    team.organization("Second").join("admin", org.member)
    expect(chat.agent).to_have_count(0)
    window.sign_in(team.url, org.member.key)
    expect(window.choices).to_have_text(["Example", "Second"])
    window.choose("Example")
    expect(window.notifications).to_contain_text(f"as {org.member.email}")

    chat.agent.click()
    expect(window.choices).to_have_text(["Local agent", "Reviewer $(bug) <b>"])
    window.page.screenshot(path=tmp_path / "agents.png")
    window.choose("Reviewer $(bug) <b>")
    expect(chat.agent).to_have_text("Reviewer $(bug) <b>")
    expect(chat.menu("Model")).to_have_count(0)
    assert faults_of(lambda: ["agent"], chat, configure, tmp_path) == []

    window.reload()
    chat.open()
    expect(chat.agent).to_have_text("Reviewer $(bug) <b>")
    assert workspace.cli("account", "agent", "local").returncode == 0
    expect(chat.agent).to_have_text("Local agent")
    chat.send()
    chat.result()
    chat.agent.click()
    window.choose("Reviewer $(bug) <b>")
    expect(window.notifications).to_contain_text("answers new chats")
    expect(chat.agent).to_have_text("Local agent")  # this chat stays with it
    chat.start_afresh()
    expect(chat.agent).to_have_text("Reviewer $(bug) <b>")
    window.run_command("Handrail: Select Organization")
    window.choose("Second")
    expect(chat.agent).to_have_text("Local agent")


@pytest.mark.usefixtures("signed_out_again")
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
    window.answer_input("Address of your team server", team.url)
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
    assert chat.let_open(team.url) == f"{team.url}/orgs/{org.id}"
    settings.press("Sign Out")
    expect(settings.status).to_contain_text("The key is revoked")
    expect(settings.row("Not signed in")).to_be_visible()
    assert org.member.ok("GET", "/api/me/keys")["items"] == []
