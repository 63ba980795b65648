"""Kills a server at random moments of busy runs. No effect may happen twice."""

import random
import time

import pytest
from support.stations import Stations
from support.workflows import END, START, Flow, graph, statuses, text

BRANCHES, LENGTH, RUNS, KILLS = 2, 40, 8, 6


def busy(stations, name):
    """Mostly templates and reads, so that many runs survive a kill."""
    nodes, paths = [], []
    for branch in range(BRANCHES):
        ids = [f"{name}_{branch}_{number}" for number in range(LENGTH)]
        for number, id in enumerate(ids):
            method = {0: "POST", 4: "GET"}.get(number % 8)
            nodes.append(stations.node(id, method) if method else text(id, "{{ user_prompt }}"))
        paths.append(f"start {' '.join(ids)} end")
    return graph([START, *nodes, END], *paths, timeout_seconds=3600)


@pytest.mark.on_demand
@pytest.mark.timeout(1800)
def test_no_kill_repeats_an_effect_or_a_finished_node(start_team):
    chance, outcomes = random.Random(1), []
    with start_team() as team, Stations() as stations:
        org = team.organization()
        for kill in range(KILLS):
            graphs = [busy(stations, f"k{kill}r{number}") for number in range(RUNS)]
            flows = [Flow(org, one) for one in graphs]
            runs = [flow.start("text") for flow in flows]
            time.sleep(chance.uniform(0, 0.5))
            before = [flow.read(run)["nodes"] for flow, run in zip(flows, runs, strict=True)]
            team.kill()
            team.start()
            for one, flow, run, seen in zip(graphs, flows, runs, before, strict=True):
                outcomes.append((result := flow.result(run))["status"])
                assert result["status"] == "success" or "is unknown" in result["error"]
                after = flow.read(run)["nodes"]
                assert all(node in after for node in seen if node["status"] == "success")
                for id in (node["id"] for node in one["nodes"] if node.get("method") == "POST"):
                    has_run = statuses(result).get(id) == "success"
                    assert has_run <= stations.calls[id] <= 1
            assert "Traceback" not in team.log
    print({status: outcomes.count(status) for status in set(outcomes)})
    assert "success" in outcomes and len(outcomes) == RUNS * KILLS
