"""The editor bridge, with two real windows."""

import http.client
import json
import os
import re
import socket
import subprocess
from contextlib import closing
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support import vscode_packages as packages
from support.editor_bridge import EditorCommand, StandIn
from support.scripted_model import call
from support.vscode_driver import Window
from support.web import FAKE_INTERNET, Site, browse, redirect, step

pytestmark = pytest.mark.e2e

CLOSE_TERMINALS = "vscode.window.terminals.forEach(terminal => terminal.dispose())"
NEVER = "await new Promise(() => {})"


@pytest.fixture(scope="module")
def editor(workspace, installed):
    return EditorCommand(workspace, installed)


@pytest.fixture(scope="module")
def windows(window, workspace, profile, editor, tmp_path_factory):
    """The second one's workspace tries to turn the bridge on, and is at first not trusted."""
    folder = tmp_path_factory.mktemp("second").resolve()
    (folder / ".vscode").mkdir()
    (folder / ".vscode/settings.json").write_text('{"handrail.bridge.enabled": true}')
    (folder / "README.md").write_text("Hello.\n")
    assert editor.error("info")["code"] == "no-window"
    window.run_command("Handrail: Enable Editor Bridge")
    window.wait_for(editor.records, "the first window's record")

    second = Window(window.page.context.new_page(), window.page.url.partition("?")[0])
    second.open_folder(folder)
    second.run_command("Handrail: Open Connected Terminal")
    expect(second.notifications).to_contain_text("does not run in Restricted Mode")
    untrusted = editor.records()
    second.trust_folder()
    second.wait_for(lambda: len(editor.records()) == 2, "the second window's record")
    yield SimpleNamespace(first=window, second=second, folder=folder, untrusted=untrusted)
    editor.run("eval", "--all", "--code", CLOSE_TERMINALS)
    second.page.close()
    profile.set_machine_settings({})
    window.run_command("Handrail: Disable Editor Bridge")
    window.wait_for(lambda: not editor.records(), "the bridge to go off")
    window.run_command("Notifications: Clear All Notifications")


@pytest.fixture
def ids(windows, editor):
    return [record["windowId"] for record in editor.records()]


@pytest.fixture
def evaluate(windows, editor):
    """Gives a value or an error for each piece of code, from the first window."""

    def run(*sources, **fields):
        replies = editor.rpc(*({"op": "eval", "code": code, **fields} for code in sources))
        return [reply["value"] if reply["ok"] else reply["error"] for reply in replies]

    return run


def typed(window, line, file):
    """What the line printed, in the window's active terminal."""
    window.page.locator(".terminal-wrapper.active .xterm").click()
    window.page.keyboard.insert_text(f"({line}) >{file}.part 2>&1; mv {file}.part {file}")
    window.page.keyboard.press("Enter")
    window.wait_for(file.exists, "the terminal's command")
    return file.read_text().strip()


