import asyncio
import functools
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest

from handrail.host.sandbox import Confinement, Sandbox, detect
from handrail.policy.exclusions import Exclusions
from handrail.policy.power import POWER_NAMES, grants_power

# The older kernels are this one, with only the Landlock features that they have.
WITH_NAMESPACES = ("bubblewrap", "bubblewrap-without-landlock")
WITHOUT_NAMESPACES = ("landlock", "landlock-4")


def lacking(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@functools.cache
def sandbox_for(kind):
    name, _, older = kind.partition("-")
    sandbox = asyncio.run(detect(os.environ, name))
    if sandbox.report.mechanism != name:
        lacking(sandbox.report.not_enforced[-1])
    if not older:
        return sandbox
    from handrail.host.sandbox import bubblewrap, landlock

    if name == "bubblewrap":
        mechanism = bubblewrap.Bubblewrap(os.environ, landlock_abi=0)
    else:
        mechanism = landlock.Landlock(min(int(older), landlock.kernel_abi()))
    return Sandbox(mechanism.report, mechanism)


class Box:
    """A workspace, a home and a state folder side by side, and commands confined to the first."""

    def __init__(self, base, sandbox):
        self.base, self.sandbox = base, sandbox
        self.work, self.home, self.state = base / "work", base / "home", base / "state"
        for folder in (self.work, self.home, self.state):
            folder.mkdir()
        self.folders = [self.work]
        self.exclusions = Exclusions()
        path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        self.env = {"PATH": path, "HOME": str(self.home)}
        if "PYTHONPATH" in os.environ:
            self.env["PYTHONPATH"] = os.environ["PYTHONPATH"]

    def put(self, path, text="original\n"):
        path = self.work / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def tree(self):
        return sorted(str(path.relative_to(self.work)) for path in self.work.rglob("*"))

    def needs(self, *programs):
        for program in programs:
            if not shutil.which(program, path=self.env["PATH"]):
                lacking(f"{program} is not installed")

    def confinement(self):
        folders, cache = list(map(str, self.folders)), str(self.state / "cache")
        excluded = self.exclusions.matches
        return Confinement(folders, grants_power, POWER_NAMES, excluded, [str(self.state)], cache)

    def confine(self, argv, port=None):
        cwd = str(self.folders[0])
        return asyncio.run(self.sandbox.confine(argv, cwd, self.env, self.confinement(), port))

    @contextmanager
    def started(self, command, port=None):
        """A running command. It can wait for the test by reading its input."""
        argv = ["/bin/sh", "-c", command] if isinstance(command, str) else command
        confined = self.confine(argv, port)
        with subprocess.Popen(
            confined.argv,
            cwd=self.folders[0],
            env=confined.env,
            pass_fds=confined.pass_fds,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            text=True,
        ) as process:
            job = SimpleNamespace(process=process)
            try:
                yield job
                process.stdin.close()
                job.output, job.code = process.stdout.read(), process.wait()
            except BaseException:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise
            finally:
                job.notices = confined.close()

    def run(self, command, port=None):
        with self.started(command, port) as job:
            return job

    def python(self, code, *arguments):
        return self.run([sys.executable, "-c", code, *map(str, arguments)])

    def output(self, command):
        job = self.run(command)
        assert job.code == 0, job.output
        return job.output


def _box_fixture(name, kinds):
    @pytest.fixture(name=name, params=kinds)
    def fixture(request, tmp_path):
        if sys.platform != "linux":
            pytest.skip("these mechanisms are Linux's")
        return Box(tmp_path.resolve(), sandbox_for(request.param))

    return fixture


box = _box_fixture("box", WITH_NAMESPACES + WITHOUT_NAMESPACES)
full = _box_fixture("full", WITH_NAMESPACES)
partial = _box_fixture("partial", WITHOUT_NAMESPACES)
clerked = _box_fixture("clerked", ("bubblewrap",))
tidied = _box_fixture("tidied", ("bubblewrap-without-landlock", "landlock"))
native = _box_fixture("native", ("bubblewrap", "landlock"))


@pytest.fixture
def make_box(tmp_path):
    return lambda sandbox: Box(tmp_path.resolve(), sandbox)


@pytest.fixture(name="lacking")
def lacking_fixture():
    return lacking
