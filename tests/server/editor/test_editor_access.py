"""The Editor access switch, and who may answer a call."""

import json
import secrets

import pytest
from support.hosted import make_agent
from support.linking import shown
from support.processes import FAMILY, alive, family_of
from support.scripted_model import Say, call

from handrail.protocol.errors import ConflictError

WRITE = call("write_file", path="made.txt", content="x")


def test_turning_it_on_needs_a_recent_admin_and_a_confirmation(team, org, model):
    path = f"{org.api}/agents/{make_agent(org, model)}"
    switch, yes = f"{path}/editor-access", {"confirm": True}
    assert org.member.put(switch, json=yes).status_code == 403
    assert org.admin.by_key().put(switch, json=yes).status_code == 403
    for body in ({}, {"confirm": False}):
        assert org.admin.put(switch, json=body).status_code == 422
    assert org.admin.patch(path, json={"editor_access": True}).status_code == 422
    assert not org.member.ok("GET", path)["editor_access"]
    org.admin.ok("PUT", switch, yes)
    assert org.member.ok("GET", path)["editor_access"]

    team.age_sign_in(org.admin)
    assert org.member.delete(switch).status_code == 403
    assert org.admin.ok("DELETE", switch) == {"editor_access": False}
    assert org.admin.put(switch, json=yes).json()["error"]["code"] == "reauthenticate"
    entries = org.owner.ok("GET", f"{org.api}/audit")["items"]
    assert sorted((e["action"], e["actor"]) for e in entries if "editor" in e["action"]) == [
        ("agent.editor_access_off", org.admin.email),
        ("agent.editor_access_on", org.admin.email),
    ]


def test_turning_it_off_voids_the_open_approval_and_costs_only_the_reply(
    linked, project, model, hold
):
    task = linked.start(WRITE, Say(calls=[call("list_files")], hold=hold), "I lost the editor.")
    approval = task.wait_for("approval", state="open")
    linked.turn_off()
    task.wait_for("approval", state="void")
    with pytest.raises(ConflictError):
        task.answer(approval)
    linked.turn_on()
    hold.set()
    assert task.result()["text"] == "I lost the editor."
    assert ["Editor access was turned off" in result for result in model.results] == [True, True]
    assert any("turned off" in notice["text"] for notice in shown(task, "notice"))
    assert not (project.root / "made.txt").exists()

    linked.turn_off()
    refused = project.run(access="ask", options=["--continue"])
    assert refused["status"] == "failed" and "does not have Editor access" in refused["reason"]
    linked.turn_on()
    project.write("here.txt", "")
    assert linked.run(call("list_files"), options=["--continue"])["status"] == "done"
    assert "here.txt" in model.results[-1]


def test_turning_it_off_ends_a_running_command_and_withholds_its_output(linked, project, model):
    task = linked.start(call("run", command=f"echo private | rev\n{FAMILY}"))
    task.answer(task.wait_for("approval", state="open"))
    family = family_of(project)
    linked.turn_off()
    assert [file["path"] for file in task.result()["files"]] == ["pids"]
    assert not alive(family) and "etavirp" not in json.dumps(model.requests)
    assert [tool["status"] for tool in shown(task, "tool")] == ["unknown"]


def test_only_the_engine_that_sent_the_message_can_answer(org, model, hold):
    agent, editor = make_agent(org, model), f"{org.api}/editor"
    words = {"text": "Look.", "context": "", "images": [], "standing": {}}
    message = {"agent": agent, "chat": None, "words": words, "read_only": False}
    own, other = ({"Handrail-Link": secrets.token_urlsafe(32)} for _ in range(2))
    assert org.member.post(f"{editor}/message", json=message, headers=own).status_code == 403
    org.owner.ok("PUT", f"{org.api}/agents/{agent}/editor-access", {"confirm": True})
    model.play(call("list_files"), Say(calls=[call("list_files")]), Say("Done.", hold=hold))
    sent = [org.member.ok("POST", f"{editor}/message", message, headers=own) for _ in range(2)]
    assert sent[0] == sent[1]
    intrusion = {**message, "chat": sent[0]["chat"]}
    assert org.owner.post(f"{editor}/message", json=intrusion, headers=own).status_code == 404

    def answer(person, headers, asked, text):
        result = {"call": asked["call"], "text": text, "is_error": False, "images": []}
        result |= {"standing": {}, "steer": "", "status": "done", "summary": ""}
        return person.post(f"{editor}/result", json=result, headers=headers).status_code

    with org.member.stream("GET", f"{editor}/stream", headers=own) as stream:
        frames = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        calls = (frame for frame in frames if frame["type"] == "asked")
        first = next(calls)
        for person, headers in ((org.member, other), (org.owner, own)):
            assert answer(person, headers, first, "forged") == 404
            assert person.get(f"{editor}/stream", headers=headers).status_code == 404
            assert person.post(f"{editor}/stop", headers=headers).status_code == 404
        assert [answer(org.member, own, first, text) for text in ("true", "again")] == [204, 204]
        second = next(calls)
        org.owner.ok("DELETE", f"{org.api}/agents/{agent}/editor-access")
        assert answer(org.member, own, second, "too late") == 409
    model.wait_for_requests(3)
    assert model.results[0] == "true" and "turned off" in model.results[1]


def test_a_revoked_key_ends_the_task_and_voids_its_approval(linked, project, org):
    task = linked.start(WRITE)
    task.wait_for("approval", state="open")
    org.member.by_key().ok("DELETE", "/api/me/keys/current")
    task.wait_for("approval", state="void")
    result = task.result()
    assert result["status"] == "failed" and "handrail login" in result["reason"]
    assert not (project.root / "made.txt").exists()
