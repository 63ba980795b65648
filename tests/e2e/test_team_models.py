"""An organization's models in VS Code's model menu."""

import pytest
from playwright.sync_api import expect
from support.team_models import enable_model, set_budgets, settled_usage

pytestmark = pytest.mark.e2e


@pytest.fixture
def signed_in(chat, window, team, org, signed_out_again):
    window.sign_in(team.url, org.member.key)
    expect(window.notifications).to_contain_text(org.member.email)
    yield
    chat.pick("Model", "Default")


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
