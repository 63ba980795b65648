"""The editor bridge, with two real windows. The last test turns it off."""

import http.client
import json
import os
import re
import socket
import subprocess
from contextlib import ExitStack, closing, suppress
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support import vscode_packages as packages
from support.editor_bridge import EditorCommand, StandIn
from support.scripted_model import call
from support.vscode_driver import Window
from support.web import FAKE_INTERNET, Site, browse, redirect, step

pytestmark = pytest.mark.e2e

ON = {"handrail.bridge.enabled": True}
PATIENT = ("--timeout", "90s")
NEVER = "await new Promise(() => {})"


@pytest.fixture(scope="module")
def editor(workspace, installed):
    return EditorCommand(workspace, installed)


@pytest.fixture(scope="module")
def windows(window, workspace, profile, editor, tmp_path_factory):
    """Loading a window is the dear part, so the second one serves for every case.

    Its workspace tries to turn the bridge on, is at first not trusted, and has a folder of its own
    and one that lies inside the first window's.
    """
    folder, shared = tmp_path_factory.mktemp("second").resolve(), workspace.root / "bridged"
    (folder / "README.md").write_text("Hello.\n")
    file = tmp_path_factory.mktemp("saved").resolve() / "second.code-workspace"
    folders = [{"path": str(path)} for path in (folder, shared)]
    file.write_text(json.dumps({"folders": folders, "settings": ON}))
    settings = profile.user_settings.read_text()

    def is_as_it_was():
        with suppress(ValueError):  # half written
            now = json.loads(profile.user_settings.read_text())
            return now == json.loads(settings) and not editor.records()

    def turn_off():
        profile.set_machine_settings({})
        window.run_command("Handrail: Disable Editor Bridge")
        window.wait_for(is_as_it_was, "the bridge to go off, and the settings to be as they were")
        window.run_command("Notifications: Clear All Notifications")

    with ExitStack() as afterwards:
        shared.mkdir()
        afterwards.callback(shared.rmdir)
        assert editor.error("info")["code"] == "no-window"
        afterwards.callback(turn_off)
        window.run_command("Handrail: Enable Editor Bridge")
        window.wait_for(editor.records, "the first window's record")

        second = Window(window.page.context.new_page(), window.page.url.partition("?")[0])
        afterwards.callback(second.page.close)
        # A page that is only closed leaves its extension host waiting for it.
        afterwards.callback(second.page.goto, "about:blank")
        second.open_workspace(file)
        second.run_command("Handrail: Open Connected Terminal")
        expect(second.notifications).to_contain_text("does not run in Restricted Mode")
        untrusted = editor.records()
        second.trust_folder()
        second.wait_for(lambda: len(editor.records()) == 2, "the second window's record")
        yield SimpleNamespace(
            first=window,
            second=second,
            folder=folder,
            shared=shared,
            file=file,
            untrusted=untrusted,
        )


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


def type_line(window, line, file):
    """In the window's active terminal. Gives a function that waits for what the line printed."""
    window.page.locator(".terminal-wrapper.active .xterm").click()
    window.page.keyboard.insert_text(f"({line}) >{file}.part 2>&1; mv {file}.part {file}")
    window.page.keyboard.press("Enter")
    return lambda: window.wait_for(file.exists, line) and file.read_text().strip()


def close_terminals(windows, editor):
    code = "vscode.window.terminals.forEach(terminal => terminal.dispose())"
    editor.value("eval", "--code", code, cwd=windows.folder)
    expect(windows.second.page.locator(".terminal-wrapper .xterm")).to_have_count(0)
    windows.second.wait_for(lambda: not editor.records()[-1]["terminals"], "the record")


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
    checks = editor.value("doctor", *PATIENT)
    names = ["activation", "registry", "discovery", "connectivity", "connectivity"]
    assert [(check["name"], check["status"]) for check in checks] == [(n, "ok") for n in names]
    assert "contains the current folder" in checks[2]["detail"]
    listed = editor.value("windows", *PATIENT)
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

    assert [chosen(), chosen(cwd=windows.folder)] == ids
    assert chosen("--window", ids[1]) == ids[1]
    for path in (windows.folder / "README.md", windows.shared, windows.file):
        assert chosen("--workspace", path) == ids[1]
    in_none = editor.run("info", cwd=tmp_path)
    assert in_none.returncode == 1 and all(id in in_none.stderr for id in ids)
    in_both = editor.error("info", cwd=windows.shared)
    assert in_both["code"] == "ambiguous-window"
    assert [each["windowId"] for each in in_both["details"]["candidates"]] == ids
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
        "input++; if (input) return input",
        "input--\nfor (const n of [2]) if (n) { return input + n }",
        "input--; while (input) return input + 2",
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
    errors = evaluate(waiting, *endless, timeoutMs=100)
    assert [error["code"] for error in errors] == ["request-timeout"] * 4
    assert evaluate("lastSignal.aborted") == [True]
    done = editor.run("eval", "--timeout", "50", "--code", "helpers.sleep(1e6)")
    assert done.returncode == 1 and "Timed out after 50 ms" in done.stderr


