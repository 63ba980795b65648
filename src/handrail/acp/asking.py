"""Puts a task's approvals and questions to the user."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from handrail.acp import cards, content
from handrail.acp.frames import field
from handrail.acp.peer import Json
from handrail.acp.screen import Screen
from handrail.api import ApprovalItem, HandrailError, QuestionItem, Task

MAX_WHOLE_TEXT = 2**20  # characters; a longer file is shown in hunks


def option(name: str, label: str, kind: str) -> Json:
    return {"optionId": name, "name": label, "kind": kind}


def ask_permission(screen: Screen, card: Json, options: list[Json]) -> Future[Any]:
    screen.card(card := card | {"status": "pending"})
    request = {"sessionId": screen.session, "toolCall": card, "options": options}
    return screen.peer.request("session/request_permission", request)


def choice(answer: Any) -> str:
    """The id of an option, "cancelled", or nothing for an answer that cannot be understood."""
    outcome = field(answer, "outcome", "outcome")
    if outcome == "selected":
        return str(field(answer, "outcome", "optionId"))
    return "cancelled" if outcome == "cancelled" else ""


class Asking:
    """Nothing waits here, so the task's events keep coming while the user thinks."""

    def __init__(self, screen: Screen, task: Task) -> None:
        self.is_cancelled = False  # an answer that comes after that must not overtake the stop
        self._screen, self._task = screen, task
        self._open: dict[int, Future[Any]] = {}
        self._cards: dict[int, str] = {}

    def approval(self, item: ApprovalItem) -> None:
        if item.state == "open":
            return self._ask_approval(item)
        self._withdraw(item.id)
        name, is_approved = self._cards.pop(item.id, None), item.state == "approved"
        if name == cards.card_id(item):
            status = "completed" if is_approved else "failed"
            self._screen.card({"toolCallId": name, "status": status})
        elif is_approved and name in self._screen.running:
            self._screen.card({"toolCallId": name, "status": "in_progress"})
        return None

    def question(self, item: QuestionItem) -> None:
        """As a form. Any answer is welcome, so the choices cannot be the only field."""
        if item.state != "open":
            return self._withdraw(item.id)
        fields: Json = {"answer": {"type": "string", "title": "Your answer"}}
        if item.choices:
            fields["answer"]["title"] = "Or in your own words"
            choices = list(dict.fromkeys(item.choices))
            fields = {"choice": {"type": "string", "title": "Choose", "enum": choices}, **fields}
        form = {"mode": "form", "requestedSchema": {"type": "object", "properties": fields}}
        request = {"sessionId": self._screen.session, "message": item.text, **form}
        asked = self._screen.peer.request("elicitation/create", request)
        return self._on_answer(item.id, asked, lambda given: self._task.answer(item, _typed(given)))

    def withdraw_all(self) -> None:
        for number in list(self._open):
            self._withdraw(number)

    def _ask_approval(self, item: ApprovalItem) -> None:
        # Only an edit or a command is surely that of the step in flight. Clients approve some
        # kinds by themselves, so nothing else, such as a hook, may borrow the card of a read.
        kind = "edit" if item.diff else "run" if item.program else None
        steps = [step for step in self._screen.running.values() if step.kind == kind]
        card: Json = {"toolCallId": cards.card_id(item), "title": item.title, "kind": "other"}
        if steps:
            card = cards.tool_card(steps[0])
        try:
            card["content"] = self._details(item, card)
        except HandrailError:  # it has closed already
            return
        options = [option("once", "Allow once", "allow_once")]
        if item.rule:
            options.append(option("always", f"Always allow {item.rule}", "allow_always"))
        options.append(option("reject", "Reject", "reject_once"))
        self._cards[item.id] = card["toolCallId"]
        asked = ask_permission(self._screen, card, options)
        self._on_answer(item.id, asked, lambda given: self._decide(item, choice(given)))

    def _details(self, item: ApprovalItem, card: Json) -> list[Json]:
        """A title may be cut short, so the content has all that is being approved."""
        changes, locations, origin = list[Json](), list[Json](), item.proposal
        diffs: dict[str | None, str] = {f.path: f.diff for f in origin.files} if origin else {}
        for path, hunks in (diffs or ({None: item.diff} if item.diff else {})).items():
            texts = self._task.texts(item, path)
            locations.append({"path": texts.path})
            card |= {"kind": "edit", "locations": locations}
            if max(len(texts.before or ""), len(texts.after or "")) > MAX_WHOLE_TEXT:
                changes += content.hunks(texts.path, hunks)
            else:
                changes.append(content.diff(texts.path, texts.before, texts.after or ""))
        if item.program:
            card |= {"kind": "execute", "rawInput": {"command": item.command}}
        why = [f"{item.title}.", item.reason, item.program and f"It starts {item.program}."]
        if origin:
            card["kind"] = "other"  # which no client approves by itself
            why += [f"The workflow {origin.workflow} proposes this.", origin.description]
        reason = content.words(" ".join(filter(None, why)))
        return [*changes, *content.verbatim(item.command), *reason]

    def _decide(self, item: ApprovalItem, chosen: str) -> None:
        if chosen == "cancelled":
            self._task.stop()
        elif chosen == "once" or (chosen == "always" and item.rule):
            self._task.approve(item, always=chosen == "always")
        else:
            self._task.decline(item)

    def _on_answer(self, number: int, asked: Future[Any], use: Callable[[Any], None]) -> None:
        def answer() -> None:
            with suppress(HandrailError):  # it has closed, and the task's next event says so
                use(asked.result())

        def arrived(_: object) -> None:
            if not (asked.cancelled() or self.is_cancelled):
                self._screen.peer.in_background(answer)

        self._open[number] = asked
        asked.add_done_callback(arrived)

    def _withdraw(self, number: int) -> None:
        if asked := self._open.pop(number, None):
            asked.cancel()


def in_words(question: QuestionItem) -> str:
    """For a client without forms, where the next message is the answer."""
    choices = [f"{n}. {content.escaped(text)}" for n, text in enumerate(question.choices, 1)]
    how = "Reply with a number, or in your own words." if choices else "Reply to go on."
    return "\n\n".join(filter(None, [content.escaped(question.text), "\n".join(choices), how]))


def from_words(question: QuestionItem, text: str) -> str:
    numbered = {str(n): choice for n, choice in enumerate(question.choices, 1)}
    return numbered.get(text.strip().removesuffix("."), text)


def _typed(answer: Any) -> str | None:
    given = (field(answer, "content", name) for name in ("choice", "answer"))
    text = "\n".join(part for part in given if isinstance(part, str) and part.strip())
    return text[:100_000] if field(answer, "action") == "accept" else None
