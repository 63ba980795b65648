"""Goes just past and far past the engine's stated limits, under caps on its memory and CPU time."""

import gzip
import json
import os
import re
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import pytest
import trustme
from support.caps import cap
from support.l2m import L2mServer, patch
from support.mcp_server import tool
from support.mcp_setup import Servers, notices
from support.pictures import png
from support.project import MODEL
from support.scripted_model import Call, call
from support.web import FAKE_INTERNET, PUBLIC, Site, redirect, reply

from handrail.protocol.errors import HandrailError
from handrail.rpc.client import new_command_id

pytestmark = pytest.mark.on_demand

MEGABYTES, CPU_SECONDS = 600, 15
KIB, MIB, HUGE = 2**10, 2**20, 10**11
IMAGE = 3_750_000


class Limit(NamedTuple):
    most: int
    far: int
    said: str  # a pattern
    attempt: Callable  # takes the project and an amount, and gives what it was told


def sparse(project, path, size, start=b"text\n" * 2000):
    os.truncate(file := project.write(path, start), size)
    return str(file)


def told(project, *calls):
    with open(project.home / "config.toml", "a") as settings:  # or large calls would be compacted
        settings.write(f'\n[models."{MODEL}"]\ncontext_window = 20_000_000\n')
    result = project.start(*calls).result()
    assert result["status"] == "done", result
    return project.model.results[-1]


def calling(name, arguments):
    def attempt(project, amount):
        project.write("f", "a\n")
        return told(project, call(name, **arguments(amount)))

    return attempt


def on_file(content, name, **arguments):
    def attempt(project, amount):
        project.write("f", content(amount))
        return told(project, call(name, **arguments))

    return attempt


def on_sparse_file(path, request, **start):
    def attempt(project, size):
        sparse(project, path, size, **start)
        return told(project, request)

    return attempt


def shown(task):
    result = task.result()
    return "\n".join([*notices(task), result.get("reason") or ""])


def attaching(path, **start):
    def attempt(project, size):
        attachment = {"type": "path", "path": sparse(project, path, size, **start)}
        return shown(project.start(attachments=[attachment]))

    return attempt


def many_files(request):
    def attempt(project, number):
        for n in range(number):
            project.write(f"d{n % 7}/f{n}", "a\n")
        return told(project, request)

    return attempt


def changed_in_git(project, number, size):
    for n in range(number):
        project.write(f"f{n}", "a\n")
    project.commit()
    for n in range(number):
        project.write(f"f{n}", "b" * size)
    return told(project, call("git", action="diff"))


def skill_file(project, size):
    project.write(".claude/skills/s/SKILL.md", "---\nname: s\ndescription: For tests.\n---\nRead.")
    sparse(project, ".claude/skills/s/notes", size)
    return told(project, Call("skill", {"name": "s", "file": "notes"}))


def prompt_file(project, size):
    sparse(project, ".claude/commands/big.md", size)
    return json.dumps(project.connect().call("extension/list", {"folders": [str(project.root)]}))


def undoing(project, size):
    sparse(project, "f", size)
    return shown(project.start(call("run", command="rm f")))


def jobs(project, number):
    return told(project, [call("run", command="sleep 999", background=True)] * number)


def proposals(project, number):
    project.write("f", "a\n")
    facts = [call("remember", fact=f"Fact {n}.", files=[{"path": "f"}]) for n in range(number)]
    return told(project, facts)


def waiting_messages(project, number):
    task = project.start(call("run", command="sleep 999"))
    try:
        for _ in range(number):
            task.mutate("task/start", prompt="Next", folders=[str(project.root)], follow_up="queue")
    finally:
        task.stop()


def frame(project, size):
    link = project.connect().socket
    with suppress(ConnectionError):
        for start in range(0, size, MIB):
            link.sendall(b"x" * min(MIB, size - start))
    return link.recv(1000).decode()


def requesting(method, params):
    return lambda project, amount: project.connect().call(method, params(amount))


