"""Who sees what of a run, how many there can be, and for how long."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from support.workflows import Flow, chain, node, text

from handrail.server.database import new_id, now
from handrail.server.workflows.graph import Graph
from handrail.server.workflows.tables import Run

KEY = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


def stored_run(flow, person, age=timedelta(), **columns):
    began = now() - age
    return Run(
        id=new_id(),
        org_id=flow.org.id,
        workflow_id=flow.id,
        user_id=person.id,
        trigger="test",
        created_at=began,
        deadline=began + timedelta(hours=1),
        **{"graph": Graph.model_validate(chain()).packed(), "call": b"{}", **columns},
    )


def listed(flow, by):
    return by.ok("GET", f"{flow.api}/runs?limit=200")["items"]


def test_an_admin_sees_how_a_members_run_went_but_not_what_it_held(org):
    flow = Flow(org, chain(node("pick", "output_parser", path="abs(user_prompt)")))
    run = flow.start("private code", by=org.member)
    assert "private code" in flow.result(run, org.member)["error"]
    [own], [seen] = listed(flow, org.member), listed(flow, org.admin)
    assert own["is_own"] and "private code" in own["error"]
    assert seen == own | {"is_own": False, "error": None}
    assert (seen["member"], seen["failed_node"]) == (org.member.email, "pick")
    assert listed(flow, org.join("member")) == []
    for path in (run, f"{run}/events"):
        assert org.owner.get(f"{flow.api}/runs/{path}").status_code == 404


def test_only_an_admin_runs_a_draft_and_it_changes_nothing(org):
    flow, draft = Flow(org, chain(text("say", "saved"))), chain(text("say", "draft"))
    assert org.member.post(f"{flow.api}/runs", json={"graph": draft}).status_code == 403
    assert flow.run(graph=draft)["output"] == "draft"
    assert flow.run()["output"] == "saved"
    assert [run["version"] for run in listed(flow, org.owner)] == [1, None]
    actions = [entry["action"] for entry in org.owner.ok("GET", f"{org.api}/audit")["items"]]
    assert sorted(actions) == ["workflow.created", "workflow.draft_run"]


def test_a_secret_in_the_input_is_not_stored(org):
    flow = Flow(org, chain())
    flow.result(run := flow.start(f"Use {KEY}", variables={"files": [{"text": KEY}]}))
    shown = flow.read(run)
    assert KEY not in str(shown) and shown["call"]["user_prompt"].startswith("Use ")


def test_input_that_is_nested_too_deeply_is_refused(org):
    flow, as_json = Flow(org, chain()), {"Content-Type": "application/json"}
    body = '{"variables":' * 70 + "1" + "}" * 70
    reply = org.owner.post(f"{flow.api}/runs", content=body, headers=as_json)
    assert reply.status_code == 400 and "64 levels" in reply.text and listed(flow, org.owner) == []


def test_odd_values_pass_through(org):
    flow, odd = Flow(org, chain(text("say", "{{ variables | json }}"))), {"a\0": ["\0", 2**70, 0.1]}
    assert (
        flow.run(variables=odd)["output"]
        == '{"a\\u0000": ["\\u0000", 1180591620717411303424, 0.1]}'
    )


def test_a_member_has_so_many_runs_at_once(org, stations):
    flow, member = Flow(org, chain(stations.node("slow", held=True))), org.member
    with ThreadPoolExecutor(13) as pool:
        replies = list(pool.map(lambda _: member.post(f"{flow.api}/runs", json={}), range(13)))
    assert sorted(reply.status_code for reply in replies) == [201] * 10 + [429] * 3
    another = flow.start()
    stations.release("slow")
    for run in listed(flow, member):
        assert flow.result(run["id"], member)["status"] == "success"
    assert flow.result(another)["status"] == flow.run(by=member)["status"] == "success"


def test_an_organization_has_so_many_runs_at_once(team, org):
    flow = Flow(org, chain())
    team.add(*(stored_run(flow, org.member, epoch=1) for _ in range(100)))
    reply = org.owner.post(f"{flow.api}/runs", json={})
    assert reply.status_code == 429 and "The organization has 100 runs" in reply.text


def test_each_members_last_hundred_runs_are_kept(team, org):
    flow = Flow(org, chain())
    over = {"status": "success", "ended_at": now()}
    own = [stored_run(flow, org.owner, timedelta(hours=n + 1), **over) for n in range(100)]
    team.add(*own, anothers := stored_run(flow, org.member, timedelta(days=20), **over))
    newest = flow.start()
    kept = [run["id"] for run in listed(flow, org.owner)]
    assert kept == [newest, *(run.id for run in own[:99]), anothers.id]


def test_a_run_that_no_server_took_over_ends_after_its_timeout(team, org):
    flow = Flow(org, chain())
    team.add(run := stored_run(flow, org.owner, timedelta(hours=2), epoch=1))
    assert "timed out" in flow.result(run.id)["error"]


def test_a_run_whose_server_died_before_launching_it_is_run(team, org):
    flow = Flow(org, chain())
    team.add(run := stored_run(flow, org.owner, timedelta(minutes=1)))
    assert flow.result(run.id)["status"] == "success"
