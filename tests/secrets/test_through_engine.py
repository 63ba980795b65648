import json
import sqlite3

import pytest
from support.scripted_model import call


def run(command):
    return call("run", command=command)


def sent(model):
    return json.dumps(model.requests)


def test_an_excluded_file_reaches_no_request_by_any_tool(project, model):
    hidden = {".env": "plain words one", "conf/site.pem": "plain words two"}
    hidden |= {"notes/a.txt": "plain words three", "b.mine": "plain words four"}
    for path in hidden:
        project.write(path, "before\n")
    project.write(".handrailignore", "\ufeffnotes/\r\n!.env\r\n")
    project.write("shown.txt", "before\n")
    project.configure('exclude = ["*.mine"]')
    project.commit()
    for path, text in {**hidden, "shown.txt": "plain sight"}.items():
        project.write(path, text + "\n")
    (project.root / "alias").symlink_to(".env")
    steps = [call("read_file", path=path) for path in [*hidden, "alias", ".ENV"]]
    steps += [call("edit_file", path=".env", old_text="plain word", new_text="x")]
    steps += [call("search_files", pattern="plain", path=".env")]
    project.run(steps)
    assert all("excluded" in said for said in model.results)
    project.run([call("search_files", pattern="plain"), call("list_files"), run("git diff")])
    found, listed, diff = model.results
    assert found == "shown.txt:1|plain sight" and listed == ".handrailignore\nshown.txt"
    assert "+plain sight" in diff and "plain words" not in sent(model)


def test_an_excluded_file_that_is_open_in_the_editor_is_not_mentioned(project, model):
    client = project.connect()
    client.call("editor/unsaved", {"paths": [str(project.write(".env", "A=b\n"))]})
    project.start(call("search_files", pattern="A"), client=client).result()
    assert model.results == ["No matches."]


def test_the_values_of_dotenv_are_masked_wherever_they_show_up(project, model, forge):
    value = forge.fill("<a24>")
    project.write(".env", f"SIGNING={value}\nPORT=3000\n")
    project.run(run("cut -d= -f2 .env"))
    assert value not in sent(model) and "3000" in model.results[0]


def test_a_masked_value_stays_on_disk_and_no_placeholder_is_saved(project, model, forge):
    token = forge.fill("ghp_<a36>")
    project.write("settings.ini", f"debug = no\ntoken = {token}\n")

    def with_placeholder(make):
        return lambda request: make(model.results[0].partition("2|token = ")[2])

    project.run(
        call("read_file", path="settings.ini"),
        with_placeholder(
            lambda p: call("write_file", path="settings.ini", content=f"token = {p}\n")
        ),
        with_placeholder(
            lambda p: call("edit_file", path="settings.ini", old_text=p, new_text=f"'{p}'")
        ),
        with_placeholder(lambda p: run(f"echo '{p}' > copy")),
        call("edit_file", path="settings.ini", old_text="tokn = ghp", new_text="x"),
        call("edit_file", path="settings.ini", old_text="debug = no", new_text="debug = yes"),
    )
    assert all("stands for a secret" in said for said in model.results[1:4])
    assert project.read("settings.ini").decode() == f"debug = yes\ntoken = {token}\n"
    assert token not in sent(model) and not (project.root / "copy").exists()


def test_ordinary_source_passes_unchanged(project, model):
    lines = ["connect(api_key=api_key)", 'header = "Bearer ${TOKEN}"', "password = input()"]
    project.write("a.py", "\n".join(lines))
    project.run(call("read_file", path="a.py"))
    assert model.results[0] == "\n".join(f"{n}|{line}" for n, line in enumerate(lines, 1))


