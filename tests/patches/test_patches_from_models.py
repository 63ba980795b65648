"""Diffs as models write them, on files as people save them."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.tools.patches import PatchError, apply_patch, limits, parse_patch
from handrail.tools.patches.searching import find_runs

HEADER = "--- a/f\n+++ b/f\n"
BODY = " one\n-two\n+2\n three\n"
FILE = b"one\ntwo\nthree\n"


def applied(diff, files, file=None, **options):
    patch = parse_patch(diff, file)
    results = apply_patch(patch, {path: files.get(path) for path in patch.paths}, **options)
    return {result.path: result.after for result in results}


@pytest.mark.parametrize(
    "diff",
    [
        f"{HEADER}@@ -1,3 +1,3 @@\n{BODY}",
        f"{HEADER}@@ -1,1 +1,1 @@\n{BODY}",
        f"{HEADER}@@ -70,9 +70,12 @@ def main():\n{BODY}",
        f"{HEADER}@@ -{'9' * 5000},3 +1,3 @@\n{BODY}",
        f"{HEADER}@@\n{BODY}\n\n",
        f"{HEADER}{BODY}",
        f"@@\n{BODY.rstrip()}",
        BODY,
        f"{HEADER}@@\n{BODY}".replace("\n", "\r\n"),
        f"\ufeff{HEADER}@@\n{BODY}",
        f"Here it is:\n- a list\n```diff\n{HEADER}@@\n{BODY}```\nDone.",
        f"{HEADER}@@ -1,3 +1,3 @@\n{BODY}\nThat is all.",
        f"--- f.orig\t2024-01-01 10:00:00\n+++ f\t2024-01-02 10:00:00\n@@\n{BODY}",
        f"Index: f\n====\n--- ./f\n+++ ./f\n@@\n{BODY}",
        f"diff --git i/f w/f\n--- i/f\n+++ w/f\n@@\n{BODY}",
        f"diff --git a/f b/f\n@@\n{BODY}",
        f"Subject: x\n\n---\n f | 2 +-\n\n{HEADER}@@ -1,3 +1,3 @@\n{BODY}-- \n2.39.5\n",
        f"{HEADER}@@\n one  \n-two\t\n+2\n",
        f"{HEADER}@@\n one\n@@\n-two\n+2\n",
    ],
    ids=lambda diff: repr(diff[:50]),
)
def test_sloppy_forms_mean_the_same(diff):
    assert applied(diff, {"f": FILE}, file="f") == {"f": b"one\n2\nthree\n"}


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("is_ended", [True, False])
def test_a_file_keeps_the_way_it_was_saved(mark, encoding, ending, is_ended):
    def saved(*lines):
        return mark + (ending.join(lines) + ending * is_ended).encode(encoding)

    diff = "@@\n+zéro\n one\n@@\n three\n+four\n"
    assert applied(diff, {"f": saved("one", "two", "three")}, file="f") == {
        "f": saved("zéro", "one", "two", "three", "four")
    }


@pytest.mark.parametrize(
    ("before", "hunks", "after"),
    [
        (b"a\r\nb\nc\r\n", "@@\n a\n+x\n b\n+y\n c\n", b"a\r\nx\r\nb\ny\nc\r\n"),
        (b"x=1\n# caf\xe9\n", "@@\n-x=1\n+x=2\n # caf\ufffd\n", b"x=2\n# caf\xe9\n"),
        (b"a\n\nb\n", "@@\n a\n\n-b\n+c\n", b"a\n\nc\n"),
        (b"a\nb\nc\n", "@@\n b\n-c\n+3\n@@\n-a\n+1\n b\n", b"1\nb\n3\n"),
        (b"-- old\nend\n", "@@\n--- old\n+++ new\n end\n", b"++ new\nend\n"),
        (b"-- old\nend\n", "@@ -1 +1 @@\n--- old\n+++ new\n@@ -2 +1,0 @@\n-end\n", b"++ new\n"),
        (b"x\ny\nx\n", "@@ -3,7 +3,7 @@\n-x\n+z\n", b"x\ny\nz\n"),
        (b"x \nx\n", "@@\n-x\n+z\n", b"x \nz\n"),
        (b"x\nx", "@@\n-x\n\\ No newline at end of file\n+z\n", b"x\nz\n"),
        (None, "@@ -0,0 +1,9 @@\n+new\n", b"new\n"),
    ],
)
def test_hunks(before, hunks, after):
    assert applied(HEADER + hunks, {"f": before}) == {"f": after}


def test_several_files_without_git_headers_and_with_counts_too_high():
    diff = (
        f"{HEADER}@@ -1,4 +1,4 @@\n{BODY}--- g\n+++ g\n@@ -1,2 +1,2 @@\n-g\n+G\n"
        "--- /dev/null\n+++ b/src\\new.py\n@@\n+new\n\n--- a/gone\n+++ /dev/null\n"
        f"--- a/from\n+++ b/to\n{HEADER}@@\n-2\n+II\n"
    )
    assert applied(diff, {"f": FILE, "g": b"g\n", "gone": b"x", "from": b"\0"}, file="other") == {
        "f": b"one\nII\nthree\n",
        "g": b"G\n",
        "src/new.py": b"new\n",
        "gone": None,
        "from": None,
        "to": b"\0",
    }


@pytest.mark.parametrize(
    "path",
    ["/etc/x", "../x", "a/../../x", "..\\x", "C:\\x", "c:x", "\\\\host\\x", "~/x", ".GIT/config"],
)
def test_paths_that_leave_the_project_are_refused_wherever_they_stand(path):
    for diff, file in [
        (BODY, path),
        (HEADER + BODY, path),
        (f"--- {path}\n+++ {path}\n{BODY}", None),
        (f"--- /dev/null\n+++ b/{path}\n+x\n", None),
        (f"diff --git a/f b/g\nrename from f\nrename to {path}\n", None),
        (f"diff --git a/f b/g\ncopy from {path}\ncopy to g\n", None),
        ('--- /dev/null\n+++ "b/{}"\n+x\n'.format("".join(f"\\{ord(c):03o}" for c in path)), None),
    ]:
        with pytest.raises(PatchError, match=r"is absolute|has `\.\.`|inside \.git"):
            parse_patch(diff, file)


@pytest.mark.parametrize(
    ("diff", "content", "cause"),
    [
        ("Just change two to 2.", FILE, "has no `@@` hunk"),
        (f"@@\n{BODY}", FILE, "say which file it changes"),
        (f"{HEADER}@@\n one\n...\n-three\n", FILE, r"line 5: '\.\.\.' begins with no space"),
        (f"{HEADER}@@ -1 +1 @@\n-one\n+1\ntwo\n-three\n", FILE, "line 7: '-three' is outside"),
        (f"{HEADER}@@\n one\n", FILE, "no line of 'f' is added or removed"),
        (f"{HEADER}@@\n-one\n+one\n", FILE, "changes nothing"),
        (f"{HEADER}@@\n-one\n@@\n-four\n", FILE, "line 5 of the diff expects the line 'four'"),
        (f"{HEADER}@@\n three\n-one\n", FILE, "in an order"),
        (f"{HEADER}@@\n-  one\n", FILE, "which the file does not have"),
        (f"{HEADER}@@\n+four\n", FILE, "does not show where"),
        (f"{HEADER}@@\n-one\n-two\n@@\n-two\n", FILE, "that another hunk changes"),
        (f"{HEADER}@@\n-x\n", b"x\ny\nx\n", "fits both at line 1 and at line 3"),
        (f"{HEADER}@@ -2 +2 @@\n-x\n", b"x\ny\nx\n", "fits both"),
        (f"{HEADER}@@ -1 +1 @@\n-x\n@@ -9 +9 @@\n-y\n", b"x\ny\nx\n", "fits both"),
        (HEADER + BODY, None, "needs f, which does not exist"),
        (HEADER + BODY, b"\0" + FILE, "is binary"),
        (f"{HEADER}-x\n+é\n", b"x\n\xe9\n", "not UTF-8"),
        ("--- /dev/null\n+++ b/f\n+x\n", b"", "already exists"),
        ("--- a/f\n+++ /dev/null\n-one\n", FILE, "lines that the diff does not show"),
        ("diff --git a/f b/f\nBinary files a/f and b/f differ\n", FILE, "binary file"),
        ("diff --git a/f b/f\nnew file mode 120000\n@@\n+/etc\n", None, "is a link"),
        (f"{HEADER}@@@ -1 -1 +1 @@@\n", FILE, "combined diff"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_refusal_names_the_cause_and_the_fix(diff, content, cause):
    with pytest.raises(PatchError, match=rf"{cause}.*\. (Ask|Save) "):
        applied(diff, {"f": content})


def test_a_masked_secret_fits_as_context_but_is_never_written_or_confirmed():
    def masked(diff):
        return applied(
            HEADER + diff,
            {"f": b"key=hunter2\nx=1\n"},
            view=lambda _, text: text.replace("hunter2", "[REDACTED:key]"),
        )

    assert masked(" key=[REDACTED:key]\n-x=1\n+x=2\n") == {"f": b"key=hunter2\nx=2\n"}
    with pytest.raises(PatchError, match="in place of a secret"):
        masked("-key=[REDACTED:key]\n+token=[REDACTED:key]\n")
    with pytest.raises(PatchError, match="does not have"):
        masked(" key=hunter2\n-x=1\n")


def test_limits():
    with pytest.raises(PatchError, match="over 2,097,152 characters"):
        parse_patch("+" * (limits.MAX_DIFF_CHARACTERS + 1), "f")
    with pytest.raises(PatchError, match="100,000 lines"):
        parse_patch("+\n" * (limits.MAX_DIFF_LINES + 1), "f")
    with pytest.raises(PatchError, match="1,000,000 lines"):
        applied(HEADER + BODY, {"f": b"\n" * (limits.MAX_PATCHED_LINES + 1)})
    with pytest.raises(PatchError, match="over 200 files"):
        parse_patch((HEADER + BODY) * (limits.MAX_FILES + 1))
    with pytest.raises(PatchError, match="over 32 MiB"):
        applied(HEADER + BODY, {"f": b"x" * (limits.MAX_PATCHED_BYTES + 1)})


def test_the_work_of_a_search_grows_only_with_the_lines():
    looks = 0

    class Line(str):
        def __hash__(self):
            nonlocal looks
            looks += 1
            return super().__hash__()

    runs = [[*[Line("x")] * length, Line("y")] for length in range(1, 100)]
    assert find_runs(runs, [Line("x")] * 10_000) == [[]] * len(runs)
    assert looks < 5 * (10_000 + sum(map(len, runs)))


@given(st.lists(st.text("ab", min_size=1, max_size=5), max_size=6), st.text("ab", max_size=20))
def test_a_search_finds_the_first_two_places(runs, text):
    expected = [[n for n in range(len(text)) if text.startswith(run, n)][:2] for run in runs]
    assert find_runs(runs, text) == expected
