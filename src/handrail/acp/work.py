"""Follows one task. A question in words ends a prompt turn, so a task can span several."""

from handrail.acp.asking import Asking, in_words
from handrail.acp.content import escaped
from handrail.acp.peer import SETUP_CODES
from handrail.acp.screen import Screen
from handrail.api import ApprovalItem, HandrailError, QuestionItem, ResultItem, Task
from handrail.protocol.errors import STEP_LIMIT, OutputLimitError, SetupError
from handrail.protocol.methods.base import Access


class Work:
    def __init__(self, task: Task, access: Access, screen: Screen) -> None:
        self.task, self.access = task, access
        self.question: QuestionItem | None = None  # the one that the next message answers
        self._screen = screen
        self.asking = Asking(screen, task)

    def follow(self) -> ResultItem | None:
        """Up to the result, or to a question in words."""
        self.question = None
        try:
            for event in self.task:
                if isinstance(event, ApprovalItem):
                    self.asking.approval(event)
                elif not isinstance(event, QuestionItem):
                    self._screen.show(event)
                elif self._screen.client.offers("elicitation", "form"):
                    self.asking.question(event)
                elif event.state == "open":
                    self.question = event
                    self._screen.say(in_words(event))
                    return None
            return self.task.result()
        except Exception:  # it must not work on where nobody sees it
            self.task.pause()
            raise
        finally:
            self.asking.withdraw_all()


def stop_reason(result: ResultItem, screen: Screen) -> str:
    """Tells the user why a task ended early. ACP has no stop reason for a failure: it is raised."""
    reason = result.reason or ""
    if result.status == "cancelled":
        return "cancelled"
    if result.status == "done":
        if screen.state.plan_awaits_approval:
            screen.say("Send /approve to carry out this plan.")
        return "end_turn"
    if result.status == "paused":
        screen.say(escaped(how_to_go_on(result)))
        return "max_turn_requests" if result.code == STEP_LIMIT else "end_turn"
    if result.code != OutputLimitError.code:
        raise (SetupError if result.code in SETUP_CODES else HandrailError)(reason)
    screen.say(escaped(reason))
    return "max_tokens"


def how_to_go_on(paused: ResultItem) -> str:
    how = "/resume to go on"
    if paused.cap == "task":
        how = f"/resume {paused.raise_to:.10g} to go on with a cap of ${paused.raise_to:.10g}"
    return f"Paused: {paused.reason} Send {how}."
