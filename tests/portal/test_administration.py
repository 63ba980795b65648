"""The account, the organization, its models, their usage and the plan."""

import pytest
from playwright.sync_api import expect
from support.project import wait_until
from support.team import PASSWORD
from support.team_models import ask, enable_model, settled_usage

pytestmark = pytest.mark.e2e
MARKUP = "<img src=x onerror=alert(1)>"


def test_a_key_is_shown_once_and_can_be_revoked(team, org, visit, look):
    portal = visit(team, org.member).open("/account")
    portal.press("New API key")
    portal.answer("Create key", {"Name": MARKUP})
    expect(portal.dialog).to_contain_text("It is not shown again")
    look(portal, "new-key")
    key = portal.shown_once("API key")
    program = team.anonymous(headers={"Authorization": f"Bearer {key}"})
    assert program.ok("GET", "/api/me")["email"] == org.member.email
    expect(portal.row(MARKUP)).to_be_visible()
    assert key not in portal.page.content()
    look(portal, "account")

    portal.press(f"Revoke {MARKUP}")
    portal.page.keyboard.press("Escape")
    expect(portal.button(f"Revoke {MARKUP}")).to_be_focused()
    assert program.get("/api/me").is_success
    portal.page.keyboard.press("Enter")
    portal.answer("Revoke")
    assert program.get("/api/me").status_code == 401


def test_a_key_is_still_shown_if_its_dialog_was_closed_while_it_was_being_made(team, org, visit):
    portal, held = visit(team, org.member).open("/account"), []
    portal.page.route("**/api/me/keys", lambda route: held.append(route))
    portal.press("New API key")
    portal.submit("Create key", {"Name": "Slow"})
    wait_until(lambda: portal.page.title() and held)  # Playwright calls back only during a call
    portal.answer("Cancel")
    held[0].continue_()
    assert portal.shown_once("API key").startswith("hrk_")


def test_name_password_and_theme(team, org, visit):
    portal = visit(team, org.member).open("/account")
    portal.submit("Save", {"Your name": "Renamed", "Theme in this browser": "Dark"})
    expect(portal.page.get_by_role("link", name="Account: Renamed")).to_be_visible()
    portal.press("Change password")
    fields = {"Current password": "wrong", "New password": "a brand new password"}
    portal.submit("Change password", fields, portal.dialog)
    expect(portal.alert).to_contain_text("The password is wrong")
    portal.answer("Change password", {"Current password": PASSWORD})
    team.anonymous().ok(
        "POST", "/api/session", {"email": org.member.email, "password": "a brand new password"}
    )
    portal.page.reload()
    expect(portal.page.locator("html")).to_have_css("color-scheme", "dark")


def test_members_invitations_and_the_audit_log(team, org, visit, look):
    member, portal = org.member, visit(team, org.owner).open()
    portal.invite("invited@example.com")
    expect(portal.toast).to_contain_text("on its way")
    look(portal, "members")
    portal.press("Withdraw the invitation of invited@example.com")
    portal.answer("Withdraw")
    portal.press("Change the role of Owner")
    portal.submit("Change role", {"Role": "Member"}, portal.dialog)
    expect(portal.alert).to_contain_text("needs an owner")
    portal.answer("Cancel")
    portal.press("Change the role of Member")
    portal.answer("Change role", {"Role": "Admin"})
    expect(portal.row(member.email)).to_contain_text("Admin")
    portal.press("Remove Member")
    portal.answer("Remove")
    expect(portal.row(member.email)).to_have_count(0)

    for number in range(50):
        org.owner.ok("PATCH", org.api, {"name": f"Name {number}"})
    portal.follow("Audit log")
    expect(portal.row("organization.renamed")).to_have_count(50)
    portal.press("Show more")
    expect(portal.row("member.removed")).to_contain_text(member.email)
    look(portal, "audit")

    removed = visit(team, member).open(f"/orgs/{org.id}")
    removed.shows("Nothing here")
    removed.follow("Go to the start")
    removed.shows("You are in no organization")
    look(removed, "no-organization")


