"""From a new server to a hosted agent at work in VS Code, by pages and commands alone."""

import shutil
from contextlib import closing
from itertools import count

import pytest
from playwright.sync_api import expect
from support.oidc import OidcProvider
from support.portal import Portal
from support.scripted_model import Say, call

pytestmark = pytest.mark.e2e

COLLEAGUE = "colleague@example.com"


@pytest.fixture
def server(start_team):
    with start_team(host="127.0.0.2") as made:  # code-server rewrites links to 127.0.0.1
        yield made


@pytest.fixture
def oidc():
    with OidcProvider() as provider:
        yield provider


@pytest.fixture
def browsers(window, server):
    """The owner's and the colleague's."""
    chromium = window.page.context.browser
    with closing(Portal(chromium, server.url)) as one, closing(Portal(chromium, server.url)) as two:
        yield one, two
    assert one.faults + two.faults == []


@pytest.fixture
def picture(tmp_path):
    numbers = count(1)
    return lambda of, name: of.page.screenshot(path=tmp_path / f"{next(numbers):02}-{name}.png")


@pytest.fixture
def new_to_handrail(chat, window, workspace, configure, engine_with, server, signed_out_again):
    """The colleague has no model and no key, only a folder."""
    configure(engine_with("unset HANDRAIL_MODEL HANDRAIL_BASE_URL"))
    greeting = workspace.write("journey/greeting.txt", "Hello\n")
    yield
    window.close_editors()
    shutil.rmtree(greeting.parent)


def test_from_the_first_owner_to_editor_access_turned_off_in_mid_reply(
    server, oidc, model, browsers, new_to_handrail, chat, window, workspace, picture
):
    owner, colleague = browsers

    # The first owner, with a model and an agent.
    owner.set_up(server.setup_link, "owner@example.com")
    picture(owner, "first-owner")
    owner.add_model(model.url)
    picture(owner, "model")
    owner.create_agent("Helper", "Keep the greeting friendly.")
    agent_page = owner.page.url

    # An invitation, accepted through the organization's provider.
    owner.set_up_provider(lambda redirect_uri: oidc.register("handrail", redirect_uri))
    picture(owner, "provider")
    owner.invite(COLLEAGUE)
    picture(owner, "invitation")
    colleague.open(owner.shown_once("invitation link"))
    expect(colleague.button("Continue with single sign-on")).to_be_visible()
    picture(colleague, "invited")
    colleague.press("Continue with single sign-on")
    oidc.sign_in_on(colleague.page, oidc.account(COLLEAGUE))
    expect(colleague.page.get_by_role("link", name="Helper")).to_be_visible()
    picture(colleague, "joined")

    # The colleague signs VS Code in.
    expect(chat.problem).to_contain_text("handrail login")
    picture(window, "no-model")
    window.sign_in(server.url)
    colleague.open(chat.let_open(server.url)).shows("Sign in this device?")
    expect(window.notifications).to_contain_text(colleague.page.locator(".user-code").inner_text())
    picture(window, "code")
    picture(colleague, "device")
    colleague.press("Approve")
    expect(window.notifications).to_contain_text(f"as {COLLEAGUE}")
    expect(chat.frame.get_by_title("team:local/scripted")).to_be_visible()
    expect(chat.problem).to_have_count(0)
    picture(window, "signed-in")

    # The agent can be selected only once it has Editor access.
    window.run_command("Handrail: Select Agent")
    expect(window.choices).to_have_text(["Local agent"])
    picture(window, "no-agents")
    window.page.keyboard.press("Escape")
    owner.open(agent_page).set_editor_access(True)
    picture(owner, "access-on")
    window.run_command("Handrail: Select Agent")
    expect(window.choices).to_have_text(["Local agent", "Helper"])
    window.choose("Helper")
    expect(chat.agent).to_have_text("Helper")
    window.run_command("Notifications: Clear All Notifications")

    # An edit and a command in the local folder, each once it is approved.
    model.play(
        call("read_file", path="journey/greeting.txt"),
        call("edit_file", path="journey/greeting.txt", old_text="Hello", new_text="Welcome"),
        call("run", command="cat journey/greeting.txt | tee -a journey/log.txt"),
        Say("One more file.", [call("write_file", path="journey/late.txt", content="Too late\n")]),
        call("read_file", path="journey/log.txt"),
        "I no longer have your editor.",
    )
    chat.send("Change the greeting.")
    expect(chat.approval).to_contain_text("Welcome")
    picture(window, "edit")
    assert workspace.read("journey/greeting.txt") == b"Hello\n"
    chat.answer("Approve", showing="Welcome")
    expect(chat.approval.filter(has_text="tee -a")).to_be_visible()
    picture(window, "command")
    assert workspace.read("journey/greeting.txt") == b"Welcome\n"
    assert not (workspace.root / "journey/log.txt").exists()
    chat.answer("Approve", showing="tee -a")

    # Editor access goes while the next approval is open.
    expect(chat.approval.filter(has_text="Too late")).to_be_visible()
    owner.set_editor_access(False)
    expect(chat.result()).to_contain_text("greeting.txt")
    expect(chat.transcript).to_contain_text("Editor access was turned off")
    expect(chat.transcript).to_contain_text("I no longer have your editor.")
    expect(chat.button("Approve")).to_have_count(0)
    picture(window, "access-off")
    assert workspace.read("journey/log.txt") == b"Welcome\n"
    assert not (workspace.root / "journey/late.txt").exists()
    _, _, ran, wrote, read = model.results
    assert "Welcome" in ran and "Welcome" not in read
    assert "Editor access was turned off" in wrote and "Editor access was turned off" in read
    assert "Keep the greeting friendly." in model.requests[0]["messages"][0]["content"]

    # The portal has the chat, and the record of both switches.
    colleague.open(agent_page).history.get_by_role("link", name="Change the greeting.").click()
    expect(colleague.messages).to_contain_text("I no longer have your editor.")
    picture(colleague, "history")
    owner.follow("Audit log")
    expect(owner.row("agent.editor_access_")).to_have_count(2)
    picture(owner, "audit")
