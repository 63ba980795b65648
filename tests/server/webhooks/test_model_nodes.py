"""The nodes that ask a model or a hosted agent."""

from datetime import timedelta

import pytest
from sqlalchemy import delete, update
from support.hosted import HostedChat, make_agent
from support.project import wait_until
from support.scripted_model import Fail, Say, call
from support.team_models import PROVIDER_KEY, enable_model, set_budgets, settled_usage
from support.webhooks import ended_run, refusal_on_saving, said, streamed
from support.workflows import Flow, chain, node, until

from handrail.server.database import now
from handrail.server.hosted.tables import Chat
from handrail.server.workflows.tables import Run

PRICES = {"input_price": 10, "output_price": 10}


def asking(org, model, **facts):
    settings = {"model": enable_model(org, model, **facts), "prompt": "{{ user_prompt }}"}
    return Flow(org, chain(node("ask", "llm_call", system="For {{ session_id }}.", **settings)))


def delegating(org, model, **settings):
    settings |= {"agent": make_agent(org, model), "prompt": "{{ user_prompt }}"}
    return Flow(org, chain(node("agent", "agent_orchestrator", **settings)))


def chat_of(org, person):
    [chat] = person.ok("GET", f"{org.api}/chats")["items"]
    return chat


def test_the_caller_pays_for_a_model_call_and_a_budget_stops_it(org, model):
    flow = asking(org, model, **PRICES)
    model.play("Hello.")

    assert flow.run("Hi", org.member, session_id="you")["output"] == "Hello."

    sent = [(message["role"], message["content"]) for message in model.requests[0]["messages"]]
    assert sent == [("system", "For you."), ("user", "Hi")]
    assert settled_usage(org, org.member, 1)["spent_usd"] == pytest.approx(0.0011)
    set_budgets(org, member=0.001)
    assert "budget" in flow.run("Hi", org.member)["error"] and len(model.requests) == 1


def test_a_reply_that_breaks_off_is_asked_for_again_and_not_streamed_twice(org, model):
    flow = asking(org, model)
    model.play(Say("One, ", drop=True), "One, two.")

    events = flow.events(flow.start("Count"))

    assert said(events) == dict(events)["result"]["output"] == "One, two."


def test_what_is_no_whole_answer_fails_the_node(org, model):
    flow = asking(org, model)
    model.play(Say('{"diff": "', finish="length"), Fail(401, f"{PROVIDER_KEY} is wrong"))

    assert "cut off" in flow.run("Hi")["error"]
    refused = flow.run("Hi")
    assert refused["status"] == "error" and PROVIDER_KEY not in str(refused)
    assert "prompt came out empty" in flow.run(" ")["error"] and len(model.requests) == 2


def test_only_the_organizations_own_models_and_agents_can_be_saved(team, org, model):
    agent = make_agent(team.organization(), model)

    message = refusal_on_saving(org, chain(node("ask", "llm_call", model="team:local/scripted")))
    assert message.startswith('Node "ask": Your organization does not offer')
    message = refusal_on_saving(org, chain(node("help", "agent_orchestrator", agent=agent)))
    assert message.startswith('Node "help": Its agent is not one of')


def test_an_agent_works_with_its_tools_in_a_chat_of_the_caller(org, model):
    flow = delegating(org, model)
    model.play(Say("Writing.", [call("write_file", path="a.txt", content="a")]), "Written.")

    events = flow.events(flow.start("Write a file", org.member), org.member)

    assert dict(events)["result"]["output"] == "Written."
    assert said(events) == "Writing.\n\nWritten."
    chat = chat_of(org, org.member)
    assert (chat["origin"], chat["title"]) == ("workflow", "Write a file")
    [tool] = HostedChat(org, None, id=chat["id"]).items("tool")
    assert tool["status"] == "done"


def test_a_read_only_agent_changes_nothing_and_its_failure_is_the_nodes(org, model):
    flow = delegating(org, model, read_only=True)
    model.play(call("write_file", path="a.txt", content="a"), Fail(400, "No way"))

    error = flow.run("Write a file")["error"]

    assert "The agent did not finish" in error and "No way" in error
    assert "Denied" in model.results[0]


def test_ending_the_run_stops_the_agent(org, model, hold):
    flow = delegating(org, model)
    model.play(Say("Thinking", hold=hold))

    with streamed(org.owner, workflow_id=flow.id, user_prompt="Hi") as events:
        until(events, "llm_delta", "agent")

    assert ended_run(flow)["status"] == "canceled"
    wait_until(lambda: chat_of(org, org.owner)["status"] == "cancelled")


def test_deleting_the_workflow_stops_the_agent(org, model, hold):
    flow = delegating(org, model)
    model.play(Say("Thinking", hold=hold))
    flow.start("Hi")
    model.wait_for_requests(1)

    org.owner.ok("DELETE", flow.api)

    wait_until(lambda: chat_of(org, org.owner)["status"] == "cancelled")


def test_a_run_that_timed_out_while_its_server_was_dead_stops_the_agent(start_team, model, hold):
    with start_team() as team:
        org = team.organization()
        flow = delegating(org, model)
        model.play(Say("So", hold=hold), Say("So", hold=hold))
        run = flow.start("Write")
        model.wait_for_requests(1)
        team.kill()
        with team.db() as db:
            db.execute(update(Run).filter_by(id=run).values(deadline=now()))
        team.start()

        assert "timed out" in flow.result(run)["error"]
        wait_until(lambda: chat_of(org, org.owner)["status"] == "cancelled")


def test_a_restart_stops_an_agent_whose_run_is_gone_and_forgets_old_chats(start_team, model, hold):
    with start_team() as team:
        org = team.organization()
        flow = delegating(org, model)
        model.play("One.", "Two.", "More.", Say("So", hold=hold), Say("So", hold=hold))

        def statuses():
            chats = org.owner.ok("GET", f"{org.api}/chats")["items"]
            return {chat["title"]: chat["status"] for chat in chats}

        flow.run("Continued")
        continued = HostedChat(org, None, org.owner, chat_of(org, org.owner)["id"])
        flow.run("Old")
        continued.send("Go on")
        wait_until(lambda: len(model.requests) == 3 and statuses()["Continued"] == "done")
        run = flow.start("Orphan")
        model.wait_for_requests(4)
        team.kill()
        with team.db() as db:
            db.execute(delete(Run).filter_by(id=run))  # as deleting its workflow does
            long_ago = now() - timedelta(days=31)
            db.execute(update(Chat).filter_by(running_turn=None).values(updated=long_ago))
        team.start()

        wait_until(lambda: statuses() == {"Continued": "done", "Orphan": "cancelled"})


def test_an_agents_turn_goes_on_after_a_restart_and_the_caller_is_told(start_team, model, hold):
    with start_team() as team:
        org = team.organization()
        flow = delegating(org, model)
        model.play(call("write_file", path="a.txt", content="a"), Say("So", hold=hold), "Written.")
        with streamed(org.owner, workflow_id=flow.id, user_prompt="Write") as events:
            run = until(events, "execution_started")["executionId"]
            until(events, "llm_delta", "agent")
            team.stop()
            assert "restarting" in until(events, "error")["message"]
        team.start()

        assert flow.result(run)["output"] == "Written."
        chat = HostedChat(org, None, org.owner, chat_of(org, org.owner)["id"])
        assert len(chat.items("prompt")) == len(chat.items("tool")) == 1
