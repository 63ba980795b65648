"""Every way in: passwords, links in mail, providers and devices."""

import secrets
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support.team import PASSWORD

pytestmark = pytest.mark.e2e
OTHER_PASSWORD = " another long password "


def new_address():
    return f"new-{secrets.token_hex(4)}@example.com"


def test_signing_in_leads_to_the_page_that_was_wanted_and_out_again(team, org, visit, look):
    portal = visit(team).open(f"/orgs/{org.id}/members")
    portal.sign_in(org.member.email, "not the password")
    expect(portal.alert).to_contain_text("the password is wrong")
    look(portal, "sign-in")
    portal.sign_in(org.member.email)
    portal.shows("Members")
    expect(portal.heading).to_be_focused()
    expect(portal.page).to_have_title("Members · Handrail")

    portal.press("Sign out")
    portal.shows("Sign in")
    portal.open("/account").shows("Sign in")


def test_a_link_cannot_lead_off_the_server_after_signing_in(team, org, model, visit):
    portal, elsewhere = visit(team, org.member), model.url.removeprefix("http:")
    for next in (model.url, elsewhere, f"/.{elsewhere}", f"/%5C{elsewhere[2:]}", "javascript:1"):
        portal.open(f"/sign-in?next={next}")
        expect(portal.page).to_have_url(f"{team.url}/orgs/{org.id}")


def test_a_session_that_ends_brings_the_sign_in_back(team, org, visit):
    portal = visit(team, org.member).open("/account")
    portal.shows("Account")
    portal.press("New API key")
    for loaded in ("No device is signed in", "Trial:"):
        expect(portal.page.get_by_text(loaded)).to_be_visible()
    org.member.ok("DELETE", "/api/session")
    portal.answer("Create key", {"Name": "Late"})
    portal.sign_in(org.member.email)
    portal.shows("Account")


def test_signing_up_and_resetting_the_password_by_mail(team, mailbox, visit, look):
    email, portal = new_address(), visit(team).open()
    portal.follow("Create an account")
    portal.shows("Create an account")
    look(portal, "sign-up")
    portal.submit("Send the link", {"Email": email})
    portal.shows("Check your email")
    portal.open(mailbox.link(email)).shows("Finish your account")
    look(portal, "finish-account")
    portal.submit(
        "Create account", {"Your name": "New", "Password": PASSWORD, "Organization": "Own"}
    )
    portal.press("Sign out")

    portal.follow("Forgot your password?")
    portal.shows("Reset your password")
    look(portal, "forgot")
    portal.submit("Send the link", {"Email": email})
    portal.open(mailbox.link(email)).shows("Choose a new password")
    look(portal, "reset")
    portal.submit("Change password", {"New password": OTHER_PASSWORD})
    portal.press("Sign out")
    portal.sign_in(email, OTHER_PASSWORD)
    portal.shows("Agents")


def test_an_address_is_verified_from_the_account_page(team, org, mailbox, visit, look):
    from handrail.server.accounts.tables import User

    person = org.member
    with team.db() as db:
        db.get_one(User, person.id).email_verified = False
    portal = visit(team, person).open("/account")
    portal.press("Send a link")
    portal.open(mailbox.link(person.email)).shows("Verify your email address")
    look(portal, "verify")
    portal.press("Verify")
    expect(portal.toast).to_contain_text("is verified")
    assert person.ok("GET", "/api/me")["email_verified"]


def test_someone_with_an_account_accepts_an_invitation(team, org, mailbox, visit):
    invited = team.person()
    org.owner.ok("POST", f"{org.api}/invitations", {"email": invited.email})
    portal = visit(team, org.member).open(mailbox.link(invited.email))
    portal.press("Sign out")  # it is for somebody else
    portal.follow("I have an account")
    portal.sign_in(invited.email)
    portal.press("Accept invitation")
    expect(portal.page).to_have_url(f"{team.url}/orgs/{org.id}")


def test_google_signs_in_and_a_refusal_is_explained(team, org, oidc, visit):
    portal = visit(team).open()
    portal.press("Continue with Google")
    oidc.sign_in_on(portal.page, oidc.account(new_address()))
    portal.open("/account").shows("Account")
    expect(portal.button("Set a password")).to_be_visible()

    refused = visit(team).open()
    refused.press("Continue with Google")
    oidc.sign_in_on(refused.page, oidc.account(new_address(), email_verified=False))
    expect(refused.alert).to_contain_text("no verified email address")


def test_an_organizations_provider_from_setting_it_up_to_signing_in_again(
    team, org, agent, oidc, mailbox, visit, look
):
    owner, email = visit(team, org.owner).open(), new_address()
    owner.set_up_provider(lambda redirect_uri: oidc.register(org.id, redirect_uri))
    link = owner.page.get_by_role("group", name="sign-in link").inner_text()
    look(owner, "organization")
    owner.invite(email, "Admin")

    account = oidc.account(email)
    invited = visit(team).open(mailbox.link(email))
    expect(invited.button("Continue with single sign-on")).to_be_visible()
    look(invited, "invitation")
    invited.press("Continue with single sign-on")
    oidc.sign_in_on(invited.page, account)
    invited.shows("Agents")

    elsewhere = visit(team).open("/account")
    elsewhere.press("Use single sign-on")
    elsewhere.submit("Continue", {"Sign-in link": link}, elsewhere.dialog)
    oidc.sign_in_on(elsewhere.page, account)
    elsewhere.shows("Account")

    members = org.owner.ok("GET", f"{org.api}/members")["items"]
    team.age_sign_in(SimpleNamespace(**next(m for m in members if m["email"] == email)))
    invited.open(f"{agent}/settings").switch("Editor access").click()
    invited.press("Turn on")
    invited.press("Sign in again")
    oidc.sign_in_on(invited.page, account)
    invited.set_editor_access(True)


def test_a_device_is_found_by_its_link_or_its_code_and_declined(team, org, visit, look):
    device, form = team.anonymous(), {"client_id": "handrail"}
    codes = device.post("/api/device/code", data={**form, "device": "<b>Laptop</b>"}).json()
    portal = visit(team).open(codes["verification_uri_complete"])
    portal.sign_in(org.member.email)
    portal.shows("Sign in this device?")
    portal.open("/device?code=WRONG")
    expect(portal.page.get_by_text("That code is wrong")).to_be_visible()
    portal.submit("Continue", {"Code": codes["user_code"].lower()})
    expect(portal.page.get_by_role("main")).to_contain_text(
        f"{codes['user_code']}Calls itself<b>Laptop</b>"
    )
    look(portal, "device")
    portal.press("Decline")
    portal.follow("See your devices")

    grant = {"grant_type": "urn:ietf:params:oauth:grant-type:device_code", **form}
    token = device.post("/api/device/token", data={**grant, "device_code": codes["device_code"]})
    assert token.json()["error"] == "access_denied"
