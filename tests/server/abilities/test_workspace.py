import json
import os
import subprocess

import pytest
from support.abilities import HostedAgent
from support.project import wait_until
from support.scripted_model import call

from handrail.host import ripgrep
from handrail.server.abilities.workspace.jail import Jail

SIX = ["read_file", "list_files", "search_files", "edit_file", "write_file", "run"]


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "private-name.txt").write_text("private words\n")
    return tmp_path


def test_the_six_tools_work_on_one_set_of_files(agent):
    told = agent.use(
        call("write_file", path="src/a.py", content="x = 1\n"),
        call("edit_file", path="/workspace/src/a.py", old_text="1", new_text="2"),
        call("run", command="echo 'y = 3' >> a.py; echo z > b.txt; pwd", cwd="src"),
        call("read_file", path="src/a.py"),
        call("list_files"),
        call("search_files", pattern="y ="),
        call("edit_file", path="src/b.txt", old_text="z", new_text="w"),
        call("run", command="ln -s /workspace/src/b.txt link; cat link; exit 3"),
        call("read_file", path="link"),
    )
    assert told[2:6] == [
        "/workspace/src\n[exit 0]",
        "1|x = 2\n2|y = 3",
        "src/a.py\nsrc/b.txt",
        "src/a.py:2|y = 3",
    ]
    assert told[7:] == ["w\n[exit 3]", "1|w"]
    assert [file["path"] for file in agent.result["files"]] == ["src/a.py", "src/b.txt"]
    assert str(agent.org.team.data) not in json.dumps([agent.chat.items(), agent.model.requests])
    assert agent.use(call("read_file", path="src/b.txt")) == ["1|w"]  # in a later chat


def test_the_tools_are_described_as_the_local_ones_are(agent, project, model):
    agent.use()
    project.run()
    hosted, local = (
        {t["function"]["name"]: t for t in request["tools"]} for request in model.requests
    )
    assert [hosted[name] for name in SIX] == [local[name] for name in SIX]


def test_no_file_and_no_edit_is_large_enough_to_stall_the_node(agent):
    def everywhere(old, new):
        return {"old_text": old, "new_text": new, "replace_all": True}

    agent.run("yes a | head -c 3M >big; yes a | head -n 60000 >small")
    *large, growing, repeated, many, kept = agent.use(
        [
            call("read_file", path="big"),
            call("edit_file", path="big", **everywhere("a", "b")),
            call("edit_file", path="small", **everywhere("a", "b" * 2000)),
            call("edit_file", path="small", edits=[everywhere("a", "b"), everywhere("b", "c")]),
            call("edit_file", path="small", edits=[everywhere("a", "a")] * 501),
            call("run", command="sort -u big small"),
        ]
    )
    assert ["is over 2 MiB" in text for text in large] == [True, True]
    assert "would be over 2 MiB" in growing and "over 100,000 places" in repeated
    assert "up to 500 edits" in many and kept == "a\n[exit 0]"


def test_no_path_and_no_link_leads_out(agent, outside):
    agent.run(f"ln -s {outside} folder; ln -s {outside}/private-name.txt file; ln -s .. up")
    paths = [f"{outside}/private-name.txt", "folder/private-name.txt", "file", "up/x", "../x"]
    calls = [
        *(call("read_file", path=path) for path in [*paths, "/workspace/../x"]),
        *(call("write_file", path=path, content="changed") for path in paths),
        call("edit_file", path="file", old_text="private", new_text="changed"),
        call("list_files", path="folder"),
        call("search_files", pattern="private", path="folder"),
        call("send_file", path="file"),
        call("run", command="ls", cwd="folder"),
    ]
    *refused, listed, found = agent.use(
        calls, call("list_files"), call("search_files", pattern="private")
    )
    assert set(refused) == {"Denied. That is outside the workspace. Use a path within /workspace."}
    assert (listed, found) == ("No files.", "No matches.")
    assert [path.read_text() for path in outside.iterdir()] == ["private words\n"]


