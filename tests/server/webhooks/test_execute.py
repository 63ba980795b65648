"""The L2M webhook contract, from a caller's side."""

import http.client
import json
from datetime import timedelta

import pytest
from support.scripted_model import Fail, Say
from support.team_models import enable_model
from support.webhooks import EXECUTE, STREAM, ended_run, said, streamed
from support.workflows import Flow, chain, node, statuses, text, until
from yarl import URL

from handrail.server.accounts.tables import Attempts
from handrail.server.database import now
from handrail.server.vault import digest

HOOK = node("start", "webhook_input", path="greet")
both_routes = pytest.mark.parametrize("route", [EXECUTE, STREAM])


def thinking(org, model):
    ask = node("ask", "llm_call", model=enable_model(org, model), prompt="{{ user_prompt }}")
    return Flow(org, chain(ask, start=HOOK))


def refusal(caller, route, **body):
    reply = caller.post(route, json=body)
    return reply.status_code, reply.json()["error"]


def test_a_member_calls_by_id_or_by_path_with_a_key(org):
    source = "{{ system_prompt }} {{ user_prompt }} {{ session_id }} {{ variables.a.b }}"
    flow, caller = Flow(org, chain(text("greet", source), start=HOOK)), org.member.by_key()
    body = {"system_prompt": "S", "user_prompt": "U", "session_id": "vscode:1:2"}
    body |= {"variables": {"a": {"b": 3}}, "executionTimeoutMs": 10**9, "customData": {}}

    for name in (
        {"workflow_id": flow.id, "webhook_path": "ignored"},
        {"workflow_id": "", "webhook_path": "greet"},
        {"webhookPath": "/greet/"},
    ):
        result = caller.ok("POST", EXECUTE, body | name)
        assert (result["status"], result["output"]) == ("success", "S U vscode:1:2 3")

    assert set(result) == {
        *("workflowId", "executionId", "status", "startedAt", "completedAt"),
        *("nodeResults", "output"),
    }
    assert result["workflowId"] == flow.id
    assert flow.read(result["executionId"], org.member)["trigger"] == "webhook"


def test_the_events_come_in_order_and_text_comes_while_the_model_writes(org, model, hold):
    flow = thinking(org, model)
    model.play(Say("A thought. " * 10, hold=hold))

    with streamed(org.member.by_key(), webhook_path="greet", user_prompt="Hi") as stream:
        events = []
        for event in stream:
            events.append(event)
            if event[0] == "llm_delta":
                hold.set()

    steps = [(name, data.get("nodeId")) for name, data in events]
    assert list(dict.fromkeys(steps)) == [
        ("execution_started", None),
        *[("node_start", "start"), ("node_complete", "start")],
        *[("node_start", "ask"), ("llm_delta", "ask"), ("node_complete", "ask")],
        *[("node_start", "end"), ("node_complete", "end")],
        ("result", None),
    ]
    began, result = events[0][1], events[-1][1]
    assert (began["workflowId"], began["triggerType"]) == (flow.id, "webhook")
    assert said(events) == result["output"] == "A thought. " * 10
    indexes = [data["index"] for name, data in events if name == "llm_delta"]
    assert indexes == list(range(len(indexes)))


def test_a_failed_run_is_a_400_with_its_result_or_a_result_and_then_an_error(org, model):
    call = {"workflow_id": thinking(org, model).id, "user_prompt": "Hi"}
    model.play(Fail(400, "No way"), Fail(400, "No way"))

    reply = org.owner.post(EXECUTE, json=call)
    with streamed(org.owner, **call) as stream:
        *_, (before, result), (last, error) = stream

    assert (reply.status_code, reply.json()["status"]) == (400, "error")
    assert statuses(reply.json())["ask"] == "error"
    assert (before, result["status"], last) == ("result", "error", "error")
    assert error == {"message": reply.json()["error"]} and "No way" in error["message"]


