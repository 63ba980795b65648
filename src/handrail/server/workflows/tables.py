from datetime import datetime
from typing import Annotated, Literal

from sqlalchemy import ForeignKey, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from handrail.server.database import Base, OrgId, Record, UserId, now
from handrail.server.workflows.step import Branch

RunStatus = Literal["running", "success", "error", "canceled"]
NodeStatus = Literal["running", "success", "error", "canceled", "skipped"]
Trigger = Literal["webhook", "mcp", "test"]
_OfWorkflow = Annotated[
    str, mapped_column(ForeignKey("workflows.id", ondelete="CASCADE"), index=True)
]


class Workflow(Record):
    __tablename__ = "workflows"
    __table_args__ = (UniqueConstraint("org_id", "webhook_path"),)
    org_id: Mapped[OrgId]
    name: Mapped[str]
    description: Mapped[str]
    webhook_path: Mapped[str | None]
    is_tool: Mapped[bool]  # of the MCP server, under the name of its path
    version: Mapped[int]  # the latest
    updated: Mapped[datetime] = mapped_column(default=now)


class WorkflowVersion(Record):
    __tablename__ = "workflow_versions"
    __table_args__ = (UniqueConstraint("workflow_id", "version"),)
    workflow_id: Mapped[_OfWorkflow]
    version: Mapped[int]
    author: Mapped[str]
    name: Mapped[str]
    description: Mapped[str]
    graph: Mapped[bytes] = mapped_column(deferred=True)


class Run(Record):
    __tablename__ = "workflow_runs"
    org_id: Mapped[OrgId]
    workflow_id: Mapped[_OfWorkflow]
    user_id: Mapped[UserId]
    trigger: Mapped[Trigger] = mapped_column(String)
    version: Mapped[int | None]  # None for a draft
    status: Mapped[RunStatus] = mapped_column(String, default="running", index=True)
    deadline: Mapped[datetime]
    stop_reason: Mapped[str | None]  # set when it is asked to stop
    # It rises whenever a server takes the run. Only the holder of the latest may write.
    epoch: Mapped[int] = mapped_column(default=0)
    revision: Mapped[int] = mapped_column(default=0)  # rises with each such write
    ended_at: Mapped[datetime | None]
    error: Mapped[str | None]
    failed_node: Mapped[str | None]
    graph: Mapped[bytes] = mapped_column(deferred=True)  # its own copy, whatever is saved later
    call: Mapped[bytes] = mapped_column(deferred=True)  # redacted
    output: Mapped[bytes | None] = mapped_column(deferred=True)


class NodeRun(Base):
    """A run's checkpoints, and all that its history shows."""

    __tablename__ = "workflow_node_runs"
    run_id: Mapped[str] = mapped_column(
        ForeignKey("workflow_runs.id", ondelete="CASCADE"), primary_key=True
    )
    node: Mapped[str] = mapped_column(primary_key=True)
    type: Mapped[str]
    status: Mapped[NodeStatus] = mapped_column(String)
    revision: Mapped[int]  # the run's, when this was last written
    started_revision: Mapped[int]
    started_at: Mapped[datetime]
    ended_at: Mapped[datetime | None]
    branch: Mapped[Branch | None] = mapped_column(String)
    error: Mapped[str | None]
    output: Mapped[bytes | None]
    said: Mapped[bytes | None]  # what it streamed, for followers that came late
