"""A browser connector and its chat page, without a browser. It dials the broker's real socket."""

import asyncio
import base64
import hmac
import json
import os
import threading
from dataclasses import dataclass

import aiohttp
from markdown_it import MarkdownIt

import handrail

ORIGIN = "chrome-extension://abcdefghijklmnopabcdefghijklmnop"
SITE = {
    "id": "page",
    "title": "Test Page",
    "origin": "https://chat.example.invalid",
    "models": ["quick", "deep"],
    "efforts": ["low", "high"],
    "takes_images": True,
    "takes_files": True,
    "max_characters": None,
    "context_window": None,
}
rendered = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).render


def fenced(name, **arguments):
    call = json.dumps({"name": name, "arguments": arguments})
    return f"```tool_call\n<tool_call>\n{call}\n</tool_call>\n```"


def proof(secret, role, *nonces):
    return hmac.new(secret.encode(), " ".join([role, *nonces]).encode(), "sha256").hexdigest()


@dataclass
class Show:
    """A reply. If it `hangs`, it never ends by itself."""

    markdown: str
    drafts: tuple = ()
    images: tuple = ()
    hangs: bool = False


@dataclass
class Obstacle:
    reason: str
    is_sent: bool = False


class StandIn:
    """Each step is Markdown, a Show or an Obstacle. Past the last, the page says "Done."."""

    def __init__(self, value, version=handrail.__version__, **site):
        _, self.port, self.id, self.secret = value.strip().split(".")
        self.version, self.site, self.is_paired = version, SITE | site, False
        self.steps, self.heard, self.obstacle = [], [], None
        self.marks = {}  # what each conversation of the page ends with
        self._loop, self._session = asyncio.new_event_loop(), None
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    @property
    def asks(self):
        return self.got("ask")

    def got(self, kind):
        return [message for message in self.heard if message["type"] == kind]

    def play(self, *steps):
        self.steps = list(steps)

    def dial(self, **how):
        """The broker's last word in the handshake."""
        return self._run(self._dial(**how))

    def hang_up(self):
        if self._session:
            self._run(self._session.close())

    def close(self):
        self.hang_up()
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _dial(self, origin=ORIGIN, secret=None, before_proving=lambda: None):
        if self._session:
            await self._session.close()
        self._session, ours = aiohttp.ClientSession(), os.urandom(16).hex()
        url = f"ws://127.0.0.1:{self.port}/connector"
        socket = await self._session.ws_connect(url, origin=origin, max_msg_size=0)
        await socket.send_json({"type": "hello", "id": self.id, "nonce": ours})
        challenge = await socket.receive_json()
        if challenge["type"] != "challenge":
            return challenge
        nonces = (ours, challenge["nonce"])
        assert challenge["proof"] == proof(self.secret, "broker", *nonces)
        await asyncio.to_thread(before_proving)
        claim = {"proof": proof(secret or self.secret, "connector", *nonces), "site": self.site}
        await socket.send_json({"type": "proof", "version": self.version, **claim})
        verdict = await socket.receive_json()
        if verdict["type"] == "welcome":
            if not self.is_paired:
                self.secret, self.is_paired = proof(self.secret, "key", *nonces), True
            self._serving = asyncio.create_task(self._serve(socket))
        return verdict

    async def _serve(self, socket):
        async for frame in socket:
            self.heard.append(message := frame.json())
            for answer in self._answers(message):
                await socket.send_json({"turn": message.get("turn"), **answer})

    def _answers(self, message):
        if message["type"] == "probe":
            yield {"type": "readiness", "obstacle": self.obstacle}
        elif message["type"] == "cancel":
            yield {"type": "failed", "reason": "cancelled"}
        elif message["type"] == "ask":
            yield from self._reply(message)

    def _reply(self, ask):
        if ask["after"] not in (None, self.marks.get(ask["conversation"])):
            yield {"type": "failed", "reason": "lost"}
            return
        step = self.steps.pop(0) if self.steps else "Done."
        if isinstance(step, Obstacle):
            yield from [{"type": "sent"}] * step.is_sent
            yield {"type": "failed", "reason": step.reason}
            return
        show = step if isinstance(step, Show) else Show(step)
        self.marks[ask["conversation"]] = ask["turn"]
        yield {"type": "sent"}
        for draft in (*show.drafts, show.markdown):
            yield {"type": "progress", "html": rendered(draft)}
        if not show.hangs:
            encoded = [base64.b64encode(image).decode() for image in show.images]
            images = [{"type": "image", "media_type": "image/png", "data": e} for e in encoded]
            html = rendered(show.markdown)
            yield {"type": "done", "html": html, "images": images, "mark": ask["turn"]}
