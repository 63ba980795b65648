from contextlib import closing

import pytest
from support.acp_client import Refusal, diffs_of, text_of
from support.project import MODEL
from support.scripted_model import Say, ScriptedModel, call

WRITE = call("write_file", path="a.txt", content="x\n")


def current(options):
    return {option["id"]: option["currentValue"] for option in options}


def modes_shown(editor):
    return [update["currentModeId"] for update in editor.updates("current_mode_update")]


def test_a_loaded_session_replays_its_history_and_goes_on(project, model, start_editor):
    project.configure(f'[models."{MODEL}"]\nefforts = ["low"]')
    first = start_editor("--access", "auto", "--effort", "low")
    model.play(Say("Writing.", [WRITE]), "Written.")
    first.prompt(session := first.new(), "Write it.")
    first.close()

    second = start_editor()
    loaded = second.load(session)
    assert (second.said("user_message_chunk"), second.said()) == ("Write it.", "Writing.Written.")
    assert diffs_of(second.cards()["Write a.txt"]) == [(str(project.root / "a.txt"), None, "x\n")]
    assert current(loaded["configOptions"]) == {"mode": "ask", "model": MODEL, "effort": "low"}

    third = start_editor()
    third.load(session, "session/resume")
    assert (third.prompt(session, "And now?"), third.said()) == ("end_turn", "Done.")
    assert "Written." in str(model.requests[-1])
    with pytest.raises(Refusal, match="-32002"):
        third.load("0123456789")


def test_sessions_in_two_folders_work_at_once(project, model, editor, hold, tmp_path):
    (other := tmp_path / "other").mkdir()
    (extra := tmp_path / "extra").mkdir()
    (extra / "note.txt").write_text("from the extra folder")
    here, there = editor.new(), editor.new(cwd=str(other), additionalDirectories=[str(extra)])
    model.play(Say("Here.", hold=hold), call("read_file", path=str(extra / "note.txt")), "There.")
    slow = editor.begin(here, "Wait.")
    model.wait_for_requests(1)
    assert editor.prompt(there, "Read.") == "end_turn"
    assert "from the extra folder" in model.results[0]
    hold.set()
    editor.result(slow)

    assert (editor.said(session=here), editor.said(session=there)) == ("Here.", "There.")
    listed = {s["sessionId"]: s["cwd"] for s in editor.call("session/list")["sessions"]}
    assert listed == {here: str(project.root), there: str(other)}


def test_sessions_are_listed_renamed_closed_and_deleted(project, model, editor, hold):
    from_terminal = project.run("Hello.")["chat"]
    model.play(Say(hold=hold))
    turn = editor.begin(session := editor.new(), "Wait.")
    model.wait_for_requests(2)
    assert editor.call("session/close", sessionId=session) == {}
    assert editor.result(turn) == {"stopReason": "cancelled"}
    with pytest.raises(Refusal, match="-32002"):
        editor.prompt(session, "Again.")

    renamed = editor.call("session/set_title", sessionId=from_terminal, title=" New\nname ")
    editor.call("session/delete", sessionId=session)
    editor.call("session/delete", sessionId=session)
    [listed] = editor.call("session/list", cwd=str(project.root))["sessions"]
    assert (listed["sessionId"], listed["title"]) == (from_terminal, renamed["title"])
    assert renamed["title"] == "New name"
    assert editor.call("session/list", cursor="1") == {"sessions": []}


def test_full_access_needs_a_confirmation_and_covers_one_task(project, model, editor):
    editor.set_mode(session := editor.new(), "read-only")
    editor.set_mode(session, "full")
    editor.always_choose("reject")
    model.play(WRITE)
    editor.prompt(session, "Do it.")
    assert not (project.root / "a.txt").exists() and modes_shown(editor)[-1] == "read-only"

    editor.set_mode(session, "full")
    editor.always_choose("once")
    model.play(WRITE, call("run", command="touch made"))
    editor.prompt(session, "Do it.")
    _, confirmation = editor.sent("session/request_permission")
    assert project.root.name in text_of(confirmation["toolCall"])
    assert (project.root / "made").exists() and modes_shown(editor)[-1] == "read-only"

    editor.handlers.clear()
    editor.set_mode(session, "full")
    turn, requests = editor.begin(session, "Do it."), len(model.requests)
    editor.tell(method="session/cancel", params={"sessionId": session})
    assert (editor.result(turn), len(model.requests)) == ({"stopReason": "cancelled"}, requests)


def test_a_narrower_mode_pauses_the_task_at_work(project, model, start_editor, hold):
    editor = start_editor("--access", "auto")
    model.play(Say(calls=[WRITE], hold=hold), WRITE)
    turn = editor.begin(session := editor.new(), "Do it.")
    model.wait_for_requests(1)
    editor.call("session/set_config_option", sessionId=session, configId="mode", value="read-only")
    editor.result(turn)
    editor.prompt(session, "/resume")

    assert "Paused" in editor.said() and not (project.root / "a.txt").exists()
    assert editor.cards()["Write a.txt"]["status"] == "failed"


