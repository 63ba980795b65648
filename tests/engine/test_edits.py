import codecs
import json
import os
import stat
import sys

import nbformat
import pytest
from support.scripted_model import Call, Say, call


def edit(old, new, path="f.txt", **more):
    return call("edit_file", path=path, old_text=old, new_text=new, **more)


def read(path="f.txt", **more):
    return call("read_file", path=path, **more)


BOM = codecs.BOM_UTF8
KEPT_BYTES = {  # before, old_text, new_text, after
    "crlf": (b"a\r\nb\r\n", "a\n", "a\nx\n", b"a\r\nx\r\nb\r\n"),
    "crlf-inside-a-line": (b"a\r\nb\r\n", "a", "a\nx", b"a\r\nx\r\nb\r\n"),
    "cr": (b"a\rb\rc\r", "a\nb", "a\nx\nb", b"a\rx\rb\rc\r"),
    "mixed": (b"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nB\nc\nd", b"a\r\nB\nc\r\nd\n"),
    "no-final-newline": (b"a\nb", "b\n", "c\nd\n", b"a\nc\nd"),
    "bom": (BOM + b"a\n", "a", "\u00e9", BOM + b"\xc3\xa9\n"),
    "latin-1": (b"x=1\n# caf\xe9\n", "1", "2", b"x=2\n# caf\xe9\n"),
    "gbk": ("x=1\n# 你好\n".encode("gbk"), "1", "2", "x=2\n# 你好\n".encode("gbk")),
    "utf-16": ("x=1\r\né\r\n".encode("utf-16"), "1", "ü", "x=ü\r\né\r\n".encode("utf-16")),
    "utf-32": ("x=1\n".encode("utf-32"), "1", "2", "x=2\n".encode("utf-32")),
    "entities": (b"a &amp; b\na & b\n", "a &amp; b", "c &lt; d", b"c &lt; d\na & b\n"),
    "markers": (
        b"<<<<<<< x\na\n=======\nb\n",
        "=======\nb",
        "=====\nc",
        b"<<<<<<< x\na\n=====\nc\n",
    ),
    "form-feed": (b"a\x0cb\xe2\x80\xa8c\rd\n", "d", "e", b"a\x0cb\xe2\x80\xa8c\re\n"),
    "backslashes": (b"a\n", "a", r"\1 \g<0> $&", b"\\1 \\g<0> $&\n"),
}


def test_an_edit_changes_no_other_byte(project):
    for name, (before, *_) in KEPT_BYTES.items():
        project.write(name, before)
    project.run([edit(old, new, name) for name, (_, old, new, _) in KEPT_BYTES.items()])
    assert {name: project.read(name) for name in KEPT_BYTES} == {
        name: case[3] for name, case in KEPT_BYTES.items()
    }
    assert sorted(os.listdir(project.root)) == sorted(KEPT_BYTES)


def test_a_rewrite_keeps_the_mark_and_the_line_endings(project):
    cases = {
        "bom": (BOM + b"a\r\nb\r\n", "\ufeffa\nc\nd\n", BOM + b"a\r\nc\r\nd\r\n"),
        "cr": (b"a\rb\r", "a\r\nc\n", b"a\rc\r"),
        "plain": (b"a\n", "\ufeffb\n", b"b\n"),
        "unfinished": (b"a\nb", "a\nc\n", b"a\nc"),
        "utf-16": ("a\n".encode("utf-16"), "é\n", "é\n".encode("utf-16")),
    }
    for name, (before, _, _) in cases.items():
        project.write(name, before)
    writes = [call("write_file", path=name, content=case[1]) for name, case in cases.items()]
    project.run([read(name) for name in cases], writes)
    assert {name: project.read(name) for name in cases} == {n: c[2] for n, c in cases.items()}


def test_other_text_in_a_file_that_is_not_utf8_needs_its_encoding(project, model):
    project.write("f.txt", b"caf\xe9\n")
    project.run(
        read(),
        edit("caf", "thé"),
        call("write_file", path="f.txt", content="cafe\n"),
        read(encoding="cp1252"),
        edit("café", "你"),
        edit("café", "thé"),
    )
    first, non_ascii, rewrite, second, unstorable, _ = model.results
    assert "not UTF-8" in first and "not UTF-8" in non_ascii and "not UTF-8" in rewrite
    assert second == "1|café"
    assert "cannot be stored in cp1252" in unstorable
    assert project.read("f.txt") == b"th\xe9\n"


