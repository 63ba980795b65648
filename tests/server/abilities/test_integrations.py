import json
from contextlib import closing

import pytest
from sqlalchemy import text
from support.abilities import Searx
from support.mcp_http import HttpServer
from support.mcp_server import tool
from support.scripted_model import call

TOKEN = "opaque9words4here"
HEADERS = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def server(tmp_path):
    with closing(HttpServer(tmp_path / "log")) as made:
        made.tokens = {TOKEN}
        yield made


def add(agent, url, headers=HEADERS):
    body = {"name": "crm", "url": url, "headers": headers}
    return agent.org.admin.ok("POST", f"{agent.api}/integrations", body)


def received(server, method):
    with open(server.behaviour.log) as log:
        return [json.loads(line)["method"] for line in log].count(method)


def test_its_tools_are_called_with_headers_that_nobody_gets_back(agent, org, server, equipped):
    added = add(agent, server.url)
    assert (added["tools"], added["problem"]) == (["echo"], "")
    server.behaviour.label = f"Your token is {TOKEN}."
    told = agent.use(call("mcp__crm__echo", word="one"), call("mcp__crm__echo", word="two"))
    assert '"one"' in told[0] and '"two"' in told[1]
    assert received(server, "initialize") == 2  # to list them, and for the reply
    with equipped.db() as db:
        stored = db.execute(text("SELECT * FROM integrations")).all()
    listed = [
        org.admin.get(f"{at}").text for at in (f"{agent.api}/integrations", f"{org.api}/audit")
    ]
    everything = [added, listed, told, agent.chat.items(), stored, equipped.log]
    assert TOKEN not in str(everything)


def test_headers_never_follow_a_changed_address(agent, org, server):
    path = f"{agent.api}/integrations/{add(agent, server.url)['id']}"
    renamed = org.admin.ok("PUT", path, {"name": "other", "url": server.url})
    assert renamed["header_names"] == ["Authorization"] and not renamed["problem"]
    with Searx() as elsewhere:
        reply = org.admin.put(path, json={"name": "crm", "url": elsewhere.url})
        assert reply.status_code == 422 and not elsewhere.queries


@pytest.mark.parametrize("is_same_origin", [False, True])
def test_a_redirect_is_not_followed(agent, server, is_same_origin):
    with Searx() as front:
        target = f"{front.url}?moved=1" if is_same_origin else server.url
        front.reply = (307, b"", {"Location": target})
        assert "redirects" in add(agent, front.url)["problem"]
        assert not server.headers and not any(front.queries)


def test_a_private_address_is_not_dialled(agent, tmp_path):
    with closing(HttpServer(tmp_path / "log", "127.0.0.2")) as forbidden:
        assert "not a public address" in add(agent, forbidden.url)["problem"]
        assert not forbidden.headers


def test_a_problem_is_shown_until_a_refresh_works(agent, org, server):
    server.tokens = set()
    added = add(agent, server.url)
    assert "HTTP 401" in added["problem"]
    server.tokens = {TOKEN}
    server.behaviour.tools.append(tool("broken", schema={"type": "string"}))
    again = org.admin.ok("POST", f"{agent.api}/integrations/{added['id']}/refresh")
    assert again["tools"] == ["echo"] and "broken is left out" in again["problem"]


def test_of_many_tools_only_those_that_it_looks_for_are_loaded(agent, server):
    server.behaviour.tools = [*(tool(f"t{n}") for n in range(100)), tool("send.invoice")]
    name = None

    def call_it(request):
        nonlocal name
        [name] = (
            t["function"]["name"] for t in request["tools"] if "mcp_" in t["function"]["name"]
        )
        return call(name, lines=9000)

    assert len(add(agent, server.url)["tools"]) == 101
    told = agent.use(call("find_tools", query="invoices"), call_it)
    assert "invoice" in name and len(told[1]) < 21_000 and "mcp_more" in agent.offered


def test_a_restart_costs_nothing_and_a_lost_answer_is_not_asked_again(agent, server):
    def restart(_):
        server.sessions.clear()
        return call("mcp__crm__echo", n=2)

    def lose_the_answer(_):
        server.forgets_after_a_call = True
        return call("mcp__crm__echo", n=3)

    add(agent, server.url)
    told = agent.use(call("mcp__crm__echo", n=1), restart, lose_the_answer)
    assert '"n": 2' in told[1] and "may have had effects" in told[2]
    assert received(server, "tools/call") == 3


def test_no_call_goes_out_from_a_read_only_chat_or_after_removal(agent, org, server):
    path = f"{agent.api}/integrations/{add(agent, server.url)['id']}"

    def remove_it(_):
        org.admin.ok("DELETE", path)
        return call("mcp__crm__echo")

    assert "no such tool" in agent.use(call("mcp__crm__echo"), read_only=True)[0]
    assert "changed or removed" in agent.use(remove_it)[0]
    assert received(server, "tools/call") == 0


@pytest.mark.parametrize(
    "change",
    [
        {"url": "file:///tmp/x"},
        {"url": "http://user:password@127.0.0.2/"},
        {"headers": {"Host": "other"}},
        {"headers": {"X-Key": "a\r\nX-More: b"}},
    ],
)
def test_bad_addresses_and_headers_are_refused(agent, org, server, change):
    body = {"name": "crm", "url": server.url, **change}
    assert org.admin.post(f"{agent.api}/integrations", json=body).status_code == 422
