"""A server with no options, from the link that it prints to a first answer."""

import pytest
from playwright.sync_api import expect
from support.scripted_model import call
from support.team import PASSWORD

pytestmark = pytest.mark.e2e


def test_the_first_owner_is_led_to_an_answer_and_invites_a_colleague(
    start_team, model, visit, look
):
    with start_team() as team:
        owner = visit(team).open()
        owner.shows("This server has no owner yet")
        owner.open(team.setup_link).shows("Set up your server")
        look(owner, "setup")
        owner.set_up(team.setup_link, "owner@example.com")
        expect(owner.section("Get started")).to_be_visible()
        look(owner, "first-steps")

        owner.follow("Go to Models")
        expect(owner.page.get_by_text("No providers yet")).to_be_visible()
        look(owner, "no-providers")
        owner.add_model(model.url)
        owner.follow("Next: create an agent")
        owner.press("New agent")
        look(owner, "new-agent")
        owner.answer("Create agent", {"Name": "Helper", "Instructions": "Answer in French."})
        expect(owner.composer).to_be_focused()
        look(owner, "new-chat")
        model.play(call("send_file", path="note.txt", content="Salut"), "Bonjour.")
        owner.page.keyboard.type("Hello\n")
        expect(owner.messages).to_contain_text("Bonjour.")
        expect(owner.messages).to_contain_text("note.txt5 bytes, not scanned for viruses")
        expect(owner.composer).to_be_focused()
        assert "Answer in French." in model.requests[0]["messages"][0]["content"]
        expect(owner.page.get_by_role("link", name="Plan")).to_have_count(0)

        owner.invite("colleague@example.com")
        expect(owner.dialog).to_contain_text("Pass this link on")
        look(owner, "invitation-link")
        link = owner.shown_once("invitation link")
        colleague = visit(team).open(link)
        colleague.submit(
            "Create account and join", {"Your name": "Colleague", "Password": PASSWORD}
        )
        expect(colleague.page.get_by_role("link", name="Helper")).to_be_visible()
        colleague.open(link).shows("This invitation does not work")
        colleague.open(team.setup_link).shows("This server is set up")
        colleague.open("/forgot")
        expect(colleague.page.get_by_text("--reset-link")).to_be_visible()
