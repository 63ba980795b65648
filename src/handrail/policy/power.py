"""Files whose content makes something run later, outside the sandbox, or widens access."""

_EDITORS = (
    ".vscode", ".idea", ".run", ".zed", ".fleet", ".theia", ".helix", ".devcontainer",
    ".devcontainer.json", ".gitpod.yml", ".dir-locals.el", ".exrc", ".nvimrc", ".nvim.lua",
    ".vimrc", ".lvimrc", ".lazy.lua",
)  # fmt: skip
_LEFTHOOK = tuple(
    f"{dot}lefthook{local}.{extension}"
    for dot in ("", ".")
    for local in ("", "-local")
    for extension in ("yml", "yaml", "toml", "json", "jsonc")
)
_HOOKS = (
    ".husky", ".githooks", ".git-hooks", ".lefthook", ".lefthook-local", ".overcommit.yml",
    ".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml", ".gitmodules", ".gitconfig",
    ".config/git", *_LEFTHOOK,
)  # fmt: skip
_SHELLS = (
    ".envrc", ".mise.toml", "mise.toml", ".mise.local.toml", "mise.local.toml", ".profile",
    ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".zshrc",
    ".zshenv", ".zprofile", ".zlogin", ".zlogout", ".kshrc", ".cshrc", ".tcshrc", ".config/fish",
)  # fmt: skip
_CONTINUOUS_INTEGRATION = (
    ".github/workflows", ".github/actions", ".gitea/workflows", ".forgejo/workflows",
    ".gitlab-ci.yml", ".circleci", ".buildkite", ".woodpecker", ".woodpecker.yml", ".drone.yml",
    ".travis.yml", ".cirrus.yml", "appveyor.yml", ".appveyor.yml", "azure-pipelines.yml",
    "bitbucket-pipelines.yml", "Jenkinsfile",
)  # fmt: skip
_AGENTS = (
    ".handrail", ".handrailignore", ".mcp.json", ".claude", ".claude.json", ".codex", ".cursor",
    ".gemini", ".windsurf", ".continue", ".roo", ".kiro", ".amazonq", ".opencode", "opencode.json",
    "opencode.jsonc", ".aider.conf.yml", ".clinerules/hooks", ".github/hooks",
)  # fmt: skip

# As they are usually spelt at the top of a project. They count at any depth and in any case.
POWER_NAMES = (*_EDITORS, *_HOOKS, *_SHELLS, *_CONTINUOUS_INTEGRATION, *_AGENTS)

_FOLDED = frozenset(name.casefold() for name in POWER_NAMES)
_SUFFIXES = (".code-workspace", ".sublime-project")


def grants_power(relative_posix_path: str) -> bool:
    """Whether the path is such a file or folder, or lies in one."""
    parent = ""
    for part in relative_posix_path.casefold().split("/"):
        # Windows opens the same file with a stream's name, or dots and spaces, appended.
        name = part.partition(":")[0].rstrip(". ")
        if name in _FOLDED or f"{parent}/{name}" in _FOLDED or name.endswith(_SUFFIXES):
            return True
        parent = name or parent
    return False
