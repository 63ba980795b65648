"""Under bubblewrap a command cannot make a protected name, and makes all others as usual."""

import json
import os
import random
import subprocess
import sys

import pytest

from handrail.host.sandbox import looks_blocked
from handrail.policy.power import POWER_NAMES, grants_power

# Takes calls as JSON, and prints how each ended and what the tree then held.
PERFORM = """
import ctypes, json, os, sys
libc = ctypes.CDLL(None, use_errno=True)
def exchange(a, b):
    if libc.syscall({"x86_64": 316}.get(os.uname().machine, 276), -100, a.encode(), -100,
                    b.encode(), 2):
        raise OSError(ctypes.get_errno(), "")
def write(path, flags):
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | flags, 0o666)
    os.write(descriptor, path.encode())
    os.close(descriptor)
def tree():
    paths = [os.path.join(top, n)[2:] for top, ds, fs in os.walk(".") for n in ds + fs]
    return {path: (s.st_mode, s.st_size * (not os.path.isdir(path)))
            for path in paths for s in [os.lstat(path)]}
steps = []
for name, *arguments in json.loads(sys.argv[1]):
    try:
        (globals().get(name) or getattr(os, name))(*arguments)
        steps.append((0, tree()))
    except OSError as error:
        steps.append((error.errno, tree()))
print(json.dumps(steps))
"""


def calls(seed, names, count=300):
    pick = random.Random(seed)

    def path():
        return "/".join(pick.choices(names, k=pick.choice([1, 1, 2, 2, 3])))

    flags = [0, os.O_EXCL, os.O_TRUNC, os.O_APPEND, os.O_NOFOLLOW]
    kinds = [
        *[lambda: ("mkdir", path() + pick.choice(["", "/"]))] * 3,
        lambda: ("write", path(), pick.choice(flags)),
        lambda: (pick.choice(["symlink", "link", "rename", "rename", "exchange"]), path(), path()),
        lambda: (pick.choice(["unlink", "rmdir"]), path()),
        lambda: ("umask", pick.choice([0, 0o22, 0o77])),
    ]
    return json.dumps([pick.choice(kinds)() for _ in range(count)])


@pytest.mark.parametrize("seed", range(6))
def test_ordinary_calls_end_as_they_do_outside(clerked, seed):
    script = calls(seed, ["a", "b", "c", "d", "é", "."])
    (outside := clerked.base / "outside").mkdir()
    usual = subprocess.check_output([sys.executable, "-c", PERFORM, script], cwd=outside)
    assert json.loads(clerked.python(PERFORM, script).output) == json.loads(usual)


@pytest.mark.parametrize("seed", range(6))
def test_no_run_of_calls_makes_a_protected_name_even_for_a_moment(clerked, seed):
    names = ["a", "b", "node_modules", "node_modules", ".github", "workflows", ".Git", ".envrc"]
    steps = json.loads(clerked.python(PERFORM, calls(seed, names)).output)
    made = {path for _, tree in steps for path in tree}
    own = {path.partition("node_modules/")[0] for path in made}
    assert len(made) > 10
    assert not [path for path in own if grants_power(path) or ".Git" in path]


def test_every_usual_name_is_refused_while_the_command_still_runs(clerked):
    names = [f"{folder}{name}" for name in (*POWER_NAMES, ".git") for folder in ("", "a/B/")]
    names += ["x.code-workspace", ".VSCode", ".Git"]
    attempts = 'mkdir -p "$(dirname $n)"; echo planted >$n; mkdir $n'
    command = f"for n in {' '.join(names)}; do {attempts}; done 2>/dev/null; echo tried; cat"
    with clerked.started(command) as job:
        assert job.process.stdout.readline() == "tried\n"
        assert not [name for name in names if os.path.lexists(clerked.work / name)]
    assert job.notices == [] and (clerked.work / "a/B/.github").is_dir()


@pytest.mark.parametrize(
    "command",
    [
        "echo x >.envrc", "mkfifo .envrc", "ln -s a .envrc", "touch a; ln a .envrc",
        "touch a; mv a .envrc", "ln -s .envrc a; echo x >a", "ln -s . a; echo x >a/.envrc",
        "echo x >/proc/self/cwd/.envrc", "exec 3<.; echo x >/dev/fd/3/.envrc",
        "echo x >$TMPDIR/a; mv $TMPDIR/a .envrc", "mkdir -p a/workflows; mv a .github",
        "mkdir -p a/workflows; ln -s a .github", "mkdir a; ln -s a b; mv -T b .github",
        "mkdir -p node_modules/a/b/.envrc; mv node_modules/a .", "git init -q",
        "mkdir -p node_modules/.envrc; mv node_modules a",
    ],
)  # fmt: skip
def test_a_refusal_looks_like_the_sandboxs(clerked, command):
    job = clerked.run(command)
    assert looks_blocked(job.output, job.code), job.output
    own = [path for path in clerked.tree() if not path.startswith("node_modules")]
    assert not {".envrc", ".github", ".git"} & {os.path.basename(path) for path in own}


def test_a_path_that_changes_while_it_is_judged_gains_nothing(clerked):
    code = """
import ctypes, mmap, os
libc, shared = ctypes.CDLL(None), mmap.mmap(-1, 16)
path = ctypes.byref(ctypes.c_char.from_buffer(shared))
os.mkfifo("a-pipe")  # which the clerk leaves to the kernel
if not (child := os.fork()):
    while True:
        shared[:6] = b"a-pipe"
        shared[:6] = b".envrc"
for _ in range(3000):
    libc.close(libc.open(path, os.O_RDWR | os.O_CREAT, 0o644))
os.kill(child, 9)
"""
    assert clerked.python(code).code == 0
    assert ".envrc" not in clerked.tree()


