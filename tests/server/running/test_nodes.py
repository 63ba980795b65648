"""Several nodes on one Postgres."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest
from support.project import wait_until
from support.team import PASSWORD, Team, refused

from handrail.server.accounts.sessions import GUESSES
from handrail.server.bus import Bus
from handrail.server.database import Database
from handrail.server.options import Options

OTHERS = "datname = current_database() AND pid <> pg_backend_pid()"


@pytest.fixture(scope="module")
def nodes(postgres, tmp_path_factory):
    """Both meet an empty database at the same moment, and neither has a key yet."""
    database, folder = postgres.new_database(), tmp_path_factory.mktemp("nodes")
    with ExitStack() as stack:
        with psycopg.connect(database) as gate:
            gate.execute("SELECT pg_advisory_xact_lock(%s)", [int.from_bytes(b"handrail")])
            both = [stack.enter_context(Team(folder, database, wait=False)) for _ in range(2)]
            waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
            wait_until(lambda: gate.execute(waiting).fetchone() == (2,), 120)
        for node in both:
            node.wait()

        def set_up(node):
            token, email = node.setup_link.partition("#")[2], f"{id(node)}@example.com"
            form = {"email": email, "name": "A", "password": PASSWORD, "organization": "Ours"}
            node.setup = node.anonymous().post("/api/setup", json=form | {"token": token})

        with ThreadPoolExecutor() as pool:
            list(pool.map(set_up, both))
        yield both


def test_of_two_setup_links_one_works(nodes):
    assert sorted(node.setup.status_code for node in nodes) == [204, 410]


def test_guesses_are_counted_across_nodes_even_at_once(nodes):
    body = {"email": nodes[0].person().email, "password": "wrong"}

    def guess(node):
        return node.anonymous().post("/api/session", json=body).status_code

    with ThreadPoolExecutor(2 * GUESSES) as pool:
        assert sorted(pool.map(guess, nodes * GUESSES)) == [401] * GUESSES + [429] * GUESSES


def test_signing_out_holds_on_the_other_node(nodes):
    person = nodes[0].person()
    there = person.at(nodes[1])
    there.ok("GET", "/api/me")
    person.ok("DELETE", "/api/session")
    assert there.get("/api/me").status_code == 401


def test_a_node_needs_the_same_key(nodes, tmp_path):
    first = nodes[0]
    assert "not the key" in refused(first.env, key="another key, long enough to be one")
    assert "does not exist" in refused(first.env, data=str(tmp_path))
    assert not (tmp_path / "key").exists()
    with first.node(data=tmp_path, key=(first.data / "key").read_text().strip()) as third:
        assert first.person().at(third).get("/api/me").is_success


def test_health_follows_the_database(nodes, postgres):
    browser, name = nodes[0].anonymous(), nodes[0].database.rpartition("/")[2]
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        try:
            end = "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE datname = %s"
            admin.execute(end, [name])
            assert browser.get("/healthz").status_code == 503
        finally:
            admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    wait_until(lambda: all(node.anonymous().get("/healthz").is_success for node in nodes))


def test_the_bus_keeps_order_carries_any_size_and_reconnects(postgres, tmp_path):
    database = Database(Options(data=tmp_path, database=postgres.new_database()))
    sent = ["same", "same", "\N{SNOWMAN}\0" * 9000, "", "last"]

    async def talk():
        here, there = Bus(), Bus()
        async with here.joined(database), there.joined(database), asyncio.timeout(120):
            with here.subscribe("news") as near, there.subscribe("news") as far:
                for payload in sent:
                    await here.publish("other", "unheard")
                    await here.publish("news", payload)
                assert [await far.get() for _ in sent] == [await near.get() for _ in sent] == sent
            # The driver fails differently once it has read some of the database's farewell.
            for turns in range(3):
                with psycopg.connect(database.dsn) as admin:
                    end = "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity"
                    admin.execute(f"{end} WHERE {OTHERS}")
                for _ in range(turns):
                    await asyncio.sleep(0)
                with there.subscribe(f"again {turns}") as far:
                    while far.empty():
                        await here.publish(f"again {turns}")
                        await there.publish("other")
                        await asyncio.sleep(0.05)

    asyncio.run(talk())
