import subprocess

from sqlalchemy import update
from support.project import HANDRAIL
from support.team import PASSWORD

from handrail.server.accounts.letters import LETTERS_TO_AN_ADDRESS
from handrail.server.accounts.tables import OneTimeToken, User
from handrail.server.database import now

NEW = "caf\N{LATIN SMALL LETTER E WITH ACUTE} on the corner"


def signs_in(browser, person, password):
    body = {"email": person.email, "password": password}
    return browser.post("/api/session", json=body).is_success


def reset(browser, token, password=NEW):
    return browser.post("/api/password/reset", json={"token": token, "password": password})


def test_a_change_needs_the_password_and_ends_other_sessions(team, visitor):
    person, elsewhere = team.person(), visitor(team)
    assert signs_in(elsewhere, person, PASSWORD)
    change = {"current": PASSWORD, "password": NEW}
    assert person.by_key().put("/api/me/password", json=change).status_code == 403
    assert person.put("/api/me/password", json={"password": NEW}).status_code == 403
    assert person.put("/api/me/password", json=change | {"current": "no"}).status_code == 403
    person.ok("PUT", "/api/me/password", change)
    assert elsewhere.get("/api/me").status_code == 401 and person.get("/api/me").is_success
    assert not signs_in(elsewhere, person, PASSWORD)
    assert signs_in(elsewhere, person, "cafe\N{COMBINING ACUTE ACCENT} on the corner")
    with team.db() as db:
        assert db.get(User, person.id).password_hash.startswith("$argon2id$v=19$m=65536,")


def test_a_first_password_needs_a_recent_sign_in(team):
    recent, old = team.person(), team.person()
    with team.db() as db:
        db.execute(update(User).where(User.id.in_([recent.id, old.id])).values(password_hash=None))
    team.age_sign_in(old)
    assert old.put("/api/me/password", json={"password": NEW}).status_code == 403
    refused = old.post("/api/session/reauthenticate", json={"password": ""})
    assert refused.json()["error"]["code"] == "no_password"
    recent.ok("PUT", "/api/me/password", {"password": NEW})


def test_a_reset_ends_every_session_key_and_link(mailing, mailbox, visitor):
    person, browser = mailing.person(), visitor(mailing)
    program = person.by_key()
    for _ in range(2):
        browser.ok("POST", "/api/password/forgot", {"email": person.email})
    first, second = mailbox.token(person.email), mailbox.token(person.email)
    short = reset(browser, first, "hunter2")
    assert short.status_code == 422 and "12 characters" in short.text
    assert "hunter2" not in short.text
    assert reset(browser, first).status_code == 204
    assert browser.ok("GET", "/api/me")["id"] == person.id
    assert person.get("/api/me").status_code == program.get("/api/me").status_code == 401
    assert reset(browser, first).status_code == reset(browser, second).status_code == 410
    assert signs_in(browser, person, NEW)


def test_a_link_leads_to_the_public_address_and_expires(mailing, mailbox, visitor):
    person, browser = mailing.person(), visitor(mailing)
    forged = {"Host": "192.0.2.1", "X-Forwarded-Host": "elsewhere.example"}
    browser.ok("POST", "/api/password/forgot", {"email": person.email}, headers=forged)
    page, _, token = mailbox.link(person.email).partition("#")
    assert page == f"{mailing.url}/reset"
    with mailing.db() as db:
        theirs = OneTimeToken.subject.startswith(person.id)
        db.execute(update(OneTimeToken).where(theirs).values(expires_at=now()))
    assert reset(browser, token).status_code == 410


def test_asking_tells_nothing_and_floods_no_mailbox(mailing, mailbox, visitor, address):
    person = mailing.person()

    def asked(email):
        replies = [
            visitor(mailing).post("/api/password/forgot", json={"email": email})
            for _ in range(LETTERS_TO_AN_ADDRESS + 1)
        ]
        return [reply.status_code for reply in replies]

    assert asked(address) == asked(person.email) == [204] * LETTERS_TO_AN_ADDRESS + [429]
    for _ in range(LETTERS_TO_AN_ADDRESS):
        mailbox.take(person.email)
    assert not mailbox.to(address)


def test_without_email_the_operator_prints_the_link(team, visitor):
    person, browser = team.person(), visitor(team)
    with team.db() as db:
        db.get(User, person.id).email_verified = False
    refused = browser.post("/api/password/forgot", json={"email": person.email})
    assert refused.status_code == 409 and "--reset-link" in refused.text
    command = [HANDRAIL, "server", "--reset-link", person.email]
    page, _, token = subprocess.check_output(command, env=team.env, text=True).partition("#")
    assert page == f"{team.url}/reset" and reset(browser, token.strip()).status_code == 204
    assert not browser.ok("GET", "/api/me")["email_verified"]


def test_verification(mailing, mailbox, visitor):
    person, browser = mailing.person(), visitor(mailing)
    with mailing.db() as db:
        db.get(User, person.id).email_verified = False
    person.ok("POST", "/api/me/verification")
    token = mailbox.token(person.email)
    assert reset(browser, token).status_code == 410  # a token serves one purpose
    assert mailing.person().post("/api/email/verify", json={"token": token}).status_code == 403
    person.ok("POST", "/api/email/verify", {"token": token})
    assert person.ok("GET", "/api/me")["email_verified"]
    assert person.post("/api/email/verify", json={"token": token}).status_code == 410


def test_open_sign_up_proves_the_address_first(mailing, mailbox, visitor, address):
    browser = visitor(mailing)
    browser.ok("POST", "/api/sign-up", {"email": address})
    form = {"token": mailbox.token(address), "name": "New", "password": NEW, "organization": "Own"}
    browser.ok("POST", "/api/sign-up/complete", form)
    me = browser.ok("GET", "/api/me")
    assert me["email_verified"] and [org["role"] for org in me["organizations"]] == ["owner"]
    browser.ok("POST", "/api/sign-up", {"email": address})
    again = mailbox.take(address)
    assert "an account already" in again and "#" not in again


def test_sign_up_is_closed_by_default(team, address):
    assert team.anonymous().post("/api/sign-up", json={"email": address}).status_code == 403
