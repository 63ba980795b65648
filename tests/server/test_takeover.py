"""Turns outlast their node."""

import signal
import threading

import psutil
import pytest
from support.hosted import HostedChat, make_agent
from support.project import wait_until
from support.scripted_model import Say


@pytest.fixture
def hold():
    yield (event := threading.Event())
    event.set()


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
    text = "More than one NOTIFY can carry: é😀\n" * 2000
    model.play(Say(text, hold=hold))
    chat = HostedChat(org, make_agent(org, model))
    turn = chat.send("Go")
    model.wait_for_requests(1)
    elsewhere = HostedChat(org, None, org.member.at(cluster.second), chat.id)
    with elsewhere.watch() as watcher:
        wait_until(lambda: watcher.texts("answer") == [text])
        elsewhere.stop()
        assert watcher.result(turn)["status"] == "cancelled"


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_live_node_takes_over(cluster, model, halves, ending):
    org = cluster.first.organization()
    chat = HostedChat(org, make_agent(org, model), org.member.at(cluster))
    with chat.watch() as through_the_balancer, chat.watch(cluster.second) as watcher:
        turn = in_mid_reply(chat, watcher)
        getattr(cluster.first, ending)()
        assert_whole(chat, watcher, turn)
        assert_whole(chat, through_the_balancer, turn)
    assert model.requests[0]["messages"] == model.requests[1]["messages"]
    assert "Traceback" not in cluster.first.log + cluster.second.log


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


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_lone_node_goes_on_after_a_restart(start_team, model, halves, ending):
    with start_team() as team:
        org = team.organization()
        chat = HostedChat(org, make_agent(org, model))
        with chat.watch() as watcher:
            turn = in_mid_reply(chat, watcher)
            getattr(team, ending)()
            team.start()
            assert_whole(chat, watcher, turn)


def test_a_node_opens_one_port_and_dials_no_other_machine(cluster):
    connections = psutil.Process(cluster.second.process.pid).net_connections()
    own = int(cluster.second.options["port"])
    assert [c.laddr.port for c in connections if c.status == psutil.CONN_LISTEN] == [own]
    assert {c.raddr.ip for c in connections if c.raddr} == {"127.0.0.1"}
