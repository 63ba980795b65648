"""What git's arguments mean: which are harmless, which only read, and which throw work away."""

import re
from collections.abc import Sequence

from handrail.policy.commands.options import has_flag, is_option, program_name
from handrail.policy.commands.verdicts import Discard
from handrail.policy.commands.words import Word, literal, names

_OPTIONS_WITH_A_VALUE = names(
    "-C -c --git-dir --work-tree --namespace --super-prefix --config-env --attr-source"
)
QUIET_OPTIONS = names("--no-pager -P --no-optional-locks")

# `%G` in a format checks signatures, which runs a program.
_FORMAT = r"(?>[^%]|%[^G+ -]|%[+ -][^G])*+"
_HARMLESS_OPTIONS = {
    "status": r"""-[sbz]*+(?:u(?:no|normal|all)?)? | --(?:short|branch|long|show-stash|null
        |(?:no-)?(?:renames|ahead-behind|column)|porcelain(?:=v?[12])?
        |(?:untracked-files|ignored)(?:=\w+)?)""",
    "log": rf"""-\d+ | -n\d* | -[iEFgz] | --(?:oneline|graph|all|reverse|first-parent|follow|source
        |(?:no-)?(?:merges|abbrev-commit)|no-(?:color|decorate|patch|walk)|left-right|not|parents
        |(?:topo|date|author-date)-order|shortstat|numstat|name-only|name-status|summary|all-match
        |relative-date|invert-grep|regexp-ignore-case|cherry-pick|cherry-mark|ancestry-path
        |simplify-by-decoration|full-history
        |(?:stat|decorate|color|abbrev|branches|tags|remotes|max-count|skip|since|after|until|before
            |author|committer|grep|date|diff-filter)(?:=.*)?
        |pretty|(?:pretty|format)=(?:oneline|short|medium|full|fuller|reference|raw
            |(?:t?format:|(?=.*%)){_FORMAT}))""",
}
_LOOKS_LIKE_A_FILE = r"^[.:/]|[*?\[]|/$|\.[A-Za-z]\w*$"


def split_git(words: Sequence[Word]) -> tuple[Sequence[Word], Sequence[Word]]:
    """Git's own options, and the subcommand with its arguments."""
    index = 1
    while index < len(words) and is_option(words[index].text):
        index += 2 if words[index].text in _OPTIONS_WITH_A_VALUE else 1
    return words[1:index], words[index:]


def split_git_texts(words: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    count = len(split_git(literal(words))[0])
    return words[1 : 1 + count], words[1 + count :]


def is_harmless_git(words: Sequence[str]) -> bool:
    options, rest = split_git_texts(words)
    if not rest or words[0] != "git" or not QUIET_OPTIONS.issuperset(options):
        return False
    harmless = _HARMLESS_OPTIONS.get(rest[0])
    return harmless is not None and all(
        argument == "--" or not is_option(argument) or re.fullmatch(f"(?sx){harmless}", argument)
        for argument in rest[1:]
    )


def prints_patches(words: Sequence[str]) -> bool:
    rest = split_git_texts(words)[1]
    if words[0] != "git" or not rest or rest[0] not in ("diff", "show", "log", "whatchanged"):
        return False
    if any(
        re.match(r"-(?!-)\w*[puUc]|--(patch|unified|cc|word-diff|color-words)", w) for w in rest
    ):
        return True
    summaries = r"--(stat|shortstat|numstat|name-only|name-status|summary|no-patch|quiet)|-s$"
    return rest[0] in ("diff", "show") and not any(re.match(summaries, word) for word in rest)


def discard_of(words: Sequence[Word]) -> Discard | None:
    if program_name(words[0].end if words[0].computed else words[0].text) != "git":
        return None
    _, rest = split_git(words)
    if not rest:
        return None
    arguments = [word.text for word in rest[1:]]
    end = arguments.index("--") if "--" in arguments else len(arguments)
    flags = arguments[:end]
    is_open = any(word.computed and word.could_be_option() for word in rest[1 : 1 + end])
    match rest[0].text:
        case "clean":
            return _clean(flags, is_open)
        case "restore":
            lost = has_flag(flags, "-W", "--worktree") or not _only_unstages(flags)
        case "checkout":
            lost = _overwrites_files(flags) or bool(arguments[end + 1 :])
        case "reset":
            lost = has_flag(flags, "--hard", "--merge")
        case "switch":
            lost = has_flag(_without_branch_names(flags), "-f", "--force", "--discard-changes")
        case "rm" | "checkout-index":
            lost = has_flag(flags, "-f", "--force") and not has_flag(flags, "--cached")
        case "read-tree":
            lost = has_flag(flags, "--reset") and has_flag(flags, "-u")
        case _:
            return None
    return Discard(tracked=True) if lost or is_open else None


def _clean(flags: Sequence[str], is_open: bool) -> Discard | None:
    """Counts without `-f` too, since a setting can waive it."""
    patterns = {n + 1 for n, flag in enumerate(flags) if re.fullmatch(r"-\w*e|--e[a-z]*", flag)}
    flags = [re.sub(r"^(-[^-e]*)e.*", r"\1", f) for n, f in enumerate(flags) if n not in patterns]
    if has_flag(flags, "-n", "--dry-run") and not has_flag(flags, "--no-dry-run") and not is_open:
        return None
    only_ignored = has_flag(flags, "-X")
    ignored = only_ignored or is_open or has_flag(flags, "-x")
    return Discard(untracked=not only_ignored, ignored=ignored)


def _only_unstages(flags: Sequence[str]) -> bool:
    return any(flag == "--staged" or re.fullmatch(r"-q?Sq?", flag) for flag in flags)


def _without_branch_names(flags: Sequence[str]) -> list[str]:
    creating = ("-b", "-B", "-c", "-C", "--orphan")
    return [
        flag for before, flag in zip(("", *flags), flags, strict=False) if before not in creating
    ]


def _overwrites_files(flags: Sequence[str]) -> bool:
    """A lone operand is a branch or a path; without the repository only its looks can tell."""
    rest = _without_branch_names(flags)
    if has_flag(
        rest, "-f", "--force", "-p", "--patch", "--ours", "--theirs", "--pathspec-from-file"
    ):
        return True
    operands = [flag for flag in rest if not is_option(flag)]
    if len(rest) < len(flags) or not operands:
        return False
    return len(operands) > 1 or bool(re.search(_LOOKS_LIKE_A_FILE, operands[0]))
