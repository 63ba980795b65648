"""`handrail account`: the organization and the agent of a folder."""

import json
import shutil

import pexpect
import pytest
from support.project import HANDRAIL
from support.signing_in import sign_in

from handrail.server.hosted.tables import Agent


def add_agent(org, name, editor_access=True):
    fields = {"instructions": "", "model": "team:any/model", "editor_access": editor_access}
    org.team.add(agent := Agent(org_id=org.id, name=name, **fields))
    return agent.id


def selected(project, cwd=None):
    selection = json.loads(project.cli("account", "--json", cwd=cwd).stdout)["selection"]
    return [selection[what] and selection[what]["name"] for what in ("organization", "agent")]


def team_check(project):
    checks = json.loads(project.cli("doctor", "--json").stdout)["checks"]
    return next(((c["status"], c["detail"]) for c in checks if c["name"] == "team"), None)


@pytest.fixture
def signed_in(project, team, org):
    add_agent(org, "Reviewer")
    sign_in(project, team, org.member)


def test_only_agents_with_editor_access_are_offered(project, team, org, signed_in):
    hidden = add_agent(org, "Portal only", editor_access=False)
    foreign = add_agent(team.organization(), "Foreign")
    listing = json.loads(project.cli("account", "agent", "--json").stdout)
    assert [choice["name"] for choice in listing["choices"]] == ["local", "Reviewer"]
    for name in (hidden, foreign):
        assert "use one of: Reviewer." in project.cli("account", "agent", name).stderr
    project.cli("account", "agent", "reviewer")
    assert project.cli("account").stdout.splitlines() == [
        f"Server        {team.url}",
        f"Account       Member <{org.member.email}>",
        "Organization  Example",
        "Agent         Reviewer (hosted)",
    ]
    add_agent(org, "Reviewer")
    assert "Give one of their ids" in project.cli("account", "agent", "Reviewer").stderr


def test_an_empty_list_of_agents_says_why(project, team, org):
    add_agent(org, "Portal only", editor_access=False)
    sign_in(project, team, org.member)
    for name in ([], ["Portal only"]):
        assert "it on in the portal" in project.cli("account", "agent", *name).stderr


def test_each_folder_has_its_own_selection(project, team, org, signed_in, tmp_path):
    project.commit()
    project.cli("account", "agent", "Reviewer")
    team.organization("Second").join("member", org.member)
    (other := tmp_path / "other").mkdir()
    assert "several organizations" in project.cli("account", cwd=other).stderr
    terminal = pexpect.spawn(HANDRAIL, ["account", "organization"], cwd=other, env=project.env)
    terminal.expect(r"Organization \[1\]: ", timeout=60)
    terminal.sendline("2")
    terminal.read()
    project.cli("engine", "stop")
    assert selected(project, other) == ["Second", None]
    assert selected(project, project.write("deep/file", "").parent) == ["Example", "Reviewer"]
    project.cli("account", "organization", "Second")
    assert selected(project) == ["Second", None]


def test_another_project_at_the_same_path_inherits_no_agent(project, signed_in, tmp_path):
    project.cli("account", "agent", "Reviewer")
    project.cli("engine", "stop")
    shutil.move(project.root, tmp_path / "former")
    project.root.mkdir()
    assert selected(project) == ["Example", None]


def test_what_has_changed_on_the_server_is_said(project, team, org):
    assert team_check(project) is None
    agent = add_agent(org, "Reviewer")
    sign_in(project, team, org.member)
    project.cli("account", "agent", "Reviewer")
    assert team_check(project) == (
        "ok",
        f"{org.member.email} at {team.url}\nExample, agent: Reviewer",
    )
    with team.db() as db:
        db.get_one(Agent, agent).editor_access = False
    assert team_check(project) == (
        "broken",
        "Reviewer no longer has Editor access. Select another agent.",
    )
    org.member.by_key().ok("DELETE", "/api/me/keys/current")
    assert "does not accept your key. Sign in with" in project.cli("account").stderr
    assert project.cli("account", "agent", "local").returncode == 0
    assert project.cli("logout").returncode == 0
