"""MCP in both directions: a node that calls a tool, and a workflow that is one."""

import asyncio
from contextlib import asynccontextmanager, closing

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError
from support.mcp_http import HttpServer
from support.scripted_model import Say
from support.team_models import enable_model
from support.webhooks import add_credential, ended_run, refusal_on_saving
from support.workflows import Flow, chain, node, text

SECRET = "plain-words-of-a-credential"


def offered(org, name, *nodes, **settings):
    trigger = node("start", "webhook_input", path=name, mcp_tool=True)
    return Flow(org, chain(*nodes, start=trigger, **settings), name.title())


@asynccontextmanager
async def official_client(org, **options):
    headers = {"Authorization": f"Bearer {org.member.key}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
        transport = streamable_http_client(f"{org.team.url}{org.api}/mcp", http_client=http)
        async with Client(transport, **options) as client:
            yield client


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_lists_and_calls_workflows(team, org, mode):
    end = node("end", "output", format="json", template='{"said": {{ input }}}')
    greet = offered(org, "greet", text("words", "{{ user_prompt }}, {{ variables.who }}"), end=end)
    offered(org, "parse", text("words", "{{ user_prompt }}"), node("read", "output_parser"))
    Flow(org, chain(start=node("start", "webhook_input", path="private")))
    offered(team.organization(), "foreign")
    steps = []

    async def note(progress, total, message):
        steps.append(message)

    async def use():
        async with official_client(org, mode=mode) as client:
            tools = (await client.list_tools()).tools
            assert [(t.name, t.title) for t in tools] == [("greet", "Greet"), ("parse", "Parse")]
            assert (await client.list_tools(cursor="greet")).tools == tools[1:]
            arguments = {"user_prompt": "Hello", "variables": {"who": "you"}}
            result = await client.call_tool("greet", arguments, progress_callback=note)
            assert not result.is_error and result.structured_content == {"said": "Hello, you"}
            assert result.content[0].text == '{"said": "Hello, you"}'
            for name, arguments, words in [
                ("parse", {"user_prompt": "prose"}, 'Node "read": Its input holds no JSON'),
                ("greet", {"prompt": "Hi"}, "'prompt': Extra inputs"),
            ]:
                failed = await client.call_tool(name, arguments)
                assert failed.is_error and words in failed.content[0].text
            for name in ("private", "foreign"):
                with pytest.raises(MCPError, match="no such tool"):
                    await client.call_tool(name, {})

    asyncio.run(use())
    assert steps == ["start", "words", "end"]
    run = ended_run(greet)
    assert (run["trigger"], run["member"]) == ("mcp", org.member.email)


def test_a_client_that_gives_up_cancels_the_run(team, org, model, hold):
    flow = offered(org, "think", node("ask", "llm_call", model=enable_model(org, model)))
    model.play(Say(hold=hold))

    async def give_up():
        async with official_client(org) as client:
            calling = asyncio.create_task(client.call_tool("think", {}))
            await asyncio.to_thread(model.wait_for_requests, 1)
            calling.cancel()
            await asyncio.wait([calling])

    asyncio.run(give_up())
    assert ended_run(flow)["status"] == "canceled" and "Traceback" not in team.log


def test_a_tool_needs_a_path_that_can_be_its_name(org):
    for path in ("", "a/b"):
        trigger = node("start", "webhook_input", path=path, mcp_tool=True)
        assert "named by its path" in refusal_on_saving(org, chain(start=trigger))


def using(url, arguments, **settings):
    return chain(node("use", "mcp_tool", url=url, tool="echo", arguments=arguments, **settings))


def test_a_node_calls_a_tool_with_a_credential(org, tmp_path):
    with closing(HttpServer(tmp_path / "log")) as server:
        server.tokens, server.behaviour.label = {SECRET}, SECRET
        add_credential(org, server.origin, SECRET)
        arguments = '{"q": "{{ user_prompt }}", "result": {{ variables.result }}}'
        flow = Flow(org, using(server.url, arguments, credential="service"))
        failure = {"content": [{"type": "text", "text": "No such issue"}], "isError": True}

        echoed = flow.run('", "exit": "')["output"]
        failed = flow.run(variables={"result": failure})["error"]
        refused = Flow(org, using(server.url, "{}")).run()["error"]
        server.forgets_after_a_call = True
        unanswered = flow.run()["error"]

    assert echoed == r'[REDACTED:secret] echo {"q": "\", \"exit\": \"", "result": null}'
    assert "The tool echo failed: No such issue" in failed
    assert "HTTP 401" in refused and "unknown" not in refused
    assert "Whether it took effect is unknown" in unanswered


def test_a_node_reaches_no_private_address_and_sends_only_an_object(org, tmp_path):
    with closing(HttpServer(tmp_path / "log", "127.0.0.2")) as forbidden:
        assert "not a public address" in Flow(org, using(forbidden.url, "{}")).run()["error"]
        assert "not a JSON object" in Flow(org, using(forbidden.url, "[]")).run()["error"]
    assert forbidden.headers == []
