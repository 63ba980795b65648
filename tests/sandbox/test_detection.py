import asyncio
import os
import subprocess
import sys

import pytest

from handrail.host.sandbox import detect, detection, looks_blocked
from handrail.protocol.errors import HandrailError


@pytest.fixture
def afresh(monkeypatch):
    monkeypatch.setattr(detection, "_detected", {})
    return lambda wanted=None, env=os.environ: asyncio.run(detect(env, wanted))


def test_the_report_names_the_mechanism_and_its_gaps(native):
    report = native.sandbox.report
    is_partial = report.mechanism == "landlock"
    assert report.strength == ("partial" if is_partial else "full")
    assert any(gap.startswith(".git") for gap in report.not_enforced) == is_partial
    assert asyncio.run(detect({}, report.mechanism)) is native.sandbox


@pytest.mark.parametrize("native", ["landlock"], indirect=True)
@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo 'bwrap: No permissions to make a namespace' >&2; exit 1", "No permissions"),
        ("exit 0", "not confined"),
        ('while [ "$1" != /bin/sh ]; do shift; done; exec "$@"', "not confined"),
    ],
)
def test_a_bubblewrap_that_does_not_work_gives_way(native, afresh, monkeypatch, script, reason):
    from handrail.host.sandbox import bubblewrap

    native.put("bwrap", f"#!/bin/sh\n{script}\n").chmod(0o755)
    monkeypatch.setattr(bubblewrap, "_SYSTEM_FOLDERS", [str(native.work)])
    report = afresh().report
    assert report.mechanism == "landlock" and reason in report.not_enforced[-1]
    assert afresh("bubblewrap").report.strength == "none"


def test_where_the_clerk_cannot_work_containment_is_partial(clerked, afresh, monkeypatch):
    from handrail.host.sandbox import seccomp

    monkeypatch.setattr(seccomp, "clerk_filter", lambda _: b"")  # which the kernel refuses
    clerked.sandbox = afresh()
    report = clerked.sandbox.report
    assert (report.mechanism, report.strength) == ("bubblewrap", "partial")
    assert "can be made" in report.not_enforced[0] and "Invalid" in report.not_enforced[-1]
    assert "moved to" in clerked.run("touch .envrc").notices[0]


@pytest.mark.parametrize("native", ["bubblewrap"], indirect=True)
def test_bubblewrap_is_not_taken_from_the_path(native, afresh):
    native.put("bwrap", f"#!/bin/sh\n: >{native.work}/ran\n").chmod(0o755)
    assert afresh(env={"PATH": str(native.work)}).report.mechanism == "bubblewrap"
    assert native.tree() == ["bwrap"]


def test_without_a_sandbox_only_secrets_are_withheld(afresh, make_box):
    box = make_box(afresh("none"))
    box.env = {"NPM_TOKEN": "hush", "LANG": "C"}
    confined = box.confine(["make"])
    assert (confined.argv, confined.env, confined.close()) == (["make"], {"LANG": "C"}, [])
    assert box.sandbox.report.strength == "none"


def test_windows_has_none(monkeypatch):
    async def detect_as_windows():
        with monkeypatch.context() as patch:
            patch.setattr(detection, "_detected", {})
            patch.setattr(sys, "platform", "win32")
            return [(await detect({}, wanted)).report.strength for wanted in (None, "bubblewrap")]

    assert asyncio.run(detect_as_windows()) == ["none", "none"]


def test_an_unknown_setting_is_refused(afresh):
    with pytest.raises(HandrailError, match="bubblewrap, landlock, seatbelt, none"):
        afresh("jail")


def test_importing_loads_no_mechanism():
    code = "import sys, handrail.host.sandbox; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"ctypes", "landlockpy", "handrail.host.sandbox.bubblewrap"} & set(loaded)


@pytest.mark.parametrize(
    ("output", "code", "blocked"),
    [
        ("OSError: [Errno 30] Read-only file system: '/opt/x'", 1, True),
        ("npm error code EAI_AGAIN", 1, True),
        ("curl: (6) Could not resolve host: example.test", 6, True),
        ("bwrap: Can't find source path", 1, True),
        ("", 159, True),
        ("warning: Permission denied", 0, False),
        ("Permission denied", None, False),
        ("AssertionError: 1 != 2", 1, False),
        ("FAILED test_eperm_handling", 1, False),
    ],
)
def test_looks_blocked(output, code, blocked):
    assert looks_blocked(output, code) is blocked
