"""Where people and their tools keep credentials."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress

from handrail.bridge import registry_folder

_IN_HOME = (
    ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".oci", ".gsutil", ".boto", ".s3cfg",
    ".netrc", ".authinfo", ".git-credentials", ".git-credential-cache", ".subversion/auth",
    ".npmrc", ".yarnrc.yml", ".pypirc", ".gem/credentials", ".bundle/config", ".m2",
    ".composer/auth.json", ".nuget/NuGet", ".ivy2/.credentials", ".sbt/.credentials",
    ".terraform.d/credentials.tfrc.json", ".terraformrc", ".pulumi/credentials.json",
    ".vault-token", ".pgpass", ".my.cnf", ".mylogin.cnf", ".databrickscfg", ".kaggle", ".env",
    ".fly/config.yml", ".cloudflared", ".password-store", ".pki", ".Xauthority",
    ".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".huggingface",
    ".claude", ".claude.json", ".codex", ".gemini", ".continue", ".aider.conf.yml",
    ".vscode-server/data", ".ollama/id_ed25519",
    ".bash_history", ".zsh_history", ".python_history", ".psql_history", ".mysql_history",
    ".mozilla", ".thunderbird", ".var/app", "snap/firefox", "snap/chromium",
    "Library/Keychains", "Library/Cookies", "Library/Safari", "Library/Mail", "Library/Messages",
    "Library/Containers", "Library/Group Containers",
)  # fmt: skip
_IN_CONFIG = (
    "gh", "hub", "glab-cli", "git/credentials", "github-copilot", "gcloud", "doctl", "hcloud",
    "heroku", "netlify", "configstore", ".wrangler", "rclone", "op", "1Password", "Bitwarden",
    "Bitwarden CLI", "keepassxc", "sops", "age", "containers/auth.json", "helm/registry",
    "helm/repositories.yaml", "pypoetry/auth.toml", "composer/auth.json", "pnpm/rc", "NuGet",
    "google-chrome", "google-chrome-beta", "Google/Chrome", "chromium", "BraveSoftware",
    "microsoft-edge", "Microsoft Edge", "vivaldi", "opera", "mozilla", "Firefox", "Arc", "Slack",
    "discord", "Signal", "Code", "Code - Insiders", "VSCodium", "Cursor", "code-server",
)  # fmt: skip
_IN_DATA = (
    "keyrings", "kwalletd", "python_keyring", "gopass", "pki", "uv/credentials", "com.vercel.cli",
    "opencode/auth.json", "fish/fish_history",
)  # fmt: skip
_IN_RUNTIME = ("containers/auth.json", "keyring", "gnupg", "secrets", "secrets.d", "agenix", "gvfs")
_OF_THE_MACHINE = (
    "/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private",
    "/etc/krb5.keytab", "/run/secrets", "/run/credentials", "/Library/Keychains",
    "/run/initctl",  # a named pipe, which takes orders for the init system
)  # fmt: skip
_NAMED_BY = (
    "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AZURE_CONFIG_DIR", "CLOUDSDK_CONFIG", "GOOGLE_APPLICATION_CREDENTIALS", "KUBECONFIG",
    "DOCKER_CONFIG", "GH_CONFIG_DIR", "GNUPGHOME", "PASSWORD_STORE_DIR", "NETRC", "PGPASSFILE",
    "NPM_CONFIG_USERCONFIG", "XAUTHORITY",
)  # fmt: skip
# Maven stops at a settings file that it cannot read, so the folder is hidden but for these.
_DOWNLOADS_AMONG_THEM = (".m2/repository", ".m2/wrapper", ".m2/toolchains.xml")


def credential_paths(env: Mapping[str, str]) -> Iterator[str]:
    """They need not exist."""
    homes = _homes(env)

    def within(names: tuple[str, ...], variable: str, *usual: str) -> Iterator[str]:
        folders = {os.path.join(home, place) for home in homes for place in usual}
        folders.update(filter(os.path.isabs, [env.get(variable, "")]))
        return (f"{folder}/{name}" for folder in filter(os.path.isdir, folders) for name in names)

    yield from (f"{home}/{name}" for home in homes for name in _IN_HOME)
    yield from within(_IN_CONFIG, "XDG_CONFIG_HOME", ".config", "Library/Application Support")
    yield from within(_IN_DATA, "XDG_DATA_HOME", ".local/share")
    yield from within(_IN_RUNTIME, "XDG_RUNTIME_DIR")
    yield from within(("credentials", "credentials.toml"), "CARGO_HOME", ".cargo")
    yield from within(("gradle.properties",), "GRADLE_USER_HOME", ".gradle")
    yield from _bridge_folders(env)
    yield from _OF_THE_MACHINE
    for variable in _NAMED_BY:
        yield from filter(os.path.isabs, env.get(variable, "").split(os.pathsep))


def downloads_among_credentials(env: Mapping[str, str]) -> list[str]:
    return [f"{home}/{name}" for home in _homes(env) for name in _DOWNLOADS_AMONG_THEM]


def _bridge_folders(env: Mapping[str, str]) -> list[str]:
    """The user's is made now, since only what exists can be hidden from a job that runs on."""
    if os.path.isdir(env.get("HOME", "")):
        with suppress(OSError):
            os.makedirs(registry_folder(env), 0o700, exist_ok=True)
    return [registry_folder({"HOME": home}) for home in _homes(env)]


def _homes(env: Mapping[str, str]) -> set[str]:
    """A changed HOME does not move what the account already has."""
    homes = {env.get("HOME", "")}
    if sys.platform != "win32":
        import pwd

        with suppress(KeyError):
            homes.add(pwd.getpwuid(os.getuid()).pw_dir)
    return set(filter(os.path.isabs, homes))
