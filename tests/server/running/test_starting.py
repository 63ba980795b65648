import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support.team import PASSWORD, Team, refused

OWNER = {"email": "first@example.com", "name": "A", "password": PASSWORD, "organization": "Ours"}


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    """A server with no options but a free port, which got its first owner and was stopped."""
    with Team(tmp_path_factory.mktemp("used"), allow_private=None) as team:
        team.link, team.owner = team.setup_link, team.anonymous()
        team.owner.ok("POST", "/api/setup", OWNER | {"token": team.link.partition("#")[2]})
        team.modes = {path: path.stat().st_mode for path in (team.data, *team.data.rglob("*"))}
    return team


def test_the_first_run_is_local_private_and_stops_cleanly(used):
    assert used.link.startswith(f"{used.url}/setup#") and used.url.startswith("http://127.0.0.1:")
    assert {"server.db", "key"} <= {path.name for path in used.modes}
    assert [path for path, mode in used.modes.items() if mode & 0o077] == []
    assert used.process.returncode == 0 and "Traceback" not in used.log


def test_after_a_restart_the_owner_is_there_and_the_link_is_spent(used):
    used.start()
    with used:
        assert "/setup#" not in used.log
        assert used.owner.ok("GET", "/api/me")["organizations"][0]["role"] == "owner"
        again = OWNER | {"token": used.link.partition("#")[2], "email": "second@example.com"}
        assert used.anonymous().post("/api/setup", json=again).status_code == 410
        assert "another server" in refused(used.env)


def test_a_newer_schema_is_refused_untouched(used, tmp_path):
    copy = tmp_path / "newer.db"
    with (
        closing(sqlite3.connect(used.data / "server.db")) as old,
        closing(sqlite3.connect(copy)) as new,
    ):
        old.backup(new)
        new.executescript("UPDATE alembic_version SET version_num = 'future'")
    before = copy.read_bytes()
    assert "newer Handrail" in refused(used.env, "--database", f"sqlite:///{copy}")
    assert copy.read_bytes() == before


def test_a_file_that_is_no_database_is_left_alone(used, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Not a database. " * 100)
    assert "not a database" in refused(used.env, "--database", f"sqlite:///{notes}")
    assert notes.read_text() == "Not a database. " * 100


def test_a_database_that_is_down_is_named_without_its_password(used):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{reserved.getsockname()[1]}"
        said = refused(used.env, "--database", f"postgresql://me:hunter2@{place}/team")
    assert place in said and "hunter2" not in said


def test_a_port_in_use_is_named(used):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in refused(used.env, "--port", str(taken.getsockname()[1]))


def test_without_the_extra_the_message_names_it():
    code = (
        "import sys; sys.modules['pydantic'] = None; sys.argv[1:] = ['server'];"
        "from handrail.cli.main import main; sys.exit(main())"
    )
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ended.returncode == 2 and "'.[server]'" in ended.stderr
