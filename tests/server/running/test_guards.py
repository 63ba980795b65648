import http.client

import pytest
from fastapi import APIRouter
from support.team import PASSWORD
from yarl import URL

from handrail.server.access import Admin, Anyone
from handrail.server.accounts.sessions import GUESSES
from handrail.server.app import declare_access
from handrail.server.guards import MAX_BODY

TOKEN = "the token for metrics"
RENAMING = {"name": "Renamed"}


@pytest.fixture(scope="module")
def proxied(start_team):
    """As it is deployed: the tests stand for the TLS proxy."""
    options = {"trusted_proxies": "127.0.0.1", "metrics_token": TOKEN}
    with start_team(public_url="https://team.example", **options) as made:
        yield made


def test_behind_tls_the_cookie_is_secure_and_bound_to_the_host(proxied):
    body = {"email": proxied.person().email, "password": PASSWORD}
    headers = {"Host": "team.example", "Origin": "https://team.example"}
    reply = proxied.anonymous().post("/api/session", json=body, headers=headers)
    cookie, *attributes = reply.headers["set-cookie"].split("; ")
    assert cookie.startswith("__Host-") and {"Secure", "HttpOnly", "Path=/"} <= set(attributes)
    assert "max-age" in reply.headers["strict-transport-security"]
    for sent, status in ((cookie, 200), (cookie.removeprefix("__Host-"), 401)):
        assert proxied.anonymous().get("/api/me", headers={"Cookie": sent}).status_code == status


@pytest.mark.parametrize("seen", ["192.0.2.7", "2001:db8::{}"])
def test_only_what_the_proxy_itself_saw_counts_as_the_source(proxied, seen):
    body = {"email": proxied.person().email, "password": "wrong"}

    def guess(forwarded):
        headers = {"X-Forwarded-For": forwarded}
        return proxied.anonymous().post("/api/session", json=body, headers=headers).status_code

    statuses = [guess(f"198.51.100.{n}, {seen.format(n)}") for n in range(GUESSES + 1)]
    assert statuses == [401] * GUESSES + [429] and guess("192.0.2.8") == 401


def test_a_cookie_alone_changes_nothing(team):
    person, other = team.person(), team.person()
    forger = team.anonymous(cookies=dict(person.cookies))
    for headers in ({}, {"X-CSRF-Token": other.headers["X-CSRF-Token"]}, {"X-CSRF-Token": b"\xff"}):
        reply = forger.patch("/api/me", json=RENAMING, headers=headers)
        assert reply.json()["error"]["code"] == "csrf"
    bogus_key = {"Authorization": "Bearer none"}
    assert forger.patch("/api/me", json=RENAMING, headers=bogus_key).status_code == 401
    assert person.ok("GET", "/api/me")["name"] == "Person"


@pytest.mark.parametrize("origin", ["https://elsewhere.example", "null", "http://127.0.0.1:1"])
def test_another_site_can_neither_act_nor_sign_a_browser_in(team, origin):
    person, headers = team.person(), {"Origin": origin}
    body = {"email": person.email, "password": PASSWORD}
    assert team.anonymous().post("/api/session", json=body, headers=headers).status_code == 403
    assert person.patch("/api/me", json=RENAMING, headers=headers).status_code == 403
    assert "access-control-allow-origin" not in person.get("/api/me", headers=headers).headers
    person.ok("PATCH", "/api/me", RENAMING, headers={"Origin": team.url})


@pytest.mark.parametrize("host", ["rebound.example", "localhost.example", "127.0.0.1.example", "["])
def test_a_strange_host_gets_only_the_health_check(team, host):
    browser = team.anonymous(headers={"Host": host})
    assert browser.get("/api/server").status_code == 421
    assert browser.ok("GET", "/healthz") == {"status": "ok"}


@pytest.mark.parametrize("path", ["/", "/api/server", "/api/me", "/api/none", "/docs", "/redoc"])
def test_every_reply_has_the_protective_headers(team, path):
    reply = team.anonymous().get(path)
    policy = reply.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy and "http" not in policy and "https://" not in reply.text
    assert reply.headers["x-content-type-options"] == "nosniff"
    assert reply.headers["cache-control"] in ("no-store", "no-cache")


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_large_body_is_refused_before_its_end(team, is_declared):
    connection = http.client.HTTPConnection("127.0.0.1", URL(team.url).port, timeout=60)
    framing = {"Content-Length": 10**10} if is_declared else {"Transfer-Encoding": "chunked"}
    connection.request("POST", "/api/session", headers=framing)
    if not is_declared:
        connection.send(b"%x\r\n%s\r\n" % (MAX_BODY + 1, b" " * (MAX_BODY + 1)))
    reply = connection.getresponse()
    assert reply.status == 413 and b"1,000,000 bytes" in reply.read()
    connection.close()


@pytest.mark.parametrize(
    "body",
    [rb'{"name": "a\u0000"}', rb'{"name": "\ud800"}', rb'{"\ud800": 1}', b"\xff", b"[" * 100_000],
    ids=["NUL", "surrogate", "surrogate key", "not UTF-8", "deep"],
)
def test_what_cannot_be_stored_is_refused(team, body):
    headers = {"Content-Type": "application/json"}
    reply = team.person().patch("/api/me", content=body, headers=headers)
    assert reply.status_code in (400, 422) and reply.json()["error"]["message"]


def test_metrics_need_the_operators_token(team, org, proxied):
    assert org.owner.get("/metrics").status_code == 401
    assert team.anonymous().get("/metrics", headers={"Authorization": "Bearer None"}).is_error
    browser = proxied.anonymous()
    browser.get("/api/orgs/some-id/members")
    assert browser.get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 401
    text = browser.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
    assert '{method="GET",route="/api/orgs/{org}/members",status="401"} 1.0' in text


def test_a_route_must_say_who_may_call_it():
    def silent(): ...
    def ambiguous(_: Anyone, actor: Admin): ...

    for endpoint in (silent, ambiguous):
        router = APIRouter()
        router.get("/{org}")(endpoint)
        with pytest.raises(TypeError, match="exactly one"):
            declare_access(router.routes[0])
