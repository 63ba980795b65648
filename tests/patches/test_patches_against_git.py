"""Whatever `git diff` prints for two trees turns the first into the second."""

import os
import random
import re
import subprocess

import pytest

from handrail.tools.patches import PatchError, apply_patch, parse_patch

SEEDS = range(12)
FILES = 40
NAMES = ["f{}.py", "a/f{}", "b/a/f{}", "with space {} b/c", "café {}.txt", "日本{}", "it's{}.orig"]
AWKWARD_NAMES = ['say "{}"', "tab\t{}", "back\\slash{}"] if os.name == "posix" else []
LINES = [
    *["", " ", "x", "x ", "}", "\tindented", "naïve", "a\u2028b\x0cc", "lone\rreturn", "```"],
    *["-- comment", "++ count", "-- a/f1.py", "++ b/f1.py", "--", "- ", "--- a/x", "+++ b/x"],
    *["@@ -1 +1 @@", "diff --git a/x b/x", "\\ No newline at end of file", "rename from x"],
]
OPTIONS = [
    [],
    ["-U0"],
    ["-U1", "--no-renames"],
    ["--no-prefix"],
    ["-C", "--find-copies-harder"],
    ["--function-context", "--patience"],
]
RANGES = re.compile(r"^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@", re.MULTILINE)


def some_lines(rng, count, endings, is_distinct):
    return [
        rng.choice(LINES) + f" {rng.getrandbits(40)}" * is_distinct + rng.choice(endings)
        for _ in range(count)
    ]


def saved(rng, lines, mark):
    text = mark + "".join(lines)
    return (text.removesuffix("\n") if rng.random() < 0.2 else text).encode()


def two_trees(rng, is_distinct, mixes_endings=True):
    """Each maps a path to its bytes and whether it is executable."""
    before, after = {}, {}
    for number in range(FILES):
        name, other = (
            rng.choice(NAMES + AWKWARD_NAMES).format(n) for n in (number, number + FILES)
        )
        endings = rng.choice([["\n"], ["\n"], ["\r\n"]] + [["\n", "\r\n"]] * mixes_endings)
        old = some_lines(rng, rng.choice([0, 1, 2, 8, 40]), endings, is_distinct)
        new = list(old)
        for _ in range(rng.randrange(5)):
            at = rng.randint(0, len(new))
            new[at : at + rng.randrange(3)] = some_lines(
                rng, rng.randrange(3), endings, is_distinct
            )
        marks = rng.choice([("", "")] * 6 + [("\ufeff", "\ufeff"), ("\ufeff", ""), ("", "\ufeff")])
        first = saved(rng, old, marks[0]), rng.random() < 0.2
        second = saved(rng, new, marks[1]), rng.random() < 0.2
        fate = rng.choice(["change"] * 4 + ["create", "delete", "rename", "copy"])
        if fate != "create":
            before[name] = first
        if fate != "delete":
            after[other if fate == "rename" else name] = second
        if fate == "copy":
            after[other] = first
    return before, after


@pytest.fixture(scope="module")
def git_diff(tmp_path_factory):
    folder = tmp_path_factory.mktemp("patches")
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "HOME": str(folder)}

    def git(*arguments, given=b""):
        return subprocess.check_output(["git", *arguments], cwd=folder, env=env, input=given)

    def commit(branch, tree):
        stream = f"commit refs/heads/{branch}\ncommitter T <t@example.com> 0 +0000\ndata 0\n"
        return stream.encode() + b"".join(
            b"M %s inline %s\ndata %d\n%s\n"
            % (b"755" if is_executable else b"644", path.encode(), len(content), content)
            for path, (content, is_executable) in tree.items()
        )

    def diff(before, after, options):
        git("fast-import", "--quiet", "--force", given=commit("a", before) + commit("b", after))
        return git("diff", *options, "a", "b", "--").decode()

    git("init", "--quiet", "--bare")
    return diff


def patched(tree, diff):
    patch = parse_patch(diff)
    result = dict(tree)
    for file in apply_patch(patch, {path: tree.get(path, [None])[0] for path in patch.paths}):
        if file.after is None:
            del result[file.path]
        elif file.executable is None:
            result[file.path] = file.after, tree.get(file.origin or file.path, (b"", False))[1]
        else:
            result[file.path] = file.after, file.executable
    return result


@pytest.mark.parametrize("options", OPTIONS, ids=" ".join)
def test_a_diff_from_git_gives_the_same_bytes_and_modes(git_diff, options):
    for seed in SEEDS:
        # Added with no context to show the file's endings, an LF becomes what its neighbour has.
        before, after = two_trees(
            random.Random(f"{seed}{options}"), is_distinct=False, mixes_endings="-U0" not in options
        )
        assert patched(before, git_diff(before, after, options)) == after, seed


def with_counts_among(counts, diff, rng):
    return RANGES.sub(
        lambda found: f"@@ -{found[1]},{rng.choice(counts)} +{found[2]},{rng.choice(counts)} @@",
        diff,
    )


def test_wrong_counts_change_nothing(git_diff):
    for seed in SEEDS:
        rng = random.Random(seed)
        before, after = two_trees(rng, is_distinct=False)
        diff = git_diff(before, after, [])
        spoilt = with_counts_among(range(1, 10), diff, rng)
        assert spoilt != diff
        assert patched(before, spoilt) == after, seed


@pytest.mark.parametrize(
    "header", ["@@", "@@ ... @@", "@@ -{0},{1} +{1},{0} @@", "@@ -{0} +{1} @@"]
)
def test_distinct_lines_need_no_true_numbers(git_diff, header):
    for seed in SEEDS:
        rng = random.Random(f"{seed}{header}")
        before, after = two_trees(rng, is_distinct=True)
        diff = git_diff(before, after, [])
        spoilt = RANGES.sub(lambda _, rng=rng: header.format(*rng.sample(range(50), 2)), diff)
        assert patched(before, spoilt) == after, seed


def test_without_numbers_repeated_lines_give_the_right_file_or_a_refusal(git_diff):
    outcomes = set()
    for seed in SEEDS:
        rng = random.Random(seed)
        old = {f"f{n}": rng.choices("ab", k=30) for n in range(FILES)}
        new = {path: [c * rng.choice([1] * 14 + [2]) for c in text] for path, text in old.items()}
        before, after = (
            {path: ("\n".join([*text, ""]).encode(), False) for path, text in tree.items()}
            for tree in (old, new)
        )
        diff = RANGES.sub("@@", git_diff(before, after, []))
        for part in re.split(r"^(?=diff --git)", diff, flags=re.MULTILINE)[1:]:
            [path] = parse_patch(part).paths
            try:
                outcomes.add(patched(before, part)[path] == after[path])
            except PatchError as error:
                outcomes.add("refused" if "fits both at line" in str(error) else str(error))
    assert outcomes == {True, "refused"}


def test_a_damaged_diff_is_applied_or_refused_but_never_crashes(git_diff):
    rng = random.Random(0)
    before, after = two_trees(rng, is_distinct=False)
    parts = re.split(r"^(?=diff --git)", git_diff(before, after, []), flags=re.MULTILINE)[1:]
    refusals = []
    for part in parts * 50:
        rows = part.split("\n")
        at = rng.randrange(len(rows))
        rows[at : at + rng.randrange(3)] = [rng.choice(rows)[: rng.randrange(40)]]
        try:
            patched(before, "\n".join(rows))
        except PatchError as error:
            refusals.append(str(error))
    assert refusals
    assert all(re.search(r"\. (Ask|Save) ", refusal) for refusal in refusals)
