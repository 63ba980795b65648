"""A PostgreSQL of the tests' own, from Debian's package."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg

from support.project import wait_until
from support.web import free_port


def program(name):
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}")) or [shutil.which(name)]
    assert found[-1], f"{name} is missing. Install PostgreSQL, as .ci/run does."
    return str(found[-1])


class Postgres:
    def __init__(self, syncs=False):
        self._syncs = syncs
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="handrail-pg-")), free_port()
        self._as = {"cwd": self.folder, "stdout": subprocess.DEVNULL}
        if os.getuid() == 0:  # it refuses to run as root
            shutil.chown(self.folder, "postgres")
            self._as["user"] = "postgres"
        options = ["--no-sync", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--locale", "C"]
        subprocess.run([program("initdb"), *options, "data"], check=True, **self._as)
        self.start()

    def start(self):
        settings = ["-h", "127.0.0.1", "-k", self.folder, "-N", "200", "-p", str(self.port)]
        settings += ["-c", f"fsync={self._syncs}"]
        self.process = subprocess.Popen(
            [program("postgres"), "-D", "data", *settings], stderr=subprocess.DEVNULL, **self._as
        )
        ready = [program("pg_isready"), "-q", "-d", self.url("postgres")]
        wait_until(lambda: subprocess.run(ready).returncode == 0)

    def url(self, name):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def by_socket(self, url):
        """The same database, for a process that has a network of its own."""
        return (
            f"postgresql://postgres@/{url.rpartition('/')[2]}?host={self.folder}&port={self.port}"
        )

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)
