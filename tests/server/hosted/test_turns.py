"""A hosted turn has the local agent's loop, and what goes wrong costs only the reply."""

import json
from contextlib import closing

from support.hosted import HostedChat, make_agent
from support.scripted_model import Fail, Say, call
from support.team_models import PROVIDER_KEY, set_budgets, settled_usage

from handrail.server.hosted.working_copy import MAX_BLOB_BYTES, WorkingCopy

PRICES = {"input_price": 1.0, "output_price": 2.0}


def test_a_turn_is_metered_and_a_used_up_budget_costs_only_the_reply(org, model):
    chat = HostedChat(org, make_agent(org, model, **PRICES))
    assert chat.ask("One")["cost_usd"] == 0.00012
    assert settled_usage(org, org.member, 1)["input_tokens"] == 100
    set_budgets(org, member=0)
    refused = chat.ask("Two")
    assert refused["status"] == "failed" and "budget" in refused["reason"]
    assert len(model.requests) == 1
    set_budgets(org)
    assert chat.ask("Three")["status"] == "done"


def test_a_model_that_was_turned_off_is_named(org, model):
    chat = HostedChat(org, make_agent(org, model))
    org.owner.ok("DELETE", f"{org.api}/providers/local")
    assert "does not offer team:local/scripted" in chat.ask("Hello")["reason"]


def test_a_refusal_costs_only_the_reply(org, model):
    chat = HostedChat(org, make_agent(org, model))
    model.play(Say("I", finish="content_filter"), "Gladly.")
    assert chat.ask("One")["reason"] == "The provider refused to answer. Reword the request."
    assert chat.ask("Two")["text"] == "Gladly."


def test_the_providers_key_reaches_no_model_and_no_chat(org, model):
    chat = HostedChat(org, make_agent(org, model, f"Our own is {PROVIDER_KEY}"))
    model.play(Fail(400, f"Bad request by {PROVIDER_KEY}"))
    assert chat.ask(f"Is it {PROVIDER_KEY}?")["status"] == "failed"
    assert "looks like a secret" in chat.items("notice")[0]["text"]
    everywhere = [model.requests, chat.items(), org.member.ok("GET", chat.path), org.team.log]
    assert PROVIDER_KEY not in json.dumps(everywhere)


def test_a_call_that_cannot_run_gets_a_result(org, model):
    chat = HostedChat(org, make_agent(org, model))
    model.play(call("teleport", to="Mars"), "I cannot.")
    assert chat.ask("Go")["text"] == "I cannot."
    assert model.results[0].startswith("There is no such tool.")
    assert [item["status"] for item in chat.items("tool")] == ["failed"]


def test_a_turn_has_a_step_limit(hasty_team, model):
    org = hasty_team.organization()
    chat = HostedChat(org, make_agent(org, model))
    model.play(call("one"), call("two"), "Finished.")
    paused = chat.ask("Go")
    assert (paused["status"], paused["reason"]) == ("paused", "Reached the limit of 2 steps.")
    assert chat.ask("Go on")["text"] == "Finished."


def test_a_turn_does_not_hold_every_version_of_a_file_in_memory():
    with closing(WorkingCopy("chat", [], [], b"")) as copy:
        for name in "abc":
            copy.blobs.put("chat", {name: bytes(MAX_BLOB_BYTES // 2)})
        assert [copy.blobs.has("chat", name) for name in "abc"] == [False, True, True]


def test_a_long_chat_is_compacted_and_can_recall_what_was_left_out(org, model):
    chat = HostedChat(org, make_agent(org, model, "Be kind.", context_window=12_000))
    model.play(*["A long answer. " * 500] * 20)
    chat.ask("Never touch legacy/")
    while not chat.items("compaction"):
        assert chat.ask("More")["status"] == "done"
    model.play(call("evidence", id="e1"), "Recalled.")
    assert chat.ask("What did I say first?")["status"] == "done"
    system, summary, *_ = (message["content"] for message in model.requests[-1]["messages"])
    assert "Be kind." in system and "Never touch legacy/" in summary
    assert model.results[-1] == "A message\nNever touch legacy/"
