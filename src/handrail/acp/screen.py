"""Shows a chat's events as the updates of a session."""

from handrail.acp import cards, content
from handrail.acp.frames import Initialize
from handrail.acp.peer import Json, Peer
from handrail.api import Delta, Discard, Event
from handrail.protocol import items
from handrail.protocol.events import ChatState, Gauge

_OUTPUT_CHARACTERS = 4000  # of a running command: each update replaces the one before
_PLAN_STATUSES = {"todo": "pending", "doing": "in_progress", "done": "completed"}


class Screen:
    def __init__(self, peer: Peer, client: Initialize, session: str) -> None:
        self.peer, self.client, self.session = peer, client, session
        self.running: dict[str, items.ToolItem] = {}  # by the id of its card
        self.state = ChatState()
        self.is_in_a_turn = False
        self.cost_usd: float | None = 0.0
        self._open_cards: set[str] = set()
        self._output: dict[str, str] = {}

    def update(self, kind: str, /, **fields: object) -> None:
        update = {"sessionUpdate": kind, **fields}
        self.peer.notify("session/update", {"sessionId": self.session, "update": update})

    def say(self, text: str) -> None:
        """Handrail's own words. Many clients join chunks, so these bring their own spacing."""
        self.update("agent_message_chunk", content=content.text_block(f"\n\n{text}\n\n"))

    def card(self, card: Json) -> None:
        name = card["toolCallId"]
        self.update("tool_call_update" if name in self._open_cards else "tool_call", **card)
        is_open = card.get("status") not in ("completed", "failed")
        (self._open_cards.add if is_open else self._open_cards.discard)(name)

    def show(self, event: Event) -> None:
        match event:
            case Delta(items.ToolItem() as item, text):
                self._extend_output(cards.card_id(item), text)
            case Delta(items.AnswerItem() as item, text):
                self._chunk("agent_message_chunk", item, text)
            case Delta(item, text):
                self._chunk("agent_thought_chunk", item, text)
            case Discard(item) if (name := cards.card_id(item)) in self._open_cards:
                self._forget(name)
                self.card({"toolCallId": name, "status": "failed"})
            case items.ToolItem():
                self._tool(event)
            case items.PlanItem(plan=plan):
                self._plan(plan)
            case items.SubagentItem():
                self.card(cards.subagent_card(event))
            case items.CompactionItem():
                self._compaction(event)
            case items.NoticeItem(level=level, text=text):
                self.notice(text, level)
            case items.FactItem(decision="proposed", fact=fact, text=text):
                decide = f"To decide, run: handrail inspect memory {fact}"
                self.notice(f"Proposed fact: {text}\n{decide}", "info")
            case items.FileItem(name=name, size=size, scan=scan, url=url):
                link = {"type": "resource_link", "uri": url, "name": name, "size": size}
                self.update("agent_message_chunk", content=link)
                if scan == "unscanned":
                    self.notice(f"{name} was not scanned for viruses.", "warning")
            case items.WorkflowItem():
                self.card(cards.workflow_card(event))
            case items.AttachmentItem(name=name, id=number):
                save = f"handrail workflow save {number} --chat {self.session}"
                self.notice(f"Attachment: {name}. To download it, run: {save}")
            case items.ResultItem():
                self._result(event)
            case ChatState():
                earlier, self.state = self.state, event
                if event.gauge != earlier.gauge:
                    self._usage(event.gauge)

    def replay(self, event: Event) -> None:
        """Also what the user said, but no notice: those are for the moment."""
        match event:
            case items.PromptItem() | items.SteerItem():
                attached = "".join(f"\n(attached: {name})" for name in event.attached)
                self._chunk("user_message_chunk", event, event.text + attached or "(image)")
            case items.QuestionItem():
                self._chunk("agent_message_chunk", event, event.text)
                if event.answer:
                    self.update("user_message_chunk", content=content.text_block(event.answer))
            case items.NoticeItem():
                pass
            case _:
                self.show(event)

    def notice(self, text: str, level: str = "info") -> None:
        if self.client.offers("session", "notices"):
            self.update("notice", severity=level, title=text)
        else:
            self.say(content.escaped(text))

    def _chunk(self, kind: str, item: items.Item, text: str) -> None:
        self.update(kind, content=content.text_block(text), messageId=cards.card_id(item))

    def _tool(self, item: items.ToolItem) -> None:
        if item.kind == "chat" and item.status != "failed":
            return
        self._forget(name := cards.card_id(item))
        if item.status == "running":
            self.running[name] = item
        self.card(cards.tool_card(item))

    def _extend_output(self, name: str, text: str) -> None:
        if name in self.running:
            tail = self._output[name] = (self._output.get(name, "") + text)[-_OUTPUT_CHARACTERS:]
            self.card({"toolCallId": name, "content": content.verbatim(tail)})

    def _forget(self, name: str) -> None:
        self.running.pop(name, None)
        self._output.pop(name, None)

    def _plan(self, plan: items.TaskPlan) -> None:
        entries = [
            {"content": step.text, "priority": "medium", "status": _PLAN_STATUSES[step.status]}
            for step in plan.steps
        ]
        self.update("plan", entries=entries)

    def _compaction(self, item: items.CompactionItem) -> None:
        if self.client.offers("session", "compaction"):
            summary = [part["content"] for part in content.verbatim(item.text)]
            name = cards.card_id(item)
            self.update("compaction_update", compactionId=name, status="completed", summary=summary)
        else:
            self.card(cards.compaction_card(item))

    def _result(self, result: items.ResultItem) -> None:
        if result.files or result.commands:
            self.card(cards.record_card(result))
        if self.cost_usd is None or result.cost_usd is None:
            self.cost_usd = None
        else:
            self.cost_usd += result.cost_usd
            self._usage(self.state.gauge)

    def _usage(self, gauge: Gauge | None) -> None:
        cost = {"cost": {"amount": self.cost_usd, "currency": "USD"}} if self.cost_usd else {}
        if gauge:
            self.update("usage_update", used=gauge.tokens, size=gauge.window, **cost)