def request(record, method="POST", path="/rpc", body=b'{"id": "1", "op": "info"}', **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", record["port"])) as connection:
        connection.request(
            method, path, body, {"Authorization": f"Bearer {record['token']}", **headers}
        )
        return connection.getresponse().status


def test_no_page_in_the_agents_browser_reaches_a_bridge(project):
    project.env["PYTHONPATH"] = FAKE_INTERNET
    with closing(StandIn(project.env)) as bridge, Site() as site:
        address = f"http://localhost:{bridge.server_port}/health"
        site.pages = {"/": f'<img src="{address}">', "/away": redirect(address)}
        project.run(browse(step("goto", url=site.url), step("goto", url=f"{site.url}/away")))
        assert "Step 2 of 2 failed" in project.model.results[0] and not bridge.heard


def test_an_untrusted_workspace_has_no_bridge(windows, workspace):
    assert [record["folders"] for record in windows.untrusted] == [[str(workspace.root)]]


def test_doctor_windows_and_info(windows, editor, ids, workspace):
    checks = editor.value("doctor")
    names = ["activation", "registry", "discovery", "connectivity", "connectivity"]
    assert [(check["name"], check["status"]) for check in checks] == [(n, "ok") for n in names]
    assert "contains the current folder" in editor.run("doctor").stdout
    listed = editor.value("windows")
    assert [(each["windowId"], each["state"]) for each in listed] == [(id, "ready") for id in ids]
    assert str(windows.folder) in editor.run("windows").stdout
    info = json.loads(editor.run("info").stdout)
    assert info["folders"] == [str(workspace.root)] and info["remoteName"]
    assert not any(record["token"] in json.dumps([listed, info]) for record in editor.records())


def test_only_the_token_from_the_private_registry_opens_the_port(windows, editor):
    first, second = editor.records()
    assert editor.registry.stat().st_mode & 0o777 == 0o700
    assert {file.stat().st_mode & 0o777 for file in editor.registry.iterdir()} == {0o600}
    assert request(first) == request(first, "GET", "/health", None) == 200
    for wrong in ("", "Bearer wrong", f"Bearer {second['token']}"):
        assert request(first, Authorization=wrong) == 401
        assert request(first, "GET", "/health", None, Authorization=wrong) == 401
    assert request(first, Origin="null") == request(first, Host="example.invalid") == 403
    assert request(first, body=b"{") == 400
    assert request(first, body=None, **{"Content-Length": str(2**30)}) == 413
    endless = b"200001\r\n" + b" " * (2**21 + 1)
    assert request(first, body=endless, **{"Transfer-Encoding": "chunked"}) == 413


def test_a_record_with_a_wrong_token_sends_no_code_and_is_written_anew(windows, editor, ids):
    record = editor.records()[0]
    (editor.registry / f"{ids[0]}.json").write_text(json.dumps(record | {"token": "0" * 64}))
    error = editor.error("eval", "--window", ids[0], "--code", "globalThis.wasSent = true")
    assert error["code"] == "window-not-found"
    windows.first.wait_for(lambda: record in editor.records(), "the record")
    assert editor.value("eval", "--code", "'wasSent' in globalThis") is False


def test_each_way_to_choose_a_window(windows, editor, ids, tmp_path):
    def chosen(*arguments, **options):
        return editor.reply("info", *arguments, **options)["windowId"]

    assert [chosen(), chosen(cwd=windows.folder / ".vscode")] == ids
    assert chosen("--window", ids[1]) == chosen("--workspace", windows.folder) == ids[1]
    refused = editor.run("info", cwd=tmp_path)
    assert refused.returncode == 1 and all(id in refused.stderr for id in ids)
    error = editor.error("info", cwd=tmp_path)
    assert [each["windowId"] for each in error["details"]["candidates"]] == ids
    for wrong in (["--window", "absent"], ["--workspace", tmp_path]):
        assert editor.error("info", *wrong)["code"] == "window-not-found"

    code = f"if (bridge.windowId === '{ids[0]}') throw new Error('no'); return 'yes'"
    done = editor.run("eval", "--all", "--code", code)
    assert (done.returncode, json.loads(done.stdout)) == (1, {ids[1]: "yes"})
    assert f"window {ids[0]}: Error: no" in done.stderr
    targets = ["current", ids[1], {"windowId": ids[0]}, {"workspace": str(windows.folder)}, "all"]
    *single, everywhere = editor.rpc(*({"op": "info", "target": target} for target in targets))
    assert [reply["windowId"] for reply in single + everywhere["value"]] == ids * 3


def test_each_form_of_code(editor, evaluate, tmp_path):
    forms = [
        "input + 1",
        "await Promise.resolve(input + 1); // a comment",
        "return input + 1",
        "const vscode = require('vscode');\r\nreturn vscode.version && input + 1;\r\n",
        "#!/usr/bin/env node\n// a comment\nasync ({ input }) => { return input + 1; };\n",
        "function next(n) { return n + 1 }\nreturn next(input)",
    ]
    assert evaluate(*forms, input=41) == [42] * len(forms)
    assert evaluate("{ a: 1 }", "vscode.Uri")[0] == {"a": 1}
    (tmp_path / "script.js").write_text("return input.word;\n", "utf-16", newline="\r\n")
    done = editor.run("eval", "--file", tmp_path / "script.js", "--input", '{"word": "é"}')
    assert done.stdout == "é\n"
    assert editor.run("eval", stdin=b"const unused = 1").stdout == ""
    envelope = editor.reply("eval", "--code", "1")
    assert {"id", "elapsedMs", "extensionVersion", "protocolVersion"} < envelope.keys()


def test_errors_have_a_line_and_a_stack_only_by_the_setting(windows, editor, evaluate):
    throwing = "const a = 1;\na.b.c"
    failed, unparsed, module, bare = evaluate(
        throwing, "1;\n2 +* 3;\n4", "import fs from 'fs'", "throw Object.create(null)"
    )
    assert failed.keys() == {"code", "message"} and failed["message"].endswith("(line 2)")
    assert unparsed["code"] == "syntax-error" and "(line 2)" in unparsed["message"]
    assert "use require()" in module["message"] and bare["code"] == "evaluation-failed"
    bad = [{"op": "toString"}, {"op": "eval"}, {"op": "info", "timeoutMs": 0}, {"opp": "info"}]
    assert {reply["error"]["code"] for reply in editor.rpc(*bad)} == {"invalid-request"}

    update = "vscode.workspace.getConfiguration().update('handrail.bridge.stackTraces', {}, true)"
    _, failed, returned, _ = evaluate(
        update.format("true"), throwing, "new Error('e')", update.format("undefined")
    )
    assert "evaluation.js:2" in failed["stack"] and "stack" in returned


def test_values_keep_their_types(evaluate):
    start, end = ({"$type": "vscode.Position", "line": n, "character": 0} for n in (1, 2))
    span = {"$type": "vscode.Range", "start": start, "end": end}
    uri = {"$type": "vscode.Uri", "value": "file:///a%20b", "scheme": "file"}
    uri |= {"path": "/a b", "fsPath": "/a b"}
    location = "new vscode.Location(vscode.Uri.file('/a b'), new vscode.Range(1, 0, 2, 0))"
    edit = f"const {{ uri, range }} = {location}, edit = new vscode.WorkspaceEdit();"
    cases = {
        location: {"$type": "vscode.Location", "uri": uri, "range": span},
        f"{edit} edit.replace(uri, range, 'x'); return edit": {
            "$type": "vscode.WorkspaceEdit",
            "entries": [{"uri": uri, "edits": [{"range": span, "newText": "x"}]}],
        },
        "[undefined, 2n, NaN]": [
            {"$type": "undefined"},
            {"$type": "bigint", "value": "2"},
            {"$type": "number", "value": "NaN"},
        ],
        "new Date(0)": {"$type": "date", "value": "1970-01-01T00:00:00.000Z"},
        "new TypeError('t')": {"$type": "error", "name": "TypeError", "message": "t"},
        "Buffer.from('hi')": {"$type": "bytes", "base64": "aGk=", "length": 2, "truncated": False},
        "new Map([[1, 2]])": {"$type": "map", "size": 1, "entries": [[1, 2]]},
        "JSON.parse('{\"__proto__\": 1}')": {"__proto__": 1},
        "const a = {}, b = [1]; a.a = a; return [a, b, b]": [
            {"a": {"$type": "unserializable", "reason": "circular"}},
            [1],
            [1],
        ],
        "({ get a() { throw 'no' }, get b() { return 1 } })": {
            "a": {"$type": "unserializable", "reason": "threw", "message": "no"},
            "b": 1,
        },
    }
    assert evaluate(*cases) == list(cases.values())


def test_values_are_bounded_in_total(evaluate):
    huge = [
        "Array(2 ** 32 - 1)",
        "Array(5000).fill('x'.repeat(5e6))",
        "Array(5000).fill(new Uint8Array(5e6))",
        "Array(5000).fill({ ['k'.repeat(5e6)]: 1 })",
        "let a = [0]; for (let n = 0; n < 50; n++) a = Array(50).fill(a); return a",
        "const deeper = () => ({ get a() { return deeper() }, get b() { return deeper() } });"
        "return deeper()",
        "const deeper = () => ({ toJSON: deeper }); return deeper()",
        "[new Proxy([], { get: (_, key) => (key === 'length' ? Infinity : 'x') })]",
        "const { proxy, revoke } = Proxy.revocable({}, {}); revoke(); return [proxy]",
    ]
    for value in evaluate(*huge):
        text = json.dumps(value)
        assert len(text) < 5_000_000 and '"unserializable"' in text
    (cut,) = evaluate("'x'.repeat(2e6)")
    assert (cut["$type"], len(cut["value"]), cut["length"]) == (
        "truncated-string",
        10**6,
        2 * 10**6,
    )


def test_a_timeout_aborts_the_signal_and_ends_a_loop(editor, evaluate):
    waiting = f"globalThis.lastSignal = signal; {NEVER}"
    endless = ["while (true) {}", "() => { for (;;); }", "({ get a() { for (;;); } })"]
    errors = evaluate(waiting, *endless, timeoutMs=500)
    assert [error["code"] for error in errors] == ["request-timeout"] * 4
    assert evaluate("lastSignal.aborted") == [True]
    done = editor.run("eval", "--timeout", "50", "--code", "helpers.sleep(1e6)")
    assert done.returncode == 1 and "Timed out after 50 ms" in done.stderr


def test_a_frozen_window_gives_a_clear_timeout(windows, editor, ids, tmp_path):
    thaw = tmp_path / "thaw"
    code = f"await null; while (!require('fs').existsSync('{thaw}'));"
    error = editor.error("eval", "--timeout", "1s", "--code", code, cwd=windows.folder)
    thaw.touch()
    assert error["code"] == "window-unresponsive" and "Restart Extension Host" in error["message"]
    assert editor.reply("info", cwd=windows.folder)["windowId"] == ids[1]


def test_a_caller_that_leaves_aborts_the_signal(windows, editor, evaluate, workspace):
    code = f"globalThis.leftSignal = signal; {NEVER}"
    command = [editor.program, "editor", "eval", "--timeout", "300s", "--code", code]
    with subprocess.Popen(command, cwd=workspace.root, env=workspace.env) as caller:
        windows.first.wait_for(lambda: evaluate("leftSignal.aborted") == [False], "the code")
        caller.terminate()
    windows.first.wait_for(lambda: evaluate("leftSignal.aborted") == [True], "the abort")


def test_api(windows, editor, profile):
    def best(query):
        return editor.value("api", "--find", query)["matches"][0]

    found = best("vscode.window.showinformationmessage")
    assert found["signature"].startswith("function showInformationMessage<T extends string>(")
    assert found["documentation"].startswith("Show an information message")
    assert "getText" in best("TextDocument")["members"]
    assert best("withProgress")["signature"].endswith("=> Thenable<R>): Thenable<R>;")
    assert best("diagnosticseverity.hint")["signature"] == "Hint = 3"
    assert best("active terminal")["name"] == "window.activeTerminal"
    assert editor.value("api", "--find", "no(such[thing") == {"total": 0, "matches": []}
    assert "declare module 'vscode'" in editor.run("api").stdout
    assert {"handrail.openChat", "undo"} < set(editor.value("api", "--commands"))
    licence = next(profile.extensions.glob("handrail.*/dist/vscode.d.ts.license.txt"))
    assert "Microsoft" in licence.read_text()


def test_a_job_outlives_its_evaluation(windows, editor, evaluate):
    create = """
        const job = bridge.jobs.create({ id: "ticks", label: "Ticks", metadata: { ticks: 0 } });
        const timer = setInterval(() => job.metadata.ticks++, 1);
        Object.assign(globalThis, { cleaned: [], jobSignal: job.signal });
        job.add(() => { clearInterval(timer); cleaned.push("first") });
        job.add(() => { throw new Error("the others still run") });
        job.add({ dispose: async () => cleaned.push("last") });
        return job.id"""
    made, again = evaluate(create, create)
    assert (made, again["code"]) == ("ticks", "job-already-exists")
    windows.first.wait_for(lambda: editor.value("jobs", "get", "ticks")["metadata"]["ticks"], "one")
    (job,) = editor.value("jobs")
    assert (job["label"], job["state"], job["resourceCount"]) == ("Ticks", "active", 3)
    assert editor.value("jobs", "list", cwd=windows.folder) == []

    assert editor.value("jobs", "cancel", "ticks")["state"] == "cancelled"
    state, late = evaluate("[jobSignal.aborted, cleaned]", "bridge.jobs.get('ticks').add(() => 0)")
    assert (state, late["code"]) == ([True, []], "job-not-active")
    assert editor.value("jobs", "dispose", "ticks")["state"] == "disposed"
    assert evaluate("cleaned") == [["last", "first"]]
    assert editor.error("jobs", "get", "ticks")["code"] == "job-not-found"


def test_the_skills_examples_work(windows, editor, workspace):
    examples = re.findall(r"```sh\n(.*?)```", editor.run("skill").stdout, re.DOTALL)
    env = {**workspace.env, "PATH": f"{editor.program.parent}:{os.defpath}"}
    script = ["sh", "-ec", "".join(examples)]
    printed = subprocess.check_output(script, cwd=windows.folder, env=env, text=True)
    expected = ['"text": "Hello.\\n"', "editor.action.formatDocument", '"value": 42']
    assert [text for text in expected if text not in printed] == []
    assert (windows.folder / "README.md").read_text() == "Hello.\nA last line.\n"


def test_the_agent_asks_and_undo_covers_a_save(windows, chat, workspace, installed, tmp_path):
    file = workspace.write("bridged.txt", "old\n")
    code = f"""const document = await vscode.workspace.openTextDocument("{file}");
const edit = new vscode.WorkspaceEdit();
edit.insert(document.uri, new vscode.Position(0, 0), "new ");
await vscode.workspace.applyEdit(edit);
await helpers.sleep(300);
return document.save();"""
    workspace.model.play(call("editor", code=code))
    chat.send()
    expect(chat.approval).to_contain_text("return document.save();")
    expect(chat.approval.get_by_role("button")).to_have_text(["Approve", "Decline"])
    windows.first.page.screenshot(path=tmp_path / "approval.png")
    chat.answer("Approve", "not sandboxed")
    chat.result()
    assert (workspace.model.results, file.read_text()) == (["true"], "new old\n")
    assert packages.run(installed, workspace, "undo").returncode == 0
    assert file.read_text() == "old\n"
    windows.first.close_editors()
    file.unlink()


def test_a_terminal_reaches_its_own_window_also_after_a_reload(
    windows, editor, ids, workspace, tmp_path
):
    second = windows.second
    second.run_command("Terminal: Create New Terminal")
    version = typed(second, "handrail editor eval --code 'return vscode.version'", tmp_path / "a")
    assert version == editor.records()[1]["vscodeVersion"]
    # In the other window's folder, and in a session of its own, as an agent's commands are.
    own = f"cd {workspace.root}; setsid -w handrail editor eval --code bridge.windowId"
    shell, first = typed(second, f"echo $$; {own}", tmp_path / "b").split()
    assert first == ids[1]
    assert editor.rpc({"op": "terminals.processes", "target": first})[0]["value"] == [int(shell)]
    second.page.screenshot(path=tmp_path / "terminal.png")
    editor.value("eval", "--window", ids[1], "--code", "bridge.jobs.create()")

    second.reload()
    same_shell, reloaded = typed(second, f"echo $$; {own}", tmp_path / "c").split()
    assert same_shell == shell and reloaded not in ids
    assert editor.reply("info", cwd=windows.folder)["windowId"] == reloaded
    assert editor.value("jobs", "--window", reloaded) == []
    editor.value("eval", "--window", reloaded, "--code", CLOSE_TERMINALS)


def test_two_windows_with_the_same_folder(windows, editor, ids, workspace, tmp_path):
    def twins():
        found = [r["windowId"] for r in editor.records() if r["folders"] == [str(workspace.root)]]
        return len(found) == 2 and found

    windows.second.open_folder(workspace.root)
    both = windows.second.wait_for(twins, "the second window's record")
    assert editor.error("info")["code"] == "ambiguous-window"
    for window, id in zip((windows.first, windows.second), both, strict=True):
        window.run_command("Handrail: Open Connected Terminal")
        assert typed(window, "handrail editor eval --code bridge.windowId", tmp_path / id) == id
    windows.second.page.screenshot(path=tmp_path / "connected.png")
    editor.value("eval", "--all", "--code", CLOSE_TERMINALS)


def test_a_remote_window_that_lost_its_client_is_passed_over(windows, editor, ids, tmp_path):
    def connected():
        return [record["connected"] for record in editor.records()]

    session = windows.second.page.context.new_cdp_session(windows.second.page)
    session.send("Debugger.enable")
    session.send("Debugger.pause")
    windows.first.wait_for(lambda: connected() == [True, False], "the loss")
    assert editor.reply("info", cwd=tmp_path)["windowId"] == ids[0]
    assert [each["state"] for each in editor.value("windows")] == ["ready", "disconnected"]
    session.detach()
    windows.first.wait_for(lambda: connected() == [True, True], "the return")


def test_turning_it_off_ends_everything_and_a_workspace_cannot_turn_it_on(
    windows, editor, evaluate, ids, profile, workspace, tmp_path
):
    first, second, ended = windows.first, windows.second, tmp_path / "ended"
    second.open_folder(windows.folder)
    second.wait_for(lambda: [str(windows.folder)] in [r["folders"] for r in editor.records()], "it")
    ports = [record["port"] for record in editor.records()]
    code = (
        f"""bridge.jobs.create().add(() => require("fs").writeFileSync("{ended}", "")); {NEVER}"""
    )
    command = [editor.program, "editor", "eval", "--timeout", "300s", "--code", code]
    options = {"cwd": workspace.root, "env": workspace.env, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, **options) as caller:
        first.wait_for(lambda: editor.value("jobs"), "the job")
        first.run_command("Handrail: Disable Editor Bridge")
        assert b"turned its bridge off" in caller.stderr.read()
    first.wait_for(lambda: not editor.records(), "both bridges to go off")
    assert ended.exists()
    for port in ports:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))

    profile.set_machine_settings({"handrail.bridge.enabled": True})  # as a dev container can
    second.reload()
    second.run_command("Handrail: Open Connected Terminal")
    dialog = second.page.locator(".monaco-dialog-box")
    expect(dialog).to_contain_text("Turn on the editor bridge?")
    assert not editor.records()
    second.page.screenshot(path=tmp_path / "question.png")
    dialog.get_by_role("button", name="Turn On").click()
    (only,) = second.wait_for(editor.records, "the record")
    assert editor.reply("info", cwd=tmp_path)["windowId"] == only["windowId"]