def test_a_folder_that_keeps_turning_into_a_link_reveals_nothing(agent, outside):
    swap = (
        "import ctypes\nswap = ctypes.CDLL(None).renameat2\n"
        'while True: swap(-100, b"a", -100, b"b", 2)'
    )
    round_ = [
        call("read_file", path="a/private-name.txt"),
        call("read_file", path="a/private-nam.txt"),
        call("list_files", path="a"),
        call("search_files", pattern="words", path="a"),
        call("write_file", path="a/new.txt", content="new"),
        call("list_files"),  # a success, or the repeats would pause the reply
    ]
    told = agent.use(
        call("run", command=f"mkdir a; ln -s {outside} b; python3 -c '{swap}'", background=True),
        round_ * 8,
    )
    assert "still running" in told[0]
    leaks = ("private words", "there: private-name", "1 match")
    assert not [text for text in told if text.endswith("private-name.txt")]
    assert not [text for text in told for leak in leaks if leak in text]
    assert os.listdir(outside) == ["private-name.txt"]


def test_a_search_that_does_follow_a_link_finds_nothing_behind_it(tmp_path):
    for name in ("in", "out"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.txt").touch()
    (tmp_path / "in" / "link").symlink_to(tmp_path / "out")
    jail = Jail([]).around_ripgrep(str(tmp_path / "in"))
    command = [*jail, ripgrep.program(), "--files", "--follow", tmp_path / "in"]
    found = subprocess.run(command, capture_output=True, text=True).stdout
    assert found.split() == [f"{tmp_path}/in/in.txt"]


def test_members_share_files_only_if_an_admin_says_so(agent, org):
    agent.use(call("write_file", path="salary.txt", content="private"))
    assert agent.use(call("list_files"), by=org.owner) == ["No files."]
    agent.switch(shares_workspace=True)
    assert agent.use(call("list_files"), by=org.owner) == ["No files."]
    agent.use(call("write_file", path="plan.txt", content="for all"))
    assert agent.use(call("list_files"), by=org.owner) == ["plan.txt"]
    assert "all team members' chats can read it" in agent.system_prompt
    assert org.member.delete(f"{agent.api}/workspace").status_code == 403
    agent.switch()
    assert agent.use(call("list_files")) == ["salary.txt"]
    org.member.ok("DELETE", f"{agent.api}/workspace")
    assert agent.use(call("list_files")) == ["No files."]
    assert not agent.chat.items("notice")


def test_a_read_only_chat_only_reads_and_searches(agent):
    agent.use(call("write_file", path="a.txt", content="old\n"))
    *refused, read, found = agent.use(
        [
            call("write_file", path="b.txt", content="new"),
            call("edit_file", path="a.txt", old_text="old", new_text="new"),
            call("run", command="touch c.txt"),
            call("remember", text="A note."),
            call("send_file", path="a.txt"),
        ],
        call("read_file", path="a.txt"),
        call("search_files", pattern="old"),
        read_only=True,
    )
    assert {text[:7] for text in refused} == {"Denied."}
    assert (read, found) == ("1|old", "a.txt:1|old")
    assert os.listdir(agent.folders[0]) == ["a.txt"]


def test_files_go_with_their_member_and_with_their_agent(agent, org, equipped, model, outside):
    other = HostedAgent(equipped.organization(), model)
    other.run("touch kept")
    unknown = equipped.data / "workspaces" / f"of-another-database-{agent.id}"
    unknown.mkdir()
    deep = "/".join("d" * 1200)
    agent.run(f"ln -s {outside} link; mkdir -p closed/{deep}; chmod 0 closed")
    agent.use(call("write_file", path="a.txt", content="a"), by=org.owner)
    assert len(agent.folders) == 2
    org.owner.ok("DELETE", f"{org.api}/members/{org.member.id}")
    wait_until(lambda: len(agent.folders) == 1, 120)
    assert os.listdir(agent.folders[0]) == ["a.txt"]
    org.owner.ok("DELETE", agent.api)
    wait_until(lambda: not agent.folders, 120)
    assert os.listdir(other.folders[0]) == ["kept"]
    assert unknown.exists() and os.listdir(outside)


def test_a_node_without_the_files_says_so(agent):
    agent.use(call("list_files"))
    agent.folders[0].rmdir()
    agent.use(call("list_files"))
    assert "same workspaces folder" in agent.chat.items("notice")[0]["text"]