def test_a_protected_link_and_where_it_leads_stay_as_they_are(clerked):
    clerked.put("env.sh")
    clerked.put(".git/config", "[core]\n\thooksPath = tools/hooks\n")
    (clerked.work / "a").mkdir()
    links = {"a/.envrc": "../step", "step": "env.sh", ".mcp.json": "missing"}
    for link, target in links.items():
        (clerked.work / link).symlink_to(target)
    tree = clerked.tree()
    for command in (
        "rm a/.envrc", "mv a b", "ln -sf env.sh a/.envrc", "rm step", "echo x >missing",
        "echo x >.mcp.json", "ln -s a tools", "mkdir tools tools/hooks || ! rmdir tools",
    ):  # fmt: skip
        job = clerked.run(command)
        assert looks_blocked(job.output, job.code), (command, job.output)
    assert clerked.output("mkdir b; touch b/c; rm -r b") == ""
    assert clerked.tree() == tree
    assert {link: os.readlink(clerked.work / link) for link in links} == links


def test_no_link_leads_round_a_protected_name(clerked):
    workflow, script = clerked.put("meta/workflows/ci.yml"), clerked.put("env.sh")
    (clerked.work / "sub").mkdir()
    (clerked.work / ".github").symlink_to("meta")
    (clerked.work / ".envrc").symlink_to("sub/../env.sh")
    assert clerked.run("echo x >.github/workflows/ci.yml || mkdir .github/actions").code
    assert clerked.run("mkdir -p x/y; echo x >x/env.sh; rmdir sub; ln -s x/y sub").code
    assert workflow.read_text() == script.read_text() == "original\n"


def test_the_name_of_the_tasks_own_folder_counts(clerked):
    clerked.folders = [clerked.put(".github/a").parent, clerked.put(".vscode/tasks.json").parent]
    clerked.output("touch b")
    for command in ("mkdir workflows", "touch ../.vscode/a", "echo x >../.vscode/tasks.json"):
        assert "Read-only" in clerked.run(command).output


def test_a_missing_credential_folder_cannot_be_made_in_a_home(clerked):
    clerked.folders = [clerked.home]
    assert clerked.run("mkdir notes && mkdir .ssh").code
    assert {"notes", ".ssh"} & {*os.listdir(clerked.home)} == {"notes"}


def test_a_socket_keeps_no_protected_name(clerked):
    clerked.python("import socket; socket.socket(socket.AF_UNIX).bind('.handrailignore')")
    assert clerked.tree() == []


def test_an_open_that_fails_makes_and_empties_nothing(clerked):
    old = clerked.put("old")
    code = """
import os, resource
resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
for name in ("old", "new"):
    try: open(name, "w")
    except OSError as error: print(error.strerror)
"""
    assert clerked.python(code).output == "Too many open files\n" * 2
    assert (clerked.tree(), old.read_text()) == (["old"], "original\n")


def test_a_file_never_lands_in_another_folder(clerked):
    clerked.run('mkdir a b "a (deleted)"; cd b; touch //proc/self/cwd/x; cd ../a; rmdir $PWD; >x')
    assert not {"x", "a (deleted)/x"} & {*clerked.tree()}


def test_such_names_can_be_made_where_nothing_obeys_them(clerked):
    clerked.put(".vscode/settings.json")
    folders = "node_modules/a $TMPDIR $XDG_CACHE_HOME /dev/shm"
    clerked.output(f"set -e; for f in {folders}; do mkdir -p $f/.git; touch $f/.envrc; done")
    clerked.output("mv node_modules/a node_modules/b && mkdir -p .vscode a/docs && mv a .github")
    clerked.output("touch a && mv a .config")


def test_what_the_user_makes_meanwhile_is_left_alone(clerked):
    with clerked.started("echo started; cat") as job:
        assert job.process.stdout.readline() == "started\n"
        clerked.put(".vscode/settings.json")
    assert (clerked.tree(), job.notices) == ([".vscode", ".vscode/settings.json"], [])


def test_less_usual_ways_to_make_a_file_work(clerked):
    code = """
import fcntl, multiprocessing, os, socket, subprocess, threading
folder = os.open(".", os.O_RDONLY)
unnamed = os.open(".", os.O_TMPFILE | os.O_WRONLY)
os.link(f"/proc/self/fd/{unnamed}", "named", dst_dir_fd=folder)
os.write(os.open(b"caf\\xe9", os.O_CREAT | os.O_WRONLY, 0o444, dir_fd=folder), b"x")
assert not os.get_inheritable(os.open("own", os.O_CREAT))
multiprocessing.Lock()
def come_and_go():
    for _ in range(300):
        os.close(os.open("lock", os.O_CREAT))
        try: os.unlink("lock")
        except FileNotFoundError: pass
for thread in [threading.Thread(target=come_and_go) for _ in range(3)]:
    thread.start()
"""
    assert clerked.python(code).output == ""
    assert sorted(os.listdir(os.fsencode(clerked.work))) == [b"caf\xe9", b"named", b"own"]
    streams = "echo a >/dev/stdout; echo b >/dev/fd/1; mkfifo p; cat p & echo c >p; wait"
    assert clerked.output(streams) == "a\nb\nc\n"
    assert clerked.output("for n in $(seq 50); do cp /bin/true $n; ./$n; done") == ""


def test_the_clerk_outlasts_the_command_and_its_signals(clerked):
    later = "(trap '' TERM; echo ready >p; read line <&3; touch later) &"
    command = f"exec 3<&0; mkfifo p; {later} read line <p; kill -9 $PPID; kill 0"
    with clerked.started(command) as job:
        assert job.process.wait() == 128 + 15
    assert "later" in clerked.tree()