def test_no_page_search_hit_or_cut_shows_part_of_a_key(project, model, forge):
    lines, body = forge.armoured()
    project.write("deploy.yml", "\n".join([*lines, "last"]))
    token = forge.fill("ghp_<a36>")
    project.write("wide.txt", "x" * 1985 + f" {token}\n" + "y" * 285 + f" {token}\n")
    project.run(
        [
            call("read_file", path="deploy.yml", start_line=3),
            call("search_files", pattern="."),
            call("read_file", path="wide.txt"),
            run("seq 740; cat deploy.yml; seq 5000"),
        ]
    )
    assert model.results[0].endswith(f"{len(body) + 3}|last")
    assert [piece for piece in [*body, token[:12]] if piece in sent(model)] == []


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
@pytest.mark.parametrize("blank_lines", [0, 2**20])
def test_a_search_in_a_named_encoding_is_masked(project, model, forge, encoding, blank_lines):
    value, token = forge.fill("<a12>é<a12>"), forge.fill("ghp_<a36>")
    project.write(".env", f"PASSWORD={value}\n")
    rest = "\n" * blank_lines
    project.write("named", f"café {value} {token}\n{rest}".encode(encoding))
    project.write("utf8", f"café {value}\n{rest}")
    project.run(call("search_files", pattern=".", encoding=encoding))
    named, garbled = model.results[0].splitlines()
    assert named.startswith("named:1|café ") and named.count("REDACTED") == 2
    assert garbled.startswith("utf8:1|[Withheld")
    assert value[:12] not in sent(model) and token not in sent(model)


@pytest.mark.parametrize("saved_as", ["utf-8", "cp1252"])
def test_naming_an_encoding_uncovers_no_secret_with_an_accent(project, model, forge, saved_as):
    value = forge.fill("<a12>é<a12>")
    project.write(".env", f"PASSWORD={value}\n".encode(saved_as))
    project.write("f", f"say {value}\n".encode(saved_as))
    project.run(call("read_file", path="f", encoding="cp1252"))
    assert model.results == ["1|say [REDACTED:secret]"]


@pytest.mark.parametrize("source", ["variable", "stored"])
def test_the_provider_key_reaches_neither_the_model_nor_a_log(project, model, source):
    key = "my-own-gateway-4711-passphrase"
    if source == "variable":
        project.env["OPENAI_COMPATIBLE_API_KEY"] = key
    else:
        project.connect().call("setup/save", {"provider": "openai-compatible", "key": key})
    project.write("halves", f"{key[:11]}\n{key[11:]}\n")
    in_chunks = "head -1 halves | tr -d '\\n'; sleep 0.3; tail -1 halves; sleep 0.3"
    model.play([run("env"), run("cat /proc/$PPID/environ; true"), run(in_chunks)])
    printed = project.cli("run", "--json", "--access", "full", f"My key is {key}").stdout
    assert model.headers[0]["Authorization"] == f"Bearer {key}" and "REDACTED" in model.results[2]
    assert key[:11] not in printed + sent(model)
    project.cli("engine", "stop")
    (state,) = project.home.glob("workspaces/*")
    assert all(key.encode() not in file.read_bytes() for file in state.iterdir() if file.is_file())


def test_the_transcript_keeps_no_secret_from_a_diff(project, forge):
    token = forge.fill("ghp_<a36>")
    project.write("f", f"a\n{token}\n")
    task = project.start(call("edit_file", path="f", old_text="a\n", new_text="b\n"), access="ask")
    task.answer(task.wait_for("approval"))
    task.result()
    (path,) = project.home.glob("workspaces/*/history.db")
    with sqlite3.connect(path) as database:
        rows = database.execute("SELECT item FROM items UNION ALL SELECT entry FROM log").fetchall()
    database.close()
    assert rows and not any(token.encode() in row for (row,) in rows)


def test_a_rewrite_cannot_drop_a_masked_value(project, model, forge):
    before = f"token = {forge.fill('ghp_<a36>')}\n"
    project.write("f", before)
    project.run(call("read_file", path="f"), call("write_file", path="f", content="token = x\n"))
    assert "would lose" in model.results[1] and project.read("f").decode() == before


def test_a_nested_list_and_an_entry_added_meanwhile_hold(project, model):
    project.write("pkg/.handrailignore", "a.txt\n")
    for path in ("pkg/a.txt", "b.txt"):
        project.write(path, "plain words\n")

    def later(_):
        project.write(".handrailignore", "b.txt\n")
        return call("search_files", pattern="plain")

    project.run(call("list_files"), later)
    assert model.results == ["b.txt\npkg/.handrailignore", "No matches."]


def test_an_allowed_grep_does_not_reach_excluded_files(project, model):
    project.configure('[commands]\nallow = ["grep"]')
    project.write(".env", "NAME=plain words\n")
    project.write("f", "plain sight\n")
    project.run(run("grep -r plain ."), access="ask")
    assert "plain sight" in model.results[0] and "plain words" not in sent(model)


