"""Signs a project's user in to a team server."""

import re
import subprocess

from support.project import HANDRAIL


def sign_in(project, team, person):
    done = project.cli("login", team.url, "--key-stdin", stdin=person.key)
    assert done.returncode == 0, done.stderr


def begin_login(project, *arguments):
    """`handrail login`, waiting, and the code that it shows."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [HANDRAIL, "login", *arguments]
    process = subprocess.Popen(command, cwd=project.root, env=project.env, text=True, **pipes)
    for line in process.stdout:
        if found := re.search(r"the code (\w{4}-\w{4})", line):
            return process, found[1]
    raise AssertionError(process.communicate())


def decide(person, code, approve=True):
    person.ok("POST", "/api/device/decision", {"user_code": code, "approve": approve})
