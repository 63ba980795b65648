"""Goes just past and far past the engine's stated limits, under caps on its memory and CPU time."""

import base64
import gzip
import json
import re
import sqlite3
import ssl
from contextlib import closing, suppress

import pytest
import trustme
from context.composer import attached, diagnostic, section
from support.caps import cap
from support.l2m import L2mServer, patch
from support.limits import (
    CPU_SECONDS,
    HUGE,
    IMAGE,
    KIB,
    MEGABYTES,
    MIB,
    Limit,
    check_engine,
    pouring,
    shown,
    sparse,
    told,
)
from support.mcp_http import HttpServer
from support.mcp_server import text, tool
from support.mcp_setup import Servers
from support.pictures import png
from support.project import wait_until
from support.scripted_model import Call, call
from support.web import FAKE_INTERNET, PUBLIC, Site, redirect, reply

from handrail.rpc.client import new_command_id

pytestmark = pytest.mark.on_demand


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


def downloading(project, size):
    with L2mServer() as server, Site(PUBLIC) as site:
        site.pages["/"] = pouring("text/plain", b"x" * 64 * KIB, size)
        server.serve(project)
        link = {"filename": "f", "downloadUrl": f"{site.url}/"}
        server.play({"message": "Here.", "attachments": [link]})
        task = project.start(agent="workflow:")
        offer = task.wait_for("attachment")
        task.result()
        return json.dumps(task.mutate("attachment/save", id=offer["id"], path=str(project.root)))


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


def from_mcp_by_http(media_type, piece=b" " * 64 * KIB, start=b""):
    def attempt(project, size):
        with Site() as site:
            site.pages["/"] = pouring(media_type, piece, size, start)
            (servers := Servers(project)).configure("s", {"url": f"{site.url}/"})
            return servers.check()["s"]["summary"]

    return attempt


def mcp_tools(project, number):
    (servers := Servers(project)).add("s", *(tool(f"t{n}") for n in range(number)), page=1000)
    return json.dumps(servers.check())


def mcp_pictures(number, size):
    data = base64.b64encode(PICTURE.ljust(size, b"\0")).decode()
    return {"content": [{"type": "image", "mimeType": "image/png", "data": data}] * number}


def mcp_result(result):
    """By HTTP, so that the model need not spell the result out."""

    def attempt(project, amount):
        with closing(HttpServer((servers := Servers(project)).log("s"))) as server:
            server.behaviour.tools_call = lambda *_: result(amount)
            servers.configure("s", {"url": server.url})
            servers.check()
            said = told(project, call("mcp__s__echo"), read_on)
            return project.model.results[0] + said

    return attempt


def read_on(request):
    kept = re.search(
        r'(\S+) more characters: \w+ with id="(.*)"', request["messages"][-1]["content"]
    )
    if not kept:
        return "Done."
    return call("mcp_more", id=kept[2], start=int(kept[1].strip("[").replace(",", "")) + 100)


def hook(moment, command, more=""):
    return f"[[hooks.{moment}]]\ncommand = '{command}'\n{more}"


def loud_hook(moment):
    def attempt(project, size):
        project.configure(hook(moment, f"yes ab | head -c {size + 1}; exit 1"))
        said = told(project, call("list_files"))
        assert len(said) < 6500
        return said

    return attempt


def slow_hook(project, seconds):
    project.configure(hook("before", f"yes & sleep {seconds}", "timeout = 1"))
    return told(project, call("list_files"))


def failing_end_hook(project, times):
    command = f"echo >> ../tries; test $(wc -l < ../tries) -gt {times}"
    project.configure(hook("end", command))
    try:
        return shown(project.start(call("write_file", path="f", content="a")))
    finally:
        project.configure("")


def sending(attachments):
    return lambda project, amount: shown(project.start(attachments=attachments(project, amount)))


def selection(project, lines):
    text, path = "ab\n" * lines, str(project.write("f", "ab\n"))
    return [{"type": "selection", "path": path, "start_line": 1, "end_line": lines, "text": text}]


