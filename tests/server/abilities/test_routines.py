import threading
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from dbos import DBOSClient
from support.abilities import HostedAgent
from support.hosted import HostedChat
from support.project import wait_until
from support.scripted_model import Say, call
from support.team_models import settled_usage

from handrail.server.abilities.routines import timing
from handrail.server.errors import Refusal

YEARLY = {"name": "Report", "prompt": "Report.", "cron": "0 9 29 2 *", "time_zone": "Asia/Tokyo"}
OFTEN = {**YEARLY, "cron": "*/2 * * * * *"}


def add(agent, body):
    made = agent.org.member.ok("POST", f"{agent.api}/routines", body)
    return made, f"{agent.api}/routines/{made['id']}"


def chats(org, person=None):
    return (person or org.member).ok("GET", f"{org.api}/chats")["items"]


def listed(agent, person):
    return person.ok("GET", f"{agent.api}/routines")["items"]


@pytest.mark.parametrize(
    ("cron", "zone", "cause"),
    [
        ("0 9 * * *", "Mars/Base", "time_zone"),
        ("0 9 * * *", "../etc", "time_zone"),
        ("daily", "UTC", "give minute"),
        ("61 * * * *", "UTC", "give minute"),
        ("0 9 30 2 *", "UTC", "date that exists"),
        ("R 9 * * *", "UTC", "give minute"),
        ("* * * * *", "UTC", "300 seconds apart"),
        ("0,58 0,23 * * *", "UTC", "300 seconds apart"),
        ("*/7 * 1 1 *", "UTC", "300 seconds apart"),
    ],
)
def test_a_schedule_that_cannot_work_is_refused(cron, zone, cause):
    with pytest.raises(Refusal, match=cause):
        timing.check(cron, zone, timedelta(minutes=5))


@pytest.mark.parametrize("cron", ["*/5 * * * *", "0 9 * * mon-fri", "@daily", "0 0 29 2 *"])
def test_usual_schedules_are_taken(cron):
    timing.check(cron, "America/New_York", timedelta(minutes=5))
    assert timing.next_run(cron, "America/New_York", datetime.now(UTC))


def test_it_is_checked_on_save_and_due_in_its_own_zone(agent, org):
    made, path = add(agent, YEARLY)
    due = datetime.fromisoformat(made["next_run"]).astimezone(ZoneInfo("Asia/Tokyo"))
    assert (due.month, due.day, due.hour) == (2, 29, 9)
    assert org.member.put(path, json={**YEARLY, "cron": "* * * * * *"}).status_code == 422


def test_run_now_gives_a_chat_that_its_owner_pays_for(agent, org, model):
    _, path = add(agent, {**YEARLY, "read_only": True})
    model.play(
        call("write_file", path="a", content=""), Say("Done.", hold=(go := threading.Event()))
    )
    chat = HostedChat(org, agent.id, id=org.member.ok("POST", f"{path}/run")["chat"])
    assert org.member.post(f"{path}/run").status_code == 409
    go.set()
    assert wait_until(lambda: chat.items("result"))[0]["text"] == "Done."
    assert model.results[0].startswith("Denied")
    assert [c["title"] for c in chats(org)] == ["Report"] and not chats(org, org.owner)
    assert settled_usage(org, org.member, 2)["requests"] == 2


def test_others_cannot_act_as_its_owner(agent, org):
    _, path = add(agent, YEARLY)
    other = org.join("member")
    assert not listed(agent, other) and other.delete(path).status_code == 404
    assert org.admin.put(path, json=YEARLY).status_code == 403
    assert org.admin.post(f"{path}/run").status_code == 403
    assert [(r["name"], r["prompt"]) for r in listed(agent, org.admin)] == [("Report", "")]
    org.admin.ok("DELETE", path)
    assert not listed(agent, org.member)


def test_it_runs_on_schedule_never_twice_at_once_and_goes_with_its_owner(agent, org, model):
    model.play(Say("Working.", hold=(go := threading.Event())))
    add(agent, OFTEN)
    wait_until(lambda: "had not ended" in listed(agent, org.member)[0]["problem"], 120)
    [chat] = chats(org)
    org.owner.ok("DELETE", f"{org.api}/members/{org.member.id}")
    assert not listed(agent, org.owner)
    org.join("member", org.member)
    go.set()
    assert [c["id"] for c in chats(org)] in ([], [chat["id"]])


def test_on_two_nodes_a_time_gives_one_run_and_a_backlog_none(cluster, model):
    agent = HostedAgent(org := cluster.first.organization(), model)
    made, _ = add(agent, YEARLY)
    now = datetime.now(UTC)
    workflows = DBOSClient(system_database_url=cluster.first.database)

    def fall_due(*times):
        queued = {"workflow_name": "routine", "queue_name": "_dbos_internal_queue"}
        for handle in [workflows.enqueue(queued, time, made["id"]) for time in times]:
            handle.get_result(polling_interval_sec=0.1)

    try:
        assert workflows.get_schedule(f"routine-{made['id']}")["cron_timezone"] == "Asia/Tokyo"
        fall_due(*(now - timedelta(hours=hours) for hours in (3, 2, 1)))
        assert not chats(org)
        fall_due(*[now] * 6)
        [chat] = chats(org)
        wait_until(lambda: HostedChat(org, agent.id, id=chat["id"]).items("result"))
        fall_due(now, now + timedelta(seconds=1))
        assert len(chats(org)) == len(model.requests) == 1
        org.owner.ok("DELETE", agent.api)
        wait_until(lambda: not workflows.get_schedule(f"routine-{made['id']}"), 120)
    finally:
        workflows.destroy()
