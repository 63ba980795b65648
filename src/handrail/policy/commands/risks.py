"""Arguments that make a program do more than its name suggests: run, delete or write."""

import re
from collections.abc import Iterator, Sequence

from handrail.policy.commands.git import QUIET_OPTIONS, discard_of, split_git_texts
from handrail.policy.commands.options import is_option, program_name, sets_flag
from handrail.policy.commands.words import literal

_NODE_PACKAGES = "--script-shell --node-options --userconfig --globalconfig --shell-mode --global"
_GIT_TRANSPORT = "--upload-pack --receive-pack --exec"

# By program, or by program and subcommand.
_RISKY_FLAGS = {
    "find": "-delete -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls -files0-from",
    "fd": "-x -X --exec --exec-batch",
    "rg": "--pre --hostname-bin -z --search-zip",
    "sort": "-o --output --compress-program --files0-from",
    "tree": "-o -R",
    "file": "-C --compile -f --files-from",
    "date": "-s --set",
    "wc": "--files0-from",
    "du": "--files0-from",
    "printf": "-v",
    "sed": "-i --in-place -f --file",
    "tar": """-I -F --use-compress-program --to-command --checkpoint-action --rsh-command
        --info-script --new-volume-script --remove-files""",
    "rsync": "-e --rsh --rsync-path --delete --remove-source-files",
    "zip": "-TT --unzip-command",
    "make": "-E --eval",
    "cmake": "-E -P --install",
    "ctest": "-S --script --build-and-test --test-command",
    "ninja": "-t",
    "gcc": "-wrapper -fplugin -specs",
    "go": "-exec -toolexec -vettool -ldflags",
    "cargo": "--config -Z",
    "node": "-e --eval -p --print",
    "pytest": "--basetemp --pastebin",  # it empties the first
    "mypy": "--install-types --python-executable",
    "tox": "-x --override",
    "gradle": "-I --init-script",
    "rake": "-e -E -p --execute --execute-print --execute-continue",
    **dict.fromkeys(("npm", "pnpm", "yarn"), _NODE_PACKAGES),
    "git": "--output --ext-diff --textconv --show-signature",
    "git grep": "-O --open-files-in-pager",
    "git rebase": "-x --exec",
    "git difftool": "-x --extcmd",
    "git clone": f"{_GIT_TRANSPORT} -u -c --config --template",
    "git push": f"""{_GIT_TRANSPORT} -f --force --force-with-lease -d --delete --mirror --prune""",
    "git branch": "-D -M -C -f --force",
    "git worktree": "-f --force",
    **dict.fromkeys(("git fetch", "git pull", "git ls-remote", "git archive"), _GIT_TRANSPORT),
}
_RISKY_WORDS = {
    "make": r"(?s)(?!-)(?!(?:V|VERBOSE|DEBUG|CI)=\d\Z).*=.*",  # a variable can replace any recipe
    "npm": r"exec|x|explore",
    "pnpm": r"exec|dlx",
    "yarn": r"exec|dlx",
    "git push": r"[+:].+",
    "git stash": r"drop|clear",
    "git reflog": r"expire|delete|drop",
    "git submodule": r"foreach",
    "git bisect": r"run",
    "awk": r"(?s).*(?:system|getline|[|>]|@load).*",
}
_RISKY_GIT_SUBCOMMANDS = ("config", "filter-branch", "difftool", "mergetool", "credential")
_SAME_AS = {"gmake": "make", "gawk": "awk", "gradlew": "gradle", "g++": "gcc", "cc": "gcc"}
_SED_ADDRESS = r"(?:\d++|\$|/[^/\\\[\n]*+/)"
_SED_PRINTS = rf"(?>{_SED_ADDRESS}(?:,\+?{_SED_ADDRESS})?[pqd];? ?)++"
_SED_REPLACES = r"s/(?>[^/\\\[\n]|\\.)*+/(?>[^/\\\n]|\\.)*+/[gpiI\d]*+"


def risks(words: Sequence[str]) -> Iterator[str]:
    """One label for each risky argument."""
    name, arguments = program_name(words[0]), words[1:]
    keys = [_SAME_AS.get(name, name)]
    if name == "git":
        options, rest = split_git_texts(words)
        yield from _git_risks(words, options, rest)
        keys += [f"git {subcommand}" for subcommand in rest[:1]]
        arguments = rest[1:]
    elif name == "sed":
        yield from _sed_risks(arguments)
    elif name == "uniq":  # its second operand is a file to write
        yield from [argument for argument in arguments if not is_option(argument)][1:]
    for key in keys:
        flags, pattern = _RISKY_FLAGS.get(key, "").split(), _RISKY_WORDS.get(key)
        for argument in arguments:
            yield from (flag for flag in flags if sets_flag(argument, flag))
            if pattern and re.fullmatch(pattern, argument):
                yield argument


def _git_risks(words: Sequence[str], options: Sequence[str], rest: Sequence[str]) -> Iterator[str]:
    yield from (option for option in options if option not in QUIET_OPTIONS | {"--version"})
    yield from (subcommand for subcommand in rest[:1] if subcommand in _RISKY_GIT_SUBCOMMANDS)
    if discard := discard_of(literal(words)):
        yield from (kind for kind in discard.__struct_fields__ if getattr(discard, kind))


def _sed_risks(arguments: Sequence[str]) -> Iterator[str]:
    """A script can write files and run commands, so only the simplest pass."""
    scripts = [argument for argument in arguments if not is_option(argument)][:1]
    for argument, following in zip(arguments, (*arguments[1:], ""), strict=False):
        if re.fullmatch(r"-[nErsuz]*e", argument):
            scripts.append(following)
        elif is_option(argument) and not re.fullmatch(r"-[nErsuzi]+|--quiet", argument):
            yield argument
    yield from (s for s in scripts if not re.fullmatch(f"{_SED_PRINTS}|{_SED_REPLACES}", s))
