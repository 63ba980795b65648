"""Who may connect to the broker, and how it comes and goes."""

import asyncio
import json
import re
import socket
import time
from unittest.mock import AsyncMock

import aiohttp
import msgspec
import psutil
import pytest
from aiohttp import WSMessage, WSMsgType
from support.project import wait_until

from handrail.connector import wire
from handrail.connector.broker.desk import Desk
from handrail.connector.broker.link import Link
from handrail.connector.broker.pairings import OFFER_MINUTES, Pairings
from handrail.connector.home import Home, read, write
from handrail.protocol.connector import Ask, Done, Refused
from handrail.protocol.errors import HandrailError

WELCOME = {"type": "welcome"}


def broker_process(broker):
    return psutil.Process(read(broker.home.endpoint_file, wire.Endpoint).pid)


def test_the_commands_pair_show_and_unpair(project, broker):
    assert "handrail connector folder" in project.cli("connector").stdout
    assert not broker.home.folder.exists()  # looking starts nothing
    paired = project.cli("connector", "pair")
    assert "works once" in paired.stderr
    page = broker.stand_in(paired.stdout)
    assert page.dial() == WELCOME
    assert "Test Page at https://chat.example.invalid: ready" in project.cli("connector").stdout
    page.obstacle = "sign_in"
    [status] = json.loads(project.cli("connector", "status", "--json").stdout)["paired"]
    assert (status["state"], status["models"]) == (
        "needs attention",
        ["browser:page", "browser:page/quick", "browser:page/deep"],
    )
    assert "asks you to sign in" in status["advice"]
    assert broker.home.roster_file.stat().st_mode & 0o077 == 0
    listening = [c for c in broker_process(broker).net_connections() if c.status == "LISTEN"]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}

    wrong = project.cli("connector", "unpair", "other")
    assert (wrong.returncode, "No connector is paired to other" in wrong.stderr) == (2, True)
    assert project.cli("connector", "unpair", "page").stdout == "Unpaired Test Page.\n"
    assert wait_until(lambda: page.got("refused"))[0]["reason"] == "unpaired"
    assert page.dial()["reason"] == "unknown"


def test_an_unpairing_that_cannot_be_stored_is_not_shown_as_done(broker, page):
    in_the_way = broker.home.roster_file.with_suffix(".new")
    in_the_way.mkdir()
    with pytest.raises(HandrailError, match="is writable"):
        broker.ask("unpair", "page")
    assert len(broker.ask("status").paired) == 1
    in_the_way.rmdir()
    broker.ask("unpair", "page")
    assert broker.home.roster().pairings == {}


@pytest.mark.parametrize("refusal", [None, Refused("unpaired", "")])
def test_a_finished_reply_outlasts_its_socket_but_not_its_pairing(refusal):
    async def news_for_a_slow_engine():
        frames = [(WSMsgType.TEXT, msgspec.json.encode(done)), (WSMsgType.CLOSED, None)]
        socket = AsyncMock()
        socket.receive.side_effect = [WSMessage(*frame, None) for frame in frames]
        link = Link(socket)
        await link.ask(Ask("turn", "chat", None, "", [], None, None))
        if refusal:
            await link.close(refusal)
        await link.listen()
        await link.close()
        return await link.news()

    done = Done("turn", "Reply.", [], "mark")
    assert asyncio.run(news_for_a_slow_engine()) == ("unpaired" if refusal else done)


def test_doctor_checks_the_connector(project, broker):
    def found():
        checks = json.loads(project.cli("doctor", "--json").stdout)["checks"]
        return [f"{c['status']} {c['detail']}" for c in checks if c["name"] == "connector"]

    assert found() == [] and not broker.home.folder.exists()
    page = broker.paired()
    assert found() == ["ok Test Page at https://chat.example.invalid: ready."]
    page.obstacle = "sign_in"
    assert re.search("warning connector Test Page.*needs attention", project.cli("doctor").stdout)
    broker.ask("stop")
    broker.home.roster_file.write_text("{")
    assert re.fullmatch("broken .* is damaged.*", *found())


def test_a_value_works_once_and_only_with_its_secret(broker):
    voided, value = broker.ask("pair", None).value, broker.ask("pair", None).value
    assert broker.stand_in(voided).dial()["reason"] == "unknown"
    first, second = broker.stand_in(value), broker.stand_in(value)
    assert first.dial(secret="0" * 32)["reason"] == "unknown"
    assert second.dial(before_proving=first.dial)["reason"] == "unknown"
    assert first.is_paired
    second.secret = first.secret  # so that it gets past the broker's proof
    assert second.dial(secret=value.rpartition(".")[2])["reason"] == "unknown"
    assert value.rpartition(".")[2] not in broker.home.roster_file.read_text()

    for revocation in (["withdraw"], ["unpair", None]):
        unused = broker.stand_in()
        broker.ask(*revocation)
        assert unused.dial()["reason"] == "unknown"


