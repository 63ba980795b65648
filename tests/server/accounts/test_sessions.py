import asyncio
import threading
from datetime import timedelta

import pytest
from sqlalchemy import select, update
from support.team import PASSWORD

from handrail.server.accounts import hashing
from handrail.server.accounts.sessions import GUESSES, GUESSES_AT_AN_ACCOUNT
from handrail.server.accounts.tables import Attempts, BrowserSession, User
from handrail.server.database import now
from handrail.server.errors import Refusal
from handrail.server.vault import digest


def sign_in(browser, email, password=PASSWORD, **options):
    return browser.post("/api/session", json={"email": email, "password": password}, **options)


def test_signing_in_and_out(team, org):
    browser = team.anonymous()
    cookie = sign_in(browser, f" {org.member.email.upper()} ").headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    me = browser.ok("GET", "/api/me")
    assert me["email"] == org.member.email
    copy = team.anonymous(cookies=dict(browser.cookies))
    browser.ok("DELETE", "/api/session", headers={"X-CSRF-Token": me["csrf_token"]})
    assert not browser.cookies and copy.get("/api/me").status_code == 401


def test_a_session_expires(team):
    person = team.person()
    with team.db() as db:
        db.execute(update(BrowserSession).filter_by(user_id=person.id).values(expires_at=now()))
    assert person.get("/api/me").status_code == 401


def test_a_refusal_does_not_tell_who_has_an_account(team, visitor, address):
    browser, known, passwordless = visitor(team), team.person(), team.person()
    with team.db() as db:
        db.get(User, passwordless.id).password_hash = None
    replies = [sign_in(browser, email, "") for email in (known.email, passwordless.email, address)]
    assert {(reply.status_code, reply.text) for reply in replies} == {(401, replies[0].text)}


def test_guesses_are_limited_whatever_is_forwarded(team, visitor):
    browser, person = visitor(team), team.person()
    for number in range(GUESSES):
        forged = {"X-Forwarded-For": f"192.0.2.{number}", "Forwarded": f"for=192.0.2.{number}"}
        assert sign_in(browser, person.email, "wrong", headers=forged).status_code == 401
    refused = sign_in(browser, person.email, headers={"X-Forwarded-For": "192.0.2.99"})
    assert refused.status_code == 429 and 0 < int(refused.headers["retry-after"]) <= 900
    for _ in range(GUESSES_AT_AN_ACCOUNT):
        sign_in(browser, person.email, "wrong")
    assert sign_in(visitor(team), person.email).status_code == 204  # its owner is not locked out


def test_many_sources_share_one_limit_until_its_window_ends(team, visitor):
    person = team.person()
    for _ in range(GUESSES_AT_AN_ACCOUNT // GUESSES):
        browser = visitor(team)
        for _ in range(GUESSES):
            assert sign_in(browser, person.email, "wrong").status_code == 401
    assert sign_in(visitor(team), person.email).status_code == 429
    with team.db() as db:
        db.get(Attempts, digest(f"guess at {person.email}")).expires_at -= timedelta(minutes=15)
    assert sign_in(visitor(team), person.email).status_code == 204


def test_right_passwords_do_not_count(team, visitor):
    browser, person = visitor(team), team.person()
    assert {sign_in(browser, person.email).status_code for _ in range(GUESSES + 1)} == {204}


def test_reauthentication_renews_only_this_session(team, org):
    elsewhere = team.anonymous()
    sign_in(elsewhere, org.owner.email)
    elsewhere.headers["X-CSRF-Token"] = elsewhere.ok("GET", "/api/me")["csrf_token"]
    team.age_sign_in(org.owner)

    def promote(browser):
        return browser.patch(f"{org.api}/members/{org.member.id}", json={"role": "admin"})

    assert org.owner.post("/api/session/reauthenticate", json={"password": "no"}).status_code == 403
    assert promote(org.owner).json()["error"]["code"] == "reauthenticate"
    org.owner.ok("POST", "/api/session/reauthenticate", {"password": PASSWORD})
    assert promote(elsewhere).status_code == 403
    assert promote(org.owner).status_code == 200


def test_a_stolen_session_cannot_guess_the_password(team):
    person, guess = team.person(), {"password": "wrong"}
    replies = [person.post("/api/session/reauthenticate", json=guess) for _ in range(GUESSES + 1)]
    assert [reply.status_code for reply in replies] == [403] * GUESSES + [429]


def test_only_digests_of_sessions_are_stored(team):
    person = team.person()
    browser = team.anonymous()
    sign_in(browser, person.email)
    with team.db() as db:
        rows = db.execute(select(BrowserSession.__table__).filter_by(user_id=person.id)).all()
    assert len(rows) == 2 and browser.cookies["handrail"] not in str(rows)


def test_hashes_wait_in_a_bounded_line(monkeypatch):
    release, threads = threading.Event(), set()

    def held(self, password):
        threads.add(threading.get_ident())
        release.wait()

    async def crowd():
        pool, places = hashing.Hashing(), hashing.WORKERS + hashing.MOST_WAITING
        admitted = asyncio.gather(*(pool.matches("guess", None) for _ in range(places)))
        await asyncio.sleep(0)
        try:
            with pytest.raises(Refusal, match="Too many people"):
                await asyncio.wait_for(pool.hash("one more"), 30)
        finally:
            release.set()
        await admitted

    monkeypatch.setattr(hashing.PasswordHasher, "hash", held)
    asyncio.run(crowd())
    assert 0 < len(threads) <= hashing.WORKERS
