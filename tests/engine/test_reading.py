import asyncio
import base64
import os

import pytest
from support.scripted_model import Call, Fail, call

from handrail.host import ripgrep
from handrail.protocol.errors import HandrailError

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def test_reads_are_numbered_and_paged(project, model):
    project.write("long.txt", "".join(f"line {n}\r\n" for n in range(1, 30_001)))
    project.write("wide.txt", "x" * 500_000 + "\nend\n")
    project.run(
        [
            call("read_file", path="long.txt"),
            call("read_file", path="long.txt", start_line="29999"),
            call("read_file", path="long.txt", start_line=5, end_line=6),
            call("read_file", path="long.txt", start_line=40_000),
            call("read_file", path="wide.txt"),
        ]
    )
    first, last, some, beyond, wide = model.results
    assert first.endswith("1000|line 1000\n[lines 1-1000 of 30000; continue with start_line=1001]")
    assert last == "29999|line 29999\n30000|line 30000"
    assert some.startswith("5|line 5\n6|line 6\n[")
    assert "from 1 to 30000" in beyond
    assert len(wide) < 3000 and wide.endswith("498,000 more characters]\n2|end")


def test_an_image_is_sent_as_an_image(project, model):
    project.write("dot.png", PNG)
    project.run(call("read_file", path="dot.png"))
    sent = [
        part
        for m in model.requests[-1]["messages"]
        if isinstance(m["content"], list)
        for part in m["content"]
    ]
    urls = [part["image_url"]["url"] for part in sent if part["type"] == "image_url"]
    assert urls == ["data:image/png;base64," + base64.b64encode(PNG).decode()]


def test_what_cannot_be_read_is_refused_with_the_cause(project, model):
    project.write("src/config.py", "")
    project.write("data.bin", b"\x00\x01\x02")
    with open(project.root / "huge.log", "wb") as file:
        file.truncate(5 * 2**30)
    os.mkfifo(project.root / "pipe")
    causes = {
        "src/confg.py": "Similar names there: config.py",
        "src": "folder",
        "data.bin": "binary",
        "huge.log": "over 32 MiB",
        "pipe": "not a regular file",
        "a\0b": "not a valid path",
    }
    assert project.run([call("read_file", path=path) for path in causes])["status"] == "done"
    assert [
        cause
        for cause, said in zip(causes.values(), model.results, strict=True)
        if cause not in said
    ] == []


def test_listing_and_search_respect_ignore_files(project, model):
    for path in ("a.py", "made.py", "build/b.py", "src/c.py", "src/d.ts", ".config/e.txt"):
        project.write(path, "needle\n")
    project.write(".gitignore", "build/\r\nmade.py\r\n")
    project.commit()
    project.run(
        [
            call("list_files"),
            call("list_files", glob="*.py"),
            call("list_files", glob="src/**/*.{py,ts}"),
            call("search_files", pattern="needle$", glob="*.py"),
            call("search_files", pattern="NEEDLE", path="src", glob="!*.py", ignore_case=True),
            call("search_files", pattern="repositoryformatversion"),
        ]
    )
    assert model.results == [
        ".config/e.txt\n.gitignore\na.py\nsrc/c.py\nsrc/d.ts",
        "a.py\nsrc/c.py",
        "src/c.py\nsrc/d.ts",
        "a.py:1|needle\nsrc/c.py:1|needle",
        "src/d.ts:1|needle",
        "No matches.",
    ]


def test_search_reads_files_as_people_save_them(project, model):
    project.write("crlf.txt", b"needle\r\n")
    project.write("latin.txt", b"needle caf\xe9\n")
    project.write("utf16.txt", "needle\n".encode("utf-16"))
    project.write("odd: name\n.txt", "--needle\n")
    project.run([call("search_files", pattern="needle"), call("search_files", pattern="--needle")])
    assert model.results == [
        "crlf.txt:1|needle\nlatin.txt:1|needle caf\ufffd\n"
        "odd: name\n.txt:1|--needle\nutf16.txt:1|needle",
        "odd: name\n.txt:1|--needle",
    ]


def test_lines_may_end_in_cr_alone(project, model):
    project.write("mac.txt", b"hay\rneedle\rhay\rneedle too\r")
    project.run([call("read_file", path="mac.txt"), call("search_files", pattern="^needle")])
    assert model.results == [
        "1|hay\n2|needle\n3|hay\n4|needle too",
        "mac.txt:2|needle\nmac.txt:4|needle too",
    ]


def test_a_search_that_crashes_is_not_taken_for_one_without_matches(tmp_path):
    crashing = ["sh", "-c", "kill -9 $$"]
    with pytest.raises(HandrailError, match="ripgrep crashed"):
        asyncio.run(ripgrep.search("a", str(tmp_path), (), bool, False, jail=crashing))


def test_large_results_are_bounded_and_say_so(project, model):
    for number in range(600):
        project.write(f"pkg{number % 3}/f{number}.txt", "needle\n" * (500 if number == 0 else 1))
    project.run([call("list_files"), call("search_files", pattern="needle")])
    listing, found = model.results
    assert listing.startswith("pkg0/ (200 files)\npkg1/ (200 files)\npkg2/ (200 files)\n[600 files")
    assert found.count("\n") == 100 and found.count("pkg0/f0.txt") == 10
    assert found.endswith("[1,099 matches in 600 files; narrow the search]")


def test_bad_calls_get_errors_that_name_the_remedy(project, model):
    result = project.run(
        [
            call("search_files", pattern="f(x"),
            call("read_file", file="a"),
            call("teleport"),
            Call("read_file", '{"path": '),
            Call("read_file", '{"path": "\\ud83d"}'),
        ]
    )
    regex, argument, tool, broken, _ = model.results
    assert "backslash" in regex and "takes: path" in argument and "read_file" in tool
    assert "JSON" in broken and result["status"] == "done"


def test_a_glob_finds_its_file_among_any_number_of_other_matches(project, model):
    project.write("noise.txt", "needle\n" * 200_000)
    project.write("z/Makefile", "needle\n")
    globs = ["Makefile", "z/**", f"{project.root}/z/*"]
    project.run([call("search_files", pattern="needle", glob=glob) for glob in globs])
    assert model.results == ["z/Makefile:1|needle"] * 3


def test_an_image_that_the_provider_rejects_does_not_end_the_chat(project, model):
    project.write("cut.png", PNG[:20])
    result = project.run(call("read_file", path="cut.png"), Fail(400, "Could not process image"))
    assert result["status"] == "done" and "image_url" not in str(model.requests[-1])
