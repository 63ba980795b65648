"""Goes just past and far past the server's stated limits, under caps on its memory and CPU time."""

import http.client
import itertools
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import httpx
import pytest
from support.abilities import HostedAgent
from support.caps import cap
from support.hosted import HostedChat
from support.limits import pouring
from support.mailbox import Mailbox
from support.mcp_http import HttpServer
from support.scripted_model import call
from support.team import PASSWORD
from support.web import Site
from support.workflows import END, START, Flow, chain, node, text

from handrail.server.accounts.tables import Attempts
from handrail.server.database import now
from handrail.server.vault import digest

pytestmark = pytest.mark.on_demand

MEGABYTES, CPU_SECONDS = 500, 60
FULL_BODY, HUGE = 990_000, 10**11
SOURCES = (f"127.0.1.{n}" for n in itertools.count(1))


@pytest.fixture(scope="module")
def capped_team(start_team):
    with Mailbox() as mailbox, start_team(smtp_url=mailbox.url) as team:
        yield team


def refusal(reply):
    assert 400 <= reply.status_code < 500, reply.text[:300]
    return reply.json()["error"]["message"]


def sending(path, body, method="POST"):
    """The path may name the `agent` and its `org`."""

    def attempt(agent, amount):
        place = path.format(agent=agent.api, org=agent.org.api)
        return refusal(agent.org.owner.request(method, place, json=body(amount)))

    return attempt


def repeating(path, body):
    def attempt(agent, times):
        place = path.format(agent=agent.api, org=agent.org.api)
        replies = [agent.org.owner.post(place, json=body(n)) for n in range(times)]
        assert replies[0].is_success, replies[0].text
        return refusal(replies[-1])

    return attempt


def declaring(path):
    def attempt(agent, size):
        owner = agent.org.owner
        link = http.client.HTTPConnection("127.0.0.1", owner.base_url.port, timeout=60)
        headers = {"Authorization": f"Bearer {owner.key}", "Content-Length": size}
        link.request("POST", path.format(org=agent.org.api), headers=headers)
        said = link.getresponse().read().decode()
        link.close()
        return said

    return attempt


def saving(graph):
    return sending("{org}/workflows", lambda amount: {"name": "W", "graph": graph(amount)})


def running(one):
    return lambda agent, amount: Flow(agent.org, chain(one(amount))).run("a" * 1000)["error"]


def message(agent, length):
    chat = HostedChat(agent.org, agent.id)
    body = {"command_id": "c", "text": "a" * length}
    return refusal(chat.person.post(f"{chat.path}/messages", json=body))


def nested_input(agent, levels):
    body = '{"user_prompt": "", "variables": ' + '{"a":' * levels + "1" + "}" * levels + "}"
    path, headers = f"{Flow(agent.org, chain()).api}/runs", {"Content-Type": "application/json"}
    return refusal(agent.org.owner.post(path, content=body, headers=headers))


def all_outputs(agent, megabytes):
    copies = [node(f"n{n}", "output_parser", path="@") for n in range(megabytes + 2)]
    return Flow(agent.org, chain(*copies)).run(variables={"text": "a " * 450_000})["error"]


def in_the_workspace(tool):
    def attempt(agent, size):
        agent.run("true")
        (folder,) = agent.folders
        with open(folder / "f", "wb") as file:
            file.truncate(size)
        return agent.use(call(tool, path="f"))[0]

    return attempt


def flooding(prepare):
    """From an address of its own. `prepare` gives a person, a path and the bodies by number."""

    def attempt(agent, times):
        person, path, body = prepare(agent)
        transport = httpx.HTTPTransport(verify=False, local_address=next(SOURCES))
        as_them = {"headers": person.headers, "cookies": dict(person.cookies)}
        client = agent.org.team.anonymous(transport=transport, **as_them)
        with client, ThreadPoolExecutor(8) as pool:
            replies = list(pool.map(lambda n: client.post(path, json=body(n)), range(times)))
        assert all(reply.status_code < 500 for reply in replies)
        return " ".join({refusal(reply) for reply in replies if reply.status_code == 429})

    return attempt


def wrong_passwords(email):
    def prepare(agent):
        org = agent.org
        return org.owner, "/api/session", lambda n: {"email": email(org, n), "password": "wrong"}

    return flooding(prepare)


def wrong_codes(agent):
    return agent.org.owner, "/api/device/lookup", lambda _: {"user_code": "AAAA-AAAA"}


def from_one_source(most, path, body, people=lambda team: itertools.repeat(team.anonymous())):
    """Each request is by the next of `people`. Exactly `most` are let through."""

    def attempt(agent, times):
        team = agent.org.team
        transport = httpx.HTTPTransport(verify=False, local_address=next(SOURCES))
        with team.anonymous(transport=transport) as client:
            replies = [
                client.send(person.build_request("POST", path, json=body(agent.org, n)))
                for n, person in zip(range(times), people(team), strict=False)
            ]
        refused = [reply.status_code == 429 for reply in replies]
        assert refused == [False] * most + [True] * (times - most)
        return refusal(replies[-1])

    return attempt