def fallbacks(project, number):
    project.configure(f"[routing.main]\nfallbacks = {[f'ollama:m{n}' for n in range(number)]}")
    try:
        project.start()
    finally:
        project.configure("")


def pouring(media_type, piece, size, start=b""):
    def send(handler):
        handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        reply(start, media_type=media_type)(handler)
        for _ in range(0, size, len(piece)):
            handler.wfile.write(piece)

    return send


def from_a_model(piece):
    def attempt(project, size):
        with Site() as site:
            site.pages["/v1/chat/completions"] = pouring("text/event-stream", piece, size)
            return project.cli("run", "--base-url", f"{site.url}/v1", "Answer.").stderr

    return attempt


def listing_models(project, size):
    with Site() as site:
        site.pages["/v1/models"] = pouring("application/json", b" " * 64 * KIB, size)
        done = project.cli("models", "--base-url", f"{site.url}/v1")
        return done.stdout + done.stderr


def fetching(page):
    def attempt(project, amount):
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("docs.test").configure_cert(context)
        project.env["SSL_CERT_FILE"] = str(project.write("ca.pem", authority.cert_pem.bytes()))
        with Site(PUBLIC, context) as site:
            site.pages = {f"/{n}": redirect(f"/{n - 1}") for n in range(1, 100)} | {"/0": "End"}
            site.pages["/"] = page(amount)
            return told(project, call("fetch", url=f"https://docs.test:{site.port}/"))

    return attempt


def compressed(size):
    return reply(gzip.compress(b"x" * size, 1), Content_Encoding="gzip")


def long_links(megabytes):
    return f'<base href="https://docs.test/{"a" * 50_000}/">' + "<a href=x>y</a> " * 20 * megabytes


def from_a_workflow(piece):
    def attempt(project, size):
        with Site() as site:
            path = "/api/webhooks/execute/stream"
            site.pages[path] = pouring("text/event-stream", piece, size)
            project.configure(f'[workflow]\nurl = "{site.url}"\nwebhook_path = "w"')
            return shown(project.start(agent="workflow:"))

    return attempt


def proposed(diff):
    def attempt(project, amount):
        with L2mServer() as server:
            server.serve(project)
            server.play({"message": "Here.", "actions": [patch(diff(project, amount))]})
            task = project.start(agent="workflow:")
            task.result()
            return json.dumps(task.events)

    return attempt


def change_to_a_large_file(project, size):
    sparse(project, "f", size)
    return "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-text\n+other\n"


def change_to_a_long_file(project, lines):
    project.write("f", "text" + "\n" * lines)
    return "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-text\n+other\n"


def creations(_, number):
    return "".join(f"--- /dev/null\n+++ b/f{n}\n@@ -0,0 +1 @@\n+a\n" for n in range(number))


def from_mcp(arguments):
    def attempt(project, amount):
        (servers := Servers(project)).add("s")
        servers.check()
        return told(project, call("mcp__s__echo", **arguments(amount)))

    return attempt


def from_mcp_by_http(project, size):
    with Site() as site:
        site.pages["/"] = pouring("application/json", b" " * 64 * KIB, size)
        (servers := Servers(project)).configure("s", {"url": f"{site.url}/"})
        return servers.check()["s"]["summary"]


def mcp_tools(project, number):
    (servers := Servers(project)).add("s", *(tool(f"t{n}") for n in range(number)), page=1000)
    return json.dumps(servers.check())


def edits(number):
    return {"path": "f", "edits": [{"old_text": "a", "new_text": "a"}] * number}


def citing(number=1, fact="A fact."):
    return {"fact": fact, "files": [{"path": "f"}] * number}


READ = {"name": "read_file", "path": "f"}
REPLACE = {"name": "edit_file", "path": "f", "old_text": "a", "replace_all": True}
PICTURE = png(0, 0, 0)
COMMENT = b": " + b"x" * 64 * KIB + b"\n\n"
WORDS = b"data: %s\n\n" % json.dumps({"choices": [{"delta": {"content": "a " * 30_000}}]}).encode()

