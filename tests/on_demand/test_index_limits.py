"""Goes past the bounds of the code index and of skimming. They cut silently, so each case looks
for the last thing within the bound and for the first beyond it."""

import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import psutil
import pytest
from context.composer import Composer, section
from support.caps import cap
from support.limits import CPU_SECONDS, MEGABYTES
from support.project import wait_until

pytestmark = pytest.mark.on_demand

BUILDER = "handrail.context.index.building"
NO_INDEX = "[context]\nindex_megabytes = 0"


def capped(project, cpu_seconds=CPU_SECONDS):
    """The process that builds the index inherits the caps."""
    composer = Composer(project)
    cap(composer.client.status["pid"], MEGABYTES, cpu_seconds)
    return composer


def ranked(composer, prompt):
    return [row[1:] for row in section(composer.preview(prompt)["text"], "related_paths") or ()]


def name(number):
    return f"d{number // 1000:03}/{number:06}.txt"


def fill(project, number, needles=(), filler="hay\n"):
    for n in range(1, number + 1):
        project.write(name(n), "needle\n" * (n in needles) + filler)


def commit_history(project, number, by_age):
    """`by_age` has a message and a path for some commits. The latest has the age 1."""
    project.commit()
    branch = project.git("symbolic-ref", "HEAD").strip()
    stream = [f"reset {branch}\nfrom {branch}^0\n"]
    for age in range(number, 0, -1):
        message, path = by_age.get(age, ("Tidy", "log.txt"))
        content = "hay\n" if age in by_age else f"{age}\n"
        stream.append(
            f"commit {branch}\ncommitter Test <test@example.invalid> {2 * 10**9 - age} +0000\n"
            f"data {len(message)}\n{message}\n"
            f"M 644 inline {path}\ndata {len(content)}\n{content}\n"
        )
    command, given = ["git", "fast-import", "--quiet"], "".join(stream).encode()
    subprocess.run(command, input=given, cwd=project.root, env=project.env, check=True)
    project.git("reset", "-q", "--hard")


def indexed(project):
    for file in project.home.glob("workspaces/*/index/*.db"):
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(file)) as database:
            return database.execute("SELECT count(*) FROM files").fetchone()[0]
    return 0


def begin_update(composer):
    """Gives the process that does it."""

    def builder():
        with suppress(psutil.Error):
            children = psutil.Process(composer.client.status["pid"]).children()
            return [each for each in children if each.cmdline()[-1:] == [BUILDER]]

    composer.send("Done.")
    return wait_until(builder)[0]


def finish_updates(composer):
    """A slow machine needs several."""
    before = -1
    while (count := indexed(composer.project)) > before:
        before = count
        begin_update(composer).wait(100)


@pytest.mark.parametrize("number", [100_000, 199_000], ids=["just", "far"])
def test_an_index_takes_100_000_files_and_source_code_first(project, number):
    fill(project, number, needles=(99_999, 100_000))
    project.write(code := "last/of/all/by/its/length.py", "needle = 1\n")
    finish_updates(composer := capped(project, 60))
    assert indexed(project) == 100_000
    assert set(ranked(composer, "needle")) == {code, name(99_999)}


def test_an_update_leaves_to_the_next_what_it_has_not_done_in_45_seconds(project):
    fill(project, 30_000, needles=(1, 30_000))
    builder = begin_update(composer := capped(project, 60))
    wait_until(lambda: indexed(project))
    builder.suspend()  # so that the time runs out however fast the machine
    try:
        time.sleep(45)
    finally:
        builder.resume()
    builder.wait(30)
    assert ranked(composer, "needle") == [name(1)]
    finish_updates(composer)
    assert ranked(composer, "needle") == [name(1), name(30_000)]


@pytest.mark.parametrize("number", [301, 100_000], ids=["just", "far"])
def test_an_index_takes_300_commits(project, number):
    commit_history(project, number, {300: ("Walrus", "a.txt"), 301: ("Narwhal", "b.txt")})
    composer = capped(project)
    assert "a.txt" in ranked(composer, "walrus")
    assert ranked(composer, "narwhal") == []


@pytest.mark.parametrize(
    ("most", "number", "size"),
    [(600, 601, 4), (600, 9999, 4), (75, 76, 40_000), (75, 600, 500_000)],
    ids=["files-just", "files-far", "bytes-just", "bytes-far"],
)
def test_a_skim_reads_600_files_or_3_megabytes(project, most, number, size):
    project.configure(NO_INDEX)
    fill(project, number, needles=(most, most + 1), filler="hay\n" * (size // 4))
    assert ranked(capped(project), "needle") == [name(most)]


@pytest.mark.parametrize("number", [31, 100_000], ids=["just", "far"])
def test_a_skim_reads_30_commits(project, number):
    project.configure(NO_INDEX)
    fill(project, 6, needles=range(7))  # with fewer matches, git is not asked
    commit_history(project, number, {30: ("Add", "a.txt"), 31: ("Add", "b.txt")})
    assert {"a.txt", "b.txt"}.intersection(ranked(capped(project), "needle")) == {"a.txt"}
