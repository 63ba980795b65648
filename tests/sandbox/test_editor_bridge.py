"""A sandboxed command can neither read a window's token nor reach its port."""

import sys
from contextlib import closing

import pytest
from support.editor_bridge import StandIn
from support.web import free_port

from handrail.bridge import registry_folder
from handrail.host.sandbox import Sandbox
from handrail.host.sandbox.seatbelt import Seatbelt
from handrail.protocol.errors import HandrailError

REACH = "import socket, sys; socket.create_connection(('127.0.0.1', int(sys.argv[1]))).send(b'x')"


def test_not_even_with_a_port_of_its_own(box):
    with closing(StandIn(box.env)) as window:
        for port in (None, free_port()):
            read = box.run(f"cat {window.file}", port)
            assert read.code and window.token not in read.output
            assert box.run([sys.executable, "-c", REACH, str(window.server_port)], port).code
        with pytest.raises(HandrailError, match="the editor bridge's"):
            box.run("true", window.server_port)


def test_not_from_a_job_that_began_before_the_bridge(box):
    with box.started('echo began; read file; cat "$file"') as job:
        assert job.process.stdout.readline() == "began\n"
        with closing(StandIn(box.env)) as window:
            job.process.stdin.write(f"{window.file}\n")
    assert job.code and window.token not in job.output


def test_not_in_a_workspace_that_is_the_home(box):
    box.folders = [box.home]
    with closing(StandIn(box.env)) as window:
        assert window.token not in box.run(f"cat {window.file}").output
        assert box.run(f"touch {window.file.parent}/planted.json").code


def test_not_by_the_seatbelt_profile(make_box):
    mechanism = Seatbelt()
    mac = make_box(Sandbox(mechanism.report, mechanism))
    with closing(StandIn(mac.env)) as window, closing(mac.confine(["serve"], 8123)) as confined:
        with pytest.raises(HandrailError, match="the editor bridge's"):
            mac.confine(["serve"], window.server_port)
        rules = confined.argv[2].splitlines()
    assert f'(deny file-read* file-write* (subpath "{registry_folder(mac.env)}"))' in rules
    assert all('"localhost:8123"' in rule for rule in rules if " tcp " in rule)