def test_a_match_inside_a_double_byte_character_is_refused(project, model):
    before = "表\n".encode("shift_jis")  # its second byte is a backslash
    project.write("f.txt", before)
    project.run(edit("\\", "/"))
    assert "encoding" in model.results[0]
    assert project.read("f.txt") == before


def test_tabs_survive_in_the_file_and_in_what_the_model_reads(project, model):
    project.write("Makefile", "all: a\n\techo hi\n")
    project.run(read("Makefile"), edit("all: a", "all: b", "Makefile"))
    assert model.results[0] == "1|all: a\n2|\techo hi"
    assert project.read("Makefile") == b"all: b\n\techo hi\n"


def test_a_failed_match_gives_the_count_and_the_nearest_lines(project, model):
    lines = [f"filler {n}" for n in range(200)]
    lines[120:122] = ["def total(items):", "    return sum(items)"]
    before = "\n".join([*lines, "aaa", "twice", "twice"]).encode()
    project.write("f.txt", before)
    result = project.run(
        edit("def total(item):\n\treturn sum(item)", "x"), edit("twice", "x"), edit("aa", "x")
    )
    missing, double, overlapping = model.results
    assert "0 times" in missing and "121|def total(items):\n122|    return sum(items)" in missing
    assert "filler 50" not in missing
    assert "2 times" in double and "202|twice\n203|twice" in double
    assert "2 times" in overlapping
    assert (project.read("f.txt"), result["files"]) == (before, [])


def test_replace_all(project, model):
    project.write("f.txt", "a b a\r\na\r\n")
    project.write("g.txt", "a\na\na")
    project.run(edit("a", "cc", replace_all=True), edit("a\n", "b\n", "g.txt", replace_all=True))
    assert project.read("g.txt") == b"b\nb\nb"
    assert project.read("f.txt") == b"cc b cc\r\ncc\r\n"
    assert "3 places" in model.results[0]


def test_a_write_cut_off_by_the_output_limit_is_not_run(project, model):
    project.write("f.txt", "old\n")
    cut = Call("write_file", '{"path": "f.txt", "content": "half a fi')
    project.run(read(), Say(calls=[cut], finish="length"))
    assert "output limit" in model.results[1]
    assert project.read("f.txt") == b"old\n"


@pytest.mark.parametrize(
    "marker",
    [
        "# ... rest unchanged",
        "// ... existing code ...",
        "# The rest stays the same",
        "...",
        "# ...",
        "# (code omitted for brevity)",
    ],
)
def test_a_rewrite_with_a_placeholder_is_refused(project, model, marker):
    lines = [f"line_{n} = {n}\n" for n in range(300)]
    project.write("f.txt", "".join(lines))
    project.run(
        read(), call("write_file", path="f.txt", content="".join(lines[:20]) + marker + "\n")
    )
    assert "placeholder" in model.results[1] and "279 lines" in model.results[1]
    assert project.read("f.txt").decode() == "".join(lines)


def test_a_shorter_rewrite_with_ordinary_comments_is_written(project):
    project.write("f.py", "x = 1\n" * 50)
    content = (
        "# Skip the remaining items.\nclass A:\n    ...\nf(\n    *rest,\n)\ny = {\n  **other}\n"
    )
    content += "z = {\n  ...existing,\n  ...rest\n}\n"
    project.run(read("f.py"), call("write_file", path="f.py", content=content))
    assert project.read("f.py").decode() == content


def test_creating_a_file_that_exists_is_an_error(project, model):
    project.write("f.txt", "mine\n")
    result = project.run(
        call("write_file", path="f.txt", content="x"),
        call("write_file", path="new/deep/g.txt", content="a\nb\n"),
    )
    assert "already exists" in model.results[0]
    assert (project.read("f.txt"), project.read("new/deep/g.txt")) == (b"mine\n", b"a\nb\n")
    assert result["files"] == [{"path": "new/deep/g.txt", "added": 2, "removed": 0}]


