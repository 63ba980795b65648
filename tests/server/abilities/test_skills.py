import pytest
from support.scripted_model import Call

SKILL = "---\nname: release\ndescription: Use when: releasing\n---\nTag it first.\n"


def skill(**more):
    return Call("skill", {"name": "release", **more})


def test_a_skill_is_listed_and_then_loaded_on_demand(agent, org):
    agent.use()
    assert "skill" not in agent.offered
    as_windows_saves_it = "\ufeff" + SKILL.replace("\n", "\r\n")
    body = {"text": as_windows_saves_it, "files": {"refs/list.md": "One\r\nTwo"}}
    path = f"{agent.api}/skills/" + org.admin.ok("POST", f"{agent.api}/skills", body)["id"]
    loaded, file, missing = agent.use(
        skill(),
        skill(file="refs/list.md"),
        skill(file="../x"),
        read_only=True,
    )
    assert "release: Use when: releasing" in agent.system_prompt
    assert "Tag it first." in loaded and "Tag it" not in agent.system_prompt
    assert file == "1|One\n2|Two" and "refs/list.md" in missing
    org.admin.ok("PUT", path, {"text": SKILL.replace("first", "last")})
    assert "Tag it last." in agent.use(skill())[0]
    assert org.member.ok("GET", path)["files"] == {"refs/list.md": "One\nTwo"}
    assert org.admin.post(f"{agent.api}/skills", json=body).status_code == 409
    org.admin.ok("DELETE", path)
    agent.use()
    assert "releasing" not in agent.system_prompt


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Just words.", "`name`"), ("---\nname: a\n---\n", "`description`"), ("---\na: b", "no end")],
)
def test_a_broken_skill_is_refused_with_the_cause(agent, org, text, cause):
    reply = org.admin.post(f"{agent.api}/skills", json={"text": text})
    assert reply.status_code == 422 and cause in reply.json()["error"]["message"]
