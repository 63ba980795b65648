"""The files whose content the model never sees."""

from collections.abc import Sequence

from handrail.policy.exclusions.patterns import Folder, parse

DEFAULTS = (
    *(".env", ".env.*", "*.env", ".dev.vars"),
    *(f"!.env*.{word}" for word in ("example", "sample", "template", "dist")),
    *(f"!{word}.env" for word in ("example", "sample", "template")),
    *("*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk"),
    *(".ssh/", ".gnupg/", "**/.aws/credentials", "**/.docker/config.json", "**/.kube/config"),
    *(".netrc", "_netrc", ".pgpass", ".pypirc", ".git-credentials", ".htpasswd", ".vault-token"),
    *("credentials.json", "application_default_credentials.json", "client_secret_*.json"),
    *("*.tfstate", "*.tfstate.backup"),
)
MAX_REMEMBERED_FOLDERS = 50_000


class Exclusions:
    """Gitignore patterns: the defaults and then the user's, and apart from them the repository's.

    The two lists are judged separately, so the repository can add and never lift.
    """

    def __init__(self, user_patterns: Sequence[str] = (), repository_text: str = "") -> None:
        patterns = [
            *parse([*DEFAULTS, *user_patterns], "user"),
            *parse(repository_text.replace("\r", "\n").split("\n"), "repository"),
        ]
        self._root = Folder.root(patterns)
        self._folders: dict[str, Folder] = {}

    def matches(self, relative_posix_path: str) -> bool:
        """End a folder's path with a slash, or patterns such as `build/` will not match it."""
        parent, _, name = relative_posix_path.lower().rpartition("/")
        return (self._folders.get(parent) or self._walk_to(parent)).excludes(name)

    def _walk_to(self, path: str) -> Folder:
        parent, _, name = path.rpartition("/")
        known = self._folders.get(parent)
        folder = known or self._root
        for step in [name] if known else path.split("/"):
            if step not in ("", "."):
                folder = folder.enter(step)
        if len(self._folders) >= MAX_REMEMBERED_FOLDERS:
            self._folders.clear()
        self._folders[path] = folder
        return folder