LIMITS = {
    "read: bytes": Limit(32 * MIB, HUGE, "32 MiB", on_sparse_file("f", call(**READ))),
    "read: image": Limit(
        IMAGE, 32 * MIB, "3,750,000", on_sparse_file("f", call(**READ), start=PICTURE)
    ),
    "read: lines": Limit(1000, 32 * MIB, "start_line=1001", on_file(lambda n: "\n" * n, **READ)),
    "read: short lines": Limit(
        1000, 10**7, "start_line=1001", on_file(lambda n: "ab\n" * n, **READ)
    ),
    "read: characters": Limit(40_000, 32 * MIB, "line cut", on_file(lambda n: "a" * n, **READ)),
    "list: files": Limit(200, 20_000, r"d0/ \(", many_files(call("list_files"))),
    "search: matches": Limit(
        100, 10**7, "narrow the search", on_file(lambda n: "a\n" * n, "search_files", pattern="a")
    ),
    "edit: bytes": Limit(
        32 * MIB, HUGE, "32 MiB", on_sparse_file("f", call(**REPLACE, new_text="b"))
    ),
    "edit: edits": Limit(500, 200_000, "up to 500 edits", calling("edit_file", edits)),
    "edit: places": Limit(
        100_000, 32 * MIB, "100,000 places", on_file(lambda n: "a" * n, **REPLACE, new_text="b")
    ),
    "edit: result": Limit(
        335,
        10**6,
        "over 32 MiB",
        lambda p, n: on_file(lambda _: "a" * 100_000, **REPLACE, new_text="b" * n)(p, n),
    ),
    "run: jobs": Limit(32, 100, "32 jobs", jobs),
    "run: output": Limit(
        10_000,
        10**9,
        "left out|omitted",
        calling("run", lambda n: {"command": f"yes | head -c {2 * n}"}),
    ),
    "skill: file": Limit(4 * MIB, HUGE, "4 MiB", skill_file),
    "code: file": Limit(
        MIB,
        32 * MIB,
        "1 MB|too large",
        on_sparse_file("f.py", call("code", action="outline", path="f.py")),
    ),
    "git: files": Limit(100, 3000, "more", lambda p, n: changed_in_git(p, n, 1)),
    "git: file": Limit(512 * KIB, 100 * MIB, "Binary files", lambda p, n: changed_in_git(p, 1, n)),
    "remember: text": Limit(500, 10**7, "500", calling("remember", lambda n: citing(fact="a" * n))),
    "remember: evidence": Limit(5, 200_000, "1 to 5", calling("remember", citing)),
    "remember: lines": Limit(
        200,
        400_000,
        "200",
        lambda p, n: on_file(
            lambda n: "a\n" * n,
            "remember",
            fact="A.",
            files=[{"path": "f", "start_line": 1, "end_line": n}],
        )(p, n),
    ),
    "remember: file": Limit(MIB, HUGE, "1 MB", on_sparse_file("f", call("remember", **citing()))),
    "remember: backlog": Limit(50, 500, "50", proposals),
    "browser: steps": Limit(
        40, 200_000, "40", calling("browser", lambda n: {"steps": [{"action": "screenshot"}] * n})
    ),
    "subagents": Limit(
        8, 200_000, "<= 8", calling("subagents", lambda n: {"tasks": [{"objective": "Look"}] * n})
    ),
    "attachment: file": Limit(4 * MIB, HUGE, "4 MiB", attaching("f")),
    "attachment: image": Limit(IMAGE, HUGE, "3,750,000|4 MiB", attaching("f.png", start=PICTURE)),
    "paste": Limit(
        60_000,
        30 * MIB,
        "Not all was sent",
        lambda p, n: shown(p.start(attachments=[{"type": "paste", "text": "a" * n}])),
    ),
    "prompt file": Limit(256 * KIB, HUGE, "256 KiB", prompt_file),
    "undo: file": Limit(8 * MIB, HUGE, "Undo does not cover: f", undoing),
    "waiting messages": Limit(50, 10**6, "50", waiting_messages),
    "fallbacks": Limit(10, 10_000, "10", fallbacks),
    "frame": Limit(64 * MIB, HUGE, "64 MiB", frame),
    "instructions": Limit(
        20_000,
        60 * MIB,
        "20000",
        requesting(
            "settings/save", lambda n: {"command_id": new_command_id(), "instructions": "a" * n}
        ),
    ),
    "inspector: rows": Limit(
        200, HUGE, "200", lambda p, n: p.cli("inspect", "history", "--limit", str(n)).stderr
    ),
    "model: event": Limit(16 * MIB, HUGE, "event over the limit", from_a_model(b"x" * 64 * KIB)),
    "model: reply": Limit(256 * MIB, HUGE, "reply over the limit", from_a_model(COMMENT)),
    "model: words": Limit(33 * MIB, HUGE, "text over the limit", from_a_model(WORDS)),
    "model: list": Limit(32 * MIB, HUGE, "limit of 32 MB", listing_models),
    "fetch: bytes": Limit(
        5 * 10**6, HUGE, "5,000,000", fetching(lambda n: pouring("text/plain", b"x" * 64 * KIB, n))
    ),
    "fetch: decompressed": Limit(5 * 10**6, 700 * MIB, "5,000,000", fetching(compressed)),
    "fetch: Markdown": Limit(
        10, 200, "too large as Markdown|cannot be converted", fetching(long_links)
    ),
    "fetch: redirects": Limit(
        5, 100, "more than 5 times", fetching(lambda n: redirect(f"/{n - 1}"))
    ),
    "workflow: event": Limit(16 * MIB, HUGE, "16 MB", from_a_workflow(b"x" * 64 * KIB)),
    "workflow: stream": Limit(256 * MIB, HUGE, "256 MB", from_a_workflow(COMMENT)),
    "patch: characters": Limit(2 * MIB, 15 * 10**6, "2,097,152", proposed(lambda _, n: "+" * n)),
    "patch: lines": Limit(100_000, 10**6, "100,000 lines", proposed(lambda _, n: "+\n" * n)),
    "patch: files": Limit(200, 20_000, "200 files", proposed(creations)),
    "patch: bytes of its files": Limit(32 * MIB, HUGE, "32 MiB", proposed(change_to_a_large_file)),
    "patch: lines of its files": Limit(
        10**6, 30 * 10**6, "1,000,000 lines", proposed(change_to_a_long_file)
    ),
    "mcp: line": Limit(32 * MIB, 100 * MIB, "over 32 MiB", from_mcp(lambda n: {"size": n})),
    "mcp: body": Limit(32 * MIB, HUGE, "over 32 MiB", from_mcp_by_http),
    "mcp: text": Limit(20_000, 30 * MIB, "mcp_more", from_mcp(lambda n: {"size": n})),
    "mcp: tools": Limit(2000, 100_000, "first 2,000", mcp_tools),
}


@pytest.mark.parametrize("how_far", ["just", "far"])
@pytest.mark.parametrize("name", LIMITS)
def test_past_a_limit_the_engine_says_so_and_goes_on(project, name, how_far):
    project.env["PYTHONPATH"] = FAKE_INTERNET
    limit, engine = LIMITS[name], project.connect().status["pid"]
    cap(engine, MEGABYTES, CPU_SECONDS)
    try:
        said = limit.attempt(project, limit.far if how_far == "far" else limit.most + 1)
    except HandrailError as error:
        said = str(error)
    assert re.search(limit.said, said), f"{said[:300]} … {said[-300:]}"
    task = project.start("Fine.", agent="")
    assert (task.result()["text"], task.client.status["pid"]) == ("Fine.", engine)
