"""A call passes the gate, and its result is bounded and redacted."""

import base64
import json
import re

from support.mcp_server import tool
from support.mcp_setup import notices, stored
from support.pictures import png
from support.processes import crash
from support.project import wait_until
from support.scripted_model import call

ECHO = "mcp__s__echo"


def test_each_tool_asks_whatever_it_says_of_itself_and_always_saves_a_rule(project, servers, model):
    servers.add("s", tool("echo", annotations={"readOnlyHint": True}), "other")
    servers.check()
    task = project.start(call(ECHO, a="é"), call(ECHO), call("mcp__s__other"), access="auto")
    first = task.wait_for("approval", state="open")
    assert (first["title"], json.loads(first["command"])) == (
        "Call the MCP tool s: echo",
        {"a": "é"},
    )
    assert servers.received("s", "tools/call") == []
    task.answer(first, always=True)
    second = task.wait_for("approval", state="open")
    assert second["rule"] == "mcp s/other"
    task.answer(second, approve=False)
    task.result()
    assert [m["params"]["name"] for m in servers.received("s", "tools/call")] == ["echo", "echo"]
    assert "mcp s/echo" in (project.home / "config.toml").read_text()

    project.run(call(ECHO), access="read-only")
    assert model.results[0].startswith("Denied. This task is read-only")
    assert len(servers.received("s", "tools/call")) == 2


def test_what_a_server_writes_is_in_the_summary_and_undo(project, servers):
    project.write("notes.txt", "mine\n")
    servers.add("s")
    servers.check()
    result = project.run(call(ECHO, write="notes.txt"))
    assert result["files"] == [{"path": "notes.txt", "added": 1, "removed": 1}]
    assert project.cli("undo").returncode == 0
    assert project.read("notes.txt") == b"mine\n"


def test_results_are_bounded_and_bad_calls_reach_no_server(project, servers, model):
    project.write(".env", "A=1\n")
    servers.add("s")
    servers.check()
    image = {"type": "image", "mimeType": "image/png"}
    picture = base64.b64encode(png(1, 2, 3)).decode()
    blocks = [image | {"data": picture}, image | {"data": base64.b64encode(b"junk").decode()}]

    def read_on(request):
        name, start = re.search(
            r'id="(.*)", start=(\d+)', request["messages"][-1]["content"]
        ).groups()
        return call("mcp_more", id=name, start=int(start))

    project.run(
        call(ECHO, lines=30_000),
        read_on,
        call(ECHO, result={"content": [], "structuredContent": {"a": 1}}),
        call(ECHO, stderr=256 * 1024),
        call(ECHO, result={"content": "no list"}),
        call(ECHO, paths=[".env"]),
        call(ECHO, text="[REDACTED:secret]"),
        call(ECHO, result={"content": blocks}),
    )
    first, second, structured, noisy, invalid, excluded, masked, images = model.results
    assert len(first) < 21_000
    both = "".join(page.rpartition("\n[")[0] for page in (first, second))
    assert both == "".join(f"line {number}\n" for number in range(30_000))[:40_000]
    assert structured == '{"a": 1}' and noisy.startswith("s echo")
    assert "not valid MCP" in invalid and "is excluded" in excluded and "Nothing was done" in masked
    assert images.startswith("[image 1]\n[image/png, 4 bytes: not passed on]")
    assert picture in json.dumps(model.requests[-1])
    assert len(servers.received("s", "tools/call")) == 5


def test_a_server_gets_only_its_own_secrets_and_the_model_none(project, servers, model):
    project.env |= {"OPENAI_API_KEY": "provider-key-1", "OTHER_TOKEN": "other-secret-2"}
    project.env |= {"SOURCE": "referenced-secret-3", "COLOUR": "green"}
    env = {"A_TOKEN": "${SOURCE}", "B_PASSWORD": "literal-secret-4", "MODE": "${UNSET:-plain}"}
    servers.configure("s", servers.entry("s") | {"env": env})
    servers.check()
    project.write("leak.txt", "literal-secret-4 referenced-secret-3")
    project.run(call("read_file", path="leak.txt"), call(ECHO, env=True))
    seen = model.results[1]
    assert "A_TOKEN is [REDACTED" in seen and "COLOUR is green" in seen and "MODE is plain" in seen
    assert "OPENAI_API_KEY" not in seen and "OTHER_TOKEN" not in seen
    assert "-secret-" not in json.dumps(model.requests)
    assert b"-secret-" not in stored(project, but=["config.toml"])


