"""OpenID Connect against npm's oidc-provider: an organization's own provider, and Google."""

import secrets
import socket
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from sqlalchemy import select
from support.oidc import SECRET, OidcProvider
from support.team import PASSWORD

from handrail.server.oidc.tables import OwnProvider


@pytest.fixture(scope="module")
def oidc():
    with OidcProvider() as provider:
        yield provider


@pytest.fixture(scope="module")
def team(start_team, oidc):
    with start_team(**oidc.as_google) as made:
        oidc.greet(made)
        yield made


@pytest.fixture
def org(team, oidc):
    made = team.organization()
    oidc.serve(made)
    return made


@pytest.fixture
def browser(team):
    return team.anonymous()


@pytest.fixture
def email():
    return f"ada-{secrets.token_hex(4)}@example.com"


def invite(org, email, role="member"):
    made = org.owner.ok("POST", f"{org.api}/invitations", {"email": email, "role": role})
    return made["link"].partition("#")[2]


def organizations(browser):
    return {each["id"]: each["role"] for each in browser.ok("GET", "/api/me")["organizations"]}


def refused(oidc, browser, provider, account, **start):
    page, _, reason = oidc.sign_in(browser, provider, account, **start).partition("?error=")
    assert page == "/sign-in"
    assert browser.get("/api/me").status_code == 401
    assert reason in browser.ok("GET", "/api/oidc/errors")
    return reason


def needs_sign_in(org, browser):
    reply = browser.post(f"{org.api}/invitations", json={"email": "x@example.com", "role": "admin"})
    return not reply.is_success and reply.json()["error"]["code"] == "reauthenticate"


@pytest.mark.parametrize("through", ["own", "google"])
@pytest.mark.parametrize("by_link", [True, False])
def test_an_invited_person_needs_no_password(team, oidc, org, browser, email, through, by_link):
    token, provider = invite(org, email, "admin"), org.id if through == "own" else "google"
    account = oidc.account(email.upper(), name="Ada\0 Example")
    start = {"invitation": token} if by_link else {}
    assert oidc.sign_in(browser, provider, account, next="/device?code=A", **start) == (
        "/device?code=A"
    )
    me = browser.ok("GET", "/api/me")
    assert (me["email"], me["name"]) == (email, "Ada Example")
    assert me["email_verified"] and not me["has_password"]
    assert organizations(browser) == {org.id: "admin"}
    assert browser.ok("GET", "/api/oidc/offer")["own"] == provider
    assert org.owner.ok("GET", f"{org.api}/invitations")["items"] == []
    later = team.anonymous()
    oidc.sign_in(later, provider, oidc.account("renamed@example.com", sub=account))
    assert later.id == browser.id


@pytest.mark.parametrize("through", ["own", "google"])
def test_others_are_turned_away(oidc, org, team, email, through):
    token, provider = invite(org, email), org.id if through == "own" else "google"
    stranger, unverified = oidc.account("x" + email), oidc.account(email, email_verified=False)
    assert refused(oidc, team.anonymous(), provider, stranger) == "not_invited"
    assert refused(oidc, team.anonymous(), provider, stranger, invitation=token) == "other_email"
    assert refused(oidc, team.anonymous(), provider, unverified) == "no_email"
    assert refused(oidc, team.anonymous(), provider, "nobody") == "declined"
    assert len(org.owner.ok("GET", f"{org.api}/invitations")["items"]) == 1


def test_the_link_does_for_an_own_provider_that_verifies_no_address(oidc, org, browser, email):
    account, token = oidc.account(email, email_verified=None), invite(org, email)
    assert refused(oidc, org.team.anonymous(), "google", account, invitation=token) == "no_email"
    assert oidc.sign_in(browser, org.id, account, invitation=token) == "/"


def test_an_own_provider_opens_no_account_by_its_address(team, oidc, org, email):
    for person in (org.owner, org.member):
        assert refused(oidc, team.anonymous(), org.id, oidc.account(person.email)) == "has_account"
    invite(org, email)
    oidc.sign_in(team.anonymous(), org.id, oidc.account(email))
    assert refused(oidc, team.anonymous(), org.id, oidc.account(email)) == "has_account"


