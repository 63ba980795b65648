"""The composer's menus, and what it says when it cannot send."""

import pytest
from playwright.sync_api import expect
from support.scripted_model import ScriptedModel
from support.vscode_chat import config_restored

pytestmark = pytest.mark.e2e

DEFAULT = "openai-compatible:default"


@pytest.fixture
def second_provider(chat, workspace, configure, engine_with):
    """The server of another provider than the default model's, whose address is in the settings."""
    server = ScriptedModel()
    with config_restored(workspace):
        workspace.configure('[models."openrouter:scripted"]\nefforts = ["low", "high"]\n')
        engine = engine_with(f"export OPENROUTER_API_KEY=key OPENROUTER_BASE_URL={server.url}")
        default = {"handrail.model": DEFAULT, "handrail.baseUrl": workspace.model.url}
        configure({**engine, **default})
        expect(chat.frame.get_by_title(DEFAULT)).to_be_visible()
        yield server
        chat.pick("Model", "Default")
    server.close()


def test_model_effort_access_and_ide_context_persist(second_provider, chat, window, workspace):
    expect(chat.menu("Effort")).to_have_count(0)
    chat.menu("Model").click()
    menu = chat.frame.get_by_role("menu")
    expect(menu.locator(".heading")).to_have_text(["openrouter", "openai-compatible", "More"])
    menu.get_by_role("menuitemradio").nth(1).click()
    chat.menu("Effort").click()
    expect(menu.get_by_role("menuitemradio")).to_have_text(["default", "low", "high"])
    menu.get_by_text("high").click()
    chat.choose_access("Approve for me")
    chat.button("Remove IDE context").click()
    chat.pick("Access", "Full access")
    chat.confirm("Allow")
    expect(chat.menu("Access")).to_have_text("Full access")

    window.reload()
    chat.open()
    expect(chat.frame.get_by_title("openrouter:scripted")).to_be_visible()
    expect(chat.menu("Effort")).to_have_text("high")
    expect(chat.menu("Access")).to_have_text("Approve for me")
    expect(chat.context).to_have_count(0)
    chat.send()
    chat.result()
    assert second_provider.requests[0]["reasoning"]["effort"] == "high"
    assert not workspace.model.requests
    chat.choose_access("Ask for approval")
    chat.pick("Add context", "IDE context")


def test_send_says_what_is_missing(chat):
    expect(chat.button("Send")).to_be_disabled()
    expect(chat.button("Send")).to_have_accessible_description("Type a message to send.")
    chat.box.press("Enter")
    expect(chat.frame.get_by_text("Type a message to send.")).to_be_visible()


def test_without_a_model_send_asks_for_one(chat, configure, engine_with):
    configure(engine_with("unset HANDRAIL_MODEL HANDRAIL_BASE_URL"))
    expect(chat.problem).to_contain_text("No model is set")
    chat.box.fill("Anybody there?")
    expect(chat.button("Send")).to_be_disabled()
    expect(chat.frame.get_by_text("Choose a model, or set one up, to send.")).to_be_visible()
