"""How the portal is built and served, and that it agrees with the API. No browser is needed."""

import re
import subprocess
import sys

import pytest

from handrail.host.bundles import CHECKOUT, copy_sources
from handrail.protocol.errors import HandrailError
from handrail.server.portal.area import PAGES
from handrail.server.portal.built import portal_files

SOURCE = CHECKOUT / "portal/src"
# What programs, Stripe, providers and monitors call, and what a link or /api/me already gives.
NOT_FOR_THE_PORTAL = re.compile(
    r"/(healthz|metrics|openapi\.json|api/stripe/.*|api/device/(code|token)|api/oidc/.*/callback)"
    r"|/api/orgs/\{org\}/(gateway|editor|files)/.*"
    r"|/api/webhooks/.*|/api/orgs/\{org\}/mcp"
)


def test_the_types_match_the_openapi_document():
    fresh = subprocess.check_output(
        [sys.executable, CHECKOUT / "scripts/portal_types.py"], text=True
    )
    committed = (SOURCE / "api/generated.ts").read_text()
    assert committed == fresh, "The API has changed. Run scripts/generate-types."


def test_every_route_for_people_is_called_by_the_portal(team):
    written = "".join(f.read_text() for f in SOURCE.rglob("*.ts*") if f.name != "generated.ts")
    unused = [
        route
        for path, methods in team.anonymous().ok("GET", "/openapi.json")["paths"].items()
        for route in (f"{method.upper()} {path}" for method in methods)
        if f'"{route}"' not in written and not NOT_FOR_THE_PORTAL.fullmatch(path)
    ]
    assert unused == ["GET /api/orgs/{org}"]


@pytest.mark.parametrize("page", PAGES)
def test_a_page_comes_under_a_policy_that_allows_nothing_inline_or_remote(team, page):
    reply = team.anonymous().get(page.replace("{page:path}", "a/agents/b"))
    assert reply.headers["content-type"] == "text/html; charset=utf-8"
    assert "/assets/portal.js" in reply.text
    policy = dict(
        part.split(None, 1) for part in reply.headers["content-security-policy"].split(";")
    )
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(" ".join(policy.values()).split()) <= {"'none'", "'self'", "data:"}
    assert policy["script-src"] == policy["style-src"] == "'self'"


def test_a_browser_keeps_a_file_until_it_changes(team):
    anyone = team.anonymous()
    script = anyone.get("/assets/portal.js")
    assert script.headers["content-type"].startswith("text/javascript")
    assert script.headers["cache-control"] == "no-cache"
    for tag, status in ((script.headers["etag"], 304), ('"older"', 200)):
        assert anyone.get("/assets/portal.js", headers={"If-None-Match": tag}).status_code == status
    assert "preact" in anyone.get("/assets/third-party-licenses.txt").text


@pytest.mark.parametrize("path", ["/api/absent", "/assets/absent.js", "/assets/..%2Fbundle.mjs"])
def test_what_is_not_the_portals_is_not_answered_with_a_page(team, path):
    reply = team.anonymous().get(path)
    assert (reply.status_code, reply.json()["error"]["code"]) == (404, "not_found")


@pytest.fixture
def checkout(tmp_path):
    portal_files()  # installs what the copy borrows
    copy_sources(CHECKOUT, tmp_path)
    (tmp_path / "extension/node_modules").symlink_to(CHECKOUT / "extension/node_modules")
    return tmp_path


def test_a_checkout_builds_the_portal_and_again_only_after_a_change(checkout, monkeypatch):
    first = portal_files(checkout)
    assert b"Get started" in first["portal.js"]
    with monkeypatch.context() as without_npm:
        without_npm.setenv("PATH", "")
        assert portal_files(checkout) == first
        with (checkout / "extension/src/webview/styles/answer.css").open("a") as shared:
            shared.write(".added-later { color: red }")
        with pytest.raises(HandrailError, match="Building the portal needs Node"):
            portal_files(checkout)
    assert b".added-later" in portal_files(checkout)["portal.css"]
