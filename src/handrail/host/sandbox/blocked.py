"""Tells a failure that the sandbox caused from a command's own."""

import re

_KILLED_BY_SECCOMP = 128 + 31  # SIGSYS
_SYMPTOMS = (
    r"read-only file system|permission denied|operation not permitted|device or resource busy",
    r"invalid cross-device link|network is unreachable|connection refused|failure in name resol",
    r"could(?: not|n't) resolve (?:host|proxy)|name or service not known|nodename nor servname",
    r"failed to lookup address|unknownhostexception|no such host|bad system call",
    r"interrupted system call",
    r"(?-i:\bE(?:ROFS|ACCES|PERM|BUSY|XDEV|NETUNREACH|CONNREFUSED|AI_AGAIN|NOTFOUND|INTR)\b)",
    r"unsupported file type|\.(?:env|pem|key)\b[\w.]*\W+(?:not found|no such file)",
    r"^(?:bwrap|sandbox-exec|sandbox): ",
)


def looks_blocked(output: str, exit_code: int | None) -> bool:
    """A guess, good for offering another try and for nothing else: a command can print anything."""
    if not exit_code:
        return False
    symptom = re.search("|".join(_SYMPTOMS), output, re.IGNORECASE | re.MULTILINE)
    return bool(symptom) or exit_code == _KILLED_BY_SECCOMP
