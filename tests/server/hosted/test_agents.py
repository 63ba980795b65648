import pytest
from support.hosted import HostedChat, make_agent
from support.project import wait_until
from support.scripted_model import Say


def test_admins_manage_agents_and_members_only_see_them(org, model):
    agent = make_agent(org, model, "Be brief.")
    path = f"{org.api}/agents/{agent}"
    seen = org.member.ok("GET", path)
    assert (seen["instructions"], seen["editor_access"]) == ("Be brief.", False)
    another = {"name": "Another", "model": seen["model"]}
    assert org.member.post(f"{org.api}/agents", json=another).status_code == 403
    assert org.member.patch(path, json={"name": "Mine"}).status_code == 403
    assert org.member.delete(path).status_code == 403

    assert org.admin.ok("PATCH", path, {"name": "Scout"}) == {**seen, "name": "Scout"}
    assert [a["name"] for a in org.member.ok("GET", f"{org.api}/agents")["items"]] == ["Scout"]
    assert org.member.ok("GET", f"{org.api}/agents?editor_access=true")["items"] == []
    org.admin.ok("DELETE", path)
    assert org.member.get(path).status_code == 404
    actions = {entry["action"] for entry in org.owner.ok("GET", f"{org.api}/audit")["items"]}
    assert {"agent.created", "agent.changed", "agent.deleted"} <= actions


@pytest.mark.parametrize(
    "change",
    [{"model": "team:none/none"}, {"editor_access": True}, {"name": " "}, {"instructions": "\0"}],
)
def test_a_bad_change_is_refused(org, model, change):
    path = f"{org.api}/agents/{make_agent(org, model)}"
    before = org.owner.ok("GET", path)
    assert org.owner.patch(path, json=change).status_code == 422
    assert org.owner.ok("GET", path) == before


def test_another_organizations_agent_cannot_be_used(team, org, model):
    agent, other = make_agent(org, model), team.organization()
    assert other.owner.get(f"{other.api}/agents/{agent}").status_code == 404
    assert other.owner.post(f"{other.api}/chats", json={"agent": agent}).status_code == 404


def test_changed_instructions_hold_from_the_next_message(org, model):
    agent = make_agent(org, model, "Answer in Dutch.")
    chat = HostedChat(org, agent)
    chat.ask("One")
    org.admin.ok("PATCH", f"{org.api}/agents/{agent}", {"instructions": "Answer in Greek."})
    chat.ask("Two")
    first, second = (request["messages"][0]["content"] for request in model.requests)
    assert "Answer in Dutch." in first
    assert "Answer in Greek." in second and "Dutch" not in second


def test_deleting_an_agent_ends_its_chats(org, model, hold):
    agent = make_agent(org, model)
    model.play(Say("Working", hold=hold))
    chat = HostedChat(org, agent)
    with chat.watch() as watcher:
        chat.send("Go")
        wait_until(lambda: watcher.texts("answer") == ["Working"])
        org.admin.ok("DELETE", f"{org.api}/agents/{agent}")
        assert wait_until(lambda: watcher.closed) == "This chat was deleted."
    assert org.member.ok("GET", f"{org.api}/chats")["items"] == []