def test_the_model_and_the_effort_can_be_chosen(project, model, start_editor):
    project.configure(f'[models."{MODEL}"]\nefforts = ["low", "high"]')
    editor = start_editor("--model", "openai-compatible:unlisted")
    session = editor.new()
    editor.until(lambda frame: MODEL in str(frame))

    def choose(name, value):
        params = {"sessionId": session, "configId": name, "value": value}
        return editor.call("session/set_config_option", **params)["configOptions"]

    efforts = choose("model", MODEL)[2]["options"]
    assert [option["value"] for option in efforts] == ["default", "low", "high"]
    assert current(choose("effort", "high")) == {"mode": "ask", "model": MODEL, "effort": "high"}
    editor.prompt(session, "Do it.")
    assert (model.requests[0]["model"], model.requests[0]["reasoning_effort"]) == (
        "scripted",
        "high",
    )
    for name in ("mode", "model", "effort", "colour"):
        with pytest.raises(Refusal, match=r"-32602: There is no .* Use one of"):
            choose(name, "purple")


def test_a_session_starts_with_what_its_profile_sets(project, model, start_editor):
    careful = {"model": "openai-compatible:careful", "effort": "low"}
    lines = [f'{name} = "{value}"' for name, value in careful.items()]
    project.configure("\n".join(["[profiles.careful]", 'access = "read-only"', *lines]))
    editor = start_editor("--profile", "careful")
    session = editor.call("session/new", cwd=str(project.root), mcpServers=[])
    assert current(session["configOptions"]) == {"mode": "read-only", **careful}
    editor.prompt(session["sessionId"], "Hello.")
    assert model.requests[0]["model"] == "careful"


def test_a_profiles_local_address_satisfies_local_only(project, model, start_editor):
    profile = f'[profiles.near]\nmodel = "openai-compatible:near"\nbase_url = "{model.url}"'
    usual = '[providers.openai-compatible]\nbase_url = "https://far.invalid/v1"'
    project.configure(f"[routing]\nlocal_only = true\n{usual}\n{profile}")
    del project.env["HANDRAIL_BASE_URL"]
    editor = start_editor("--profile", "near")
    editor.prompt(editor.new(), "Hello.")
    assert model.requests[0]["model"] == "near"


def test_the_given_address_serves_only_the_given_provider(project, model, start_editor):
    with closing(ScriptedModel()) as proxy:
        project.env["OPENROUTER_API_KEY"] = "key"
        project.configure(f'[providers.openai-compatible]\nbase_url = "{model.url}"')
        editor = start_editor("--model", "openrouter:scripted", "--base-url", proxy.url)
        session = editor.new()
        editor.until(lambda frame: MODEL in str(frame))
        for chosen, counts in [(MODEL, (1, 0)), ("openrouter:scripted", (1, 1))]:
            params = {"sessionId": session, "configId": "model", "value": chosen}
            editor.call("session/set_config_option", **params)
            editor.prompt(session, "Hello.")
            assert (len(model.requests), len(proxy.requests)) == counts


def test_slash_commands(project, model, editor):
    project.write(
        ".github/prompts/review.prompt.md",
        "---\ndescription: Review a file\nargument-hint: FILE\n---\nLook hard at $ARGUMENTS.",
    )
    session = editor.new()
    commands = editor.until_update("available_commands_update")["availableCommands"]
    assert {"name": "review", "description": "Review a file", "input": {"hint": "FILE"}} in commands
    with pytest.raises(Refusal, match="nothing to undo"):
        editor.prompt(session, "/undo")

    editor.set_mode(session, "read-only")
    model.play(call("plan", steps=["Write a.txt"]), "That is the plan.", WRITE)
    editor.prompt(session, "/review a.txt")
    assert "Look hard at a.txt." in str(model.requests[0]) and "Send /approve" in editor.said()
    editor.always_choose("once")
    editor.prompt(session, "/approve")
    assert (project.read("a.txt"), modes_shown(editor)[-1]) == (b"x\n", "ask")
    editor.prompt(session, "/undo")
    assert not (project.root / "a.txt").exists() and "Restored a.txt" in editor.said()
    editor.prompt(session, "/redo")
    assert project.read("a.txt") == b"x\n"


def test_compaction_shows_as_the_client_can_show_it(project, model, start_editor):
    project.configure("[compaction]\nrecent_turns = 1")
    model.play(*(Say("Looking. " * 200, [call("list_files", glob=f"*.{n}")]) for n in range(4)))
    able = start_editor(session={"compaction": {}})
    able.prompt(session := able.new(), "Look around.")
    able.prompt(session, "/compact")
    assert [update["status"] for update in able.updates("compaction_update")] == ["completed"]

    plain = start_editor()
    plain.load(session)
    assert list(plain.cards())[-1].endswith(" tokens") and not plain.updates("compaction_update")


def test_without_a_model_the_client_is_told_how_to_set_one_up(project, start_editor):
    url = project.env.pop("HANDRAIL_BASE_URL")
    del project.env["HANDRAIL_MODEL"]
    [in_a_terminal] = start_editor(auth={"terminal": True}).greeting["authMethods"]
    editor = start_editor()
    assert "type" not in editor.greeting["authMethods"][0]
    with pytest.raises(Refusal, match=r"-32000: No model is set.*handrail setup"):
        editor.new()

    through_acp, direct = project.cli("acp", *in_a_terminal["args"]), project.cli("setup")
    assert (through_acp.returncode, through_acp.stderr) == (direct.returncode, direct.stderr)
    project.configure(f'model = "{MODEL}"\n[providers.openai-compatible]\nbase_url = "{url}"')
    editor.call("authenticate", methodId="setup")
    assert editor.prompt(editor.new(), "Hello.") == "end_turn"
