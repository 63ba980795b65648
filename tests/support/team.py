"""A real `handrail server`, and people to call it.

People are written straight into its database, since hashing a password takes a quarter second.
"""

import os
import re
import secrets
import subprocess
from contextlib import contextmanager
from functools import cached_property

import httpx

from support.project import HANDRAIL, wait_until

PASSWORD = "correct horse battery"


class Person(httpx.Client):
    """A browser that is signed in, or with `person.by_key()` a program with an API key."""

    id = email = None

    def __init__(self, url, **options):
        super().__init__(base_url=url, verify=False, trust_env=False, timeout=60, **options)

    def ok(self, method, path, body=None, **options):
        """The JSON of a reply that must be a success."""
        reply = self.request(method, path, json=body, **options)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    @cached_property
    def key(self):
        return self.ok("POST", "/api/me/keys", {"name": "tests"})["key"]

    def by_key(self):
        return Person(self.base_url, headers={"Authorization": f"Bearer {self.key}"})

    def at(self, node):
        return Person(node.url, headers=self.headers, cookies=dict(self.cookies))


class Org:
    def __init__(self, team, name):
        from handrail.server.accounts.tables import Organization

        self.team, self.name, self.id = team, name, secrets.token_hex(10)
        self.api = f"/api/orgs/{self.id}"
        team.add(Organization(id=self.id, name=name))
        self.owner = self.join("owner")

    admin = cached_property(lambda self: self.join("admin"))
    member = cached_property(lambda self: self.join("member"))

    def join(self, role, person=None):
        from handrail.server.accounts.tables import Membership

        person = person or self.team.person(role)
        self.team.add(Membership(org_id=self.id, user_id=person.id, role=role))
        return person


class Team:
    """One node. `options` are HANDRAIL_SERVER_* variables, in lower case and without the prefix.

    It may dial 127.0.0.1, so a mock on 127.0.0.2 stands for a forbidden place.
    """

    def __init__(self, folder, database=None, wait=True, env=None, wrapper=(), **options):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.data = folder, folder / "server"
        self.database = database or f"sqlite:///{self.data}/server.db"
        self.options = {"allow_private": "127.0.0.1", "database": database, "port": 0, **options}
        self._env, self._wrapper = env or {}, wrapper
        self._log = folder / f"node-{secrets.token_hex(4)}.log"
        self.start(wait)

    @property
    def env(self):
        given = {
            f"HANDRAIL_SERVER_{k.upper()}": str(v) for k, v in self.options.items() if v is not None
        }
        home = {"HOME": str(self.folder), "HANDRAIL_HOME": str(self.folder)}
        return {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", **home, **given, **self._env}

    def start(self, wait=True):
        """After `stop` or `kill` too, on the same port."""
        with self._log.open("w") as log:
            command = [*self._wrapper, HANDRAIL, "server"]
            self.process = subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=log, stderr=log
            )
        if wait:
            self.wait()

    def wait(self):
        wait_until(lambda: "Listening on" in self.log or self.process.poll() is not None, 120)
        assert self.process.poll() is None, self.log
        self.url = re.search(r"Listening on (\S+)", self.log)[1]
        self.options["port"] = self.url.rpartition(":")[2]

    def node(self, **options):
        """Another node on the same Postgres database and data folder. The caller stops it."""
        shared = {"port": 0, "public_url": self.options.get("public_url", self.url)}
        return Team(self.folder, env=self._env, **{**self.options, **shared, **options})

    @property
    def log(self):
        return self._log.read_text()

    @property
    def setup_link(self):
        return re.search(r"\S+/setup#\S+", self.log)[0]

    @cached_property
    def engine(self):
        from sqlalchemy import NullPool, create_engine

        url = self.database.replace("postgresql:", "postgresql+psycopg:")
        patience = {"timeout": 30} if url.startswith("sqlite") else {}
        return create_engine(url, poolclass=NullPool, connect_args=patience)

    @contextmanager
    def db(self):
        """A synchronous ORM session, committed at the end."""
        from sqlalchemy.orm import Session

        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            yield session

    def add(self, *rows):
        with self.db() as db:
            for row in rows:
                db.add(row)
                db.flush()

    def anonymous(self, **options):
        return Person(self.url, **options)

    def person(self, name="person"):
        """Signed in just now, in no organization. The password is `PASSWORD`."""
        from argon2 import PasswordHasher

        from handrail.server.accounts.credentials import SESSION_LIFE, csrf_token
        from handrail.server.accounts.tables import BrowserSession, User
        from handrail.server.database import new_id, now
        from handrail.server.vault import digest

        id, token = new_id(), secrets.token_hex()
        email = f"{name}-{id[:8]}@example.com"
        cheap = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1).hash(PASSWORD)
        self.add(
            User(id=id, email=email, name=name.title(), email_verified=True, password_hash=cheap),
            BrowserSession(user_id=id, digest=digest(token), expires_at=now() + SESSION_LIFE),
        )
        is_https = self.options.get("public_url", "").startswith("https:")
        cookies = {"__Host-handrail" if is_https else "handrail": token}
        person = Person(self.url, cookies=cookies, headers={"X-CSRF-Token": csrf_token(token)})
        person.id, person.email = id, email
        return person

    def organization(self, name="Example"):
        return Org(self, name)

    def age_sign_in(self, person):
        """Makes the sign-in too old for what needs a recent one."""
        from sqlalchemy import update

        from handrail.server.access import RECENT
        from handrail.server.accounts.tables import BrowserSession
        from handrail.server.database import now

        with self.db() as db:
            theirs = update(BrowserSession).filter_by(user_id=person.id)
            db.execute(theirs.values(authenticated_at=now() - 2 * RECENT))

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def refused(env, *arguments, **options):
    """What a server with this environment says as it refuses to start."""
    env = env | {f"HANDRAIL_SERVER_{name.upper()}": value for name, value in options.items()}
    command = [HANDRAIL, "server", "--port", "0", *arguments]
    ended = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 2 and "Traceback" not in ended.stderr, ended.stderr
    return ended.stderr