def test_a_frozen_window_gives_a_clear_timeout(windows, editor, ids, tmp_path):
    os.mkfifo(thaw := tmp_path / "thaw")
    code = f"require('fs').readFileSync('{thaw}')"
    error = editor.error("eval", "--timeout", "1", "--code", code, cwd=windows.folder)
    assert "may have had effects" in error["message"]
    states = [each["state"] for each in editor.value("windows", "--timeout", "100")]
    thaw.write_text("")
    assert states[1] == "unresponsive"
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


def test_the_agent_asks_and_undo_covers_a_save(windows, chat, workspace, installed, request):
    file = workspace.write("bridged.txt", "old\n")
    request.addfinalizer(file.unlink)
    request.addfinalizer(windows.first.close_editors)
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
    chat.answer("Approve", "not sandboxed")
    chat.result()
    assert (workspace.model.results, file.read_text()) == (["true"], "new old\n")
    assert packages.run(installed, workspace, "undo").returncode == 0
    assert file.read_text() == "old\n"


def test_a_terminal_reaches_its_own_window_also_after_a_reload(
    windows, editor, ids, workspace, tmp_path
):
    def shells():
        return editor.rpc({"op": "terminals.processes"}, cwd=windows.folder)[0]["value"]

    second = windows.second
    code = "bridge.jobs.create(); vscode.window.createTerminal().show()"
    editor.value("eval", "--window", ids[1], "--code", code)
    (shell,) = second.wait_for(shells, "the terminal")
    line = "handrail editor eval --code 'return vscode.version'"
    assert type_line(second, line, tmp_path / "a")() == editor.records()[1]["vscodeVersion"]
    # In the other window's folder, and in a session of its own, as an agent's commands are.
    own = (
        f"cd {workspace.root}; setsid -w handrail editor eval --timeout 90s --code bridge.windowId"
    )
    assert type_line(second, f"echo $$; {own}", tmp_path / "b")().split() == [str(shell), ids[1]]

    # Typed ahead, since a terminal drops keys while it is restored.
    os.mkfifo(go := tmp_path / "go")
    printed = type_line(second, f"cat {go}; {own}", tmp_path / "c")
    second.wait_for((tmp_path / "c.part").exists, "the line to begin")
    second.reload()
    second.wait_for((editor.registry / f"{ids[1]}.closed").exists, "the old record to be retired")
    go.write_text("")
    reloaded = printed()
    assert [record["windowId"] for record in editor.records()] == [ids[0], reloaded]
    assert editor.value("jobs", "--window", reloaded) == []

    close_terminals(windows, editor)
    second.run_command("Handrail: Open Connected Terminal")
    second.wait_for(lambda: set(shells()) - {shell}, "the new terminal")
    line = f"cd {windows.shared}; handrail editor eval --code bridge.windowId"
    assert type_line(second, line, tmp_path / "d")() == reloaded
    close_terminals(windows, editor)


def test_a_remote_window_that_lost_its_client_is_passed_over(windows, editor, ids, tmp_path):
    def connected():
        return [record["connected"] for record in editor.records()]

    with windows.second.page.expect_event("dialog") as alert:  # which halts the page
        windows.second.page.evaluate("setTimeout(() => alert())")
    try:
        windows.first.wait_for(lambda: connected() == [True, False], "the loss")
        assert editor.reply("info", cwd=tmp_path)["windowId"] == ids[0]
        states = [each["state"] for each in editor.value("windows", *PATIENT)]
        assert states == ["ready", "disconnected"]
    finally:
        alert.value.dismiss()
    windows.first.wait_for(lambda: connected() == [True, True], "the return")


def test_turning_it_off_ends_everything_and_a_workspace_cannot_turn_it_on(
    windows, editor, profile, workspace, tmp_path
):
    second, ended = windows.second, tmp_path / "ended"
    ports = [record["port"] for record in editor.records()]
    code = f"bridge.jobs.create().add(() => require('fs').writeFileSync('{ended}', '')); {NEVER}"
    command = [editor.program, "editor", "eval", *PATIENT, "--code", code]
    options = {"cwd": workspace.root, "env": workspace.env, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, **options) as caller:
        second.wait_for(lambda: editor.value("jobs"), "the first window's job")
        second.run_command("Handrail: Disable Editor Bridge")
        assert b"turned its bridge off" in caller.stderr.read()
    second.wait_for(lambda: not editor.records(), "both bridges to go off")
    assert ended.exists()
    for port in ports:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))
    second.wait_for(lambda: "bridge" not in profile.user_settings.read_text(), "the setting")

    # As a dev container can. The title shows when the window has read it.
    profile.set_machine_settings(ON | {"window.title": "In a container"})
    expect(second.page).to_have_title(re.compile("In a container"))
    second.run_command("Handrail: Open Connected Terminal")
    dialog = second.page.locator(".monaco-dialog-box")
    expect(dialog).to_contain_text("Turn on the editor bridge?")
    assert not editor.records()
    dialog.get_by_role("button", name="Turn On").click()
    (only,) = second.wait_for(editor.records, "the record")
    assert editor.reply("info", cwd=tmp_path)["windowId"] == only["windowId"]
    second.wait_for(lambda: editor.records()[0]["terminals"], "its terminal")
    close_terminals(windows, editor)
