import os
import random
import subprocess

import pytest

from handrail.policy.exclusions import Exclusions
from handrail.policy.exclusions.diffs import NOTICE, hide_diffs

DEFAULTS = Exclusions([], "")


@pytest.fixture
def git(tmp_path):
    identity = ["-c", "user.name=Sam", "-c", "user.email=sam@example.com"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "GIT_CONFIG_NOSYSTEM": "1"}

    def run(*arguments, stdin=""):
        done = subprocess.run(
            ["git", *identity, *arguments],
            cwd=tmp_path,
            env=environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode in (0, 1), done.stderr
        return done.stdout

    run("init", "-b", "main")
    return run


@pytest.mark.parametrize(
    "path",
    [
        ".env",
        "a/b/.ENV",
        ".env.local",
        "prod.env",
        "tls/site.key",
        ".ssh/config",
        "a/.aws/credentials",
        "./.env",
        ".ssh/",
    ],
)
def test_excluded_by_default(path):
    assert DEFAULTS.matches(path)


@pytest.mark.parametrize(
    "path",
    [
        "",
        ".",
        ".env.example",
        "a/.env.local.sample",
        "env.py",
        "id_rsa.pub",
        "keys.py",
        "credentials",
        "a/\udcff",
    ],
)
def test_not_excluded_by_default(path):
    assert not DEFAULTS.matches(path)


def test_the_user_can_lift_a_default_for_just_what_is_named():
    exclusions = Exclusions(["!fixtures/*.pem", "!config/"], "")
    assert not exclusions.matches("fixtures/a.pem")
    assert exclusions.matches("a.pem")
    assert exclusions.matches("config/.env")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_repository_lifts_only_its_own_patterns(ending):
    lines = ["*.log", "!keep.log", "!.env", "!*.csv", ".env.example", ""]
    exclusions = Exclusions(["*.csv"], ending.join(lines))
    assert all(map(exclusions.matches, ["a.log", ".env", "a.csv", ".env.example"]))
    assert not exclusions.matches("keep.log")


@pytest.mark.parametrize(
    "line",
    ["!", "/", "\\", "[", "[z-a]", "a\\", "\0", "(", "*a" * 40 + "b", "**/" * 500 + "b"],
    ids=lambda line: ascii(line[:9]),
)
def test_a_bad_line_spoils_no_other(line):
    exclusions = Exclusions([line], f"first\n{line}\nlast")
    assert exclusions.matches("first") and exclusions.matches("a/last")
    assert not exclusions.matches("a/" * 2000 + "a" * 200)


def test_generated_patterns_mean_what_they_mean_to_git(git, tmp_path):
    choose = random.Random(1)
    names = ["a", "b", "ab", "a.x", "B.x", "#a", "a b", "*"]
    globs = [*names, "**", "*.x", "a*", "?", "[ab]", "[!a]", "[^b]*", "\\#a", "\\*", "a\\ b", "b "]
    paths = sorted({"/".join(choose.choices(names, k=choose.randint(1, 4))) for _ in range(300)})
    for _ in range(200):
        lines = [
            choose.choice(["", "", "/", "!", "!/"])
            + "/".join(choose.choices(globs, k=choose.randint(1, 3)))
            + choose.choice(["", "", "/"])
            for _ in range(choose.randint(1, 6))
        ]
        (tmp_path / ".gitignore").write_text("\n".join(lines))
        ignored = git(
            "-c", "core.ignoreCase=true", "check-ignore", "--stdin", stdin="\n".join(paths)
        )
        for exclusions in (Exclusions(lines, ""), Exclusions([], "\n".join(lines))):
            assert list(filter(exclusions.matches, paths)) == ignored.splitlines(), lines


@pytest.fixture
def history(git, tmp_path):
    """Every line of an excluded file holds `heron`: changed, renamed, deleted and merged."""

    def commit(version):
        for name in [".env", "a b/.env", 'é"/x.pem', "app/private/notes.txt", "old.key"]:
            lines = [f"heron {name} {n} {version * (n % 12 == 5)}" for n in range(20)]
            lines[6:9] = ["-- heron", "++ b/heron", "  heron"]
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text("\n".join(lines))
        for name in ["-first.py", "last.py"]:
            (tmp_path / name).write_text(f"-- a/.env\nvisible {name} {version}\n")
        git("add", "-A")
        git("commit", "-m", f"Version {version}")

    commit("one")
    git("switch", "-c", "side")
    commit("two")
    git("switch", "main")
    commit("three")
    git("merge", "side")
    commit("four")
    (tmp_path / "a b/.env").unlink()
    renamed = (tmp_path / "old.key").rename(tmp_path / "plain.txt")
    renamed.write_text(renamed.read_text() + " changed")
    git("add", "-A")
    git("commit", "-m", "Version five")


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--cc",
        "-c",
        "--no-prefix",
        "--graph --cc",
        "--oneline",
        "-U0",
        "-R",
        "--word-diff",
        "--stat",
        "--src-prefix=x/y/ --dst-prefix=z/",
    ],
)
def test_the_changes_to_excluded_files_are_hidden(git, history, options):
    output = git("log", "-p", *options.split())
    # The task's folder is app/, below the root that git's paths start from.
    hidden = hide_diffs(output, Exclusions([], "/private/").matches)
    assert "heron" in output and "heron" not in hidden
    assert NOTICE in hidden
    for kept in ("visible", "Version", "diff --"):
        assert hidden.count(kept) == output.count(kept)


def test_what_follows_a_hidden_diff_is_kept(git, history):
    output = git("show", "--format=", "main~2", "--", ".env") + " 3 passed\n- done\n"
    assert hide_diffs(output, DEFAULTS.matches).endswith(
        f"+++ b/.env\n{NOTICE}\n 3 passed\n- done\n"
    )


def test_a_diff_of_other_files_is_unchanged(git, history):
    output = git("log", "-p", "--cc", "--", "*.py")
    assert hide_diffs(output, DEFAULTS.matches) == output


def test_a_binary_patch_is_hidden(git, tmp_path):
    (tmp_path / "a b.p12").write_bytes(b"\0" + random.Random(1).randbytes(300))
    git("add", "-A")
    headers, _, _ = (output := git("diff", "--cached", "--binary")).partition("GIT binary")
    assert hide_diffs(output, DEFAULTS.matches) == f"{headers}{NOTICE}\n"


def test_a_plain_unified_diff_is_hidden_too():
    headers = "--- .env\t2026-01-01\r\n+++ copy\t2026-01-02\r\n"
    assert (
        hide_diffs(f"{headers}@@ -1 +1 @@\r\n-a\r\n+b\r\n", DEFAULTS.matches)
        == f"{headers}{NOTICE}\n"
    )
