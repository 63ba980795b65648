"""What must hold for each parser, whatever the bytes. Each target has inputs to start from."""

import asyncio
import html
import json
import posixpath
import re
import shlex
from contextlib import suppress
from importlib import import_module
from types import SimpleNamespace

import msgspec
from models import vendors

from handrail.connector.broker.markdown import as_markdown
from handrail.connector.channel import settled
from handrail.connector.fenced import FencedCallParser
from handrail.engine.connection import Connection
from handrail.models.draft import Draft
from handrail.models.events import Events
from handrail.models.failures import Failure
from handrail.models.text_calls import CallParser
from handrail.policy import commands
from handrail.protocol.methods.base import Empty
from handrail.rpc import handshake
from handrail.runners.workflow import answer
from handrail.runners.workflow.attachments import offered
from handrail.runners.workflow.loose import as_fields
from handrail.runners.workflow.progress import Voice
from handrail.runners.workflow.reply import MAX_ENTRIES, parse_reply
from handrail.tools.patches import PatchError, apply_patch, parse_patch

SEEDS = {}


def target(*seeds):
    def register(function):
        SEEDS[function.__name__] = [seed.encode() for seed in seeds]
        return function

    return register


def pieces(whole):
    size = 1 + len(whole) % 23
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def text_of(data):
    return data.decode(errors="replace")


def without_ids(draft):
    parts = msgspec.json.decode(msgspec.json.encode(draft.parts()))  # so it can be stored
    return [{**part, "id": None} for part in parts]


_WIRES = ["chat", "openrouter", "anthropic", "responses", "gemini", "ollama"]


def _read_stream(wire, chunks):
    draft = Draft(str.encode, str.encode)
    events, reader = Events(wire.one_event_to_a_line), wire.reader(draft)
    try:
        for chunk in chunks:
            for event in events.feed(chunk):
                reader.read(event)
        for event in events.rest():
            reader.read(event)
    except (Failure, ValueError, RecursionError):  # all that an exchange explains
        return None
    finally:  # a broken reply is charged too
        draft.drop_impossible_counts()
        assert max(*msgspec.structs.astuple(draft.usage), draft.billed_usd or 0) <= 2**32
    return without_ids(draft), draft.stop, draft.usage


@target(
    *(
        chr(number) + "".join(getattr(vendors, name)("Hi", [("run", '{"a":1}')], True).chunks)
        for number, name in enumerate(_WIRES)
    )
)
def event_stream(data):
    """The first byte picks the format."""
    name, body = _WIRES[sum(data[:1]) % len(_WIRES)], data[1:]
    wire = import_module(f"handrail.models.wires.{name}").WIRE
    assert _read_stream(wire, [body]) == _read_stream(wire, pieces(body))


def _read_calls(deltas, is_constrained):
    shown, draft = [], Draft(str, str)
    parser = CallParser({"run"}, is_constrained, shown.append)
    for delta in deltas:
        parser.feed(delta)
    parser.finish(draft)
    return "".join(shown), without_ids(draft)


@target(
    'Look.\n<tool_call>{"name": "run", "arguments": {"command": "ls"}}</tool_call>',
    '```\n<tool_call>{"name": "run"}</tool_call>\n```\n<tool_result>',
    '{"name": "run", "parameters": "{}"}',
    '{"answer": "a\\n\\ud83d\\ude00\\u00e9"}',
)
def text_calls(data):
    for is_constrained in (False, True):
        text = text_of(data)
        assert _read_calls([text], is_constrained) == _read_calls(pieces(text), is_constrained)


