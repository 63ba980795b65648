"""Runs the very commands of docs/server.md, around an upgrade that is taken back."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.project import HANDRAIL
from support.team import Team, refused

import handrail

pytestmark = pytest.mark.on_demand
PAGE = (Path(__file__).parents[2] / "docs/server.md").read_text()
NEXT_REVISION = """
import os
from alembic import op
revision, down_revision = "next", "0001"
def upgrade():
    op.execute("CREATE TABLE novelties (id TEXT)")
    assert "FAIL" not in os.environ
"""


def follow(steps, kind, folder, env):
    blocks = re.findall(rf"```sh\n# {steps}(?: {kind})?\n(.*?)```", PAGE, re.DOTALL)
    assert len(blocks) == 2
    subprocess.run(["sh", "-ec", "".join(blocks)], cwd=folder, env=env, check=True)


@pytest.fixture
def newer_version(tmp_path):
    package = shutil.copytree(handrail.__path__[0], tmp_path / "newer/handrail")
    (package / "server/migrations/versions/next.py").write_text(NEXT_REVISION)
    return {"PYTHONPATH": str(package.parent)}


@pytest.mark.parametrize("kind", ["SQLite", "Postgres"])
def test_back_up_upgrade_and_restore(kind, newer_version, postgres, tmp_path):
    new_database = postgres.new_database if kind == "Postgres" else lambda: None
    with Team(tmp_path / "first", new_database()) as team:
        org = team.organization()
        program = org.owner.by_key()
        (team.data / "workspaces").mkdir(exist_ok=True)
        (team.data / "workspaces/an agent's.db").write_text("kept")
        follow("back up", kind, tmp_path, team.env | {"HANDRAIL_SERVER_DATA": str(team.data)})
        org.owner.ok("PATCH", org.api, {"name": "After the backup"})

    failing = team.env | newer_version | {"FAIL": "1"}
    failed = subprocess.run([HANDRAIL, "server"], env=failing, capture_output=True, timeout=120)
    assert b"AssertionError" in failed.stderr
    with Team(team.folder, team.options["database"], env=newer_version) as upgraded:
        assert program.at(upgraded).ok("GET", org.api)["name"] == "After the backup"
    assert "newer Handrail" in refused(team.env)

    data = tmp_path / "server"
    database = new_database()
    place = {"HANDRAIL_SERVER_DATA": str(data), "HANDRAIL_SERVER_DATABASE": database or ""}
    follow("restore", kind, tmp_path, team.env | place)
    with Team(tmp_path, database) as restored:
        assert program.at(restored).ok("GET", org.api)["name"] == "Example"
    assert (data / "workspaces/an agent's.db").read_text() == "kept"