def test_a_value_expires(tmp_path, monkeypatch):
    pairings = Pairings(Home(str(tmp_path)))
    _, _, id, secret = pairings.offer(1).split(".")
    assert pairings.secret_of(id) == secret
    later = time.time() + OFFER_MINUTES * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert pairings.secret_of(id) is None


def test_a_web_page_can_neither_pair_nor_ask(broker):
    page = broker.stand_in()
    for origin in ("https://chat.example.invalid", f"http://127.0.0.1:{page.port}", "null", None):
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            page.dial(origin=origin)
    assert page.dial() == WELCOME
    port = read(broker.home.endpoint_file, wire.Endpoint).port
    with socket.create_connection(("127.0.0.1", port)) as line:  # what a form can send
        line.sendall(b'POST / HTTP/1.1\r\n\r\n{"type": "Unpair", "site": null}\n')
        assert line.makefile().read().count("\n") == 1  # the challenge
    with socket.create_connection(("127.0.0.1", int(page.port))) as line:
        line.sendall(b"GET / HTTP/1.1\r\nCookie: %s\r\n\r\n" % (b"crumb" * 5000))
        assert "400" in line.makefile().readline()
    assert len(broker.ask("status").paired) == 1
    assert (broker.home.folder / "broker.log").read_text() == ""


def test_a_pairing_is_for_one_site_and_one_version(broker, page):
    own = page.site
    for other in ({"id": "other"}, {"origin": "https://other.example.invalid"}):
        page.site = own | other
        assert page.dial()["reason"] == "site"
    page.site = own | {"models": ["two words"]}
    assert "site.models[0]" in page.dial()["message"]
    page.site, current, page.version = own | {"models": ["new"]}, page.version, "0.0.1"
    assert page.dial()["reason"] == "version"
    assert "has version 0.0.1" in broker.ask("status").paired[0].advice
    page.version = current
    assert page.dial() == WELCOME
    assert broker.ask("status").paired[0].models == ["browser:page", "browser:page/new"]

    broker.paired(id="second")
    broker.paired()  # takes the place of the first
    assert wait_until(lambda: page.got("refused"))[0]["reason"] == "unpaired"
    assert [(s.site, s.state) for s in broker.ask("status").paired] == [
        ("page", "ready"),
        ("second", "ready"),
    ]


def test_a_connector_finds_a_new_broker_unless_its_port_is_taken(broker, page):
    crashed = broker_process(broker)
    crashed.kill()
    assert broker.ask("status").paired[0].state == "not connected"
    assert page.dial() == WELCOME
    page.hang_up()

    endpoint = read(broker.home.endpoint_file, wire.Endpoint)
    broker.ask("stop")
    with socket.create_server(("127.0.0.1", int(page.port))):
        assert f"Another program has port {page.port}" in broker.ask("status").problem
        offer = broker.ask("pair", 4321)
    assert offer.port != int(page.port)
    assert offer.value.startswith("handrail-pair.4321.")
    assert "pair these again too: Test Page" in offer.text
    assert broker_process(broker).pid != endpoint.pid


def test_a_program_on_the_port_of_a_dead_broker_is_told_nothing(broker):
    async def status_beside_a_stranger():
        async def stranger(reader, writer):
            writer.write(b"0123 4567\n")
            heard.append(await reader.read())

        async with await asyncio.start_server(stranger, "127.0.0.1", 0) as server:
            broker.home.make()
            port = server.sockets[0].getsockname()[1]
            write(broker.home.endpoint_file, wire.Endpoint(port, "token", "build", 0))
            return await asyncio.to_thread(broker.ask, "status")

    heard = []
    assert asyncio.run(status_beside_a_stranger()).paired == []
    assert {len(nonce) for nonce in heard} == {33}


def test_an_idle_broker_of_another_build_is_replaced(broker, page):
    endpoint = read(broker.home.endpoint_file, wire.Endpoint)
    endpoint.build = "older"
    write(broker.home.endpoint_file, endpoint)
    broker.ask("status")
    assert broker_process(broker).pid != endpoint.pid


def test_an_idle_broker_leaves(tmp_path):
    home, was_there = Home(str(tmp_path)), []
    home.make()
    desk = Desk(home, idle_seconds=0)
    asyncio.run(desk.serve("build", lambda: was_there.append(home.endpoint_file.exists())))
    assert (was_there, home.endpoint_file.exists()) == ([True], False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["pair", "--port", "70000"], "at most 65535"),
        (["status", "page"], "only with unpair"),
        (["folder", "--from", "nowhere"], "holds no built connector"),
    ],
)
def test_bad_arguments_are_refused(project, arguments, cause):
    done = project.cli("connector", *arguments)
    assert (done.returncode, cause in done.stderr) == (2, True)