def test_creating_renaming_switching_and_leaving_organizations(team, org, visit):
    portal = visit(team, org.member).open()
    switcher = portal.page.get_by_role("combobox", name="Organization")
    portal.press("New organization")
    portal.answer("Create", {"Name": "Second"})
    portal.follow("Organization")
    portal.submit("Save", {"Name": MARKUP})
    expect(switcher.locator("option:checked")).to_have_text(MARKUP)
    switcher.select_option(label=org.name)
    expect(portal.page.get_by_role("link", name="Audit log")).to_have_count(0)
    portal.follow("Organization")
    portal.press("Leave organization")
    portal.answer("Leave")
    expect(switcher.locator("option")).to_have_text([MARKUP])


def test_providers_and_their_models(team, org, model, visit, look):
    enable_model(org, model)
    portal = visit(team, org.admin).open(f"/orgs/{org.id}/models")
    portal.press("Edit team:local/scripted")
    look(portal, "edit-model")
    portal.answer("Save", {"Input price": 3, "Output price": 15, "Context window": 64000})
    expect(portal.row("scripted")).to_contain_text("64,000$3.00 / M$15.00 / M")
    look(portal, "models")
    portal.press("Add a provider")
    look(portal, "new-provider")
    portal.answer("Cancel")
    member = visit(team, org.member).open(f"/orgs/{org.id}/models")
    expect(member.row("team:local/scripted")).to_be_visible()

    portal.press("Edit local")
    portal.answer("Save", {"Turned on": False})
    expect(portal.section("local")).to_contain_text("key stored")
    expect(portal.section("local")).to_contain_text("turned off")
    assert org.member.ok("GET", f"{org.api}/models")["items"] == []
    portal.press("Delete team:local/scripted")
    portal.answer("Delete")
    expect(portal.section("local")).to_contain_text("None of its models")
    portal.press("Delete local")
    portal.answer("Delete")
    expect(portal.page.get_by_text("No providers yet")).to_be_visible()


def test_usage_and_budgets(team, org, model, visit, look):
    enable_model(org, model, input_price=10_000, output_price=50_000)
    ask(org, org.member)
    settled_usage(org, org.member, 1)
    portal = visit(team, org.owner).open(f"/orgs/{org.id}/usage")
    portal.press("Set budgets")
    portal.answer("Save", {"Whole organization": 20, "Each member": 5})
    portal.press("Set the budget of Member")
    portal.answer("Save", {"US dollars": 7.5})
    expect(portal.row(org.member.email)).to_contain_text("$1.50$7.50")
    expect(portal.row(org.owner.email)).to_contain_text("$0.00$5.00")
    look(portal, "usage")
    portal.page.get_by_label("Month").select_option(index=1)
    expect(portal.row(org.member.email)).to_contain_text("$0.00$7.50")

    member = visit(team, org.member).open(f"/orgs/{org.id}/usage")
    expect(member.section("You")).to_contain_text("Spent$1.50Budget$7.50")
    expect(member.section("By member")).to_have_count(0)


def test_from_the_trial_through_checkout_to_a_renewal(team, org, stripe, visit, look):
    portal = visit(team, org.owner).open()
    expect(portal.page.get_by_role("main")).to_contain_text("Trial: 7 days left")
    portal.follow("See the plan")
    expect(portal.button("Subscribe monthly")).to_be_visible()
    look(portal, "trial")
    portal.context.route(f"{stripe.url}/pay/*", lambda route: route.fulfill(body="Checkout"))
    portal.press("Subscribe yearly")
    portal.page.wait_for_url(f"{stripe.url}/pay/*")
    checkout = portal.page.url
    subscription = stripe.pay(checkout)
    portal.open(stripe.sessions[checkout.rpartition("/")[2]]["success_url"]).shows("Plan")
    expect(portal.button("Subscribe monthly")).to_be_visible()  # Stripe has not told the server yet
    team.anonymous().post(**stripe.event("customer.subscription.created", subscription))
    expect(portal.page.get_by_role("heading", name="Yearly plan: renews on")).to_be_visible()
    look(portal, "plan")

    portal.press("Cancel renewal")
    portal.answer("Cancel renewal")
    expect(portal.page.get_by_role("heading", name="Yearly plan: ends on")).to_be_visible()
    portal.press("Resume renewal")
    expect(portal.button("Cancel renewal")).to_be_visible()
    portal.follow("Agents")
    expect(portal.page.get_by_role("main")).not_to_contain_text("Trial")
