"""What an admin names as a provider cannot aim the server, or a member's browser, elsewhere."""

import pytest
from support.canned_server import CannedServer

WELL_KNOWN = "/.well-known/openid-configuration"


@pytest.fixture
def provider():
    with CannedServer() as made:
        yield made


@pytest.fixture
def forbidden():
    with CannedServer("127.0.0.2") as made:
        yield made
        assert made.requests == []


def configuration(url, **changes):
    names = ("authorization_endpoint", "token_endpoint", "jwks_uri")
    return {"issuer": url, **{name: f"{url}/{name}" for name in names}, **changes}


def set_up(org, issuer):
    settings = {"issuer": issuer, "client_id": "id", "client_secret": "secret"}
    return org.admin.put(f"{org.api}/oidc", json=settings)


def refusal(org, issuer):
    reply = set_up(org, issuer)
    assert reply.status_code == 400
    assert org.admin.ok("GET", f"{org.api}/oidc")["issuer"] is None
    return reply.json()["error"]["message"]


def come_back(org):
    browser = org.team.anonymous()
    url = browser.ok("POST", "/api/oidc/start", {"provider": org.id})["url"]
    state = url.partition("state=")[2].partition("&")[0]
    return browser.get(f"/api/oidc/{org.id}/callback?code=c&state={state}").headers["location"]


def test_a_private_issuer_is_not_asked(org, provider, forbidden):
    assert "not a public address" in refusal(org, forbidden.url)
    provider.answer(WELL_KNOWN, "", 302, Location=forbidden.url + WELL_KNOWN)
    assert "answered 302" in refusal(org, provider.url)


def test_a_private_token_endpoint_is_not_asked(org, provider, forbidden):
    provider.answer(WELL_KNOWN, configuration(provider.url, token_endpoint=forbidden.url))
    assert set_up(org, provider.url).is_success
    assert come_back(org) == "/sign-in?error=provider"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"issuer": "https://other.example"}, "calls itself 'https://other.example'"),
        ({"authorization_endpoint": "javascript://localhost/%0A1"}, "not at an https:// address"),
        ({"authorization_endpoint": "http://login.example/"}, "not at an https:// address"),
        ({"jwks_uri": None}, "not as OpenID Connect has it"),
        ({"padding": "x" * 600_000}, "not as OpenID Connect has it"),
    ],
    ids=["issuer", "script", "plain", "incomplete", "huge"],
)
def test_an_unfit_configuration_is_named(org, provider, changes, words):
    provider.answer(WELL_KNOWN, configuration(provider.url, **changes))
    assert words in refusal(org, provider.url)


@pytest.mark.parametrize("keys", [{}, {"keys": []}, {"keys": [7]}, {"keys": [{"kty": "RSA"}]}])
def test_a_broken_key_set_is_a_failed_sign_in(org, provider, keys):
    provider.answer(WELL_KNOWN, configuration(provider.url))
    provider.answer("/token_endpoint", {"id_token": "e30.e30.", "access_token": "a"})
    provider.answer("/jwks_uri", keys)
    assert set_up(org, provider.url).is_success
    assert come_back(org) == "/sign-in?error=provider"
