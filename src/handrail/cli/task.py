"""Starts or joins a task, and feeds a view its events and those of the tasks queued behind it."""

from __future__ import annotations

import signal
from collections.abc import Callable

from handrail import installation
from handrail.cli.text import one_line, warn
from handrail.cli.views.base import View, is_shown, is_unfinished
from handrail.cli.workspace import mutation
from handrail.protocol.errors import HandrailError
from handrail.rpc.client import Client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handrail.rpc.client import Json


class Task:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.chat: str | None = None
        self.state: Json = {
            "controller": None,
            "follow_ups": [],
            "plan": None,
            "plan_awaits_approval": False,
        }
        self.is_ours = False  # this client controls it
        self.is_stopping = False
        self.terminated = False  # by SIGTERM, which also asks the program to leave
        self._given: Json = {}  # what a follow-up shares with the message that began the task
        self._first = self._id = ""
        self._result: Json | None = None
        self._awaits_next = False  # the engine is about to send a queued message
        self._seq = -1  # events up to this one are part of a snapshot that was already shown
        self._unfinished: set[int] = set()
        self._finished: set[int] = set()

    def start(self, params: Json, method: str = "task/start") -> None:
        if params.get("access") == "full":  # the user typed it: that is the confirmation
            params = {**params, "confirmed_root": self.client.status["root"]}
        self._given = {name: params[name] for name in ("key", "ide_context") if name in params}
        self._began(self.client.call(method, mutation(**params)))

    def join(self, chat: str, task: str) -> None:
        """As an observer. It is shown from its beginning."""
        self.chat, self._first, self._id = chat, task, task

    def act(self, method: str, **params: object) -> Json:
        return self.client.call(method, mutation(chat=self.chat, **params))

    def take(self, can_approve: bool) -> None:
        self.act("control/take", can_approve=can_approve)
        self.is_ours = True

    def terms(self) -> Json:
        terms: Json = self.client.call("task/read", {"task": self._id, "limit": 1})["task"]["terms"]
        return terms

    def follow_up(self, prompt: str, mode: str, can_approve: bool) -> Json:
        """The terms go with it because the task may have just ended: then it starts the next."""
        terms = self.terms()
        names = ("folders", "model", "base_url", "effort", "access", "max_cost", "max_steps")
        params = {name: terms[name] for name in (*names, "profile")} | self._given
        if params["access"] == "full":  # that was for one task
            params["access"] = "ask"
        receipt = self.act(
            "task/start", **params, prompt=prompt, follow_up=mode, can_approve=can_approve
        )
        if receipt["follow_up"] is None:
            self._began(receipt)
        return receipt

    def run(self, params: Json, make_view: Callable[[], View]) -> Json:
        return self.follow(make_view, lambda: self.start(params))

    def follow(
        self, make_view: Callable[[], View], start: Callable[[], None] | None = None
    ) -> Json:
        """The view is made after the start, so that the model works while its libraries load."""
        signals = (signal.SIGINT, signal.SIGTERM)
        before = {number: signal.signal(number, self._on_signal) for number in signals}
        try:
            if start:
                start()
            view = make_view()
            try:
                view.open(self)
                if not start:
                    view.shows_prompts = True
                    self._catch_up(view)
                return self._read_events(view)
            finally:
                view.close()
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def mention_what_is_left(self, result: Json, key_option: str = "") -> None:
        if result["status"] != "done" or any(
            self.state.get(name) for name in ("follow_ups", "plan_awaits_approval", "worktree")
        ):
            if installation.is_replaced():  # the result has said how to go on
                return
            from handrail.cli.next_steps import mention_next_steps

            mention_next_steps(self, result, key_option)

    def mention_jobs(self) -> None:
        try:
            jobs = self.client.call("job/list")["jobs"]
        except HandrailError:
            return  # the engine has left, and its jobs with it
        for job in jobs:
            if job["running"] and job["chat"] == self.chat:
                warn(f"Still running: {one_line(job['command'])}")
                warn(f"  Stop it with: handrail jobs stop {job['id']}")

    def _began(self, receipt: Json) -> None:
        self.chat, self._id, self._first = (
            receipt["chat"],
            receipt["task"],
            self._first or receipt["task"],
        )
        self.is_ours, self._result = True, None

    def _on_signal(self, number: int, frame: object) -> None:
        self.terminated = number == signal.SIGTERM
        if self.is_stopping or not self.is_ours:  # a task that starts now pauses as the link closes
            raise KeyboardInterrupt
        self.is_stopping = True
        self._send_stop()

    def _send_stop(self) -> None:
        self.client.send("task/stop", mutation(chat=self.chat))

    def _read_events(self, view: View) -> Json:
        while self._result is None or self._awaits_next:
            view.tick()
            try:
                event = self.client.next_event(view.tick_seconds)
            except TimeoutError:
                continue
            if event["chat"] == self.chat:
                self._handle(event, view)
        return self._result

    def _handle(self, event: Json, view: View) -> None:
        if event["type"] == "gap":
            self._catch_up(view)
        elif event["seq"] <= self._seq:
            return
        elif event["type"] == "state":
            self._change(event["state"], view)
            if self._result and not self.state["follow_ups"]:  # it was sent, or else removed
                self._catch_up(view)
        elif event["type"] == "upsert":
            self._upsert(event["item"], view)
        elif event["type"] == "delta":
            view.delta(event["id"], event["text"])
        elif event["type"] == "discard":
            self._discard(event["id"], view)

    def _change(self, state: Json, view: View) -> None:
        self.state = state
        if controller := state["controller"]:
            was_ours, self.is_ours = (
                self.is_ours,
                controller["client"] == self.client.status["client"],
            )
            if was_ours and not self.is_ours:
                self.is_stopping = False
                view.lose_control(controller["name"])
        if not self._result:  # a result stays the last thing shown
            view.state(state)

    def _upsert(self, item: Json, view: View) -> None:
        if item["type"] == "prompt" and self._result:
            self._id, self._result = item["task"], None
            if self.is_stopping:  # that came between two tasks
                self._send_stop()
        if is_unfinished(item):
            self._unfinished.add(item["id"])
        elif item["type"] != "plan":
            self._unfinished.discard(item["id"])
            self._finished.add(item["id"])
        if self._result:
            if item.get("level") == "warning" and self._awaits_next:  # why it was not sent
                self._awaits_next = False
                warn(item["text"])
        elif is_shown(item):
            view.upsert(item)
        if item["type"] == "result":
            view.shows_prompts = True
            if item["task"] == self._id:
                self._result = item
                self._awaits_next = item["status"] == "done" and bool(self.state["follow_ups"])

    def _discard(self, id: int, view: View) -> None:
        self._unfinished.discard(id)
        view.discard(id)

    def _catch_up(self, view: View) -> None:
        """Show what the missed events would have, from a new snapshot."""
        page = snapshot = self.client.call("chat/open", {"chat": self.chat})
        self._seq, items = page["seq"], page["items"]
        while page["more"] and not any(map(self._is_first_prompt, page["items"])):
            page = self.client.call("chat/open", {"chat": self.chat, "before": items[0]["id"]})
            items = page["items"] + items
        for id in self._unfinished - {item["id"] for item in items}:
            self._discard(id, view)
        self._change(snapshot["state"], view)
        first = next(item["id"] for item in items if self._is_first_prompt(item))
        for item in items:
            if item["id"] >= first and item["id"] not in self._finished:
                self._upsert(item, view)
        self._awaits_next &= snapshot["running"]

    def _is_first_prompt(self, item: Json) -> bool:
        return bool(item["type"] == "prompt" and item["task"] == self._first)
