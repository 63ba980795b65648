"""Renders the tables of every area as one Alembic revision."""

import sys
from pathlib import Path

from alembic.autogenerate import produce_migrations, render_python_code
from alembic.runtime.migration import MigrationContext
from sqlalchemy import TypeDecorator, create_engine

import handrail.server.areas  # noqa: F401 (defines the tables)
from handrail.server.database import Base

TEMPLATE = '''"""The first schema. Written by scripts/server-migration."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
{}
'''


def stored_type(kind, item, _):
    """A revision must not import the server's own types, which change."""
    return f"sa.{item.impl!r}" if kind == "type" and isinstance(item, TypeDecorator) else False


with create_engine("sqlite://").connect() as empty:
    steps = produce_migrations(MigrationContext.configure(empty), Base.metadata).upgrade_ops
lines = render_python_code(steps, render_item=stored_type).splitlines()
Path(sys.argv[1]).write_text(
    TEMPLATE.format("\n".join(line for line in lines if "###" not in line))
)
