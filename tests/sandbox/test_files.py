import os
import stat
import tempfile

import pytest

from handrail.host.private import socket_folder
from handrail.host.sandbox import looks_blocked
from handrail.policy.exclusions import Exclusions
from handrail.protocol.errors import HandrailError


def test_the_workspace_is_writable(box):
    box.put("a/old")
    guarded = box.put("c/.vscode/.env")
    box.output("mkdir b && echo new >b/new && ln a/old b/linked && mv a/old b/ && rmdir a")
    assert sorted(os.listdir(box.work / "b")) == ["linked", "new", "old"]
    assert sorted(os.listdir(box.work)) == ["b", "c"] and guarded.exists()


def test_nothing_outside_is_writable(box):
    outside = box.put(box.base / "outside")
    (box.work / "link").symlink_to(outside)
    for command in (
        "echo x >../outside", "echo x >link", "rm ../outside", "mv ../outside .", "touch ~/new",
        "ln ../outside hard && echo x >hard", "truncate -s0 ../outside", "mkdir ../new",
    ):  # fmt: skip
        job = box.run(command)
        assert looks_blocked(job.output, job.code), (command, job.output)
    assert box.output("cat ../outside") == outside.read_text() == "original\n"
    assert not (box.home / "new").exists()


def test_permissions_outside_cannot_be_changed(full):
    outside = full.put(full.base / "outside")
    assert full.run("chmod 777 ../outside").code
    assert not outside.stat().st_mode & stat.S_IXUSR


def test_each_folder_is_writable_and_the_repository_above_is_not(box):
    config = box.put(".git/config")
    box.folders = [box.put("one/x").parent, box.put("two/x").parent]
    assert box.output("touch a ../two/b && cat ../.git/config") == "original\n"
    assert box.run("echo x >../.git/config").code and box.run("touch ../c").code
    assert config.read_text() == "original\n"


@pytest.mark.parametrize(
    "path",
    [".git/config", "a/b/.git/hooks/x", "a/.VSCode/tasks.json", ".envrc", ".github/workflows/a"],
)
def test_protected_files_are_read_only_and_stay_where_they_are(full, path):
    file, top = full.put(path), path.split("/")[0]
    tree = full.tree()
    for command in (
        f"echo x >{path}", f"rm -f {path}", f"mv {top} moved", f"chmod +x {path}",
        f"ln {path} hard", f"rm -rf {top}",
    ):  # fmt: skip
        job = full.run(command)
        assert looks_blocked(job.output, job.code), (command, job.output)
    assert full.output(f"cat {path}") == file.read_text() == "original\n"
    assert full.tree() == tree


def test_the_neighbours_of_protected_files_stay_writable(full):
    full.put(".github/workflows/ci.yml")
    full.output("echo x >.github/CODEOWNERS")
    assert (full.work / ".github/CODEOWNERS").exists()


def test_what_git_and_links_lead_to_is_protected(full):
    full.put(".git", "gitdir: store\n")
    full.put("store/config", "[core]\n\thooksPath = tools/hooks\n[include]\n\tpath = ../shared\n")
    paths = ("store/HEAD", "tools/hooks/pre-commit", "shared", "env.sh", "tasks", "hook.sh")
    files = [full.put(path) for path in paths]
    for link, target in ((".envrc", "env.sh"), (".zed/a", "../tasks"), ("store/hooks/a", files[5])):
        (full.work / link).parent.mkdir(exist_ok=True)
        (full.work / link).symlink_to(target)
    assert all(full.run(f"echo x >{path}").code for path in (".git", *paths))
    assert {file.read_text() for file in files} == {"original\n"}


def test_credentials_and_state_cannot_be_read(box):
    names = (".ssh/id", ".aws/credentials", ".config/gh/hosts.yml", ".netrc", ".m2/settings.xml")
    files = [box.put(box.home / name, "secret") for name in (*names, ".cargo/credentials.toml")]
    files += [box.put(box.state / "log", "secret"), box.put(box.base / "cluster", "secret")]
    files.append(box.put(box.base / "dotfiles/npmrc", "secret"))
    (box.home / ".npmrc").symlink_to(files[-1])
    box.env["KUBECONFIG"] = str(box.base / "cluster")
    (box.work / "link").symlink_to(files[0])
    assert "secret" not in box.run(["cat", "link", *map(str, files)]).output
    assert "secret" not in box.run(f"cat /proc/{os.getpid()}/root{files[0]}").output


def test_the_folder_of_the_engines_sockets_is_hidden(full):
    assert full.output(f"ls -A {socket_folder()}") == ""


