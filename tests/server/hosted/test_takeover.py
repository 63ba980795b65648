"""Turns outlast their node."""

import signal
from datetime import timedelta

import msgspec
import psutil
import pytest
from sqlalchemy import text
from support.abilities import STUBBORN, commands_of
from support.hosted import HostedChat, make_agent
from support.processes import alive
from support.project import wait_until
from support.scripted_model import Say, call

from handrail.server.database import new_id, now
from handrail.server.hosted.tables import Chat, TurnRecord
from handrail.server.hosted.turn import Order


def in_mid_reply(chat, watcher):
    turn = chat.send("Go")
    wait_until(lambda: watcher.texts("answer") == ["The first half"])
    return turn


def assert_whole(chat, watcher, turn):
    assert watcher.result(turn)["status"] == "done"
    assert watcher.texts("answer") == ["The first half and the second."]
    assert watcher.items() == chat.items()
    assert [item["type"] for item in chat.items()] == ["prompt", "notice", "answer", "result"]


@pytest.fixture
def halves(model, hold):
    model.play(Say("The first half", hold=hold), "The first half and the second.")


def test_any_node_streams_and_stops_a_turn(cluster, model, hold):
    org = cluster.first.organization()
    long = "More than one NOTIFY can carry: é😀\n" * 2000
    model.play(Say(long, hold=hold))
    chat = HostedChat(org, make_agent(org, model))
    turn = chat.send("Go")
    model.wait_for_requests(1)
    elsewhere = HostedChat(org, None, org.member.at(cluster.second), chat.id)
    with elsewhere.watch() as watcher:
        wait_until(lambda: watcher.texts("answer") == [long])
        elsewhere.stop()
        assert watcher.result(turn)["status"] == "cancelled"


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_live_node_takes_over(cluster, model, halves, ending):
    org = cluster.first.organization()
    chat = HostedChat(org, make_agent(org, model), org.member.at(cluster))
    logged = len(cluster.first.log), len(cluster.second.log)
    with chat.watch() as through_the_balancer, chat.watch(cluster.second) as watcher:
        turn = in_mid_reply(chat, watcher)
        getattr(cluster.first, ending)()
        assert_whole(chat, watcher, turn)
        assert_whole(chat, through_the_balancer, turn)
    assert model.requests[0]["messages"] == model.requests[1]["messages"]
    assert "Traceback" not in cluster.first.log[logged[0] :] + cluster.second.log[logged[1] :]


def test_a_node_that_was_thought_dead_writes_nothing_more(cluster, model, halves, hold):
    org = cluster.first.organization()
    chat = HostedChat(org, make_agent(org, model))
    with chat.watch(cluster.second) as watcher:
        turn = in_mid_reply(chat, watcher)
        cluster.first.process.send_signal(signal.SIGSTOP)
        try:
            watcher.result(turn)
            hold.set()  # so that it wakes to a finished reply of its own
        finally:
            cluster.first.process.send_signal(signal.SIGCONT)
        wait_until(lambda: f"Workflow {turn} outcome was not recorded" in cluster.first.log)
        assert_whole(chat, watcher, turn)
    assert chat.ask("And now?")["status"] == "done"


def break_the_next_write(team, hold):
    with team.db() as db:
        db.execute(text("LOCK chat_entries"))  # so that it is cut off within a write
        hold.set()
        locks = "SELECT pid FROM pg_locks WHERE relation = 'chat_entries'::regclass"
        pid = wait_until(lambda: db.scalar(text(f"{locks} AND NOT granted")))
        db.execute(text("SELECT pg_terminate_backend(:pid, 10000)"), {"pid": pid})


def test_a_turn_that_keeps_being_interrupted_fails(cluster, model, halves, hold):
    org = cluster.first.organization()
    chat = HostedChat(org, make_agent(org, model))
    turn = chat.send("Go")
    model.wait_for_requests(1)
    with org.team.db() as db:
        db.get(TurnRecord, turn).attempts = 8
    break_the_next_write(org.team, hold)
    assert "interrupted 8 times" in chat.result(turn)["reason"]
    assert chat.ask("Go on")["status"] == "done"


def test_a_turn_outlasts_a_write_that_fails(cluster, model, halves, hold):
    org = cluster.first.organization()
    chat = HostedChat(org, make_agent(org, model))
    with chat.watch(cluster.second) as watcher:
        turn = in_mid_reply(chat, watcher)
        break_the_next_write(org.team, hold)
        assert_whole(chat, watcher, turn)


def test_a_lone_node_goes_on_after_a_restart_and_repeats_no_effect(start_team, model):
    model.play(
        [
            call("write_file", path="count", content="1\n"),
            call("run", command=f"echo 2 >> count; {STUBBORN}"),
            call("run", command="echo 3 >> count"),
        ],
        call("run", command="cat count"),
    )
    with start_team() as team:
        org = team.organization()
        chat = HostedChat(org, make_agent(org, model))
        with chat.watch() as watcher:
            turn = chat.send("Go")
            pids = wait_until(lambda: len(found := commands_of(team, "sleep")) == 2 and found)
            team.kill()
            wait_until(lambda: not alive(pids))
            team.start()
            assert watcher.result(turn)["status"] == "done"
            assert watcher.items() == chat.items()
    assert [item["status"] for item in watcher.items("tool")] == ["done", "unknown", "done"]
    _, interrupted, following, count = model.results
    assert "may have had effects" in interrupted and "not run" in following
    assert "1\n2\n" in count and "3" not in count and count.count("2\n") == 1


def test_a_message_whose_node_died_before_it_began_the_workflow_is_answered(org, model):
    chat, turn = HostedChat(org, make_agent(org, model)), new_id()
    stored = {"command_id": "c", "digest": "d", "origin": "portal", "held_a_secret": False}
    order, earlier = msgspec.msgpack.encode(Order("Hello")), now() - timedelta(minutes=1)
    with org.team.db() as db:
        db.add(TurnRecord(id=turn, chat_id=chat.id, order=order, created_at=earlier, **stored))
        db.get(Chat, chat.id).running_turn = turn
    assert chat.result(turn)["text"] == "Done."


def test_a_node_opens_one_port_and_dials_no_other_machine(cluster):
    connections = psutil.Process(cluster.second.process.pid).net_connections()
    own = int(cluster.second.options["port"])
    assert [c.laddr.port for c in connections if c.status == psutil.CONN_LISTEN] == [own]
    assert {c.raddr.ip for c in connections if c.raddr} == {"127.0.0.1"}
