"""Checks tree-sitter's reading of a line against bash's rules, where the two are known to part."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from handrail.policy.commands.tree import last_line_of_document
from handrail.policy.commands.words import names, read_word

ARROWS = names("< > >> &> &>> <& >& >| <&- >&- << <<- <<<")
WORDS = names(
    """word number string raw_string ansi_c_string translated_string concatenation expansion
    simple_expansion command_substitution process_substitution arithmetic_expansion
    brace_expression"""
)

_BLANK = re.compile(r"(?>[ \t\n]|\\\n)*+")
_BARE = re.compile(r"""(?s)(?>[^ \t\n;&|()<>'"`\\]|\\.)*+""")
_NO_SUBSTITUTION = re.compile(r"(?s)(?>[^`$\\]|\\.|\$(?![(\[{]|\\\n))*+")
_QUOTED = {
    "raw_string": re.compile(r"'[^']*+'"),
    "ansi_c_string": re.compile(r"(?s)\$'(?>[^'\\]|\\.)*+'"),
}
_SHAPES = {
    "expansion": re.compile(r"""(?>[^'`\\(@]|(?<=\$)\(|@(?!P))*+"""),
    "simple_expansion": re.compile(r"\s*+\$(?:\w++|[*@#?$!-])"),
    "string_content": re.compile(r'(?s)(?>[^"\\]|\\.)*+'),
}
_EVALUATES = {
    "arithmetic_expansion": r"[^A-Za-z_`]*+[A-Za-z_`]|.*\$[^(\[]",
    "compound_statement": r"\(\(",
    "c_style_for_statement": r"",
    "subscript": r"\w++\[(?![@*]\]|\d++\])",
    "array": r".*\]\+?=",
    "expansion": r"\$\{!|\$\{[^:]++:(?![-=+?]|[\d :-]*+\})",
    "test_command": r"\[\[.*\s-(?:eq|ne|[lg][te])\s|.*\s-v\s",
}
_ONLY_BACKQUOTES = re.compile(r"(?s)(?>`(?>[^`\\]|\\[^\"])*+`[ \t]*+)++")
_REDIRECT_START = re.compile(r"[0-9]*+[<>&|]++-?[ \t]*+(?![\n#]|\\[\n \t])")
_DESCRIPTOR = re.compile(r"(?:\}|(?<![^ \t\n;&|()])[0-9]+)\Z")
_CONTINUED_TOKEN = re.compile(r"[^ \t\n]\\\n[^ \t\n]")
_DELIMITER = re.compile(r"""\\?[\w.-]++|'[\w. -]++'|"[\w. -]++\"""", re.ASCII)


def is_blank(gap: str) -> bool:
    return bool(_BLANK.fullmatch(gap))


def starts_comment(line: str, position: int) -> bool:
    """Within a word, `#` is a letter like any other."""
    while line.endswith("\\\n", 0, position):
        position -= 2
    return position == 0 or (
        line[position - 1] in " \t\n;&|(" and not line.endswith("\\", 0, position - 1)
    )


def is_arithmetic(node: Node) -> bool:
    return node.type == "compound_statement" and node.children[0].type == "(("


def evaluates_text(line: str, node: Node) -> bool:
    pattern = _EVALUATES.get(node.type)
    if pattern is None:
        return False
    return bool(re.compile(pattern, re.DOTALL).match(line, node.start_byte, node.end_byte))


def is_odd_redirect(line: str, start: int, end: int) -> bool:
    """Its descriptor was misread, or its target is on another line or goes on unnoticed."""
    if not _REDIRECT_START.match(line, start) or line[end : end + 1] not in " \t\n;&|)<>":
        return True
    before = line[max(start - 20, 0) : start]
    if line[start].isdigit():
        return before[-1:] not in " \t\n;&|()"
    return bool(_DESCRIPTOR.search(before))


def splits_a_token(line: str) -> bool:
    """bash joins continued lines before it reads them, even between `$` and `(`."""
    return bool(_CONTINUED_TOKEN.search(line))


def is_odd_substitution(text: str) -> bool:
    """Arithmetic that was taken for a subshell in a substitution."""
    return text.lstrip().startswith("$((")


def is_only_backquotes(text: str) -> bool:
    return bool(_ONLY_BACKQUOTES.fullmatch(text))


def encloses(node: Node) -> bool:
    """Whether spaces and operators within the node leave the command around it unbroken."""
    if node.type == "test_command":
        return node.children[0].type == "[["
    return is_arithmetic(node) or node.type in (
        "string",
        "expansion",
        "arithmetic_expansion",
        "heredoc_body",
    )


def misread_text(line: str, node: Node, enclosed: bool) -> Iterator[str]:
    """Text of the node itself, not of its children, in which bash may find more than a word."""
    start, end = node.start_byte, node.end_byte
    if node.type in _QUOTED:
        in_place = _QUOTED[node.type].fullmatch(line, start, end)
        if not in_place or (enclosed and not _NO_SUBSTITUTION.fullmatch(line, start, end)):
            yield line[start:end]
        return
    if node.type in _SHAPES and not _SHAPES[node.type].fullmatch(line, start, end):
        yield line[start:end]
    if not node.is_named:
        if not enclosed and node.type in ("&&", "||", "|", "&", ";", "``"):
            yield node.type
        return
    for child in (*node.children, None):
        stop = end if child is None else child.start_byte
        if enclosed:
            fine = _NO_SUBSTITUTION.fullmatch(line, start, stop)
        elif node.child_count:
            fine = _gap_pattern(node).fullmatch(line, start, stop)
        else:
            fine = _BARE.fullmatch(line, start, stop)
        if not fine:
            yield line[start:stop]
        start = stop if child is None else child.end_byte


def _gap_pattern(node: Node) -> re.Pattern[str]:
    if node.type == "array":
        return _BLANK
    spaced = node.type == "test_command" or node.type.endswith("_expression")
    return re.compile(r"[ \t]*+" if spaced else "")


def here_document(line: str, node: Node, position: int) -> tuple[str, bool] | None:
    """Its text and whether bash expands it, if bash ends it where tree-sitter did.

    `position` is the end of the last word on the line that opens it.
    """
    kinds = {child.type: child for child in node.children}
    opening, closing = kinds.get("heredoc_start"), kinds.get("heredoc_end")
    line_end = re.compile(r"[ \t]*+\n").match(line, position)
    if opening is None or closing is None or not line_end:
        return None
    source = line[opening.start_byte : opening.end_byte]
    if not _DELIMITER.fullmatch(source) or "\n" in line[opening.end_byte : position]:
        return None
    delimiter, start = read_word(source).text, line_end.end()
    last = last_line_of_document(line, start, delimiter, "<<-" in kinds)
    if not last or last.end() != closing.end_byte:
        return None
    text, expands = line[start : last.start()], source == delimiter
    if expands and re.search(r"(?m)(?:^|\S)\\\n|\\\n\Z", text):  # joined lines can spell the end
        return None
    body = kinds.get("heredoc_body")
    if expands and not is_blank(line[start : (body or closing).start_byte]):
        return None
    return text, expands
