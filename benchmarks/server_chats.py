"""Streams many hosted chats at once over loopback, and checks that no word of any is lost.

Usage: .venv/bin/python benchmarks/server_chats.py [--chats 200] [sqlite] [postgres] [two-nodes]

The model holds every reply until all have begun, and then sends each at 20 tokens a second.
With two nodes, every chat is streamed by the node that does not run it.
"""

import argparse
import asyncio
import json
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median, quantiles

import aiohttp
import psutil
from aiohttp import web

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.hosted import HostedChat, make_agent
from support.postgres import Postgres
from support.team import Team

TOKENS, TOKEN_SECONDS, MEMBERS = 200, 0.05, 20
SETUPS = ["sqlite", "postgres", "two-nodes"]


def answer(name: str) -> list[str]:
    return [f"{name}.{number} " for number in range(TOKENS)]


class Model:
    def __init__(self, chats: int) -> None:
        self.sent: dict[str, float] = {}  # by token
        self.all_began = 0.0
        self._everyone = asyncio.Barrier(chats)

    async def listing(self, _: web.Request) -> web.Response:
        return web.json_response({"data": [{"id": "scripted"}]})

    async def reply(self, request: web.Request) -> web.StreamResponse:
        name = (await request.json())["messages"][-1]["content"]
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await self._everyone.wait()
        self.all_began = self.all_began or time.perf_counter()

        async def send(delta: dict[str, str], finish: str | None = None, **more: object) -> None:
            chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}], **more}
            await response.write(f"data: {json.dumps(chunk)}\n\n".encode())

        for token in answer(name):
            self.sent[token.strip()] = time.perf_counter()
            await send({"content": token})
            await asyncio.sleep(TOKEN_SECONDS)
        await send({}, "stop", usage={"prompt_tokens": 100, "completion_tokens": TOKENS})
        await response.write(b"data: [DONE]\n\n")
        return response


@dataclass
class Seen:
    streamed: str = ""
    status: str = ""
    snapshots: int = 0
    delays: list[float] = field(default_factory=list)


async def converse(chat: HostedChat, nodes: list[Team], model: Model) -> Seen:
    seen, headers = Seen(), {"Authorization": f"Bearer {chat.person.key}"}
    async with (
        aiohttp.ClientSession(headers=headers, raise_for_status=True) as http,
        http.get(f"{nodes[0].url}{chat.path}/events") as stream,
    ):
        async for line in stream.content:
            event = json.loads(line[5:]) if line.startswith(b"data:") else {}
            item = event.get("item", {})
            if "items" in event:
                seen.snapshots += 1
                if seen.snapshots == 1:
                    body = {"command_id": "first", "text": chat.id}
                    await http.post(f"{nodes[-1].url}{chat.path}/messages", json=body)
                item = event["items"][-1] if event["items"] else {}
            if event.get("type") == "delta":
                seen.streamed += event["text"]
                now = time.perf_counter()
                seen.delays += [now - model.sent[token] for token in event["text"].split()]
            elif item.get("streaming"):
                seen.streamed = item["text"]
            elif item.get("type") == "result":
                seen.status = item["status"]
                break
    return seen


def prepare(team: Team, model_url: str, count: int) -> list[HostedChat]:
    org = team.organization()
    agent = make_agent(org, model_url)
    members = [org.join("member") for _ in range(MEMBERS)]
    for member in members:
        assert member.key  # made now, so that no request blocks the loop later
    return [HostedChat(org, agent, members[number % MEMBERS]) for number in range(count)]


async def measure(nodes: list[Team], count: int) -> dict[str, float]:
    model, app = Model(count), web.Application()
    app.add_routes([web.post("/v1/chat/completions", model.reply)])
    app.add_routes([web.get("/v1/models", model.listing)])
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    chats = await asyncio.to_thread(prepare, nodes[0], url, count)
    processes = [psutil.Process(node.process.pid) for node in nodes]
    cpu_before, began = sum(sum(p.cpu_times()[:2]) for p in processes), time.perf_counter()
    talks = (converse(c, nodes[:: 1 - n % 2 * 2], model) for n, c in enumerate(chats))
    results = await asyncio.wait_for(asyncio.gather(*talks), 280)
    ended, cpu = time.perf_counter(), sum(sum(p.cpu_times()[:2]) for p in processes)
    await runner.cleanup()
    lost = 0
    for chat, seen in zip(chats, results, strict=True):
        whole, stored = "".join(answer(chat.id)), [item["text"] for item in chat.items("answer")]
        lost += (seen.status, seen.streamed, stored) != ("done", whole, [whole])
    delays = [delay * 1000 for seen in results for delay in seen.delays]
    return {
        "Chats lost or not whole": lost,
        "Streams that needed another snapshot": sum(seen.snapshots > 1 for seen in results),
        "Until all were streaming (s)": model.all_began - began,
        "Until all were done (s)": ended - began,
        "Token delay, median (ms)": median(delays),
        "Token delay, 99th percentile (ms)": quantiles(delays, n=100)[98],
        "Server CPU (s)": cpu - cpu_before,
        "Memory of a node (MB)": max(p.memory_info().rss for p in processes) / 10**6,
    }


def run(setup: str, count: int) -> bool:
    with ExitStack() as stack:
        folder, database = Path(stack.enter_context(tempfile.TemporaryDirectory())), None
        if setup != "sqlite":
            stack.callback((postgres := Postgres()).close)
            database = postgres.new_database()
        nodes = [stack.enter_context(Team(folder, database))]
        if setup == "two-nodes":
            nodes.append(stack.enter_context(nodes[0].node()))
        try:
            rows = asyncio.run(measure(nodes, count))
        finally:
            for node in nodes:
                print(node.log.partition("Listening on")[2].partition("\n")[2][:5000], end="")
    print(f"{count} chats, {setup}")
    for label, value in rows.items():
        print(f"  {label:<40}{round(value, 1):>8}")
    return not rows["Chats lost or not whole"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--chats", type=int, default=200)
    parser.add_argument("setups", nargs="*", metavar="|".join(SETUPS))
    given = parser.parse_args()
    if unknown := set(given.setups) - set(SETUPS):
        parser.error(f"unknown setup: {', '.join(unknown)}")
    passed = [run(setup, given.chats) for setup in given.setups or SETUPS]
    sys.exit(not all(passed))
