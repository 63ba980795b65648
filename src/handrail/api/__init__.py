"""Run Handrail's tasks from a Python program. docs/python-api.md is the manual."""

from handrail.api.events import Delta, Discard, Event
from handrail.api.options import Options, Verdict
from handrail.api.task import Task
from handrail.api.workspace import Workspace
from handrail.protocol.errors import ConflictError, HandrailError, UsageError
from handrail.protocol.events import ChatState
from handrail.protocol.items import (
    AnswerItem,
    ApprovalItem,
    AttachmentItem,
    CompactionItem,
    FactItem,
    FileItem,
    Item,
    NoticeItem,
    PlanItem,
    PromptItem,
    QuestionItem,
    ResultItem,
    SteerItem,
    SubagentItem,
    ThinkingItem,
    ToolItem,
    WorkflowItem,
)
from handrail.protocol.settings import McpServer

__all__ = [
    "AnswerItem",
    "ApprovalItem",
    "AttachmentItem",
    "ChatState",
    "CompactionItem",
    "ConflictError",
    "Delta",
    "Discard",
    "Event",
    "FactItem",
    "FileItem",
    "HandrailError",
    "Item",
    "McpServer",
    "NoticeItem",
    "Options",
    "PlanItem",
    "PromptItem",
    "QuestionItem",
    "ResultItem",
    "SteerItem",
    "SubagentItem",
    "Task",
    "ThinkingItem",
    "ToolItem",
    "UsageError",
    "Verdict",
    "WorkflowItem",
    "Workspace",
]
