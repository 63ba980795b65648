"""An organization's models in VS Code's model menu."""

import pytest
from playwright.sync_api import expect
from support.team_models import enable_model, set_budgets, settled_usage
from support.vscode_chat import config_restored

pytestmark = pytest.mark.e2e


@pytest.fixture
def signed_in(chat, window, workspace, team, org):
    with config_restored(workspace):
        window.run_command("Handrail: Sign In")
        window.answer_input("Address of your team server", team.url)
        window.choose("Paste a personal API key")
        window.answer_input("Personal API key", org.member.key)
        expect(window.notifications).to_contain_text(org.member.email)
        yield
        chat.pick("Model", "Default")
        window.run_command("Handrail: Sign Out")
        expect(window.notifications).to_contain_text("Signed out")
        window.run_command("Notifications: Clear All Notifications")


def test_a_team_model_is_picked_and_answers_within_its_budget(
    signed_in, chat, window, org, model, tmp_path
):
    name = enable_model(org, model, name="coder", input_price=3, output_price=15)
    model.play("From the team's model.")

    chat.menu("Model").click()
    menu = chat.frame.get_by_role("menu")
    expect(menu.locator(".heading").first).to_have_text("team")
    window.page.screenshot(path=tmp_path / "menu.png")
    menu.get_by_role("menuitemradio", name="local/coder").click()
    expect(chat.frame.get_by_title(name)).to_be_visible()
    chat.send()
    chat.result()

    expect(chat.transcript).to_contain_text("From the team's model.")
    assert settled_usage(org, org.member, 1)["cost_usd"] > 0
    set_budgets(org, member=0)
    chat.send()
    expect(chat.transcript).to_contain_text("Your monthly budget of $0.00")
