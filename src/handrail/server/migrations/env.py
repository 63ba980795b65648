"""Alembic runs this file, on the connection that `schema.py` has locked."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