def five_times_each(team):
    while True:
        with team.person() as person:
            yield from [person] * 5


def runs(agent):
    """The minute is stretched, so that it cannot end meanwhile."""
    counter, end = digest(f"workflows {agent.org.owner.id}"), now() + timedelta(hours=1)
    agent.org.team.add(Attempts(digest=counter, count=0, expires_at=end))
    return agent.org.owner, f"{Flow(agent.org, chain()).api}/runs", lambda _: {}


def integrations(agent, number):
    with closing(HttpServer(agent.org.team.folder / "mcp.log")) as server:
        add = repeating("{agent}/integrations", lambda n: {"name": f"s{n}", "url": server.url})
        return add(agent, number)


def integration_reply(agent, size):
    with Site() as site:
        site.pages["/"] = pouring("application/json", b" " * 2**16, size)
        body = {"name": "s", "url": f"{site.url}/"}
        return agent.org.owner.post(f"{agent.api}/integrations", json=body).text


def integration_blocks(agent, number):
    with closing(HttpServer(agent.org.team.folder / "mcp.log")) as server:
        server.behaviour.tools_call = lambda *_: {
            "content": [{"type": "text", "text": ""}] * number
        }
        agent.org.owner.ok("POST", f"{agent.api}/integrations", {"name": "s", "url": server.url})
        return agent.use(call("mcp__s__echo"))[0]


def sent_files(agent, number):
    making = (f"echo {n} > f{n}; truncate -s 20M f{n}" for n in range(number))
    calls = [call("send_file", path=f"f{n}") for n in range(number)]
    return agent.use(call("run", command="; ".join(making)), calls)[-1]


def command(line):
    return lambda agent, amount: agent.run(line.format(amount))


def commands_at_once(agent, number):
    told = agent.use([call("run", command="sleep 60", background=True)] * number)
    assert sum("still running" in said for said in told) == 4
    return told[-1]


def skill(number, files=0):
    content = f"---\nname: s{number}\ndescription: For tests.\n---\nRead."
    return {"text": content, "files": {f"f{n}": "a" for n in range(files)}}


def routine(number):
    return {
        "name": f"r{number}",
        "prompt": "Go",
        "cron": "0 9 1 1 *",
        "time_zone": "UTC",
        "enabled": False,
    }


def looping(turns):
    return text("t", f"{{% for n in (1..{turns}) %}}{{% endfor %}}")


def repeating_the_prompt(kilobytes):
    return text("t", f"{{% for n in (1..{kilobytes}) %}}{{{{ user_prompt }}}}{{% endfor %}}")


