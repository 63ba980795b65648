"""A value that has no format of its own, and is known by the name it is given."""

import re
from functools import cache

from handrail.policy.redaction.names import (
    KEY_WORDS,
    PASSWORD_WORDS,
    QUALIFIER,
    TOKEN_WORDS,
    Role,
    role_of,
)
from handrail.policy.redaction.placeholders import Span
from handrail.policy.redaction.rule import Rule
from handrail.policy.redaction.values import (
    is_generated,
    is_literal,
    looks_like_password,
    looks_random,
)

LONGEST_NAME = 64
JUDGED = 100  # characters of a value; the rest shares their fate
_SHORTEST: dict[Role, int] = {"password": 6, "token": 12, "key": 20}

_QUOTE = r"""\\?["'`]"""
_SEPARATOR = "|".join(
    [
        rf"(?:{_QUOTE}\]?)?[ \t]*(?:[:?]?=|=>|:)[ \t]*(?:[bru@]?{_QUOTE})?",
        rf"(?::[ \t]*&?| )[sS]tr(?:ing)?[ \t]*=[ \t]*{_QUOTE}",  # a declaration with a type
        rf"{_QUOTE}(?:, ?| value=){_QUOTE}",  # define("NAME", "value"), key="NAME" value="value"
        ">",  # an XML element
    ]
)
_NAME = re.compile(r"[\w.-]*")
_WORD = re.compile(r"""[^\s"']*+""")
_MARGIN = r"[ \t]*+\r?\n[ \t\d|+-]*+"  # a diff's sign or a line's number may come first
_NEXT_LINE = rf"""(?:["']?,?{_MARGIN}["']?value["']?: *["']?|":{_MARGIN}")([^\s"']++)"""
_MADE_UP = r"(?=.*[a-z])(?=.*\d)(?=.*[A-Za-z]\d+[A-Za-z]|.*\d{3})[A-Za-z\d]+"  # by a person
# A name, and then a call, an index or a member, or else the end of the operand.
_EXPRESSION = r"[-+!~*&@$(\[{]*+([A-Za-z_$][\w$]*+)(?:([(\[]|[!?]?\.[A-Za-z_#]|->|::)|$|[)}\]:=?|])"


def _judge(text: str, start: int, end: int) -> list[Span]:
    """`start` and `end` enclose the telling end of a name and what separates it from the value."""
    name, separator, before = _read_name(text, start, end)
    role = "token" if name == "key" and before.endswith(("?", "&")) else role_of(name)
    if not role or before.endswith("${"):
        return []
    quote = separator[-1] if separator[-1] in "\"'`" else ""
    is_shell_style = name.isupper() and separator == "=" + quote
    reader = _value_reader(quote, is_shell_style)
    value = text[end : end + _length(reader, text[end : end + JUDGED], 0)]
    after = text[end + len(value) : end + len(value) + 2]
    is_variable = is_shell_style and not after.startswith(",")
    if (
        (quote and after.startswith(" "))  # a sentence
        or (separator == ">" and after != "</" and len(value) < JUDGED)  # a comparison
        or (name == "PWD" and value.startswith("/"))
        or ("," in separator and not _is_argument_of(name, value))
        or not _is_secret(value, role, is_variable)
        or (not quote and separator != ">" and _is_code(value, is_variable))
    ):
        return []
    kind = "password" if "pass" in name.lower() else "secret"
    return [(end, end + _length(reader, text, end), kind)]


def _judge_next_line(text: str, start: int, end: int) -> list[Span]:
    """As in Kubernetes' `name:` and `value:`, or JSON that breaks after its colon."""
    role = role_of(text[start:end])
    found = re.compile(_NEXT_LINE).match(text, end, end + 4 * JUDGED)
    if not (role and found and _is_secret(found[1][:JUDGED], role, is_variable=True)):
        return []
    return [(found.start(1), found.start(1) + _length(_WORD, text, found.start(1)), "secret")]