def test_several_edits_in_one_call_land_together_or_not_at_all(project, model):
    project.write("f.txt", "a\nb\nc\n")

    def three(last):
        pairs = [("a", "a1"), ("b", "b1"), (last, "c1")]
        return call(
            "edit_file", path="f.txt", edits=[{"old_text": o, "new_text": n} for o, n in pairs]
        )

    project.run(three("nowhere"), three("c"))
    assert "Edit 3 of 3" in model.results[0]
    assert project.read("f.txt") == b"a1\nb1\nc1\n"


def test_two_edits_in_one_reply_run_in_order(project):
    project.write("f.txt", "a\n")
    result = project.run(read(), [edit("a", "b"), edit("b", "c\nd")])
    assert project.read("f.txt") == b"c\nd\n"
    assert result["files"] == [{"path": "f.txt", "added": 2, "removed": 1}]


def test_an_edit_is_dropped_if_the_user_changed_the_file_after_the_read(project, model):
    project.write("f.txt", "a\n")

    def after_the_user(_):
        project.write("f.txt", "a\nmine\n")
        return call("write_file", path="f.txt", content="b\n")

    result = project.run(read(), after_the_user, edit("a", "b"))
    assert "has changed" in model.results[1] and "2|mine" in model.results[1]
    assert project.read("f.txt") == b"b\nmine\n"
    assert result["files"] == [{"path": "f.txt", "added": 1, "removed": 1}]


def test_what_the_model_has_seen_survives_a_restart(project, model):
    project.write("f.txt", "a\n")
    project.run(read())
    project.cli("engine", "stop")
    project.write("f.txt", "a\nmine\n")
    project.run(edit("a", "b"), options=["--continue"])
    assert "has changed" in model.results[1]


@pytest.mark.parametrize("exists", [True, False])
def test_an_edit_is_dropped_if_the_file_changes_while_it_awaits_approval(project, model, exists):
    if exists:
        project.write("f.txt", "a\n")
    change = edit("a", "b") if exists else call("write_file", path="f.txt", content="b\n")
    task = project.start(change, access="ask")
    approval = task.wait_for("approval")
    project.write("f.txt", "a\nmine\n")
    task.answer(approval)
    assert task.result()["files"] == []
    assert "2|mine" in model.results[0]
    assert os.listdir(project.root) == ["f.txt"] and project.read("f.txt") == b"a\nmine\n"


def test_after_a_formatter_the_model_is_given_the_real_text(project, model):
    project.write("f.py", "x=1\n")
    project.run(
        edit("x=1", "x=2", "f.py"),
        call("run", command="echo 'x = 2' > f.py"),
        edit("x=2", "x=3", "f.py"),
    )
    assert "1|x = 2" in model.results[2]


def test_links_mode_and_attributes_are_kept(project):
    target = project.write("real.sh", "a\n")
    target.chmod(0o755)
    os.setxattr(target, "user.note", b"kept")
    (project.root / "link").symlink_to("real.sh")
    os.link(project.write("one", "a long line\n"), project.root / "two")
    project.run([edit("a", "b", "link"), edit("a long line", "b", "one")])
    assert os.readlink(project.root / "link") == "real.sh"
    assert (project.read("real.sh"), stat.S_IMODE(target.stat().st_mode)) == (b"b\n", 0o755)
    assert os.getxattr(target, "user.note") == b"kept"
    assert project.read("two") == b"b\n"
    assert sorted(os.listdir(project.root)) == ["link", "one", "real.sh", "two"]


def test_a_read_only_file_is_left_alone(project, model):
    project.write("f.txt", "a\n").chmod(0o444)
    project.run(edit("a", "b"))
    assert "read-only" in model.results[0] or "Permission denied" in model.results[0]
    assert os.listdir(project.root) == ["f.txt"] and project.read("f.txt") == b"a\n"