def pasted_picture(_, size):
    image = {"type": "image", "media_type": "image/png"}
    image["data"] = base64.b64encode(PICTURE.ljust(size, b"\0")).decode()
    return [{"type": "picture", "name": "pasted.png", "image": image}]


def attached_files(size):
    def attachments(project, number):
        text = "ab\n" * (size // 3)
        return [attached(project.write(f"f{n}", text)) for n in range(number)]

    return attachments


def attached_folder(project, number):
    for n in range(number):
        project.write(f"d/file{n:07}", "")
    return [attached(project.root / "d")]


def previewed(project, **params):
    defaults = {"prompt": "needle", "folders": [str(project.root)], "trusted": True}
    return project.connect().call("context/preview", defaults | params)["text"]


def many_diagnostics(project, number):
    found = [diagnostic(project.write("f", "a\n"), 1, "Wrong")] * number
    return previewed(project, editor={"diagnostics": found})


def large_diff(project, lines):
    project.write("f", "a\n")
    project.commit()
    project.write("f", "ab\n" * lines)
    return previewed(project)


def ranked_by_text(project, size):
    project.write("small.txt", "needle\n")
    sparse(project, "large.txt", size, start=b"needle\n" * 70_000)
    return " ".join(section(previewed(project), "related_paths"))


def filling_the_index(project, number):
    project.configure("[context]\nindex_megabytes = 1")
    for n in range(number):
        project.write(f"f{n}.txt", "".join(f"needle {n * 1000 + k}\n" for k in range(1000)))
    previewed(project)

    def megabytes():
        return sum(f.stat().st_size for f in project.home.glob("workspaces/*/index/*.db")) / 10**6

    return f"{wait_until(lambda: round(megabytes()))} MB"


def removing(size):
    def attempt(project, number):
        for n in range(number):
            project.write(f"d{n // 5000}/f{n}", (b"%d " % n).ljust(size, b"a"))
        return shown(project.start(call("run", command="rm -r d*")))

    return attempt


def undoing_a_tracked_file(project, size):
    sparse(project, "f", size)
    project.commit()
    return shown(project.start(call("run", command="rm f")))


def edits(number):
    return {"path": "f", "edits": [{"old_text": "a", "new_text": "a"}] * number}


def spread(word, number, size, filler):
    between = filler * ((size // number - 12) // len(filler))
    return "".join(f"{between}{word} {n:06}\r\n" for n in range(number))


def spread_edits(size, filler):
    def attempt(project, number):
        project.write("f", spread("old", number, size, filler))
        changes = [{"old_text": f"old {n:06}", "new_text": f"new {n:06}"} for n in range(number)]
        return told(project, call("edit_file", path="f", edits=changes))

    return attempt


def edits_apart(project, lines):
    project.write("f", "old 1\n" + "ab\n" * (lines - 2) + "old 2\n")
    changes = [{"old_text": f"old {n}", "new_text": f"new {n}"} for n in (1, 2)]
    return told(project, call("edit_file", path="f", edits=changes))


def citing(number=1, fact="A fact."):
    return {"fact": fact, "files": [{"path": "f"}] * number}


READ = {"name": "read_file", "path": "f"}
REPLACE = {"name": "edit_file", "path": "f", "old_text": "a", "replace_all": True}
CODE = "value = some_function(value);\r\n"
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
    "edit: edits of a large file": Limit(32, 500, "up to 32 edits", spread_edits(31 * 10**6, CODE)),
    "edit: lines spanned": Limit(10**6, 10**7, "about 1,000,000 lines", edits_apart),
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
    "paste: lines": Limit(
        20_000,
        12 * 10**6,
        "Not all was sent",
        sending(lambda _, n: [{"type": "paste", "text": "ab\n" * n}]),
    ),
    "attachment: selection": Limit(4000, 12 * 10**6, "Not all was sent", sending(selection)),
    "attachment: pasted image": Limit(IMAGE, 45 * MIB, "3,750,000", sending(pasted_picture)),
    "attachment: folder": Limit(1000, 50_000, "Not all was sent", sending(attached_folder)),
    "attachments: small": Limit(20, 5000, "no room", sending(attached_files(3000))),
    "attachments: large": Limit(5, 40, "no room", sending(attached_files(4 * MIB))),
    "context: diagnostics": Limit(50, 200_000, "Only 50 of", many_diagnostics),
    "context: diff": Limit(7000, 10**7, "Cut: only|Binary files", large_diff),
    "index: file": Limit(512 * KIB, HUGE, r"^\|small.txt$", ranked_by_text),
    "index: size": Limit(300, 5000, "^1 MB", filling_the_index),
    "hook: output before": Limit(6000, 10**9, "left out", loud_hook("before")),
    "hook: output after": Limit(6000, 10**9, "left out", loud_hook("after")),
    "hook: time": Limit(60, 10**6, "timeout of 1 s", slow_hook),
    "hook: returns": Limit(3, 10**6, "after 3 more attempts", failing_end_hook),
    "prompt file": Limit(256 * KIB, HUGE, "256 KiB", prompt_file),
    "undo: file": Limit(8 * MIB, HUGE, "Undo does not cover: f", undoing),
    "undo: tracked file": Limit(32 * MIB, 500 * MIB, "not cover: f", undoing_a_tracked_file),
    "undo: files at once": Limit(10_000, 50_000, "Undo does not cover", removing(10)),
    "undo: bytes at once": Limit(16, 31, "Undo does not cover", removing(8 * MIB)),
    "undo: copies": Limit(32, 120, "Undo does not cover", removing(8 * MIB)),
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
    "workflow: attachment": Limit(25 * 10**6, HUGE, "25,000,000 bytes", downloading),
    "patch: characters": Limit(2 * MIB, 15 * 10**6, "2,097,152", proposed(lambda _, n: "+" * n)),
    "patch: lines": Limit(100_000, 10**6, "100,000 lines", proposed(lambda _, n: "+\n" * n)),
    "patch: files": Limit(200, 20_000, "200 files", proposed(creations)),
    "patch: bytes of its files": Limit(32 * MIB, HUGE, "32 MiB", proposed(change_to_a_large_file)),
    "patch: lines of its files": Limit(
        10**6, 30 * 10**6, "1,000,000 lines", proposed(change_to_a_long_file)
    ),
    "mcp: line": Limit(32 * MIB, 100 * MIB, "over 32 MiB", from_mcp(lambda n: {"size": n})),
    "mcp: body": Limit(32 * MIB, HUGE, "over 32 MiB", from_mcp_by_http("application/json")),
    "mcp: event": Limit(
        32 * MIB, HUGE, "over 32 MiB", from_mcp_by_http("text/event-stream", start=b"data: ")
    ),
    "mcp: fields of an event": Limit(
        3_100_000,
        HUGE,
        "500,000 fields",
        from_mcp_by_http("text/event-stream", b'"a":1,' * 9000, b"data: {"),
    ),
    "mcp: text": Limit(20_000, 30 * MIB, "mcp_more", from_mcp(lambda n: {"size": n})),
    "mcp: kept text": Limit(MIB, 31 * MIB, "was not kept", mcp_result(lambda n: text("a" * n))),
    "mcp: blocks": Limit(
        10_000,
        240_000,
        "Only 10,000 of",
        mcp_result(lambda n: {"content": text("a")["content"] * n}),
    ),
    "mcp: fields": Limit(
        500_100,
        2 * 10**6,
        "500,000 fields",
        mcp_result(lambda n: text("a") | {"structuredContent": {"rows": [{"a": 1}] * n}}),
    ),
    "mcp: images": Limit(
        4, 10_000, r"\[image 4\]\n.*not passed on", mcp_result(lambda n: mcp_pictures(n, 0))
    ),
    "mcp: image": Limit(IMAGE, 23 * MIB, "not passed on", mcp_result(lambda n: mcp_pictures(1, n))),
    "mcp: tools": Limit(2000, 100_000, "first 2,000", mcp_tools),
}


@pytest.mark.parametrize(
    ("number", "size", "filler"),
    [(500, 2 * 10**6, CODE), (32, 31 * 10**6, CODE), (1, 31 * 10**6, "a\r\n")],
    ids=["many edits", "large file", "short lines"],
)
def test_the_most_edits_that_a_file_takes_do_land(project, number, size, filler):
    cap(project.connect().status["pid"], MEGABYTES, CPU_SECONDS)
    assert f"+{number} -{number}" in spread_edits(size, filler)(project, number)
    assert project.read("f") == spread("new", number, size, filler).encode()


def test_edits_all_over_ten_million_lines_are_refused(project):
    cap(project.connect().status["pid"], MEGABYTES, CPU_SECONDS)
    assert "about 1,000,000 lines" in spread_edits(31 * 10**6, "a\r\n")(project, 32)
    assert project.read("f") == spread("old", 32, 31 * 10**6, "a\r\n").encode()


def test_edits_that_span_a_million_different_lines_do_land(project):
    cap(project.connect().status["pid"], MEGABYTES, CPU_SECONDS)
    project.write("f", "".join(f"<{n}>".ljust(30) + "\n" for n in range(10**6)))
    changes = [{"old_text": f"<{n}>", "new_text": f"[{n}]"} for n in (0, 10**6 - 1)]
    assert "+2 -2" in told(project, call("edit_file", path="f", edits=changes))


@pytest.mark.parametrize(
    "calls",
    [
        [call("edit_file", path="f", old_text=f"old {n}", new_text=f"new {n}") for n in (1, 2)],
        [call("run", command="sed -i s/old/new/ f")],
    ],
    ids=["a call each", "a command"],
)
def test_changes_four_million_lines_apart_land_as_the_refusal_advises(project, calls):
    cap(project.connect().status["pid"], MEGABYTES, CPU_SECONDS)
    project.write("f", "old 1\n" + "a\n" * 4_190_000 + "old 2\n")  # undo covers 8 MiB
    result = project.start(*calls).result()
    assert [(file["added"], file["removed"]) for file in result["files"]] == [(2, 2)], result


def test_a_file_of_ten_million_lines_is_reviewed_and_undone_whole(project):
    cap(project.connect().status["pid"], MEGABYTES, CPU_SECONDS)
    project.write("f", original := b"old 1\n" + b"ab\n" * 10**7 + b"old 2\n")
    edits = [call("edit_file", path="f", old_text=f"old {n}", new_text=f"new {n}") for n in (1, 2)]
    project.start(*edits).result()
    assert "Over 1,000,000 lines" in project.cli("diff").stdout
    assert (project.cli("undo").returncode, project.read("f") == original) == (0, True)


@pytest.mark.parametrize("versions", [125, 375], ids=["just", "far"])
def test_past_1000_megabytes_the_oldest_copies_go_and_undo_says_so(project, versions):
    engine = project.connect().status["pid"]
    cap(engine, MEGABYTES, 120)  # it saves them all
    project.write("f", b"a" * 8 * 10**6)
    commands = [f"echo {n} > f; truncate -s 8000000 f" for n in range(versions)]
    told(project, [call("run", command=command) for command in commands])
    (store,) = project.home.glob("workspaces/*/history.db")
    with closing(sqlite3.connect(store)) as database:
        (kept,) = database.execute("SELECT total(length(data)) FROM blobs").fetchone()
    assert 990 * 10**6 < kept <= 1010 * 10**6  # it is checked after each hundredth
    last = project.read("f")
    assert "max_megabytes" in project.cli("undo").stderr
    assert (project.read("f") == last, project.connect().status["pid"]) == (True, engine)


@pytest.mark.parametrize("how_far", ["just", "far"])
@pytest.mark.parametrize("name", LIMITS)
def test_past_a_limit_the_engine_says_so_and_goes_on(project, name, how_far):
    project.env["PYTHONPATH"] = FAKE_INTERNET
    check_engine(project, LIMITS[name], how_far)
