import socket
import sys
import tempfile

import pytest

from handrail.host.sandbox import looks_blocked
from handrail.protocol.errors import HandrailError

REACH = """
import ast, socket, sys
family, kind, address = ast.literal_eval(sys.argv[1])
if family == socket.AF_UNIX and kind == socket.SOCK_DGRAM:
    socket.socketpair(family, kind)[0].sendto(b"hello", address)
elif kind == socket.SOCK_DGRAM:
    socket.socket(family, kind).sendto(b"hello", address)
else:
    socket.socket(family, kind).connect(address)
"""
ECHO_SERVER = """
import socket, sys, threading
host, port = sys.argv[1], int(sys.argv[2])
listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else 2)
def serve():
    while True:
        with listener.accept()[0] as client:
            client.sendall(client.makefile("rb").read().upper())
threading.Thread(target=serve, daemon=True).start()
print("listening", flush=True)
sys.stdin.read()
"""
ASK = """
import socket, sys
with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as server:
    server.sendall(b"hello")
    server.shutdown(socket.SHUT_WR)
    print(server.recv(9).decode())
"""


def assert_unreached(box, family, kind, address, port=None):
    with socket.socket(family, kind) as listener:
        listener.bind(address)
        listener.setblocking(False)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        target = repr((int(family), int(kind), listener.getsockname()))
        job = box.run([sys.executable, "-c", REACH, target], port)
        with pytest.raises(BlockingIOError):
            listener.accept() if kind == socket.SOCK_STREAM else listener.recv(9)
    # A datagram to the sandbox's own loopback is simply lost.
    assert looks_blocked(job.output, job.code) or kind == socket.SOCK_DGRAM, job.output


def free_port():
    """Not the one in `support`: this folder is also copied elsewhere and run alone, as nobody."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def echo(port, data):
    with socket.create_connection(("127.0.0.1", port)) as server:
        server.sendall(data)
        server.shutdown(socket.SHUT_WR)
        return server.makefile("rb").read()


def serving(box, port, host="127.0.0.1"):
    return box.started([sys.executable, "-c", ECHO_SERVER, host, str(port)], port)


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
class TestTheMachinesSockets:
    def test_on_the_loopback(self, box, kind):
        assert_unreached(box, socket.AF_INET, kind, ("127.0.0.1", 0))
        assert_unreached(box, socket.AF_INET, kind, ("127.0.0.1", 0), port=free_port())

    def test_abstract(self, box, kind):
        assert_unreached(box, socket.AF_UNIX, kind, "")  # the kernel chooses a name

    def test_in_the_workspace_and_outside_it(self, box, kind):
        with (
            tempfile.TemporaryDirectory(dir="/tmp") as workspace,
            tempfile.TemporaryDirectory(dir="/var/tmp") as outside,
        ):
            box.folders = [workspace]
            assert_unreached(box, socket.AF_UNIX, kind, f"{workspace}/socket")
            assert_unreached(box, socket.AF_UNIX, kind, f"{outside}/socket")


def test_pairs_pipes_and_multiprocessing_work(box):
    code = """
import asyncio, multiprocessing, socket
one, other = socket.socketpair()
one.send(b"x")
asyncio.run(asyncio.sleep(0))
for method in ("fork", "spawn"):
    with multiprocessing.get_context(method).Pool(1) as pool:
        print(pool.map(abs, [-1]), end=" ")
print(other.recv(1))
"""
    assert box.python(code).output == "[1] [1] b'x'\n"


def test_its_own_unix_sockets_work_where_the_kernel_can_tell_them_apart(native):
    from handrail.host.sandbox import landlock

    code = "import multiprocessing as m\nwith m.Manager() as manager: print(manager.list([1]))"
    job = native.python(code)
    if landlock.kernel_abi() >= landlock.UNIX_SOCKETS_ABI:
        assert job.output == "[1]\n"
    else:
        assert looks_blocked(job.output, job.code)


def test_there_is_a_private_loopback_and_no_route_out(full):
    code = """
import socket, sys
listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
socket.create_connection(("localhost", int(sys.argv[1]))).send(b"x")
print(listener.accept()[0].recv(1), open("/proc/net/route").readlines()[1:])
"""
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert full.python(code, taken.getsockname()[1]).output == "b'x' []\n"


def test_a_declared_port_is_reached_from_the_machine_and_freed_afterwards(box):
    port = free_port()
    for _ in range(2):
        with serving(box, port) as job:
            assert job.process.stdout.readline() == "listening\n"
            assert echo(port, b"hello") == b"HELLO"
            assert echo(port, b"a" * 2**22) == b"A" * 2**22
        assert job.code == 0


def test_a_server_on_the_other_loopback_address_is_reached(full):
    if full.python("import socket; socket.socket(socket.AF_INET6).bind(('::1', 0))").code:
        pytest.skip("this kernel has no IPv6")
    port = free_port()
    with serving(full, port, "::1") as job:
        assert job.process.stdout.readline() == "listening\n"
        assert echo(port, b"hello") == b"HELLO"


def test_later_commands_of_the_same_workspace_reach_it(full):
    port = free_port()
    with serving(full, port) as job:
        assert job.process.stdout.readline() == "listening\n"
        assert full.python(ASK, port).output == "HELLO\n"
        full.state = full.base / "state of another workspace"
        assert "Connection refused" in full.python(ASK, port).output


def test_a_connection_before_the_server_listens_is_just_closed(full):
    port = free_port()
    with full.started("echo started; cat", port) as job:
        assert job.process.stdout.readline() == "started\n"
        with socket.create_connection(("127.0.0.1", port)) as early:
            assert early.recv(1) == b""


def test_a_port_that_is_taken_or_impossible_is_refused(full):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for port, reason in ((taken.getsockname()[1], "already in use"), (80, "from 1024")):
            with pytest.raises(HandrailError, match=reason):
                full.confine(["true"], port)


def test_only_the_declared_port_can_be_bound_on_the_machine(partial):
    job = partial.run([sys.executable, "-c", ECHO_SERVER, "127.0.0.1", "0"], free_port())
    assert looks_blocked(job.output, job.code)