def _read_name(text: str, start: int, end: int) -> tuple[str, str, str]:
    """The whole name, the separator, and the text before them."""
    before = text[max(0, start - LONGEST_NAME) : start]
    outside = len(before) - _length(_NAME, before[::-1], 0)
    name_end = start + _length(_NAME, text[start:end], 0)
    return before[outside:] + text[start:name_end], text[name_end:end], before[:outside]


@cache
def _value_reader(quote: str, is_shell_style: bool) -> re.Pattern[str]:
    if quote:
        return re.compile(rf"(?>[^\s{quote}\\]|\\[^\s{quote}nr])*+")
    # These signs can be part of a password, unless the next name=value or nothing follows them.
    signs = "&,;<" if is_shell_style else "&"
    return re.compile(rf"""(?>[^\s"'`\\&,;<]|[{signs}](?![\w.-]{{1,40}}=|[\s"'/&]|$))*+""")


def _is_argument_of(name: str, value: str) -> bool:
    """As opposed to its neighbour in a list of names."""
    return bool(re.search(r"\d", value)) and (name.isupper() or looks_random(value))


def _is_secret(value: str, role: Role, is_variable: bool) -> bool:
    """`is_variable`: written as NAME=value, as in a shell, where a bare word is not code."""
    if len(value) < _SHORTEST[role]:
        return False
    if role != "password":
        is_fitting = bool(re.fullmatch(r"[\w+/=.~:|%-]+[)}\]]*", value)) and looks_random(value)
        is_fitting |= is_variable and bool(re.fullmatch(_MADE_UP, value))
    elif is_variable and re.fullmatch(r"[a-z][a-z-]{7,}|\d{8,}", value):
        is_fitting = True
    else:
        is_fitting = looks_like_password(value)
    return is_fitting and is_literal(value)


def _is_code(value: str, is_variable: bool) -> bool:
    """Whether a value without quotes reads as an expression."""
    start = re.match(_EXPRESSION, value)
    if not start:
        return value[0] in "([{/=" and not looks_random(value)
    name, access = start.groups()
    if not is_variable and (value if access else name).lower().endswith(
        ("key", "token", "secret", "password")
    ):
        return True
    if (len(name) >= 12 and looks_random(name)) or (is_generated(value) and "(" not in value):
        return False
    # Variables are numbered and name encodings, but seldom hold digits otherwise.
    has_digits = re.search(r"\d\d|\d[a-z]", re.sub(r"(?i)base64|(?:sha|utf|int)\d+", "", name))
    return bool(access) or not (is_variable or has_digits)


def _length(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return len(found[0]) if found else 0


def _rule(words: str, value: str) -> Rule:
    name = f"(?i:(?:{words}){QUALIFIER})"
    return Rule(f"({name}(?:{_SEPARATOR})){value}", _judge)


_TELLING = rf"[\w.-]{{0,40}}(?i:{PASSWORD_WORDS}|{TOKEN_WORDS}|{KEY_WORDS})"

RULES = (
    Rule(
        rf"""name["']?: *["']?({_TELLING})""",
        _judge_next_line,
        hint=r"""name["']?: *["']?[\w.-]*(?i:pass|pwd|secret|token|key|auth|cred)""",
    ),
    Rule(rf'"({_TELLING})": *\r?(?m:$)', _judge_next_line, hint=r'\w": *\r?(?m:$)'),
    _rule(PASSWORD_WORDS, r"""[^\s"'`=:>\\][^\s"'`]{5}"""),
    _rule(f"{TOKEN_WORDS}|{KEY_WORDS}", r"[\w+/-][\w+/=.~:|-]{11}"),
    Rule(
        rf"(?:--|ENV |machine \S+ login \S+ )[\w-]*?"
        rf"((?i:{PASSWORD_WORDS}|{TOKEN_WORDS}) +(?:{_QUOTE})?)[^\s\"'-]",
        _judge,
        hint=r"(?:--|ENV )[\w-]*(?i:pass|pwd|secret|token|key|auth|cred)\w* |login \S+ password ",
    ),
)