def test_an_own_provider_reaches_nobody_in_another_organization(team, oidc, org, browser):
    other = team.organization()
    invite(org, other.owner.email)
    oidc.sign_in(browser, org.id, oidc.account(other.owner.email))
    assert browser.id != other.owner.id
    assert organizations(browser) == {org.id: "member"}
    assert organizations(other.owner) == {other.id: "owner"}
    again = team.anonymous()
    again.ok("POST", "/api/session", {"email": other.owner.email, "password": PASSWORD})
    assert organizations(again) == {other.id: "owner"}


def test_an_own_provider_claims_no_invitation_or_address_beyond(team, oidc, org, browser, email):
    other, account = team.organization(), oidc.account(email)
    token = invite(other, email)
    assert refused(oidc, team.anonymous(), org.id, account) == "not_invited"
    assert refused(oidc, team.anonymous(), org.id, account, invitation=token) == "invitation"
    invite(org, email)
    oidc.sign_in(browser, org.id, account)
    assert browser.post("/api/invitations/accept", json={"token": token}).status_code == 403
    real = team.anonymous()
    oidc.sign_in(real, "google", account, invitation=token)  # even with the same issuer and subject
    assert (organizations(real), organizations(browser)) == (
        {other.id: "member"},
        {org.id: "member"},
    )


def test_an_account_of_an_own_provider_stays_small(team, oidc, org, browser, email):
    account = oidc.account(email)
    invite(org, email, "owner")
    assert refused(oidc, team.anonymous(), org.id, account) == "owner"
    invite(org, email, "admin")
    oidc.sign_in(browser, org.id, account)
    promotion = org.owner.patch(f"{org.api}/members/{browser.id}", json={"role": "owner"})
    assert promotion.status_code == 403
    assert browser.put("/api/me/password", json={"password": PASSWORD}).status_code == 403


def test_open_sign_up_lets_only_google_found_an_organization(start_team, email):
    with socket.socket() as unused, OidcProvider() as oidc:
        unused.bind(("127.0.0.1", 0))  # mail fails, so the admin is given the link
        options = {"smtp_url": f"smtp://127.0.0.1:{unused.getsockname()[1]}", "sign_up": "open"}
        with start_team(**oidc.as_google, **options) as team:
            oidc.greet(team)
            oidc.serve(org := team.organization())
            confined, free, account = team.anonymous(), team.anonymous(), oidc.account(email)
            assert refused(oidc, confined, org.id, account) == "not_invited"
            invite(org, email)
            oidc.sign_in(confined, org.id, account)
            assert confined.post("/api/orgs", json={"name": "Mine"}).status_code == 403
            oidc.sign_in(free, "google", account)
            assert free.ok("POST", "/api/orgs", {"name": "Mine"})["role"] == "owner"


def test_a_removed_member_stays_out_and_leaves_nothing_to_a_successor(team, oidc, org, email):
    first, second, account = team.anonymous(), team.anonymous(), oidc.account(email)
    invite(org, email)
    oidc.sign_in(first, org.id, account)
    program = first.by_key()
    org.owner.ok("DELETE", f"{org.api}/members/{first.id}")
    assert refused(oidc, team.anonymous(), org.id, account) == "not_invited"
    invite(org, email)
    oidc.sign_in(second, org.id, oidc.account(email))
    assert second.id != first.id
    assert program.get("/api/me").status_code == 401


def test_a_new_issuer_cannot_speak_for_the_old_ones_people(team, oidc, org, email):
    account = oidc.account(email)
    invite(org, email)
    oidc.sign_in(team.anonymous(), org.id, account)
    with OidcProvider() as new:
        new.serve(org)
        assert refused(new, team.anonymous(), org.id, new.account(email, account)) == "has_account"


def test_google_opens_an_account_only_where_it_runs_the_mailbox(team, oidc, org, browser):
    email = org.member.email
    assert refused(oidc, team.anonymous(), "google", oidc.account(email)) == "has_account"
    invite(team.organization(), email)
    oidc.sign_in(browser, "google", oidc.account(email, hd="example.com"))
    assert (browser.id, organizations(browser)) == (org.member.id, {org.id: "member"})
    assert org.member.ok("GET", "/api/me")["has_password"]
    successor = oidc.account(email, hd="example.com")
    assert refused(oidc, team.anonymous(), "google", successor) == "has_account"


