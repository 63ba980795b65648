"""What `handrail editor` reads and prints. The real windows are in tests/e2e/test_bridge.py."""

import codecs
import json
import subprocess
import sys

import pytest
from support.web import Site

from handrail.library import front_matter

SCRIPT = 'const word = "é😀";\r\nreturn word;\r\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_script_reads_the_same_however_it_was_saved(editor, project, window, encoding):
    raw = codecs.BOM_UTF16_BE * (encoding == "utf-16-be") + SCRIPT.encode(encoding)
    project.write("my script.js", raw)
    assert editor.value("eval", "--file", "my script.js") == SCRIPT
    assert editor.value("eval", stdin=raw) == SCRIPT
    lines = '{"op": "eval", "code": "é\u2028"}\r\n\r\n{"op": "info"}'
    done = editor.run("rpc", stdin=lines.encode(encoding))
    assert [json.loads(line)["value"] for line in done.stdout.splitlines()] == [
        "é\u2028",
        window.id,
    ]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["eval"], "the code is empty"),
        (["eval", "--file", "absent.js"], "Cannot read absent.js"),
        (["eval", "--file", "legacy.js"], "Save it as UTF-8"),
        (["eval", "--file", "/dev/zero"], "may have 2 MiB"),
        (["eval", "--code", "1", "--input", "word"], "--input is not JSON"),
        (["eval", "--code", "1", "--timeout", "301s"], "from 1 ms to 300 s"),
        (["info", "--all", "--window", "a"], "not allowed with"),
        (["jobs", "get"], "name the job"),
        (["evaluate"], "choose from"),
    ],
)
def test_bad_usage_is_explained_and_sends_nothing(editor, project, window, arguments, advice):
    project.write("legacy.js", "'é'".encode("cp1252"))
    done = editor.run(*arguments)
    assert done.returncode == 2 and advice in done.stderr
    assert not window.heard


def test_output_stays_text(editor, window):
    hostile = "a\x1b]52;c;x\x07\x9b2J\u202e\ud800"
    window.answer = lambda request: request["input"]
    for value in (hostile, {hostile: [hostile]}):
        plain = editor.run("eval", "--code", "input", "--input", json.dumps(value)).stdout
        assert plain.isascii() and plain.replace("\n", "").isprintable()
        assert editor.value("eval", "--code", "input", "--input", json.dumps(value)) == value
    assert json.loads(plain) == value
    window.register(name=hostile, folders=[hostile])
    assert "\x1b" not in editor.run("windows").stdout


def test_rpc_answers_every_line_over_one_connection(editor, window):
    lines = [
        b'{"id": "mine", "op": "info"}',
        b"{broken",
        b"[1]",
        b'{"op": "eval", "code": "\xff"}',
        b"[" * 100_000,
        b'{"op": "eval", "code": "' + b"x" * 2**22 + b'"}',
        b'{"op": "eval", "input": NaN}',
        b'{"op": "info", "target": 3}',
        b'{"op": "info"}',
    ]
    done = editor.run("rpc", "--timeout", "7s", stdin=b"\n".join(lines))
    first, *failed, last = map(json.loads, done.stdout.splitlines())
    assert (first["id"], last["id"], last["ok"], done.returncode) == ("mine", "9", True, 1)
    codes = [reply["error"]["code"] for reply in failed]
    assert codes == ["invalid-request"] * 4 + ["request-too-large"] + ["invalid-request"] * 2
    assert [request["timeoutMs"] for request in window.requests] == [7000, 7000]
    assert sum(text.startswith("/proof/") for text in window.heard) == 1


def test_rpc_holds_one_connection_however_many_targets_name_a_window(editor, project, window):
    requests = ({"op": "info", "target": {"workspace": f"{number}.txt"}} for number in range(100))
    done = subprocess.run(
        ["sh", "-c", 'ulimit -n 32; exec "$0" editor rpc', editor.program],
        cwd=project.root,
        env=project.env,
        input="\n".join(map(json.dumps, requests)).encode(),
        capture_output=True,
    )
    assert (done.returncode, done.stderr, len(window.requests)) == (0, b"", 100)


def test_doctor_heeds_its_timeout(editor, window):
    window.register(connected=False)
    assert editor.value("doctor", "--timeout", "77s")[-1]["status"] == "warning"
    assert [request["timeoutMs"] for request in window.requests] == [77_000]


def test_no_proxy_is_used(editor, project, window):
    with Site() as proxy:
        names = ["http_proxy", "HTTP_PROXY", "ALL_PROXY", "all_proxy"]
        project.env.update(dict.fromkeys(names, proxy.url))
        assert editor.value("info") == window.id
    assert proxy.connections == 0


def test_eval_starts_no_engine_and_imports_little(editor, project, window):
    command = [sys.executable, "-X", "importtime", editor.program, "editor", "eval", "--code", "1"]
    done = subprocess.run(command, env=project.env, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "handrail.bridge.link" in imported
    assert not imported & {"asyncio", "msgspec", "psutil", "http", "typing", "platformdirs"}
    assert not list(project.home.iterdir())


def test_doctor_names_each_fix(editor, window):
    def checks():
        return {check["name"]: check for check in editor.reply("doctor")["value"]}

    window.close()
    advice = checks()["activation"]["detail"]
    assert all(fix in advice for fix in ("vscode install", "Enable Editor Bridge", "Trust"))
    (editor.registry / "half.json").write_text('{"windowId": ')
    assert "half.json" in checks()["registry"]["detail"]
    editor.registry.chmod(0o755)
    assert checks()["registry"]["status"] == "broken"


def test_the_skill_installs_and_keeps_an_edited_copy(editor, project, tmp_path):
    skill = editor.run("skill").stdout
    assert front_matter.parse(skill).fields["name"] == "handrail-editor"
    assert editor.run("skill", "--install").returncode == 0
    assert (tmp_path / "user/.agents/skills/handrail-editor/SKILL.md").read_text() == skill
    copy = project.write(".claude/skills/handrail-editor/SKILL.md", "mine")
    assert "--force" in editor.run("skill", "--install", ".claude/skills").stderr
    assert copy.read_text() == "mine"
    editor.run("skill", "--install", ".claude/skills", "--force")
    assert copy.read_text() == skill