@pytest.mark.parametrize("indent", [1, None])
def test_one_notebook_cell_changes_and_nothing_else(project, model, indent):
    picture = nbformat.v4.new_output("display_data", {"image/png": "QUJD" * 500})
    printed = nbformat.v4.new_output("stream", text="x = 1\n")
    cells = [
        nbformat.v4.new_markdown_cell("# Café"),
        nbformat.v4.new_code_cell('x = 1\nprint("x")', outputs=[picture, printed]),
    ]
    notebook = json.loads(nbformat.writes(nbformat.v4.new_notebook(cells=cells)))
    before = json.dumps(notebook, indent=indent)
    project.write("n.ipynb", before)
    project.run(
        read("n.ipynb"),
        call("write_file", path="n.ipynb", content="x = 2"),
        edit('x = 1\nprint("x")', 'x = 2\ny = 3\nprint("x")', "n.ipynb"),
    )
    assert "QUJD" not in model.results[0] and 'print("x")' in model.results[0]
    assert "not notebook JSON" in model.results[1]
    notebook["cells"][1]["source"][:1] = ["x = 2\n", "y = 3\n"]
    after = project.read("n.ipynb").decode()
    nbformat.validate(nbformat.reads(after, 4))
    assert json.loads(after) == notebook
    assert after.partition('"x = 2')[0] == before.rpartition('"x = 1')[0]


def test_a_notebook_with_a_broken_cell_is_read_as_json(project, model):
    faults = [
        {"source": None},
        {"source": [1]},
        {"source": "", "outputs": [{"data": None}]},
        {"source": "", "outputs": [{"data": {"text/plain": [1]}}]},
    ]
    for number, fault in enumerate(faults):
        project.write(f"{number}.ipynb", json.dumps({"cells": [{"cell_type": "code", **fault}]}))
    project.run(*(read(f"{number}.ipynb") for number in range(len(faults))))
    assert ['"cell_type"' in result for result in model.results] == [True] * len(faults)


def test_an_edit_that_breaks_the_syntax_says_so(project, model):
    cases = {
        "a.py": ("def f():\n    return 1\n", "    return", "return"),
        "a.ts": ("const a = 1;\nconst b = f(2);\n", "f(2)", "f(2"),
        "a.go": ("package a\nfunc f() {}\n", "{}", "{"),
        "a.json": ('{\n"a": 1}\n', "1", "1,"),
        "a.toml": ("a = 1\nb = 2\n", "2", "two"),
        "fine.rs": ("fn f() { 1; }\n", "1", "2"),
        "was-broken.json": ('// note\n{"a": 1}', "1", "2"),
    }
    for path, (text, _, _) in cases.items():
        project.write(path, text)
    project.run([edit(old, new, path) for path, (_, old, new) in cases.items()])
    assert ["broke the file's syntax" in said for said in model.results] == [True] * 5 + [False] * 2
    assert all("line 2" in said for said in model.results[:5])


def test_a_file_is_replaced_only_once_all_of_it_has_been_read(project, model):
    project.write("f.txt", "line\n" * 1500 + "last\n")
    rewrite = call("write_file", path="f.txt", content="short\n")
    project.run(read(), rewrite, edit("last", "end"), rewrite)
    assert ["not read all" in said for said in model.results] == [False, True, False, True]
    project.run(read(), read(start_line=1001), edit("end", "last"), rewrite)
    assert project.read("f.txt") == b"short\n"


def test_python_never_runs_the_text_from_before_a_quick_edit(project):
    project.write("m.py", "raise SystemExit(0)\n")
    check = call("run", command=f"{sys.executable} -c 'import m'")
    steps = [step for n in range(4) for step in (edit(f"({n})", f"({n + 1})", "m.py"), check)]
    assert [command["exit_code"] for command in project.run(steps)["commands"]] == [1, 2, 3, 4]


def test_line_counts_are_right_for_large_files_and_when_copies_were_dropped(project):
    project.configure("[undo]\nmax_megabytes = 1")
    for name in "ab":
        project.write(name, "".join(f"{name}{n}.{'x' * (n % 7 == 0)}\n" for n in range(100_000)))
    result = project.run(edit(".x", ".y", "a", replace_all=True), edit("b5.", "five", "b"))
    assert [(file["added"], file["removed"]) for file in result["files"]] == [
        (14286, 14286),
        (1, 1),
    ]