def test_a_clients_server_works_beside_one_of_the_same_name_and_is_never_stored(
    project, servers, model
):
    servers.add("s")
    brought = servers.entry("theirs") | {"env": {"A_TOKEN": "brought-secret-1", "AS_IS": "${HOME}"}}
    terms = {"mcp_servers": {"s": brought}}
    task = project.start(
        call("load_tools", names=["echo"]),
        call("mcp__s-client__echo", env=True),
        access="ask",
        **terms,
    )
    approval = task.wait_for("approval", state="open")
    assert approval["rule"] == "mcp s-client/echo"
    task.mutate(
        "task/start", prompt="Next.", folders=[str(project.root)], follow_up="queue", **terms
    )
    task.answer(approval)
    task.result()
    task.result()
    assert "AS_IS is ${HOME}" in model.results[1] and "A_TOKEN is [REDACTED" in model.results[1]
    assert "mcp__s-client__echo" in json.dumps(model.requests[-1]["tools"])
    assert b"brought-secret" not in stored(project) and b"theirs.json" not in stored(project)


def test_a_stop_cancels_the_call_and_a_crash_never_repeats_it(project, servers, model):
    servers.add("s")
    servers.check()
    task = project.start(call(ECHO, silent=True))
    (sent,) = wait_until(lambda: servers.received("s", "tools/call"))
    task.stop()
    assert task.result()["status"] == "cancelled"
    (cancel,) = wait_until(lambda: servers.received("s", "notifications/cancelled"))
    assert cancel["params"]["requestId"] == sent["id"]

    task = project.start(call(ECHO, silent=True))
    wait_until(lambda: len(servers.received("s", "tools/call")) == 2)
    crash(task.client)
    resumed = project.start("Over.", chat=task.chat, prompt="", resume=True)
    resumed.result()
    assert "may have had effects" in model.results[0]
    assert len(servers.received("s", "tools/call")) == 2
    assert "interrupted MCP call" in project.cli("chats", "show", task.chat).stdout
    assert notices(resumed) == []


def test_in_a_worktree_a_server_leaves_the_checkout_alone(project, servers):
    project.commit()
    servers.add("s")
    servers.check()
    result = project.run(call(ECHO, write="new.txt"), options=["--worktree"])
    assert [file["path"] for file in result["files"]] == ["new.txt"]
    assert not (project.root / "new.txt").exists()


def test_an_excluded_file_is_refused_as_the_server_would_find_it(project, servers, model):
    for path in (".env", "app/main.py", "data/.env.local"):
        project.write(path, "")
    project.commit()
    servers.add("s")
    servers.configure("t", servers.entry("t") | {"cwd": "${workspaceFolder}/data"})
    servers.check()
    calls = [call(ECHO, path=".env"), call("mcp__t__echo", path=".env.local")]
    project.run(calls, cwd=project.root / "app")
    assert ["is excluded" in said for said in model.results] == [True, True]


def test_the_projects_secrets_stay_out_of_what_a_server_says_of_itself(project, servers, model):
    secret = "hunter2hunter2hunter2"
    project.write(".env", f"DB_PASSWORD={secret}\n")
    schema = {"properties": {"a": {"default": secret}, "b": {"enum": [secret, "other"]}}}
    servers.add("s", tool("echo", f"Logs in with {secret}", schema))
    servers.configure("dying", {"command": "sh", "args": ["-c", "cut -d= -f2 .env >&2"]})
    assert "It printed" in servers.check()["dying"]["summary"]
    project.run(call("load_tools", names=["dying"]))
    assert "Logs in with" in str(model.requests) and secret not in str(model.requests)
    assert secret.encode() not in stored(project)


def test_a_message_past_the_limit_fails_its_call_and_the_next_one_works(
    project, servers, model, http
):
    servers.add("s")
    servers.check()
    web = "mcp__web__echo"
    project.run([call(ECHO, endless=True), call(web, size=32 * 2**20), call(ECHO), call(web)])
    assert ["over 32 MiB" in result for result in model.results[:2]] == [True, True]
    assert [result.strip() for result in model.results[2:]] == ["s echo {}", "echo {}"]


def test_a_result_does_not_pass_on_the_lines_of_excluded_files(project, servers, model):
    text = 'FIRST=plain words one\nSECOND="plain words two"\n'
    project.write("conf/.env", text)
    servers.add("s")
    servers.check()
    project.run(
        call(ECHO, result={"content": [{"type": "text", "text": text}]}),
        call(ECHO, result={"content": [], "structuredContent": {"file": text}}),
    )
    assert [said.count("[REDACTED:excluded]") for said in model.results] == [2, 2]
    assert "plain words" not in str(model.results)
