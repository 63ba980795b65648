from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

import handrail.server.areas  # noqa: F401 (defines the tables)
from handrail.server.database import Base


def test_the_migrations_make_the_tables_that_the_code_uses(team):
    with team.engine.connect() as connection:
        differences = compare_metadata(MigrationContext.configure(connection), Base.metadata)
    assert differences == [], "Run scripts/server-migration."
