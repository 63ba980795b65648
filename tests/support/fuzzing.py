"""Sends a server generated and awkward input, and fails on any 5xx or traceback.

Input names addresses that the server would dial. So the server, its stand-ins and the generator run
together in a network namespace that has nothing but its own loopback.
"""

import itertools
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import psutil

from support.api_calls import operations
from support.belongings import Belongings, stand_ins
from support.mailbox import Mailbox
from support.stripe_mock import Stripe
from support.team import Team

# What a generator seldom finds: each breaks some database, encoder or parser.
AWKWARD = ["a\0", "\ud800", 2**63]
MORE_AWKWARD = [
    *("", " ", "%_\\'{0}", "\N{PILE OF POO}" * 90, "x" * 5000, "../..", "a\r\nb", "\u2028", "\x85"),
    *("http://[", "http://a:b", "http://xn--/", "http://a..b/", f"http://{'a' * 70}.test/"),
    *(
        None,
        -1,
        2**31,
        10**400,
        1e308,
        float("nan"),
        [],
        {},
        [None],
        {"a\0": "a\0"},
        {"a": "\ud800"},
    ),
]


def fuzz(folder, postgres, depth):
    """`postgres` is None for SQLite. `depth` is "quick" or "long"."""
    database = postgres.by_socket(postgres.new_database()) if postgres else ""
    # Without /run, names are not looked up through a daemon outside.
    alone = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/run", "--unshare-net", "--unshare-pid"]
    command = [*alone, "--proc", "/proc", "--die-with-parent", sys.executable, "-m", __name__]
    env = {"PATH": os.environ["PATH"], "PYTHONPATH": str(Path(__file__).parents[1])}
    assert subprocess.run([*command, database, depth], cwd=folder, env=env).returncode == 0


class Target:
    """Gives each operation real things to work on, and new ones when it has used them up."""

    def __init__(self, team, places):
        self.team, self._places = team, places
        self.operations = {
            str(o): o for o in operations(team.anonymous().ok("GET", "/openapi.json"))
        }
        self._label = None

    def things_for(self, label):
        if label != self._label:
            self._label, self._own = label, Belongings(self.team, self._places)
            with self.team.engine.begin() as db:
                db.exec_driver_sql("DELETE FROM attempts")
        return self._own

    def note(self, label, status):
        if status == 429 or (status < 300 and label.startswith("DELETE")):
            self._label = None


def try_awkward_values(target, awkward):
    failures = []
    for label, operation in target.operations.items():
        slots = {*operation.inputs, *operation.filled(target.things_for(label))} - {("path", "org")}
        for slot, value in itertools.product(sorted(slots), awkward):
            own = target.things_for(label)
            values = operation.filled(own)
            for changed in _changes(slot[0], values.get(slot), value):
                status, _ = operation.send(own.holder, values | {slot: changed})
                target.note(label, status)
                if status >= 500:
                    failures.append(f"{label}: {status} for {slot} = {changed!a:.100}")
    return failures


def _changes(place, valid, value):
    """The value in the place of the valid one, and in the place of each part of that."""
    if place != "body":
        text = str(value).encode(errors="replace").decode()
        yield text if place in ("query", "form") else quote(text, safe="") or "%20"
        return
    yield value
    if isinstance(valid, dict):
        for name, part in valid.items():
            yield from (valid | {name: changed} for changed in _changes(place, part, value))
    elif isinstance(valid, list) and valid:
        yield from ([changed] for changed in _changes(place, valid[0], value))


def run_schemathesis(target, options):
    import schemathesis
    from schemathesis.cli import schemathesis as command

    turns, served = itertools.count(), set()

    @schemathesis.hook
    def before_call(context, case, kwargs):
        label = case.operation.label
        own = target.things_for(label)
        case.headers = {**(case.headers or {}), "X-CSRF-Token": own.holder.headers["X-CSRF-Token"]}
        case.cookies = dict(own.holder.cookies)
        operation, turn = target.operations[label], next(turns)
        parts = {"path": case.path_parameters, "query": case.query, "header": case.headers}
        for (place, name), value in operation.filled(own).items():
            # Made-up ids end at a 404, so most requests get real ones.
            is_id = (place, name) in operation.references
            part = parts.get(place, case.body)
            if is_id and (turn % 5 or name == "org") and hasattr(part, "keys") and name in part:
                part[name] = value

    @schemathesis.hook
    def after_call(context, case, response):
        target.note(case.operation.label, response.status_code)
        if response.status_code < 300:
            served.add(case.operation.label)

    # A stream has no end to wait for. The awkward values reach those routes.
    fixed = "--checks not_a_server_error --seed 1 --generation-database none --no-shrink"
    fixed += " --suppress-health-check all --warnings off --exclude-path-regex /(events|stream)$"
    try:
        command(["run", f"{target.team.url}/openapi.json", *fixed.split(), *options.split()])
    except SystemExit as end:
        print(f"{len(served)} of {len(target.operations)} operations answered with success")
        assert len(served) > len(target.operations) / 2, "Most requests never got past the door."
        return ["Schemathesis failed: see its output."] if end.code else []


def main(database, depth):
    assert [name for name, link in psutil.net_if_stats().items() if link.isup] == ["lo"]
    is_long = depth == "long"
    with stand_ins() as places, Mailbox() as mailbox:
        options = {"smtp_url": mailbox.url, "sign_up": "open", **Stripe().options}
        with Team(Path.cwd(), database or None, **options) as team:
            target = Target(team, places)
            failures = try_awkward_values(target, AWKWARD + MORE_AWKWARD * is_long)
            effort = "--phases coverage,fuzzing -n 25" if is_long else "--phases fuzzing -n 3"
            failures += run_schemathesis(target, effort)
    assert not failures and "Traceback" not in team.log, "\n".join([team.log, *failures])


if __name__ == "__main__":
    main(*sys.argv[1:])
