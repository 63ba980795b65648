import json
import stat

import pytest

from handrail.host.settings import load_settings
from handrail.protocol.errors import UsageError

MISTAKES = {
    '# mine\nmodle = "a:b"': ["line 2", "`modle`", "Did you mean `model`"],
    '[models."a:b"]\ninput_price = 1\n\n[models."c:d.1"]\ninput_price = "3"': [
        "line 5",
        "c:d.1.input_price",
    ],
    '[models."a:b"]\nefforts = [\n"low",\n]\ncontext_windw = 5': ["line 5", "`context_window`"],
    "\n\n[comands]\nx = 1": ["line 3", "`comands`"],
    'effort = "extreme"': ["line 1", "`effort`", "low, medium"],
    "\nmodel = openai:gpt": ["line 2", "`model`", "quotes"],
    "[engine]\nidle_seconds = -1": ["line 2", "engine.idle_seconds"],
}


@pytest.mark.parametrize("text", MISTAKES)
def test_a_mistake_is_named_with_its_key_and_line(tmp_path, text):
    file = tmp_path / "config.toml"
    file.write_text(text + "\n")
    with pytest.raises(UsageError) as error:
        load_settings(str(file))
    assert [part for part in MISTAKES[text] if part not in str(error.value)] == []


def test_a_mistake_stops_a_task_until_it_is_mended(project):
    project.configure("modle = 1")
    failed = project.cli("run", "Hello")
    assert failed.returncode == 2 and "config.toml, line 1: `modle`" in failed.stderr
    project.configure("")
    assert project.run()["status"] == "done"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_saved_on_windows_are_read_and_kept(project, encoding):
    file = project.home / "config.toml"
    file.write_bytes('# café\r\neffort = "low"\r\n'.encode(encoding))
    project.connect().call(
        "setup/save", {"provider": "ollama", "model": "small:1b", "base_url": "http://127.0.0.1:1"}
    )
    assert file.read_bytes().decode(encoding).startswith('# café\r\neffort = "low"\r\n')
    settings = load_settings(str(file))
    assert (settings.model, settings.providers["ollama"].base_url) == (
        "ollama:small:1b",
        "http://127.0.0.1:1",
    )


def test_a_setting_joins_a_table_that_is_spread_over_the_file(project):
    project.configure("[providers.openai]\nretries = 1\n[team]\n[providers.gemini]\nretries = 2")
    project.connect().call("setup/save", {"provider": "ollama", "base_url": "http://127.0.0.1:1"})
    providers = load_settings(str(project.home / "config.toml")).providers
    assert (providers["ollama"].base_url, providers["gemini"].retries) == ("http://127.0.0.1:1", 2)


@pytest.mark.parametrize(
    "command",
    [("mcp", "add", "new", "--", "cat"), ("rules", "remove", "allow", "ls")],
    ids=" ".join,
)
def test_a_read_only_settings_file_is_named(project, command):
    project.configure('[commands]\nallow = ["ls"]')
    (file := project.home / "config.toml").chmod(0o444)
    refused = project.cli(*command)
    assert refused.returncode == 2 and f"Cannot write {file}" in refused.stderr


def test_a_change_that_would_displace_other_settings_is_refused(project):
    project.configure('mcp.old.command = "cat"\ncommands.deny = ["rm"]')
    before = (file := project.home / "config.toml").read_bytes()
    refused = project.cli("mcp", "add", "new", "--", "cat")
    assert refused.returncode == 2 and "dotted keys" in refused.stderr
    assert file.read_bytes() == before


def test_without_a_key_store_the_key_goes_to_a_private_file(project, model):
    saved = project.connect().call(
        "setup/save", {"provider": "openai-compatible", "key": "stored-key"}
    )
    file = project.home / "credentials.json"
    assert str(file) in saved["key_store"] and stat.S_IMODE(file.stat().st_mode) == 0o600
    project.run()
    assert model.headers[0]["Authorization"] == "Bearer stored-key"


def test_with_a_key_store_no_file_holds_the_key(project, model, tmp_path):
    (tmp_path / "vault.py").write_text(
        "import keyring.backend, shelve\n"
        "class Vault(keyring.backend.KeyringBackend):\n"
        "    priority = 1\n"
        "    def set_password(self, service, name, key):\n"
        f"        with shelve.open('{tmp_path}/keys') as keys: keys[service + name] = key\n"
        "    def get_password(self, service, name):\n"
        f"        with shelve.open('{tmp_path}/keys') as keys: return keys.get(service + name)\n"
    )
    project.env |= {"PYTHON_KEYRING_BACKEND": "vault.Vault", "PYTHONPATH": str(tmp_path)}
    project.connect().call("setup/save", {"provider": "openai-compatible", "key": "stored-key"})
    project.cli("engine", "stop")
    project.run()
    assert model.headers[0]["Authorization"] == "Bearer stored-key"
    assert json.loads((project.home / "credentials.json").read_text()) == {
        "openai-compatible": None
    }


@pytest.mark.parametrize(
    ("raw", "status"), [(b"# caf\xe9\n", 0), (b'model = "a:\xe9"', 2), (b"caf\xe9 = 1", 2)]
)
def test_settings_that_are_not_utf8_work_or_are_refused(project, raw, status):
    (project.home / "config.toml").write_bytes(raw)
    done = project.cli("run", "Hello")
    assert done.returncode == status and ("config.toml" in done.stderr) == bool(status)
