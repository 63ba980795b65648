"""Runs outlast their server."""

import signal
from datetime import timedelta

import psutil
import pytest
from sqlalchemy import text as sql
from support.processes import alive
from support.project import wait_until
from support.workflows import END, START, Flow, chain, graph, node, statuses, until

from handrail.server.database import now
from handrail.server.workflows.tables import Run


def halfway(org, stations):
    """A run with an effect and a condition behind it, and a read under way."""
    check = node("check", "if_node", condition="nodes.done.status == 200")
    nodes = [stations.node("done", "POST"), stations.node("read"), check, stations.node("never")]
    nodes += [stations.node("reading", held=True), stations.node("later", "POST")]
    template = "{{ nodes.done.body }}, {{ nodes.reading.body }}, {{ nodes.later.body }}"
    paths = "start done read check:true reading later end", "check:false never end"
    flow = Flow(org, graph([START, *nodes, END | {"template": template}], *paths))
    run = flow.start()
    stations.wait_for(reading=1)
    return flow, run


def assert_resumed(result, stations):
    assert result["output"] == "done 1, reading 2, later 1"
    assert stations.calls == {"done": 1, "read": 1, "reading": 2, "later": 1}
    assert statuses(result)["never"] == "skipped"


def writing(org, stations):
    """A run with an effect under way, and beside it a read."""
    nodes = [stations.node("writing", "POST", held=True), stations.node("beside", held=True)]
    paths = "start writing after end", "start beside end"
    flow = Flow(org, graph([START, *nodes, stations.node("after"), END], *paths))
    run = flow.start()
    stations.wait_for(writing=1, beside=1)
    return flow, run


def assert_unknown(result, stations):
    assert result["error"].startswith('Node "writing": The server stopped while it ran. Whether')
    assert statuses(result) == {"start": "success", "writing": "error", "beside": "canceled"}
    assert stations.calls == {"writing": 1, "beside": 1}


@pytest.fixture
def other_stations(stations):
    with type(stations)() as made:
        yield made


def test_a_lone_server_goes_on_after_kill_9(start_team, stations, other_stations):
    with start_team() as team:
        org = team.organization()
        (flow, run), (unsure, unsure_run) = halfway(org, stations), writing(org, other_stations)
        assert flow.save(chain()).is_success
        old = Flow(org, chain())
        old.result(old_run := old.start())
        with team.db() as db:
            db.get(Run, old_run).ended_at = now() - timedelta(days=31)
        sandbox = [child.pid for child in psutil.Process(team.process.pid).children()]
        team.kill()
        wait_until(lambda: not alive(sandbox))
        team.start()
        stations.release("reading")
        assert_resumed(flow.result(run), stations)
        assert_unknown(unsure.result(unsure_run), other_stations)
        wait_until(lambda: org.owner.get(f"{old.api}/runs/{old_run}").status_code == 404)
    assert sandbox and "Traceback" not in team.log


def test_another_server_takes_over_after_kill_9(cluster, stations, other_stations):
    org = cluster.first.organization()
    (flow, run), (unsure, unsure_run) = halfway(org, stations), writing(org, other_stations)
    elsewhere = org.owner.at(cluster.second)
    with flow.watch(run, elsewhere) as events:
        until(events, "node_start", "reading")
        cluster.first.kill()
        until(events, "node_start", "reading")
        stations.release("reading")
        assert_resumed(until(events, "result"), stations)
    assert_unknown(unsure.result(unsure_run, elsewhere), other_stations)


def test_a_server_that_stops_in_good_order_lets_an_effect_finish(cluster, stations):
    flow, run = writing(org := cluster.first.organization(), stations)
    logged = len(cluster.first.log)
    cluster.first.process.terminate()
    wait_until(lambda: stations.hung_up("beside"))
    stations.release("writing", "beside")
    assert flow.result(run, org.owner.at(cluster.second))["status"] == "success"
    assert stations.calls == {"writing": 1, "beside": 2, "after": 1}
    assert cluster.first.process.wait(60) == 0 and "Traceback" not in cluster.first.log[logged:]


def test_a_server_that_was_thought_dead_starts_nothing_more(cluster, stations):
    flow, run = halfway(org := cluster.first.organization(), stations)
    cluster.first.process.send_signal(signal.SIGSTOP)
    try:
        stations.wait_for(reading=2)
        stations.release("reading")  # so that it wakes to an answer of its own
        result = flow.result(run, org.owner.at(cluster.second))
    finally:
        cluster.first.process.send_signal(signal.SIGCONT)
    wait_until(lambda: f"Workflow {run} outcome was not recorded" in cluster.first.log)
    assert_resumed(result, stations)
    assert flow.result(run) == result


def test_any_server_cancels_a_run(cluster, stations):
    flow, run = halfway(org := cluster.first.organization(), stations)
    org.owner.at(cluster.second).ok("POST", f"{flow.api}/runs/{run}/cancel")
    assert flow.result(run)["status"] == "canceled"


def test_an_outcome_outlasts_a_write_that_fails(cluster, stations):
    flow, run = writing(cluster.first.organization(), stations)
    with cluster.first.db() as db:
        db.execute(sql("LOCK workflow_node_runs IN SHARE MODE"))  # to cut it off within a write
        stations.release("writing")
        locks = "SELECT pid FROM pg_locks WHERE relation = 'workflow_node_runs'::regclass"
        pid = wait_until(lambda: db.scalar(sql(f"{locks} AND NOT granted")))
        db.execute(sql("SELECT pg_terminate_backend(:pid, 10000)"), {"pid": pid})
    stations.release("beside")
    assert flow.result(run)["status"] == "success"
    assert stations.calls == {"writing": 1, "beside": 1, "after": 1}
