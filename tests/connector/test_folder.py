"""The managed folder."""

import os
import zipfile
from pathlib import Path

import pytest

from handrail.connector import folder
from handrail.connector.home import Home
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
    assert os.listdir(home.folder) == ["extension"]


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
