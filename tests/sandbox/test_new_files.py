"""Where their making cannot be prevented: protected files that a command leaves behind."""

import os
import shutil

import pytest


@pytest.mark.parametrize(
    "path", [".envrc", ".vscode/tasks.json", "a/b/.git/config", "x.code-workspace", ".Git/config"]
)
def test_a_new_protected_file_is_moved_aside_and_kept(tidied, path):
    job = tidied.run(f"mkdir -p $(dirname {path}) && echo planted >{path} && touch other")
    assert not (tidied.work / path).exists() and (tidied.work / "other").exists()
    [notice] = job.notices
    kept = notice.removesuffix(".").rpartition("moved to ")[2]
    assert os.path.exists(kept) and kept.startswith(str(tidied.state))
    assert "planted" not in tidied.run(f"grep -r planted {kept}").output


def test_one_that_arrives_by_renaming_its_parent_is_moved_aside(tidied):
    job = tidied.run("mkdir -p a/workflows && touch a/workflows/ci.yml a/kept && mv a .github")
    assert tidied.tree() == [".github", ".github/kept"]
    assert job.notices[0].startswith(".github/workflows appeared")


@pytest.mark.parametrize("mode", ["555", "111"])
def test_locking_its_folder_does_not_keep_it_there(tidied, mode):
    tidied.run(f"touch .envrc; mkdir .vscode; chmod {mode} .vscode .")
    tidied.work.chmod(0o755)
    assert not {".envrc", ".vscode"} & set(os.listdir(tidied.work))


def test_a_replaced_link_is_put_back(tidied):
    tidied.put("env.sh")
    (tidied.work / ".envrc").symlink_to("env.sh")
    job = tidied.run("rm .envrc && echo planted >.envrc")
    assert os.readlink(tidied.work / ".envrc") == "env.sh"
    assert "put back" in job.notices[-1]


def test_no_placeholder_is_ever_in_the_tree(box):
    box.put("a/.env")
    box.put(".git/HEAD")
    tree = box.tree()
    with box.started("echo started; cat") as job:
        assert job.process.stdout.readline() == "started\n"
        assert box.tree() == tree
    assert (box.tree(), job.notices) == (tree, [])


def test_approved_changes_are_spared_and_the_jobs_own_are_not(tidied):
    with tidied.started("touch .envrc; echo started; cat") as job:
        assert job.process.stdout.readline() == "started\n"
        with tidied.sandbox.approved():
            tidied.put(".vscode/settings.json")
    assert tidied.tree() == [".vscode", ".vscode/settings.json"]
    assert len(job.notices) == 1


def test_the_user_may_move_and_delete_protected_files_meanwhile(tidied):
    tidied.put("old/.git/HEAD")
    tidied.put(".idea/a")
    with tidied.started("echo started; cat") as job:
        assert job.process.stdout.readline() == "started\n"
        (tidied.work / "old").rename(tidied.work / "new")
        shutil.rmtree(tidied.work / ".idea")
    assert (tidied.tree(), job.notices) == (["new", "new/.git", "new/.git/HEAD"], [])


def test_many_are_all_moved_and_briefly_reported(tidied):
    job = tidied.run("for n in $(seq 30); do touch $n.code-workspace; done")
    assert tidied.tree() == []
    assert job.notices[10:] == ["There are 20 more like these."]


def test_closing_reports_once_and_frees_every_descriptor(tidied):
    tidied.output("true")
    confined = tidied.confine(["true"])
    tidied.put(".envrc")
    assert [len(confined.close()), len(confined.close())] == [1, 0]
    assert not [fd for fd in confined.pass_fds if os.path.exists(f"/proc/self/fd/{fd}")]
