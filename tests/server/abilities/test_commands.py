import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.abilities import STUBBORN, HostedAgent, commands_of
from support.hosted import HostedChat
from support.processes import alive
from support.project import wait_until
from support.scripted_model import call

from handrail.server.abilities.workspace.jail import Jail


def test_a_command_sees_nothing_of_the_server(agent, equipped, model):
    agent.use(call("write_file", path="theirs.txt", content="x"), by=agent.org.owner)
    hidden = [equipped.data, agent.folders[0], os.path.expanduser("~"), "/etc/passwd", "/run"]
    port = model.url.split(":")[2].split("/")[0]
    places, variables, processes, network, system = agent.use(
        call("run", command="ls -A; " + "; ".join(f"test -e {p} && echo {p}" for p in hidden)),
        call("run", command="cat /proc/[0-9]*/environ | tr '\\0' '\\n'"),
        call("run", command="cat /proc/[0-9]*/comm; id -u"),
        call("run", command=f"echo >/dev/tcp/127.0.0.1/{port}; tail -n +3 /proc/net/dev"),
        call("run", command="for p in / /usr /etc /dev; do test -w $p && echo $p; done; true"),
    )
    assert places == "(no output)\n[exit 1]"
    assert "HOME=/tmp" in variables and "HANDRAIL" not in variables
    assert processes.split()[:2] == ["bwrap", "bash"] and "handrail" not in processes
    assert processes.split("\n")[-2] != "0"
    assert "refused" in network and "lo:" in network and "eth" not in network
    assert system == "(no output)\n[exit 0]"


def test_a_command_cannot_ask_to_leave_the_sandbox(agent):
    assert agent.run("touch x", unsandboxed=True).startswith("Not run")


def test_long_output_is_cut_and_can_be_paged(agent):
    def read_on(request):
        job = request["messages"][-1]["content"].partition("id=")[2].split()[0]
        return call("job", action="read", id=job, start_line=5000)

    cut, middle = agent.use(call("run", command="seq 1000000"), read_on)
    assert len(cut) < 11_000 and cut.endswith("1000000\n[exit 0]")
    assert middle.startswith("5000|5000")


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("python3 -c 'bytearray(200 * 2**20)'", "MemoryError"),
        (
            "for n in 1 2 3; do python3 -c 'import time; x = b\"x\" * 60_000_000; time.sleep(999)' "
            "& done; wait",
            "killed: it used over 128 MiB of memory",
        ),
        ("head -c 9M /dev/zero >big", "File size limit exceeded"),
        ("for n in 1 2; do head -c 5M /dev/zero >$n; done; sleep 999", "holds over 8 MiB"),
        (
            'for n in 3 4; do eval "exec $n>f"; rm f; head -c 5M /dev/zero >&$n; done; sleep 999',
            "holds over 8 MiB",
        ),
        ("for n in {1..9}; do head -c 4M /dev/zero >/tmp/$n; done", "No space left"),
        ("sh -c 'for n in $(seq 300); do sleep 999 & done'", "Cannot fork"),
        ("ipcmk --shmem 1M", "not permitted"),
    ],
    ids=["memory", "memory in all", "a file", "files in all", "deleted", "tmp", "processes", "shm"],
)
def test_what_a_command_takes_is_bounded(agent, command, told):
    assert told in agent.run(command)


def test_the_writes_and_commands_of_one_reply_count_together(agent):
    agent.run("head -c 5M /dev/zero >old")
    writes = [call("write_file", path=f"{n}.txt", content="a line\n" * 1000) for n in range(4)]
    fill = call("run", command="head -c $((3 * 2**20 - 22000)) /dev/zero >more")
    told = agent.use([writes[0], fill, *writes[1:]])
    assert [said.startswith("Created") for said in told] == [True, False, True, False, False]
    assert "holds over 8 MiB" in told[-1]


def test_a_full_workspace_can_only_shrink(agent):
    agent.run("for n in 1 2; do head -c 5M /dev/zero >$n; done")
    written, echoed, _, again = agent.use(
        call("write_file", path="a.txt", content="a"),
        call("run", command="echo more >>1"),
        call("run", command="sleep 0.5; rm 2"),
        call("write_file", path="a.txt", content="a"),
    )
    assert "Nothing was written" in written and "Delete some files" in echoed
    assert again.startswith("Created")
    assert (agent.folders[0] / "1").stat().st_size == 5 * 2**20


def begin_stubborn(agent, **more):
    chat = HostedChat(agent.org, agent.id)
    agent.model.play(call("run", command=STUBBORN, **more))
    turn, team = chat.send("Go."), agent.org.team
    pids = wait_until(lambda: len(found := commands_of(team, "sleep")) == 2 and found)
    return chat, turn, pids


def test_a_command_ends_if_it_can_no_longer_be_watched(agent):
    chat, turn, pids = begin_stubborn(agent)
    agent.folders[0].rmdir()
    chat.result(turn)
    assert "could not be measured" in agent.model.results[0]
    wait_until(lambda: not alive(pids))


def test_commands_end_with_the_reply_and_with_stop(agent, equipped):
    pids = []

    def note_them(_):
        pids.extend(wait_until(lambda: len(found := commands_of(equipped, "sleep")) == 2 and found))
        return "Done."

    agent.use(call("run", command=STUBBORN, background=True), note_them)
    wait_until(lambda: not alive(pids))
    chat, turn, pids = begin_stubborn(agent)
    chat.stop()
    assert chat.result(turn)["status"] == "cancelled"
    wait_until(lambda: not alive(pids))


def test_commands_end_at_the_time_limit(hasty_team, model):
    agent = HostedAgent(hasty_team.organization(), model)
    assert "killed: it ran for over 0.5 s" in agent.run(STUBBORN, timeout=999)


def test_the_servers_folders_are_hidden_where_they_lie_among_the_programs(tmp_path):
    data = Path("/usr/share/doc")
    jail = Jail([str(data / "bash"), str(data)]).around_ripgrep(str(tmp_path))
    listed = subprocess.check_output([*jail, "/bin/ls", "-A", data])
    assert (data / "bash").is_dir() and listed == b""


def test_without_a_sandbox_there_is_no_run_and_admins_see_why(start_team, model):
    bwrap = shutil.which("bwrap")
    broken = [bwrap, "--dev-bind", "/", "/", "--ro-bind", "/bin/false", bwrap, "--die-with-parent"]
    with start_team(wrapper=broken) as team:
        agent = HostedAgent(org := team.organization(), model)
        ran, _, found = agent.use(
            call("run", command="true"),
            call("write_file", path="a.txt", content="text"),
            call("search_files", pattern="text"),
        )
        assert "no such tool" in ran and found == "a.txt:1|text"
        assert {"run", "job"}.isdisjoint(agent.offered)
        seen = org.admin.ok("GET", f"{agent.api}/abilities")
        assert not seen["can_run"] and "a test command failed" in seen["run_problem"]
        assert org.member.ok("GET", f"{agent.api}/abilities")["run_problem"] == ""