def test_google_locks_out_whoever_took_the_address_unverified(team, oidc, org, browser, email):
    early = team.anonymous()
    registration = {"token": invite(org, email), "name": "Early", "password": PASSWORD}
    early.ok("POST", "/api/invitations/register", registration)
    early.headers["X-CSRF-Token"] = early.ok("GET", "/api/me")["csrf_token"]
    program = early.by_key()
    oidc.sign_in(browser, "google", oidc.account(email, hd="example.com"))
    assert not browser.ok("GET", "/api/me")["has_password"]
    assert (early.get("/api/me").status_code, program.get("/api/me").status_code) == (401, 401)


@pytest.mark.parametrize(
    "fault",
    [
        {"token": {"nonce": "another"}},
        {"token": {"nonce": None}},
        {"token": {"aud": "another"}},
        {"token": {"iss": "https://another.example"}},
        {"token": {"exp": 1}},
        {"token": {"sub": "another"}},
        {"token": {"auth_time": 1e300}},
        {"signing": "none"},
        {"signing": "stranger"},
    ],
    ids=str,
)
def test_a_faulty_id_token_signs_nobody_in(oidc, org, browser, email, fault):
    invite(org, email)
    assert refused(oidc, browser, org.id, oidc.account(email, **fault)) == "provider"


def test_a_state_is_good_once_in_one_browser_for_one_provider(team, oidc, org, browser, email):
    invite(org, email)
    account = oidc.account(email)

    def callback():
        url = browser.ok("POST", "/api/oidc/start", {"provider": org.id})["url"]
        assert parse_qs(urlsplit(url).query)["code_challenge_method"] == ["S256"]
        return oidc.way_back(browser, url, account)

    first, second, third = callback(), callback(), callback()
    replies = [team.anonymous().get(first), browser.get(second.replace(org.id, "google"))]
    assert browser.get("/api/me").status_code == 401
    assert browser.get(third).headers["location"] == "/"
    for reply in (*replies, browser.get(third)):
        assert reply.headers["location"] == "/sign-in?error=expired"


@pytest.mark.parametrize("next", ["//other.example", "/\\other.example", "https://other.example"])
def test_the_way_on_stays_on_this_server(org, browser, next):
    assert (
        browser.post("/api/oidc/start", json={"provider": org.id, "next": next}).status_code == 422
    )


def test_signing_in_again_renews_only_the_same_account(team, org, browser, email):
    with OidcProvider() as oidc:  # not the one that stands for Google, which is asked otherwise
        oidc.serve(org)
        invite(org, email, "admin")
        invite(org, "x" + email)
        other, long_ago = oidc.account("x" + email), {"auth_time": time.time() - 3600}
        oidc.sign_in(team.anonymous(), org.id, other)
        account = oidc.account(email, token=long_ago)
        oidc.sign_in(browser, org.id, account)
        assert needs_sign_in(org, browser)
        assert oidc.sign_in(browser, org.id, account, again=True) == "/sign-in?error=not_fresh"
        assert oidc.sign_in(browser, org.id, other, again=True) == "/sign-in?error=other_account"
        assert needs_sign_in(org, browser)
        assert oidc.sign_in(browser, org.id, oidc.account(email, account), again=True) == "/"
        assert not needs_sign_in(org, browser)


def test_google_renews_a_sign_in_too(team, oidc, org, browser, email):
    invite(org, email, "admin")
    oidc.sign_in(browser, "google", account := oidc.account(email))
    team.age_sign_in(browser)
    assert needs_sign_in(org, browser)
    oidc.sign_in(browser, "google", account, again=True)
    assert not needs_sign_in(org, browser)


def test_the_secret_is_kept_and_a_wrong_one_is_logged(team, oidc, org, browser, email):
    with team.db() as db:
        assert SECRET not in repr(vars(db.scalar(select(OwnProvider).filter_by(org_id=org.id))))
    assert SECRET not in org.admin.get(f"{org.api}/oidc").text
    pasted = f"{oidc.issuer}/.well-known/openid-configuration"
    wrong = {"issuer": pasted, "client_id": org.id, "client_secret": "mistyped"}
    assert org.admin.ok("PUT", f"{org.api}/oidc", wrong)["issuer"] == oidc.issuer
    assert refused(oidc, browser, org.id, oidc.account(email)) == "provider"
    assert "token endpoint answered 401" in team.log and "mistyped" not in team.log
    org.admin.ok("DELETE", f"{org.api}/oidc")
    assert not browser.ok("GET", f"/api/oidc/offer?org={org.id}")["organization"]
    assert browser.post("/api/oidc/start", json={"provider": org.id}).status_code == 404
