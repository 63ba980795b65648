"""How a run goes: its events, its branches, and the ways in which it ends."""

import threading

import pytest
from support.project import wait_until
from support.scripted_model import Say
from support.team_models import enable_model
from support.workflows import END, START, Flow, chain, graph, node, statuses, text, until


def test_a_run_streams_the_events_of_the_contract(org):
    flow = Flow(org, chain(text("ask", "Hello, {{ user_prompt }}"), node("model", "llm_call")))
    events = flow.events(run := flow.start("world"))
    assert [(name, data.get("nodeId")) for name, data in events] == [
        ("execution_started", None),
        *[(name, id) for id in ("start", "ask") for name in ("node_start", "node_complete")],
        *[(name, "model") for name in ("node_start", "llm_delta", "node_complete")],
        *[(name, "end") for name in ("node_start", "node_complete")],
        ("result", None),
    ]
    last = dict(events)
    began = last["result"]["startedAt"]
    ids = {"executionId": run, "workflowId": flow.id, "startedAt": began}
    assert last["execution_started"] == ids | {"triggerType": "test"}
    assert last["llm_delta"] == {"nodeId": "model", "delta": "Hello, world", "index": 0}
    assert last["node_start"].keys() == {"nodeId", "nodeType", "startedAt"}
    assert last["result"].items() >= (ids | {"status": "success", "output": "Hello, world"}).items()
    assert last["result"]["nodeResults"] == [data for name, data in events if "complete" in name]
    assert flow.events(run) == events


def test_a_condition_skips_the_other_branch(org):
    check = node("check", "if_node", condition='user_prompt contains "fix" and not variables.dry')
    nodes = [START, check, text("yes", "fixing"), text("more", "{{ input }}!"), text("no", "no")]
    flow = Flow(org, graph([*nodes, END], "start check:true yes more end", "check:false no end"))
    fixed, asked = flow.run("fix it"), flow.run("fix it", variables={"dry": True})
    assert (fixed["output"], asked["output"]) == ("fixing!", "no")
    assert [id for id, status in statuses(fixed).items() if status == "skipped"] == ["no"]
    assert {id for id, status in statuses(asked).items() if status == "skipped"} == {"yes", "more"}


def test_a_run_that_reaches_no_output_says_so(org):
    check = node("check", "if_node", condition="user_prompt != blank")
    events = (flow := Flow(org, graph([START, check, END], "start check:true end"))).events(
        flow.start()
    )
    assert [name for name, _ in events[-2:]] == ["result", "error"]
    assert events[-2][1]["status"] == "error" and "No output node" in events[-1][1]["message"]


def test_a_slow_branch_does_not_hold_up_another(org, stations):
    nodes = [stations.node("slow", held=True), stations.node("one"), stations.node("two")]
    flow = Flow(org, graph([START, *nodes, END], "start slow end", "start one two end"))
    with flow.watch(run := flow.start()) as events:
        until(events, "node_complete", "two")
        live = {one["node"]: one["status"] for one in flow.read(run)["nodes"]}
        assert live == {"start": "success", "slow": "running", "one": "success", "two": "success"}
        stations.release("slow")
        assert until(events, "result")["output"].keys() == {"slow", "two"}


def test_so_many_nodes_run_at_once_and_the_others_wait(org, stations):
    ids = [f"n{number}" for number in range(40)]
    nodes = [stations.node(id, held=True) for id in ids]
    flow = Flow(org, graph([START, *nodes, END], *(f"start {id} end" for id in ids)))
    run = flow.start()
    stations.wait_for(**dict.fromkeys(ids[:32], 1))
    assert [one["status"] for one in flow.read(run)["nodes"]].count("running") == 32
    stations.release(*ids)
    assert len(flow.result(run)["output"]) == 40


def test_a_failure_cancels_the_others_but_lets_an_effect_finish(org, stations):
    nodes = [stations.node(id, held=True) for id in ("broken", "read")]
    nodes += [stations.node("write", "POST", held=True), stations.node("after")]
    paths = "start broken end", "start read end", "start write after end"
    flow = Flow(org, graph([START, *nodes, END], *paths))
    with flow.watch(flow.start()) as events:
        stations.wait_for(read=1, write=1)
        stations.release("broken")
        assert until(events, "node_complete", "read")["status"] == "canceled"
        stations.release("write")
        result = until(events, "result")
        assert until(events, "error")["message"] == result["error"]
    assert result["error"].startswith('Node "broken": ') and "after" not in stations.calls
    assert statuses(result) == {
        **dict.fromkeys(["start", "write"], "success"),
        "broken": "error",
        "read": "canceled",
    }


def test_a_follower_who_comes_late_hears_all_the_text_once(org, model):
    model.play(Say("Said before anyone listened.", hold=(hold := threading.Event())))
    flow = Flow(org, chain(node("ask", "llm_call", model=enable_model(org, model))))
    run = flow.start()
    for _ in range(2):  # by the second time, all of it has been said
        with flow.watch(run) as events:
            heard = ""
            while heard != "Said before anyone listened.":
                heard += until(events, "llm_delta", "ask")["delta"]
    with flow.watch(run) as events:
        assert until(events, "llm_delta", "ask")["delta"] == heard
        hold.set()
        assert "llm_delta" not in dict(events)


def test_a_run_keeps_the_version_that_it_began_with(org, stations):
    gate = stations.node("gate", held=True)
    flow = Flow(org, chain(gate, text("say", "old")))
    run = flow.start()
    assert flow.save(chain(text("say", "new"))).is_success
    stations.release("gate")
    assert (flow.result(run)["output"], flow.run()["output"]) == ("old", "new")
    shown = flow.read(run)
    assert (shown["version"], shown["graph"]["nodes"][1]["id"]) == (1, "gate")


def test_canceling_stops_every_node_and_admits_an_unknown_outcome(org, stations):
    flow = Flow(org, chain(stations.node("write", "POST", held=True), stations.node("after")))
    run = flow.start(by=org.member)
    stations.wait_for(write=1)
    org.admin.ok("POST", f"{flow.api}/runs/{run}/cancel")
    result = flow.result(run, org.member)
    assert (result["status"], result["error"]) == ("canceled", "Admin canceled the run.")
    assert "is unknown" in result["nodeResults"][-1]["error"] and "after" not in stations.calls
    org.member.ok("POST", f"{flow.api}/runs/{run}/cancel")
    assert flow.result(run, org.member) == result


def test_a_run_times_out(org, stations):
    result = Flow(org, chain(stations.node("slow", held=True), timeout_seconds=1)).run()
    assert result["status"] == "error" and "timed out after 1 seconds" in result["error"]


@pytest.mark.parametrize("gone", ["workflow", "member"])
def test_a_run_stops_with_its_workflow_or_its_member(org, stations, gone):
    flow = Flow(org, chain(stations.node("slow", held=True)))
    with flow.watch(flow.start(by=org.member), org.member) as events:
        stations.wait_for(slow=1)
        member = f"{org.api}/members/{org.member.id}"
        org.owner.ok("DELETE", flow.api if gone == "workflow" else member)
        message = until(events, "error")["message"]
    assert ("was deleted" if gone == "workflow" else "member") in message
    wait_until(lambda: stations.hung_up("slow"))
