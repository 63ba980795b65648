"""The managed folder."""

import asyncio
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from support.stand_in_connector import StandIn

from handrail.cli import vscode
from handrail.connector import folder
from handrail.connector.broker.door import Door
from handrail.connector.broker.pairings import Pairings
from handrail.connector.diagnostics import Recorder
from handrail.connector.home import Home
from handrail.host import bundles
from handrail.protocol.errors import HandrailError


def built(path, **files):
    path.mkdir()
    for name, text in {"manifest.json": "{}", **files}.items():
        (path / name).write_text(text)
    return path


def test_the_command_prepares_the_folder_and_leaves_a_current_one_alone(project, tmp_path):
    source = built(tmp_path / "built", worker="1")
    done = project.cli("connector", "folder", "--from", str(source))
    managed = Path(done.stdout.strip())
    assert (managed / "worker").read_text() == "1" and "Load unpacked" in done.stderr
    before = managed.stat().st_ino
    folder.prepare(Home(str(project.home)), source)
    assert managed.stat().st_ino == before


def test_an_update_swaps_the_whole_folder_in_one_step(tmp_path, monkeypatch):
    home, vsix = Home(str(tmp_path)), tmp_path / "new.vsix"
    with zipfile.ZipFile(vsix, "w") as archive:
        for name in ("connector/manifest.json", "connector/new", "extension.js"):
            archive.writestr(f"extension/dist/{name}", "2")
    folder.refresh(home, vsix)
    assert not home.managed_folder.exists()  # nobody has asked for it
    folder.prepare(home, built(tmp_path / "built", old="1"))
    monkeypatch.delattr(Path, "rename")
    folder.refresh(home, vsix)
    assert sorted(os.listdir(home.managed_folder)) == ["manifest.json", "new"]
    assert sorted(os.listdir(home.folder)) == ["extension", "folder.lock"]


def test_where_folders_cannot_be_swapped_a_failed_update_keeps_the_old_one(tmp_path, monkeypatch):
    def rename(path, target):
        if (path / "unmovable").exists():
            raise PermissionError("in use")
        return path.replace(target)

    home = Home(str(tmp_path))
    folder.prepare(home, built(tmp_path / "first"))
    monkeypatch.setattr(folder, "_exchange", lambda one, other: False)
    monkeypatch.setattr(Path, "rename", rename)
    folder.prepare(home, built(tmp_path / "second", worker="2"))
    with pytest.raises(HandrailError, match="in use"):
        folder.prepare(home, built(tmp_path / "third", unmovable=""))
    assert sorted(os.listdir(home.managed_folder)) == ["manifest.json", "worker"]


def test_several_windows_prepare_the_folder_at_once(tmp_path):
    home = Home(str(tmp_path))
    sources = [built(tmp_path / name, **{name * n: "" for n in range(1, 20)}) for name in "ab"]
    with ThreadPoolExecutor(8) as windows:
        list(windows.map(lambda source: folder.prepare(home, source), sources * 8))
    assert set(os.listdir(home.managed_folder)) in [set(os.listdir(each)) for each in sources]


@pytest.fixture
def older(tmp_path, monkeypatch):
    """A home with an older connector than the one in this Handrail's VSIX."""
    monkeypatch.setattr(bundles, "PACKAGE", tmp_path)
    with zipfile.ZipFile(tmp_path / bundles.EXTENSION.name, "w") as archive:
        archive.writestr("extension/dist/connector/manifest.json", "carried")
    home = Home(str(tmp_path / "home"))
    folder.prepare(home, built(tmp_path / "built"))
    return home


def test_installing_the_extension_updates_the_folder(older, monkeypatch):
    monkeypatch.setenv("HANDRAIL_HOME", older.data_folder)
    with pytest.raises(HandrailError, match="did not install"):
        vscode.install(None, shutil.which("false"))
    assert (older.managed_folder / "manifest.json").read_text() == "{}"
    vscode.install(None, shutil.which("true"))
    assert (older.managed_folder / "manifest.json").read_text() == "carried"


@pytest.mark.parametrize(
    ("version", "manifest", "advice"),
    [("0.0.1", "carried", "updated itself"), ("1000.0.0", "{}", "Update Handrail")],
)
def test_a_broker_updates_the_folder_but_undoes_no_update(older, version, manifest, advice):
    async def dial():
        pairings = Pairings(older)
        door = Door(older, pairings, Recorder(older))
        value = pairings.offer(await door.open(may_move=True))
        with closing(door), closing(StandIn(value, version)) as connector:
            return await asyncio.to_thread(connector.dial)

    assert advice in asyncio.run(dial())["message"]
    assert (older.managed_folder / "manifest.json").read_text() == manifest
