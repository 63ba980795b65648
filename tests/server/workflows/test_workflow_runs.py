from support.workflows import END, START, Flow, chain, graph, node, statuses, text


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
