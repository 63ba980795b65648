"""Tells a secret from the words, references and stand-ins that are written in its place.

The patterns here are compiled on first use, since most texts never get this far.
"""

import re

from handrail.policy.redaction.placeholders import OPENING

_STAND_IN = (
    r"example|sample|placeholder|change.?(?:me|this|it)|replace.?(?:me|this|with)|redacted|dummy"
    r"|(?<![a-z0-9])(?:your|insert|todo)[-_ ]|[-_ ]here$|^your|xxxxx|\*\*\*|\.\.\.|…"
)
_REFERENCE = (
    r"\$\{|\$\(|\{\{|#\{|%\(\w+\)|<%|\{[\w.\[\]]*\}|^\$[A-Za-z_][\w:.]*$|^%\w+%$|^<.*>$|^\[.*\]$"
    r"|^@[\w.]+@?$|^__\w+__$"
)
_LOCATION = r"(?:~|\.\.?|\$\w+)?/[\w.-]+/[\w./-]*$|(?:~|\.\.?)/|[A-Za-z]:[\\/]|[a-z][\w+]*://"
_COMMON = (
    r"(?:(?:pass(?:word|wd|phrase)?|pwd|secret|token|api|key|my|test(?:ing)?|fake|mock|user(?:name)?"
    r"|admin|root|guest|default|postgres(?:ql)?|mysql|redis|local(?:host)?|dev(?:elopment)?|none"
    r"|prod(?:uction)?|true|false|null|undefined|required|optional|(?:en|dis)abled|not|needed"
    r"|foo|bar|baz|abc|new|old|wrong|invalid|some)[-_. ]?){1,3}(?:\d|123\d{0,6})?!?"
)
_JOINED_WORDS = r"(?>[A-Z]?[a-z]{2,20}+\d{0,3}+|[A-Z]{2,14}+(?=[-_]|$)|[-_./:][a-z]?\d{0,3}+)++"
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
_PRONOUNCEABLE = r"(?i)[^aeiouy]{0,3}(?:[aeiouy]{1,3}[^aeiouy]{1,4})*[aeiouy]{0,3}"


def is_stand_in(value: str) -> bool:
    """`your-key-here`, `xxxxxxxx` and the like."""
    return OPENING in value or len(set(value)) < 4 or bool(re.search(_STAND_IN, value.lower()))


def is_common(value: str) -> bool:
    """`password`, `test123`, `development`: nobody's secret, and found all over a project."""
    return bool(re.fullmatch(_COMMON, value.lower()))


def is_literal(value: str) -> bool:
    """Neither made up nor a pointer to where the secret is kept."""
    if is_stand_in(value) or is_common(value) or re.search(_REFERENCE, value):
        return False
    return not re.match(_LOCATION, value) or (value[0] == "/" and looks_random(value))


def is_name(value: str) -> bool:
    """Words joined as in an identifier, a header's name or a style class."""
    return bool(re.fullmatch(_JOINED_WORDS, value)) and not looks_random(value)


def is_generated(value: str) -> bool:
    """Whether a long random string is part of it."""
    return any(map(looks_random, re.findall(r"[A-Za-z0-9+/]{16,}|[0-9a-f-]{32,}", value)))


def looks_random(value: str) -> bool:
    """True of generated strings; false of identifiers, phrases, numbers and versions."""
    pieces = re.findall(_PIECE, value)
    letters = sum(len(piece) for piece in pieces if piece.isalpha())
    if re.fullmatch(r"[0-9a-fA-F-]{16,}", value):
        return letters > 0 and len(set(value)) > 6
    joints = len(pieces) - len(re.findall(r"[A-Za-z0-9]+", value))
    if joints >= max(8, len(value) / 4):  # no name changes case or turns to digits this often
        return True
    return joints >= 3 and sum(map(len, filter(_is_word, pieces))) < 0.7 * letters


def looks_like_password(value: str) -> bool:
    """More than words: people add digits or signs, and generators mix the cases."""
    if len(value) < 6 or " " in value or not value.isascii() or not re.search("[A-Za-z]", value):
        return False
    if re.fullmatch("0x[0-9A-Fa-f]{1,8}", value):
        return False
    # A dollar sign before a letter may start a variable, so it proves nothing.
    has_more = re.search(r"[0-9!@#%^&*+]|\$(?![A-Za-z_])", value)
    return bool(has_more) or (len(value) >= 12 and looks_random(value))


def _is_word(piece: str) -> bool:
    if not piece.isalpha() or not 3 <= len(piece) <= 16:
        return False
    return bool(re.search("[aeiouyAEIOUY]", piece) and re.fullmatch(_PRONOUNCEABLE, piece))
