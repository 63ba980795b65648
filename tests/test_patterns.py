r"""Before 3.11.5, and so on Debian 12, Python keeps the text that a possessive group's last, failed
round has read: `(?:ab?c)*+` matches all of "aca". Command analysis and masking would then misread.
`(?>ab?c)*+` means the same, and is right in every version."""

import re
from pathlib import Path

import handrail

TOKEN = re.compile(r"\\.|\[(?:\\.|[^]\\])+\]|\((?:\?>)?|\)(?:(?:[*+?]|\{+[\d,]+\}+)\+)?")


def has_unsafe_group(line):
    opened = []
    for token in TOKEN.findall(line):
        if token[0] == "(":
            opened.append(token)
        elif token[0] == ")" and (opened and opened.pop()) != "(?>" and token != ")":
            return True
    return False


def test_every_possessive_group_is_atomic():
    assert has_unsafe_group(r'compile(r"(?>[(]|(?:ab?c)*+\))++")')
    unsafe = [
        f"{file.name}: {line.strip()}"
        for file in Path(handrail.__file__).parent.rglob("*.py")
        for line in file.read_text(encoding="utf-8").splitlines()
        if has_unsafe_group(line)
    ]
    assert unsafe == []
