"""Which files a diff's headers name. No name leads out of the folder."""

import re

from handrail.policy.exclusions.diffs import QUOTED, unquote
from handrail.protocol.effects import MAX_PATH_CHARACTERS
from handrail.tools.patches.shapes import PatchError, quoted

NO_FILE = "/dev/null"
_BACKUP_ENDINGS = (".orig", ".bak", ".old", "~")


def header_name(text: str) -> str:
    """From a `---`, `+++`, `rename` or `copy` line. A tab sets off the date."""
    if found := re.match(QUOTED, text):
        return unquote(found[1])
    return text.partition("\t")[0].strip().replace("\\", "/")


def git_names(text: str) -> tuple[str, str] | None:
    """From a `diff --git` line. Names may hold spaces, so only one name twice is certain."""
    middle = len(text) // 2
    if text[middle : middle + 1] != " ":
        return None
    old, new = without_prefixes(header_name(text[:middle]), header_name(text[middle + 1 :]))
    return (old, new) if old == new else None


def has_prefixes(old: str, new: str) -> bool:
    if NO_FILE in (old, new):
        return old.startswith("a/") or new.startswith("b/")
    if old[:2] + new[:2] == "a/b/":
        return True
    # Under diff.mnemonicPrefix, git puts other letters there.
    return old != new and old[1:] == new[1:] and old[1:2] == "/" and {old[0], new[0]} < {*"ciow12"}


def without_prefixes(old: str, new: str) -> tuple[str, str]:
    if has_prefixes(old, new):
        old, new = (name if name == NO_FILE else name[2:] for name in (old, new))
    return (new, new) if old.removeprefix(new) in _BACKUP_ENDINGS else (old, new)


def checked(name: str) -> str:
    """By the rules of every platform, as one workflow serves them all."""
    parts = re.split(r"[/\\]", name)
    if re.match(r"[/\\~]|[A-Za-z]:", name):
        cause = "is absolute"
    elif any(part.startswith("..") and not part.strip(". ") for part in parts):
        cause = "has `..` in it"
    elif any(part.rstrip(". ").lower() == ".git" for part in parts):
        cause = "is inside .git"
    elif parts[-1] in ("", ".") or "\0" in name or len(name) > MAX_PATH_CHARACTERS:
        cause = "does not name a file"
    else:
        return "/".join(part for part in name.split("/") if part not in ("", "."))
    raise PatchError(
        f"The patch is refused: the path {quoted(name)} {cause}. "
        "Ask for one that names files of the project, relative to its folder."
    )
