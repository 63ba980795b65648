"""Values that are known to be secret, and so are masked wherever they show up."""

import re
from collections.abc import Iterable, Iterator, Mapping

from handrail.policy.redaction.names import role_of
from handrail.policy.redaction.values import is_common, is_generated, is_literal, looks_random

SHORTEST = 8
_MAY_BE_SECRET = ("PASS", "PWD", "SECRET", "TOKEN", "KEY", "AUTH", "CRED", "_PAT", "SALT")
_DOTENV_ENTRY = (
    r"""(?m)^[ \t\ufeff]*+(?:#[ \t]*+)?(?:(?:export|set)[ \t]++)?([\w.-]++)[ \t]*+[=:][ \t]*+"""
    r"""(?:(?:"((?>[^"\\]|\\[\s\S])*+)"|'([^']*+)'|`([^`]*+)`)(?=[ \t\r;,]*+(?:#|$))|(.*))"""
)


def worth_masking(values: Iterable[str]) -> list[str]:
    """Without those that would be found all over innocent text."""
    kept = []
    for value in map(str.strip, values):
        if len(value) >= SHORTEST and len(set(value)) >= 4 and not is_common(value):
            kept.append(value)
        if "\n" in value:  # its lines may be shown numbered, or one at a time
            kept += filter(is_generated, value.split())
    return list(dict.fromkeys(kept))


def secrets_in_environment(env: Mapping[str, str]) -> list[str]:
    return worth_masking(secret for entry in env.items() for secret in _secrets_of(*entry))


def secrets_in_dotenv(text: str) -> list[str]:
    """Here a generated value counts whatever its name, and so does an entry commented out."""
    secrets: list[str] = []
    for name, double, single, backtick, bare in re.findall(_DOTENV_ENTRY, text):
        written = double or single or backtick or re.split(r"\s#", bare)[0].strip().strip("\"'")
        loaded = re.sub(r"\\(.)", lambda escape: escape[1].replace("n", "\n"), double)
        # Some loaders start a comment at any #, even with no space before it.
        for value in filter(None, (written, loaded, written.partition("#")[0] if bare else "")):
            secrets += _secrets_of(name, value)
            if is_generated(value) and is_literal(value):
                secrets.append(value)
            elif "://" in value:
                secrets += filter(is_generated, re.split(r"[/?&=@:.]", value))
    return worth_masking(secrets)


def _secrets_of(name: str, value: str) -> Iterator[str]:
    if "@" in value and "://" in value:
        from urllib.parse import unquote

        from handrail.policy.redaction.protocols import URL_PASSWORD

        for password in filter(_is_distinctive, re.findall(URL_PASSWORD, value)):
            yield from (password, unquote(password))
    if len(value) < SHORTEST or name in ("PWD", "OLDPWD"):
        return
    if any(map(name.upper().__contains__, _MAY_BE_SECRET)) and (role := role_of(name)):
        is_setting = role == "key" and not re.search(r"\d|\n", value) and not looks_random(value)
        if not is_setting and _is_distinctive(value):
            yield value


def _is_distinctive(value: str) -> bool:
    """A short plain word is as likely to be the project's name."""
    return is_literal(value) and not re.fullmatch(r"[a-z_]{1,11}", value)