# These end by themselves, within 4 GiB and 1,000 processes, should a bound not hold.
UNTOUCHED_MEMORY = "python3 -c 'bytes(2000 << 20); print(\"Fits\", flush=True); bytes({} << 20)'"
QUARTER_GIBIBYTES = (
    "for n in $(seq {}); do "
    "python3 -c 'import time; x = b\"x\" * 2**28; time.sleep(60)' & done; wait"
)
PROCESSES = "sh -c 'for n in $(seq {}); do sleep 60 & echo $n; done'"
SCRATCH = "head -c {{}}M /dev/zero > {0}/f; du -m {0}/f"
EDGE = {"source": "start", "target": "end"}
LIMITS = {  # the most, an amount far past it, a pattern of what is said, and the attempt
    "request": (10**6, HUGE, "1,000,000 bytes", declaring("{org}/agents")),
    "request for a model": (
        32_000_000,
        HUGE,
        "32,000,000 bytes",
        declaring("{org}/gateway/local/chat/completions"),
    ),
    "page": (
        200,
        HUGE,
        "200",
        lambda a, n: refusal(a.org.owner.get(f"{a.org.api}/agents?limit={n}")),
    ),
    "password": (
        256,
        FULL_BODY,
        "256",
        sending("/api/me/password", lambda n: {"current": PASSWORD, "password": "a" * n}, "PUT"),
    ),
    "organizations": (20, 60, "20", repeating("/api/orgs", lambda n: {"name": f"o{n}"})),
    "agent: name": (
        100,
        FULL_BODY,
        "100",
        sending("{agent}", lambda n: {"name": "a" * n}, "PATCH"),
    ),
    "agent: instructions": (
        50_000,
        FULL_BODY,
        "50,?000",
        sending("{agent}", lambda n: {"instructions": "a" * n}, "PATCH"),
    ),
    "message": (100_000, FULL_BODY, "100,?000", message),
    "note": (2000, FULL_BODY, "2,?000", sending("{agent}/memories", lambda n: {"text": "a" * n})),
    "notes": (500, 600, "500", repeating("{agent}/memories", lambda n: {"text": f"Note {n}"})),
    "skill: files": (50, 50_000, "50", sending("{agent}/skills", lambda n: skill(0, n))),
    "skills": (100, 300, "100", repeating("{agent}/skills", skill)),
    "routines": (20, 100, "20", repeating("{agent}/routines", routine)),
    "workspace: file": (2 * 2**20, 900 * 2**20, "2 MiB", in_the_workspace("read_file")),
    "workspace: bytes": (
        1024,
        10**5,
        "over 1,024 MiB",
        command("for n in $(seq {}); do head -c 1049000 /dev/zero > f$n; done; sleep 999"),
    ),
    "workspace: files": (
        100_000,
        10**8,
        "100,000 files",
        command("seq {} | xargs touch; sleep 999"),
    ),
    "command: output": (2 * 2**20, 10**9, "left out|omitted", command("yes | head -c {}")),
    "command: memory": (2048, 4096, "(?s)Fits.*MemoryError", command(UNTOUCHED_MEMORY)),
    "command: memory in all": (7, 15, "over 2,048 MiB of memory", command(QUARTER_GIBIBYTES)),
    "command: processes": (256, 1000, r"\n25[0-5]\n.*Cannot fork", command(PROCESSES)),
    "command: /tmp": (512, 2048, r"No space left.*\n512\s", command(SCRATCH.format("/tmp"))),
    "command: /dev/shm": (
        512,
        2048,
        r"No space left.*\n512\s",
        command(SCRATCH.format("/dev/shm")),
    ),
    "commands at once": (4, 100, "4 jobs are running", commands_at_once),
    "sent file": (20 * 2**20, 900 * 2**20, "20 MiB", in_the_workspace("send_file")),
    "sent files": (10, 40, "200 MiB", sent_files),
    "integrations": (20, 100, "20", integrations),
    "integration: reply": (8 * 2**20, HUGE, "8 MiB", integration_reply),
    "integration: blocks": (10_000, 250_000, "Only 10,000 of", integration_blocks),
    "rate: passwords of an account": (
        10,
        1000,
        "Too many attempts",
        wrong_passwords(lambda org, _: org.owner.email),
    ),
    "rate: passwords of a source": (
        100,
        1000,
        "Too many attempts",
        wrong_passwords(lambda org, n: f"{org.id}-{n}@example.com"),
    ),
    "rate: device codes": (5, 1000, "Too many attempts", flooding(wrong_codes)),
    "rate: device codes of a source": (
        100,
        1000,
        "Too many attempts",
        from_one_source(
            100, "/api/device/lookup", lambda *_: {"user_code": "AAAA-AAAA"}, five_times_each
        ),
    ),
    "rate: emails of a source": (
        30,
        1000,
        "Too many attempts",
        from_one_source(
            30, "/api/password/forgot", lambda org, n: {"email": f"{org.id}-{n}@example.com"}
        ),
    ),
    "rate: runs": (120, 1000, "Too many attempts", flooding(runs)),
    "workflows": (
        200,
        300,
        "200",
        repeating("{org}/workflows", lambda n: {"name": f"w{n}", "graph": chain()}),
    ),
    "graph: nodes": (500, 20_000, "500", saving(lambda n: {"nodes": [END] * n, "edges": []})),
    "graph: edges": (
        2000,
        20_000,
        "2,?000",
        saving(lambda n: {"nodes": [START, END], "edges": [EDGE] * n}),
    ),
    "graph: timeout": (3600, HUGE, "3,?600", saving(lambda n: chain(timeout_seconds=n))),
    "template": (50_000, FULL_BODY, "50,?000", saving(lambda n: chain(text("t", "a" * n)))),
    "template: turns": (100_000, HUGE, "loop", running(looping)),
    "node: output": (1000, 100_000, "1,000,000 bytes|too much", running(repeating_the_prompt)),
    "node: depth": (
        64,
        200,
        "64 levels",
        running(lambda n: node("p", "output_parser", path="[@]|" * n + "@")),
    ),
    "run: depth of the input": (64, 150_000, "64 levels|parsing the body", nested_input),
    "run: all outputs": (20, 490, "20,000,000 bytes", all_outputs),
}


@pytest.mark.parametrize("how_far", ["just", "far"])
@pytest.mark.parametrize("name", LIMITS)
def test_past_a_limit_the_server_says_so_and_goes_on(capped_team, model, name, how_far):
    most, far, pattern, attempt = LIMITS[name]
    agent = HostedAgent(capped_team.organization(), model)
    cap(capped_team.process.pid, MEGABYTES, CPU_SECONDS)
    said = attempt(agent, far if how_far == "far" else most + 1)
    assert re.search(pattern, said) and len(said) < 50_000, said[:500]
    assert Flow(capped_team.organization(), chain(text("t", "Fine."))).run()["output"] == "Fine."