def test_the_listings_of_the_command_line_are_screened_too(project, model, forge):
    token = forge.fill("ghp_<a36>")
    project.write(".env", "NAME=plain words\n")
    project.write("f", f"{token}\n")
    project.commit()
    steps = [run("git log -p && sleep 0.3; echo B=c | tee -a .env f"), run("cat f; sleep 999 &")]
    model.play(steps)
    printed = project.cli("run", "--json", "--access", "full", "Go").stdout
    (job,) = json.loads(project.cli("jobs", "--json").stdout)["jobs"]
    printed += project.cli("jobs", "read", job["id"]).stdout + project.cli("diff").stdout
    assert "+B=c" in printed and token not in printed and "plain words" not in printed


def test_a_value_on_the_line_after_its_name_is_masked(project, model, forge):
    first, second = forge.fill("<a20>"), forge.fill("<a20>")
    lines = ["- name: DB_PASSWORD", f'  value: "{first}"', "- name: PORT", "  value: web-server-01"]
    project.write("f", "\r\n".join([*lines, '{"password":', f'  "{second}"}}']))
    project.run(call("read_file", path="f"))
    assert first not in sent(model) and second not in sent(model)
    assert "4|  value: web-server-01" in model.results[0]


@pytest.mark.parametrize(
    "command",
    [
        "grep -rn plain .",
        "cat notes/* shown.txt",
        "for f in */* *.txt; do echo ${f#/}=$(cat $f).; done",
    ],
)
def test_an_approved_command_does_not_pass_on_the_lines_of_excluded_files(project, model, command):
    project.write(".handrailignore", "notes/\n")
    project.write("notes/a.txt", "plain words one")
    project.write("notes/b.txt", "plain words two\r\n")
    project.write("conf/site.pem", "\ufeffplain words three\n")
    project.write("shown.txt", "plain sight\n")
    task = project.start(run(command), access="ask")
    task.answer(task.wait_for("approval"))
    task.result()
    assert "plain sight" in model.results[0] and "[REDACTED:excluded]" in model.results[0]
    assert "plain words" not in sent(model)


def test_nor_a_value_of_a_dotenv_further_down(project, model, forge):
    value = forge.fill("<a24>")
    project.write("apps/web/.env", f"SIGNING={value}\nPORT=3000\n")
    task = project.start(run("cut -d= -f2 apps/web/.env"), access="ask")
    task.answer(task.wait_for("approval"))
    task.result()
    assert value not in sent(model) and "3000" in model.results[0]


def test_nor_with_full_access_and_as_the_files_change(project, model):
    project.write("conf/site.pem", "plain words one\n")
    project.write("shown.txt", "plain sight\n")

    def later(_):
        project.write("conf/site.pem", "plain words two\n")
        project.write("conf/deep/new.key", "plain words three\n")
        return run("grep -rn plain .")

    project.run(run("grep -rn plain ."), later)
    assert [said.count("[REDACTED:excluded]") for said in model.results] == [1, 2]
    assert "plain sight" in model.results[1] and "plain words" not in sent(model)


@pytest.mark.parametrize("moment", ["before", "after", "end"])
def test_nor_does_a_hook(project, model, moment):
    project.write(".env", "GREETING=plain words\n")
    project.configure(f'[[hooks.{moment}]]\ncommand = "grep -r plain .; exit 1"')
    project.run(call("write_file", path="a", content="a"))
    assert "[REDACTED:excluded]" in sent(model) and "plain words" not in sent(model)


@pytest.mark.parametrize(
    "command",
    [
        "tail -n 2 dump/rows.csv",
        "tail -qn 2 dump/*.csv",
        "grep -r 'row 59999' dump",
        "cat ../.netrc",
    ],
)
def test_a_file_that_the_command_names_is_masked_though_large_or_elsewhere(project, model, command):
    project.write(".handrailignore", "dump/\n")
    project.write("dump/rows.csv", "".join(f"plain words of row {n}\n" for n in range(60_000)))
    project.write("../.netrc", "machine plain words\n")
    project.run(run(command))
    assert "[REDACTED:excluded]" in model.results[0] and "plain words" not in sent(model)
