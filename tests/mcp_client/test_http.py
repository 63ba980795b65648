"""Streamable HTTP: sessions, headers and OAuth."""

import json
import subprocess
import sys
import urllib.request

import pytest
from cli.screen import Screen
from support.mcp_setup import stored
from support.project import HANDRAIL
from support.scripted_model import call

ECHO = "mcp__web__echo"


def sign_in(project):
    """Plays the browser."""
    with subprocess.Popen(
        [HANDRAIL, "mcp", "login", "web"],
        cwd=project.root,
        env=project.env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as login:
        first = login.stdout.readline()
        if first.startswith("Sign in"):
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            browser.open(login.stdout.readline().strip()).close()
        return first + login.stdout.read()


def test_a_lost_session_is_made_afresh_and_no_call_is_sent_twice(project, servers, http, model):
    assert servers.check()["web"]["state"] == "ready"
    http.sessions.clear()
    project.run(call(ECHO, n=1))
    assert model.results == [' echo {"n": 1}']
    assert len(servers.received("web", "initialize")) == 2

    http.forgets_after_a_call = True
    project.run(call(ECHO, n=2))
    assert "may have had effects" in model.results[0]
    assert [m["params"]["arguments"]["n"] for m in servers.received("web", "tools/call")] == [1, 2]
    assert servers.check()["web"]["state"] == "ready"

    servers.configure("lost", {"url": f"{http.origin}/wrong"})
    assert "HTTP 404. Check its url" in servers.check()["lost"]["summary"]
    http.close()
    assert servers.check()["web"]["state"] == "failed"


def test_headers_take_variables_from_the_client(project, servers, http, model):
    http.tokens = {"header-secret-1"}
    servers.configure("web", {"url": http.url, "headers": {"Authorization": "Bearer ${env:WEB}"}})
    project.env["WEB"] = "a-wrong-one"
    assert "HTTP 401. Check the token" in servers.check()["web"]["summary"]
    project.env["WEB"] = "header-secret-1"
    assert servers.check()["web"]["state"] == "ready"
    project.run(call(ECHO, said="header-secret-1"))
    assert model.results == [' echo {"said": "[REDACTED:secret]"}']


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a desktop")
@pytest.mark.parametrize("is_named", [False, True])
def test_only_a_named_text_browser_takes_the_terminal(project, servers, http, tmp_path, is_named):
    http.tokens = set()
    servers.check()
    browser, opened = tmp_path / "browsers/w3m", tmp_path / "opened"
    browser.parent.mkdir()
    browser.write_text(f"#!/bin/sh\ntouch {opened}\n")
    browser.chmod(0o755)
    project.env |= {"DISPLAY": "", "WAYLAND_DISPLAY": "", "BROWSER": str(browser) * is_named}
    project.env["PATH"] = f"{browser.parent}:{project.env['PATH']}"
    with Screen(project, "mcp", "login", "web", columns=1000, rows=20) as screen:
        screen.wait_for("code_challenge=")
        visitor = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        visitor.open(screen.text.split()[-1]).close()
        assert screen.exit_status() == 0
    assert opened.exists() == is_named


def test_signing_in_refreshing_and_signing_out(project, servers, http, model):
    http.tokens = set()
    status = servers.check()["web"]
    assert status["state"] == "needs sign-in" and "handrail mcp login web" in status["summary"]
    http.declines = True
    assert "Signing in failed" in sign_in(project)
    http.declines = False
    assert "web: ready" in sign_in(project)
    (first,) = http.tokens

    project.connect().stop_engine()
    http.tokens.clear()
    assert servers.check()["web"]["is_signed_in"]
    (second,) = http.tokens
    (refresh,) = http.refresh_tokens
    assert not any(token.encode() in stored(project) for token in (first, second, refresh))
    project.run(call(ECHO, said=second))
    assert model.results == [' echo {"said": "[REDACTED:secret]"}']

    assert project.cli("mcp", "logout", "web").returncode == 0
    assert refresh in http.revoked
    listing = project.cli("mcp", "--json")
    assert json.loads(listing.stdout)["servers"][0]["state"] == "needs sign-in"


def test_a_client_that_was_registered_by_hand(project, servers, http):
    http.tokens, http.registers = set(), False
    assert "does not let clients register themselves" in sign_in(project)
    oauth = {"issuer": http.origin, "client_id": "mine"}
    servers.configure("web", {"url": http.url, "oauth": oauth})
    assert "web: ready" in sign_in(project)
    assert [query["client_id"] for query in http.challenges.values()] == ["mine"]
