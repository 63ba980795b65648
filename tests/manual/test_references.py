"""What the manual links to, names and gives as settings is really there."""

import json
import re

from support.manual import CHECKOUT, PAGES, text_of

from handrail.host.settings import load_settings

EXTENSION = json.loads((CHECKOUT / "extension/package.json").read_bytes())["contributes"]
TITLES = {command["title"] for command in EXTENSION["commands"]}
SETTINGS = set(EXTENSION["configuration"]["properties"])
SPANS = {span for page in PAGES.values() for span in page.spans}


def local_links(page):
    for node in page.nodes("link", "image"):
        if ":" not in (address := node.attrs.get("href") or node.attrs["src"]):
            path, _, anchor = address.partition("#")
            file = (page.file.parent / path).resolve() if path else page.file.resolve()
            yield file.relative_to(CHECKOUT.resolve()).as_posix(), anchor


def test_links_lead_to_files_and_headings():
    broken = [
        f"{page.name}: {name}#{anchor}"
        for page in PAGES.values()
        for name, anchor in local_links(page)
        if not (CHECKOUT / name).exists() or (anchor and anchor not in PAGES[name].anchors)
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {name for name, _ in local_links(PAGES["README.md"])}
    assert {name for name in PAGES if name.startswith("docs/")} - linked == set()


def test_toml_examples_are_valid_settings(tmp_path):
    examples = [(page, text) for page in PAGES.values() for text in page.blocks("toml")]
    assert examples
    for page, text in examples:
        file = tmp_path / page.file.name  # so that an error names the page
        file.write_text(text, encoding="utf-8")
        load_settings(str(file))


def test_the_editors_commands_are_those_of_the_extension():
    bold = {text_of(node) for page in PAGES.values() for node in page.nodes("strong")}
    cells = {text_of(cell) for cell in PAGES["docs/review.md"].first_column("Command")}
    named = {text.removeprefix("Handrail: ") for text in bold | cells if "Handrail: " in text}
    for cell in PAGES["docs/vscode-commands.md"].first_column("Command"):
        named.update(text_of(cell).replace(" †", "").split(", "))
    buttons_of_views = {"Refresh", "Open Its Chat"}
    assert named | buttons_of_views == TITLES


def test_the_editors_settings_are_those_of_the_extension():
    named = {span for span in SPANS if re.fullmatch(r"handrail(\.\w+)+", span)}
    modules_and_groups = {"handrail.api", "handrail.protocol.methods", "handrail.bridge"}
    assert named - modules_and_groups == SETTINGS


def test_named_source_files_exist():
    roots = [CHECKOUT, *(CHECKOUT / "src/handrail" / part for part in ("", "server"))]
    folders = {path.name for root in roots for path in root.iterdir() if path.is_dir()}
    paths = {span for span in SPANS if re.fullmatch(r"[a-z_]+/[\w./]*(\.py|\.tsx?|/)", span)}
    ours = {path for path in paths if path.split("/")[0] in folders}
    ours -= {path for path in ours if re.search(r"AREA|^src/\w+\.py", path)}  # placeholders
    assert len(ours) > 30
    assert {path for path in ours if not any((root / path).exists() for root in roots)} == set()