@both_routes
def test_refusals_come_before_any_stream_and_name_the_fix(team, org, route):
    flow, caller = Flow(org, chain(start=HOOK)), org.member.by_key()
    stranger = team.organization().owner.by_key()
    wrong_key = team.anonymous(headers={"Authorization": "Bearer hrk_wrong"})

    for who, body, status, words in [
        (wrong_key, {"workflow_id": flow.id}, 401, "API key is missing, wrong or revoked"),
        (caller, {}, 400, "Send workflow_id or webhook_path"),
        (caller, {"workflow_id": flow.id, "user_prompt": 1}, 400, "user_prompt"),
        (caller, {"workflow_id": flow.id, "executionTimeoutMs": 0}, 400, "executionTimeoutMs"),
        (caller, {"workflow_id": "wf-gone"}, 404, 'the id "wf-gone"'),
        (caller, {"webhook_path": "gone"}, 404, 'the webhook path "gone"'),
        (stranger, {"workflow_id": flow.id}, 404, "No workflow of your organizations"),
        (stranger, {"webhook_path": "greet"}, 404, "No workflow of your organizations"),
    ]:
        found, message = refusal(who, route, **body)
        assert found == status and words in message
    broken = caller.post(route, content="{", headers={"Content-Type": "application/json"})
    assert broken.status_code == 400 and "JSON" in broken.json()["error"]
    assert org.owner.ok("GET", f"{flow.api}/runs")["items"] == []


def test_a_path_in_two_of_the_callers_organizations_is_not_guessed(team, org):
    other = team.organization()
    other.join("member", org.member)
    flow, _ = Flow(org, chain(start=HOOK)), Flow(other, chain(start=HOOK))

    status, message = refusal(org.member, EXECUTE, webhook_path="greet")

    assert status == 409 and "by its id" in message
    assert org.member.ok("POST", EXECUTE, {"workflow_id": flow.id})["workflowId"] == flow.id
    assert org.owner.ok("POST", EXECUTE, {"webhook_path": "greet"})["workflowId"] == flow.id


@both_routes
def test_calls_are_limited_for_each_member(team, org, route):
    call = {"workflow_id": (flow := Flow(org, chain())).id}
    counter = digest(f"workflows {org.member.id}")
    team.add(Attempts(digest=counter, count=119, expires_at=now() + timedelta(hours=1)))

    last, refused = (org.member.post(route, json=call) for _ in range(2))

    assert (last.status_code, refused.status_code) == (200, 429)
    assert int(refused.headers["Retry-After"]) > 0 and "Try again" in refused.json()["error"]
    assert org.member.post(f"{flow.api}/runs", json={}).status_code == 429
    assert org.owner.post(route, json=call).status_code == 200


def test_context_that_was_cut_within_an_emoji_is_taken(org):
    Flow(org, chain(text("say", "{{ variables.turns[0] }}"), start=HOOK))
    body = json.dumps({"webhook_path": "greet", "variables": {"turns": ["Done \ud83c"]}})

    reply = org.owner.post(EXECUTE, content=body, headers={"Content-Type": "application/json"})

    assert reply.json()["output"] == "Done ?"


def test_the_callers_timeout_ends_the_run(org, model, hold):
    thinking(org, model)
    model.play(Say(hold=hold))

    status, message = refusal(
        org.owner, EXECUTE, webhook_path="greet", user_prompt="Hi", executionTimeoutMs=200
    )

    assert status == 400 and "timed out after 0.2 seconds" in message


@both_routes
def test_a_caller_that_goes_away_cancels_its_run(team, org, model, hold, route):
    flow = thinking(org, model)
    model.play(Say(hold=hold))
    connection = http.client.HTTPConnection("127.0.0.1", URL(team.url).port)
    headers = {"Authorization": f"Bearer {org.owner.key}", "Content-Type": "application/json"}
    body = json.dumps({"workflow_id": flow.id, "user_prompt": "Hi"})
    connection.request("POST", route, body, headers)
    model.wait_for_requests(1)

    connection.close()

    run = ended_run(flow)
    assert (run["status"], run["error"]) == ("canceled", "The caller has gone away.")
    assert "Traceback" not in team.log


def test_revoking_the_key_ends_the_stream_and_the_run(org, model, hold):
    flow, caller = thinking(org, model), org.owner.by_key()
    model.play(Say("So", hold=hold))

    with streamed(caller, workflow_id=flow.id, user_prompt="Hi") as events:
        until(events, "llm_delta", "ask")
        caller.ok("DELETE", "/api/me/keys/current")
        assert "key or membership has ended" in until(events, "error")["message"]

    assert ended_run(flow)["status"] == "canceled"