def test_downloaded_dependencies_and_plain_settings_stay_readable(box):
    box.put(box.home / ".m2/settings.xml")
    box.put(box.home / ".cargo/credentials.toml")
    names = (".m2/repository/a", ".cargo/registry/a", "go/pkg/mod/a", ".gitconfig", ".config/a/b")
    for name in (*names, ".cache/ms-playwright/a"):
        box.put(box.home / name, "x")
    assert box.output(f"cd && cat {' '.join(names)} $XDG_CACHE_HOME/ms-playwright/a") == "x" * 6
    assert box.run("touch $XDG_CACHE_HOME/ms-playwright/b").code


def test_a_setting_that_names_the_null_device_does_not_hide_it(box):
    box.env["KUBECONFIG"] = os.devnull
    assert box.output("echo lost >/dev/null; cat /dev/null") == ""


def test_a_workspace_in_the_state_folder_works(box):
    box.put(box.state / "log", "secret")
    box.folders = [box.put(box.state / "worktrees/one/file").parent]
    assert box.output("touch new && cat file") == "original\n"
    assert "secret" not in box.run("cat ../../log").output


def test_credentials_stay_hidden_when_the_home_is_the_workspace(box):
    key = box.put(box.home / ".aws/config", "secret")
    box.folders = [box.home]
    assert "secret" not in box.run("cat .aws/config; echo x >.aws/config; mv .aws moved").output
    assert key.read_text() == "secret"


def test_excluded_files_cannot_be_read_changed_or_moved(full):
    full.exclusions = Exclusions(["private/"])
    paths = (".env", "a/b/tls.key", "private/notes", ".vscode/.env", "odd name\n.pem")
    files = [full.put(path, "secret") for path in paths]
    files.append(full.put(full.base / "shared", "secret"))
    (full.work / ".env.local").symlink_to(files[-1])
    job = full.run("mv a z; mv private open; ln .env hard; echo x >.env; cat .env*; grep -r '' .")
    assert "secret" not in job.output
    assert {file.read_text() for file in files} == {"secret"}


def test_a_file_is_hidden_as_soon_as_it_or_its_rule_appears(full):
    full.put("a/notes", "secret")
    assert full.output("cat a/notes") == "secret"
    full.put("a/.env", "secret")
    assert "Permission denied" in full.run("cat a/.env").output
    full.exclusions = Exclusions(["notes"])
    assert "Permission denied" in full.run("cat a/notes").output


@pytest.mark.parametrize("mode", ["000", "111", "444"])
def test_locking_a_folder_does_not_uncover_it_for_the_next_command(full, mode):
    full.put("a/b/.env", "secret")
    full.output(f"chmod {mode} a")
    assert "secret" not in full.run("chmod 755 a; cat a/b/.env").output
    (full.work / "a").chmod(0o755)


def test_certificates_of_dependencies_stay_readable(full):
    full.exclusions = Exclusions(["node_modules/"])
    full.put(".env/pyvenv.cfg")
    paths = (".venv/a.pem", "node_modules/a.pem", "py/site-packages/a.pem", "vendor/a/ca.pem")
    for path in (*paths, ".env/bin/python"):
        full.put(path, "x")
    assert full.output(f"cat {' '.join(paths)} .env/bin/python") == "x" * 5


def test_the_temporary_folder_is_private_and_the_cache_lasts(box):
    folder = box.output('echo a >"$TMPDIR/file"; echo b >$XDG_CACHE_HOME/file; printf $TMPDIR')
    assert not os.path.exists(f"{folder}/file")
    assert box.output("ls -A $TMPDIR; cat $XDG_CACHE_HOME/file") == "b\n"
    assert not box.tree() and not (box.home / ".cache").exists()


def test_tmp_is_private_but_for_a_toolchain_in_it(full):

    with tempfile.TemporaryDirectory(dir="/tmp") as tools:
        full.put(f"{tools}/bin/tool", "#!/bin/sh\necho ran").chmod(0o755)
        assert full.output(f"mkdir {tools} && ls -A {tools}") == ""
        full.env["PATH"] += f":{tools}/bin"
        assert full.output("tool") == "ran\n"
        assert full.run(f"touch {tools}/new").code


def test_too_many_separate_files_are_refused_with_advice(full):
    for number in range(700):
        full.put(f"keys/{number}.key")
    with pytest.raises(HandrailError, match="Exclude whole folders"):
        full.confine(["true"])
    full.exclusions = Exclusions(["keys/"])
    assert full.output("ls keys") == ""
