import re
from collections.abc import Iterable, Iterator

from handrail.policy.redaction.known import worth_masking
from handrail.policy.redaction.placeholders import Span, replace_spans

# A placeholder can uncover the start of a credential that was glued to the one it replaced.
MAX_ROUNDS = 4
SHORT_TEXT = 600
# Every rule needs a long word that is not all in lower case, or one of these in a telling place.
_TELLTALE_WORDS = (
    *("pass", "pwd", "secret", "token", "key", "auth", "cred", "_pat", "_salt"),
    *("bearer", "://", "curl ", "mysql"),
)
_TELLING_PLACE = (
    rf"""(?:{"|".join(_TELLTALE_WORDS)})[\w.-]*+(?:[ \t]*+(?:[:=>]|\?=|str)|["'`\\])"""
    r"|--\w|env |login |bearer |://\S*@|curl |mysql"
)


class Redactor:
    """Masks the `known` values and whatever is recognised as a credential. Lines stay lines."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self.known = worth_masking(known)

    def learn(self, known: Iterable[str]) -> None:
        self.known = worth_masking([*self.known, *known])

    def mask(self, text: str, also: Iterable[Span] = ()) -> str:
        for _ in range(MAX_ROUNDS):
            spans, also = [*_recognised(text), *self._known_spans(text), *also], ()
            if not spans or (masked := replace_spans(text, spans)) == text:
                break
            text = masked
        return text

    def mask_key_material(self, line: str) -> str:
        """For lines seen without their neighbours, where no marker tells a key from other data."""
        from handrail.policy.redaction.private_keys import lone_body_lines

        line = self.mask(line)
        spans = lone_body_lines(line)
        return replace_spans(line, spans) if spans else line

    def _known_spans(self, text: str) -> Iterator[Span]:
        for value in self.known:
            end = 0
            while (start := text.find(value, end)) >= 0:
                end = start + len(value)
                yield start, end, "secret"


def _recognised(text: str) -> Iterable[Span]:
    # Loading the rules takes milliseconds and megabytes, which most prompts need not wait for.
    if len(text) <= SHORT_TEXT and _is_plainly_innocent(text):
        return ()
    from handrail.policy.redaction.scanner import scan

    return scan(text)


def _is_plainly_innocent(text: str) -> bool:
    lowered = text.lower()
    if any(map(lowered.__contains__, _TELLTALE_WORDS)) and re.search(_TELLING_PLACE, lowered):
        return False
    return not any(len(word) >= 16 and re.search("[0-9A-Z]", word) for word in text.split())
