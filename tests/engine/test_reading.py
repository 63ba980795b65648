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


LEGACY = {
    "cp1252": "café",
    "latin_1": "größe",
    "GBK": "中文",
    "sjis": "表示",
    "cp949": "한글",
    "utf-16-le": "naïve",
    "UTF_16_BE": "привет",
}


def test_search_takes_the_encodings_that_reading_takes(project, model):
    for encoding, word in LEGACY.items():
        project.write(encoding, f"first\r\nsay {word}\r\n".encode(encoding))
    project.write("mac", "first\rsay café\r".encode("cp1252"))
    project.write("marked", "say café\n".encode("utf-16"))
    project.write("large", ("\n" * 2**20 + "say café\n").encode("cp1252"))
    project.run([call("search_files", pattern=f"{w}$", encoding=e) for e, w in LEGACY.items()])
    western, *others = model.results
    places = ["cp1252:2", f"large:{2**20 + 1}", "mac:2", "marked:1"]
    assert western.splitlines() == [f"{place}|say café" for place in places]
    assert others == [f"{encoding}:2|say {word}" for encoding, word in LEGACY.items()][1:]


def test_ripgrep_decodes_each_encoding_as_python_does(tmp_path):
    for encoding in ripgrep._LABELS:
        word = "a" + "éąĉāжλعשก中表한".encode(encoding, "ignore").decode(encoding)[-2:]
        (file := tmp_path / encoding).write_bytes(word.encode(encoding))
        search = ripgrep.search("a", str(file), (), bool, False, encoding=encoding)
        assert asyncio.run(search) == ([(str(file), 1, word)], True)


def test_search_refuses_an_encoding_that_it_cannot_use(project, model):
    project.run([call("search_files", pattern="a", encoding=e) for e in ("none", "a\0", "IBM437")])
    unknown, with_nul, lacking = model.results
    assert "Unknown encoding 'none'. Name one such as cp1252" in unknown
    assert "Unknown encoding" in with_nul
    assert "Files in cp437 cannot be searched. Read them with that `encoding`." in lacking


def test_a_search_for_other_than_ascii_names_the_files_that_could_not_match(project, model):
    for encoding, word in LEGACY.items():
        project.write(f"old/{encoding}.txt", f"say {word}\n".encode(encoding))
    for hidden in (".env", "ignored.txt"):
        project.write(hidden, "A=café\n".encode("cp1252"))
    project.write(".gitignore", "ignored.txt\n")
    project.write("new/plain.txt", "say café\r\n\nno end")
    project.write("new/marked.txt", "say thé\n".encode("utf-16"))
    project.write("new/empty.txt", "")
    project.write("new/picture.png", PNG)
    project.run(
        [
            call("search_files", pattern="café"),
            call("search_files", pattern="café", glob="utf*.txt"),
            call("search_files", pattern="café", path="new"),
            call("search_files", pattern="tea"),
        ]
    )
    note = "[Not UTF-8, so non-ASCII text cannot match: {}. Search with their `encoding`.]"
    first = "old/GBK.txt, old/UTF_16_BE.txt, old/cp1252.txt, old/cp949.txt, old/latin_1.txt"
    assert model.results == [
        "new/plain.txt:1|say café\n" + note.format(f"{first} and more"),
        "No matches.\n" + note.format("old/utf-16-le.txt"),
        "new/plain.txt:1|say café",
        "No matches.",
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
