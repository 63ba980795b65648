"""`handrail login` and `logout`, and where the key may go."""

import json
import stat
import subprocess

import pexpect
import pytest
from support.canned_server import CannedServer
from support.project import HANDRAIL
from support.scripted_model import call
from support.signing_in import begin_login, decide, sign_in

from handrail.protocol.errors import HandrailError

ME = {"email": "ada@example.com", "name": "Ada", "organizations": []}


@pytest.fixture
def server():
    with CannedServer() as made:
        yield made


def stored(project):
    file = project.home / "credentials.json"
    return json.loads(file.read_text()) if file.exists() else {}


def files_with(folder, text):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if text.encode() in path.read_bytes()]


def codes(server, **changes):
    page = {"verification_uri_complete": f"{server.url}/device", "user_code": "BCDF-GHJK"}
    server.answer(
        "/api/device/code",
        {**page, "device_code": "d", "expires_in": 600, "interval": 1, **changes},
    )


def test_the_device_flow_signs_in_and_logout_revokes(project, team, org):
    project.configure("# mine\n")
    login, code = begin_login(project, team.url)
    waiting = org.member.ok("POST", "/api/device/lookup", {"user_code": code})
    assert waiting["device"].startswith("Handrail in a terminal on ")
    decide(org.member, code)
    said, _ = login.communicate()
    assert f"Signed in to {team.url} as {org.member.email}." in said
    assert "only you can read" in said
    key = stored(project)[f"team {team.url}"]
    assert files_with(project.home, key) == ["credentials.json"]
    assert stat.S_IMODE((project.home / "credentials.json").stat().st_mode) == 0o600
    assert (project.home / "config.toml").read_text() == f'# mine\n\n[team]\nurl = "{team.url}"\n'
    assert list(project.root.iterdir()) == []
    assert project.cli("logout").stdout == f"Signed out of {team.url}. The key is revoked.\n"
    assert stored(project) == {}
    assert org.member.ok("GET", "/api/me/keys")["items"] == []
    assert project.cli("logout").stdout == "You were not signed in.\n"


def test_a_declined_sign_in_saves_nothing(project, team, org):
    login, code = begin_login(project, team.url)
    decide(org.member, code, approve=False)
    assert "declined" in login.communicate()[1] and login.returncode == 1
    assert not (project.home / "config.toml").exists() and stored(project) == {}


def test_a_key_is_typed_unseen(project, team, org):
    arguments = ["login", "--key-stdin"]
    terminal = pexpect.spawn(HANDRAIL, arguments, cwd=project.root, env=project.env, timeout=60)
    terminal.expect("Address of the team server: ")
    terminal.sendline(team.url.removeprefix("http://"))
    terminal.expect(r"Key \(hidden\): ")
    terminal.sendline(org.member.key)
    shown = terminal.read().decode()
    assert "Signed in" in shown and org.member.key not in shown


def test_a_key_is_read_as_windows_saves_it_and_a_wrong_one_changes_nothing(project, team, org):
    for encoding in ("utf-8-sig", "utf-16"):
        command, key = [HANDRAIL, "login", team.url, "--key-stdin"], f"{org.member.key}\r\n"
        subprocess.run(
            command, input=key.encode(encoding), cwd=project.root, env=project.env, check=True
        )
    wrong = project.cli("login", "--key-stdin", stdin="hrk_wrong")
    assert wrong.returncode == 2 and "does not accept that key" in wrong.stderr
    assert stored(project) == {f"team {team.url}": org.member.key}


def test_a_key_goes_to_no_other_address(project, team, org, server):
    editor = project.connect()
    given = {"address": team.url, "key": org.owner.key, "can_keep": True}
    editor.call("key/lend", {"keys": editor.call("account/use_key", given)["to_keep"]})
    assert stored(project) == {}
    sign_in(project, team, org.member)
    assert editor.call("account/read")["user"]["email"] == org.owner.email
    project.configure(f'[team]\nurl = "{server.url}"\n')
    assert not editor.call("account/read")["has_key"]
    assert "not signed in" in project.cli("account", "agent").stderr
    editor.call("account/logout")
    assert server.requests == []


def test_a_repository_cannot_name_the_server(project, server):
    for name in ("config.toml", ".handrail/config.toml"):
        project.write(name, f'[team]\nurl = "{server.url}"\n')
    assert "No team server is set" in project.cli("login").stderr
    assert server.requests == []


def test_no_redirect_is_followed(project, server):
    with CannedServer() as elsewhere:
        server.answer("/api/me", "", 307, Location=f"{elsewhere.url}/api/me")
        done = project.cli("login", server.url, "--key-stdin", stdin="hrk_key")
        assert "redirects elsewhere" in done.stderr
        assert (elsewhere.requests, stored(project)) == ([], {})


def test_the_key_reaches_neither_a_command_nor_the_model(project, team, org):
    editor = project.connect()
    given = {"address": team.url, "key": org.member.key, "can_keep": True}
    editor.call("key/lend", {"keys": editor.call("account/use_key", given)["to_keep"]})
    project.write("notes.txt", f"one in a key store: {org.owner.key}\n")
    steps = [call("run", command="env > seen.txt"), call("read_file", path="notes.txt")]
    project.start(*steps, client=editor, prompt=f"Mine is {org.member.key}").result()
    assert b"PATH=" in project.read("seen.txt") and b"hrk_" not in project.read("seen.txt")
    sent = json.dumps(project.model.requests, default=str)
    assert "one in a key store" in sent and "hrk_" not in sent


def test_logout_forgets_a_key_that_it_cannot_revoke(project, server):
    server.answer("/api/me", ME)
    server.answer("/api/me/keys/current", "Bad gateway", 502)
    project.cli("login", server.url, "--key-stdin", stdin="hrk_key")
    assert stored(project)
    done = project.cli("logout")
    assert done.returncode == 1 and f"Revoke it at {server.url}/account" in done.stderr
    assert stored(project) == {}


@pytest.mark.parametrize("said", ["Unavailable", {"error": {"code": "busy", "message": "Busy."}}])
def test_waiting_outlasts_an_outage(project, server, said):
    codes(server)
    server.answer("/api/device/token", said, 503)
    server.answer("/api/device/token", {"access_token": "hrk_key"})
    server.answer("/api/me", ME)
    assert project.cli("login", server.url).returncode == 0
    assert server.requests[-1] == ("/api/me", "Bearer hrk_key")


def test_waiting_ends_with_the_code_or_when_cancelled(project, server):
    codes(server, expires_in=1)
    codes(server)
    server.answer("/api/device/token", {"error": "slow_down"}, 400)
    assert "expired" in project.cli("login", server.url).stderr
    client = project.connect()
    client.call("account/login", {"address": server.url})
    client.call("account/cancel_login")
    with pytest.raises(HandrailError, match="No sign-in is under way"):
        client.call("account/await_login")


@pytest.mark.parametrize("page", ["file:///etc/hosts", "http://team.example/device"])
def test_only_a_safe_page_is_offered(project, server, page):
    codes(server, verification_uri_complete=page)
    done = project.cli("login", server.url)
    assert done.returncode != 0 and page not in done.stdout
