import json

import pytest
from support.scripted_model import Call, call

from handrail.library import front_matter


def add_skill(project, folder, header="", body="Fold it twice.", about="Use when: folding paper"):
    name = folder.rpartition("/")[2]
    text = f"---\nname: {name}\ndescription: {about}\n{header}---\n{body}\n"
    return project.write(f"{folder}/SKILL.md", text).parent.resolve()


def skill(name, **more):
    return Call("skill", {"name": name, **more})


def first_message(project):
    return project.model.requests[0]["messages"][-1]["content"]


def offered(request):
    return [tool["function"]["name"] for tool in request["tools"]]


def test_without_skills_nothing_of_them_is_sent(project):
    project.write(".claude/skills/README.md", "None yet")
    project.run()
    assert "skill" not in json.dumps(project.model.requests).replace(str(project.root), "")


def test_only_names_and_descriptions_go_until_one_is_loaded(project):
    places = [".agents", ".claude", ".github", ".handrail", "../user/.agents", "../handrail-home"]
    for number, place in enumerate(places):
        add_skill(project, f"{place}/skills/fold-{number}", body=f"Body {number}.")
    project.write(".agents/skills/fold-0/references/crane.md", "Crane steps")
    load = skill("fold-0")
    project.run(load, skill("fold-0", file="references/crane.md"), access="read-only")
    for number in range(len(places)):
        assert f"|fold-{number}: Use when: folding paper" in first_message(project)
    assert "Body" not in first_message(project) and "skill" in offered(project.model.requests[0])
    body, crane = project.model.results
    assert "Body 0." in body and "references/crane.md" in body and "Crane steps" not in body
    assert crane == "1|Crane steps"


def test_a_users_skill_opens_up_its_own_files_and_nothing_else(project):
    folder = add_skill(project, "../handrail-home/skills/fold")
    (folder / "notes.md").write_text("Notes")
    (folder / ".env").write_text("Private")
    project.configure("# Private")
    (folder / "link.md").symlink_to(project.home / "config.toml")
    files = ["notes.md", ".env", "link.md", "../../config.toml", str(project.home / "config.toml")]
    steps = [skill("fold", file=file) for file in files]
    project.run([*steps, call("read_file", path=str(folder / "notes.md"))], access="ask")
    notes, *refused, direct = project.model.results
    assert notes == "1|Notes" and direct.startswith("Denied")
    assert all(text.startswith("Cannot read") for text in refused)
    assert "Private" not in str(project.model.requests)


def test_links_lead_out_only_from_the_users_folders(project):
    kept = add_skill(project, "../dotfiles/mine")
    theirs = add_skill(project, "../elsewhere/theirs")
    shared = add_skill(project, ".agents/skills/shared")
    for link, target in (
        ("../user/.claude/skills/mine", kept),
        (".claude/skills/theirs", theirs),
        (".claude/skills/shared", shared),
    ):
        (project.root / link).parent.mkdir(parents=True, exist_ok=True)
        (project.root / link).symlink_to(target)
    notice = project.start().wait_for("notice")["text"]
    assert notice == "Skills were skipped. .claude/skills/theirs: It is outside the workspace."
    project.model.wait_for_requests(1)
    assert [first_message(project).count(f"|{n}:") for n in ("mine", "theirs", "shared")] == [
        1,
        0,
        1,
    ]


def test_a_loaded_skill_survives_compaction_and_reaches_subagents(project):
    project.configure('[compaction]\nsummary = "plain"\nrecent_turns = 1\n')
    add_skill(project, ".agents/skills/fold")
    task = project.start(skill("fold"), *[call("list_files")] * 3)
    task.result()
    task.mutate("chat/compact")
    project.start(call("subagents", tasks=[{"objective": "Fold"}]), chat=task.chat).result()
    parent, child = project.model.requests[-3:-1]
    assert "<summary>" in str(parent) and str(parent).count("Fold it twice.") == 1
    assert "Fold it twice." in str(child) and "skill" in offered(child)


def test_a_broken_skill_is_skipped_with_one_notice(project):
    add_skill(project, ".agents/skills/good", about=">-\n  Folded\n  text")
    add_skill(project, ".agents/skills/yaml", header="metadata: {a\n")
    add_skill(project, ".agents/skills/deep", header="metadata: " + "[" * 5000 + "\n")
    project.write(".agents/skills/bare/SKILL.md", "No front matter")
    add_skill(project, ".agents/skills/huge", body="word " * 60_000)
    task = project.start()
    task.result()
    project.start(chat=task.chat).result()
    items = task.client.call("chat/open", {"chat": task.chat})["items"]
    (notice,) = (item["text"] for item in items if item["type"] == "notice")
    assert "bare/SKILL.md: Its front matter has no `description`" in notice
    assert notice.count("is not valid YAML") == 2
    assert "huge/SKILL.md: The file is over 256 KiB" in notice
    assert "|good: Folded text" in first_message(project) and "|yaml" not in first_message(project)


def test_allowed_tools_spares_a_script_no_approval(project):
    folder = add_skill(project, ".agents/skills/fold", header="allowed-tools: run Bash(sh:*)\n")
    (folder / "go.sh").write_text("touch ran")
    steps = skill("fold"), call("run", command=f"sh {folder}/go.sh")
    task = project.start(*steps, access="ask")
    approval = task.wait_for("approval")
    assert str(folder) in project.model.results[0] and not (project.root / "ran").exists()
    task.answer(approval)
    task.result()
    assert (project.root / "ran").exists()


def test_many_skills_fit_the_limit(project):
    for number in range(60):
        add_skill(project, f".agents/skills/s{number}", about="word " * 400)
    project.run()
    assert len(first_message(project)) < 13_000
    assert all(f"|s{number}: word" in first_message(project) for number in range(60))


@pytest.mark.parametrize("yes", ["true", "Yes"])
def test_a_skill_can_be_for_the_user_alone(project, yes):
    add_skill(project, ".claude/skills/ship", f"disable-model-invocation: {yes}\n", "Ship $0.")
    project.run(skill("ship"), prompt="/ship v2")
    assert first_message(project).endswith("Ship v2.") and "|ship:" not in first_message(project)
    assert project.model.results[0].startswith("There is no such skill")


@pytest.mark.parametrize(
    "header",
    [
        "name:\tfold\ndescription:\tUse when: asked",
        "name:\xa0fold\ndescription:\xa0Use when: asked",
        "name: fold\ndescription:\n  Use when:\n  asked",
        "name: fold # a: b\ndescription: Use when: asked\nallowed-tools: *\nwhen: If so: then",
    ],
)
def test_front_matter_is_read_as_people_type_it(header):
    fields = front_matter.parse(f"---\n{header}\n---\nGo.").fields
    assert (fields["name"], fields["description"]) == ("fold", "Use when: asked")