def _read_page(page):
    markdown, parser = as_markdown(page) or "", FencedCallParser({"run"}, str)
    assert markdown.startswith(settled(markdown))
    draft = Draft(parser.feed, str)
    for piece in (markdown[: len(markdown) // 2], markdown[len(markdown) // 2 :]):
        draft.write(draft.block(0, "text"), piece)
    parser.finish(draft)
    return [json.loads(part["arguments"]) for part in without_ids(draft) if _runs(part)]


def _runs(part):
    return "arguments" in part and not part.get("problem")


@target(
    '<p>Look.</p><pre><code class="language-tool_call">{"name": "run"}\n</code></pre>',
    "<ul><li><blockquote><pre><code>\n\ta ``` &amp;lt;\n\n</code></pre></blockquote></li></ul>",
    '<p>```tool_call<br>{"name": "run"}<br>```</p><table><tr><td><code>`</code></td></tr></table>',
)
def chat_page(data):
    """As a page, only its code blocks call a tool. As a call's argument, it arrives unchanged."""
    text = text_of(data)
    assert not _read_page(text) or "<pre" in text.lower()
    call = json.dumps({"name": "run", "arguments": {"text": text}}, ensure_ascii=False)
    call = call.replace("$$", r"$\u0024")  # as the model is told
    page = f'<pre><code class="language-tool_call">{html.escape(call, False)}</code></pre>'
    assert _read_page(page) == [{"text": text}]


@target(
    "--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n\\ No newline at end of file\n",
    'diff --git "a/\\303\\251" b/b\nrename from "\\303\\251"\nrename to b\n',
    "diff --git a/n b/n\nnew file mode 100755\n--- /dev/null\n+++ b/n\n@@\n+new\n",
    "```diff\n--- a\n+++ /dev/null\n@@ -1,3 +0,0 @@\n-one\n-two\n-three\n```",
)
def patch(data):
    with suppress(PatchError):
        parsed = parse_patch(text_of(data), "a" if len(data) % 2 else None)
        for path in parsed.paths:
            assert posixpath.normpath(f"/root/{path}") == f"/root/{path}" and "\0" not in path
            path.encode()
        for content in (b"one\ntwo\nthree", b"\xef\xbb\xbfone\r\ntwo\r\nthree\r\n\xff", None):
            results = apply_patch(parsed, dict.fromkeys(parsed.paths, content))
            assert {result.path for result in results} <= set(parsed.paths)


@target(
    r'{"message": "a\n```\n\u00e9", "actions": ["ls", {"type": "patch", "diff": "+x", "file": "a", '
    r'"id": "1"}, {"cmd": "make", "cwd": "b"}], "context_update": "c", "follow_up_question": "d?"}',
    'A\n```json\n{"message": "a", "codes": [{"language": "c", "source": "b", "label": "c"}]}\n```',
    r'{"output": {"answer": "{\"py_code\": \"x\", \"patches\": [\"+y\"]}"}}',
    '{"attachments": [{"filename": "../-a.txt", "mimeType": "text/plain", "base64": "aGk="}, '
    '{"url": "https://example.invalid:1/a", "sizeBytes": 2}, {"dataUrl": "data:a/b;base64,aGk="}]}',
)
def workflow_reply(data):
    text, journal = text_of(data), SimpleNamespace(task="", feed=SimpleNamespace(new_id=int))
    for output in (text, as_fields(text)):
        reply = parse_reply(output)
        attachments, _, unusable = offered(reply.attachments, journal)
        msgspec.json.encode([reply, answer.as_markdown(reply), attachments, unusable])  # storable
        assert max(map(len, (reply.actions, reply.codes, attachments))) <= MAX_ENTRIES
        assert all(action.body.strip() for action in reply.actions)
        for each in attachments:
            assert re.fullmatch(r"[^-./\\:][^/\\:]*", each.name) and each.name.isprintable()
            assert not each.host or re.match(r"[\0- ]*https?:", each.source, re.IGNORECASE)
    voice = Voice()
    assert "".join(map(voice.hear, pieces(text))).encode().decode() == voice.shown.strip()


@target(
    "cd 'a b' && git status --short 2>&1",
    'env A=1 sh -c "git push --force" | xargs -I{} rm $(ls `pwd`) <<END\n${x:-y}\nEND',
    "timeout 5 npm test -- -k 'x y'; git -C . reset --hard; find . -exec ls {} \\;",
    "for f in *; do sudo -u x bash -lc $'git\\x20clean -fd' >\"$f\"; done",
)
def command(data):
    line = text_of(data)
    for is_posix in (True, False):
        commands.discards_work(line, is_posix)
        commands.command_names(line, is_posix)
        commands.part_needing_approval(line, ["npm test"], is_posix)
        commands.unrecognised_part(line, bool, is_posix)
        commands.denied_by(line, ["git push --force"], is_posix)
    if plain := commands.plain_command(line):
        words = list(plain.words)
        if not re.search(r"\\[$`]", line):  # in double quotes, shlex keeps such a backslash
            skipped = 0 if plain.cd is None else len(shlex.split(line.partition("&&")[0]))
            assert skipped or shlex.split(line)[: len(words)] == words
        commands.rule_for(words), commands.is_harmless_git(words), commands.only_reads(words)
        assert words[:2] != ["git", "status"] or commands.denied_by(line, ["git status"])


class _Socket(asyncio.Transport):
    def __init__(self):
        self.written = b""

    def write(self, data):
        self.written += data

    def is_closing(self):
        return False

    def set_write_buffer_limits(self, high):
        pass


class _Service:
    async def handle(self, method, params, client):
        return Empty()

    def joined(self, client):
        pass

    left = joined


async def _answers_to(data):
    connection, socket = Connection(b"token", _Service()), _Socket()
    connection.connection_made(socket)
    connection.data_received(b"nonce\n")
    challenge, socket.written = socket.written.split()[1], b""
    for piece in pieces(handshake.proof(b"token", b"client", challenge) + b"\n" + data + b"\n"):
        connection.data_received(piece)
    await asyncio.gather(*(asyncio.all_tasks() - {asyncio.current_task()}))
    connection.connection_lost(None)
    return socket.written.split(b"\n")[:-1]


@target(
    '{"jsonrpc":"2.0","id":1,"method":"task/start","params":{"command_id":"c","folders":["/"],'
    '"images":[{"type":"image","media_type":"image/png","data":"AAAA"}],"max_cost":1.5}}',
    '{"id":"a","result":{"text":"\\u2028"}}\n{"id":2,"error":{"message":"no"}}',
    '{"id":3,"method":"chat/list","params":{"query":"x"}}',
)
def rpc_frames(data):
    for line in asyncio.run(_answers_to(data)):
        assert "The engine failed" not in json.loads(line).get("error", {}).get("message", "")
