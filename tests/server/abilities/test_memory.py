from support.abilities import HostedAgent
from support.scripted_model import call
from support.team_models import PROVIDER_KEY


def notes(agent, person):
    return person.ok("GET", f"{agent.api}/memories")["items"]


def test_what_a_member_tells_it_is_for_that_member_alone(agent, org, equipped, model):
    agent.use(
        call("remember", text="I am leaving in May."), call("remember", text="I am leaving in May.")
    )
    [note] = notes(agent, org.member)
    assert "leaving in May" in agent.use(call("recall", query="leave"))[0]
    assert "leaving in May" in agent.system_prompt
    told = agent.use(call("recall", query="leaving"), call("forget", id=note["id"]), by=org.owner)
    assert told == ["No note matches.", "There is no note with that id. Look with recall."]
    assert "May" not in agent.system_prompt and not notes(agent, org.owner)
    path = f"{agent.api}/memories/{note['id']}"
    assert org.owner.put(path, json={"text": "x"}).status_code == 404
    assert org.owner.delete(path).status_code == 404
    other = HostedAgent(equipped.organization(), model)
    other.org.join("member", org.member)
    assert other.use(call("recall", query="leaving"), by=org.member) == ["No note matches."]


def test_people_and_the_agent_edit_and_delete_notes(agent, org):
    note = org.member.ok("POST", f"{agent.api}/memories", {"text": "Use tabs."})
    org.member.ok("PUT", f"{agent.api}/memories/{note['id']}", {"text": "Use spaces."})
    agent.use(call("remember", text="Use two spaces.", replaces=note["id"]))
    assert "Use spaces." in agent.system_prompt and "tabs" not in agent.system_prompt
    [note] = notes(agent, org.member)
    assert note["text"] == "Use two spaces."
    org.member.ok("DELETE", f"{agent.api}/memories/{note['id']}")
    agent.use()
    assert "spaces" not in agent.system_prompt


def test_only_admins_write_what_all_members_get(agent, org):
    shared = {"text": "We deploy on Fridays.", "shared": True}
    assert org.member.post(f"{agent.api}/memories", json=shared).status_code == 403
    note = org.admin.ok("POST", f"{agent.api}/memories", shared)
    assert org.member.delete(f"{agent.api}/memories/{note['id']}").status_code == 403
    told = agent.use(call("remember", text="Never.", replaces=note["id"]), by=org.admin)
    assert "Only an admin" in told[0]
    agent.use()
    assert "Fridays" in agent.system_prompt and notes(agent, org.member) == [note]


def test_a_secret_is_not_remembered(agent, org):
    assert "Not saved" in agent.use(call("remember", text=f"It is {PROVIDER_KEY}"))[0]
    assert not notes(agent, org.member)


def test_many_notes_are_bounded_in_the_prompt_and_found_by_recall(agent, org):
    for text in ("The oldest is about zebras.", *(f"{n} " + "filler " * 250 for n in range(5))):
        org.member.ok("POST", f"{agent.api}/memories", {"text": text})
    assert "zebras" in agent.use(call("recall", query="zebra"))[0]
    assert "zebras" not in agent.system_prompt and "search them with recall" in agent.system_prompt
