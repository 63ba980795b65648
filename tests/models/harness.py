"""Drives the model layer as the engine does, from plain test functions."""

import asyncio
import tomllib

import msgspec

from handrail.models import registry
from handrail.models.charges import Grant
from handrail.models.port import Caller
from handrail.protocol.messages import Text, ToolResult, ToolSpec, UserMessage
from handrail.protocol.settings import Settings

KEY = "test-key-0123456789"
READ_FILE = ToolSpec(
    "read_file",
    "Read a file.",
    {
        "type": "object",
        "properties": {"path": {"type": "string"}},
        "required": ["path"],
        "additionalProperties": False,
    },
)
READ_A, READ_B = ("read_file", '{"path":"a.py"}'), ("read_file", '{"path":"b.py"}')


def user(text):
    return UserMessage([Text(text)])


def called(reply):
    return [(call.name, call.arguments) for call in reply.message.calls]


class Heard:
    def __init__(self, affordable=10**9):
        self.affordable, self.quotes, self.charges = affordable, [], []
        self.texts, self.thoughts, self.spending, self.retries, self.notices = [], [], [], [], []
        self.retried = asyncio.Event()

    def text(self, delta):
        self.texts.append(delta)

    def reasoning(self, delta):
        self.thoughts.append(delta)

    async def reserve(self, quote):
        self.quotes.append(quote)
        return Grant(min(quote.most_output, self.affordable), self.charges.append)

    def spent(self, usage, cost_usd, is_estimate=False):
        if usage.input_tokens:
            self.spending.append((usage, cost_usd))

    def retrying(self, notice):
        self.texts, self.thoughts = [], []
        self.retries.append(notice)
        self.retried.set()

    waiting = retrying

    def recovered(self, notice):
        pass

    def notice(self, text):
        self.notices.append(text)


class Layer:
    def __init__(self, cache_folder, env):
        self.env, self.config, self.stored_keys = env, "", {}
        self.cache_folder = cache_folder
        self._runner = asyncio.Runner()
        self.run = self._runner.run

    @property
    def caller(self):
        settings = msgspec.convert(tomllib.loads(self.config), Settings)
        return Caller(self.env, settings, self.stored_keys.get, str(self.cache_folder))

    def choose(self, model=None, url=None):
        return self.run(registry.choose_model(model, url, self.caller))

    def open(self, model=None, url=None):
        return self.run(registry.open_model(model, url, self.caller))

    def listing(self, model=None, url=None):
        return self.run(registry.list_models(model, url, self.caller))

    def chat(self, model=None, url=None, *, history=None, effort=None, tools=(READ_FILE,)):
        opened = self.open(model, url)
        chat = Chat(self, opened, opened.converse("Be brief.", tools, effort, "chat-1"))
        chat.add(*(history or [user("Go.")]))
        return chat

    def chat_with(self, vendor, server, *answers, model=None, **options):
        server.play(*answers)
        self.env.setdefault(vendor.key_variable, KEY)
        return self.chat(model or vendor.model, vendor.serve(server), **options)

    def close(self):
        self.run(registry.close())
        self._runner.close()


class Chat:
    def __init__(self, layer, model, conversation):
        self._layer, self.model, self.conversation = layer, model, conversation
        self.messages, self.heard = [], Heard()

    def add(self, *messages):
        for message in messages:
            self.messages.append(message)
            self.conversation.add(message)

    def reply(self, affordable=10**9, room=None):
        self.heard = Heard(affordable)
        return self._layer.run(self.conversation.reply(self.heard, room))

    def step(self, result="the result"):
        """Get a reply and answer its calls."""
        reply = self.reply()
        self.add(reply.message, *(ToolResult(c.id, c.name, result) for c in reply.message.calls))
        return reply

    def cancel_when(self, condition):
        """Begin a reply and cancel it once `condition(heard)` has been awaited."""

        async def cancel():
            self.heard = Heard()
            task = asyncio.create_task(self.conversation.reply(self.heard))
            await condition(self.heard)
            task.cancel()
            await asyncio.wait([task])
            return task

        return self._layer.run(cancel())
