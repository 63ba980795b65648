"""Takes a line of bash apart.

tree-sitter's grammar differs from bash's in many corners and seldom reports it. So it serves only
to find where words and constructs lie: commands are put together here, from the words in their
order, and whatever `doubts` finds suspicious is reported as unseen.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from handrail.policy.commands import doubts
from handrail.policy.commands.parts import Arithmetic, Command, Construct, Part, Unseen
from handrail.policy.commands.tree import parse
from handrail.policy.commands.words import ANYTHING, Word, names, read_word

MAX_DEPTH = 24

_CHAINS = names("program list pipeline negated_command redirected_statement variable_assignments")
_COMMANDS = names("command declaration_command unset_command")
_REDIRECTS = names("file_redirect heredoc_redirect herestring_redirect")
_SUBSTITUTIONS = names("command_substitution process_substitution")
_BLOCKS = names(
    """subshell compound_statement function_definition if_statement elif_clause
    else_clause while_statement for_statement c_style_for_statement do_group case_statement
    case_item"""
)
_OPERATORS = names("&& || | ;")
_ASSIGNMENT = re.compile(r"(?s)([A-Za-z_][A-Za-z0-9_]*+)(?:\[.*?\])?\+?=")
_HARMLESS_REDIRECT = re.compile(r"[12]?>&[12]|(?:[12&]?>>?|<)[ \t]*/dev/null")
_BACKQUOTED = re.compile(r"(?s)\\.|`((?>[^`\\]|\\.)*+)`")


def parts_of(line: str, depth: int = 0) -> list[Part]:
    """Every command and construct in the line, nested ones too, in the order of their start."""
    root = parse(line) if depth <= MAX_DEPTH else None
    if root is None:
        return [Unseen(line)]
    parts: list[Part] = []
    _Statements(line, parts, depth, 0).read(root)
    if root.has_error or doubts.splits_a_token(line) or not doubts.is_blank(line[root.end_byte :]):
        parts.append(Unseen(line))
    return parts


class _Statements:
    """Reads the statements of one line, block or substitution."""

    def __init__(self, line: str, parts: list[Part], depth: int, position: int) -> None:
        self.line, self.parts, self.depth, self.position = line, parts, depth, position
        self.operator = ";"
        self.command: Command | None = None
        self.spans: list[tuple[int, int]] = []  # of the open command's words

    def read(self, parent: Node) -> None:
        for node, is_word in _tokens(parent):
            self._skip_to(node)
            if is_word:
                self._word(node)
            elif node.type in _REDIRECTS:
                self._redirect(node)
            else:
                self._other(node)
        self._end_command()

    def _text(self, node: Node) -> str:
        return self.line[node.start_byte : node.end_byte]

    def _skip_to(self, node: Node) -> None:
        gap = self.line[self.position : node.start_byte]
        if not doubts.is_blank(gap):
            self.parts.append(Unseen(gap + self._text(node)))
        if self.command and "\n" in gap.replace("\\\n", ""):
            self._end_command()
        self.position = node.end_byte

    def _word(self, node: Node) -> None:
        self._open_command()
        start = node.start_byte
        if self.spans and not self.line[self.spans[-1][1] : start].replace("\\\n", ""):
            start = self.spans.pop()[0]
        self.spans.append((start, node.end_byte))
        self._look_inside(node)

    def _open_command(self) -> Command:
        if self.command is None:
            self.command = Command("", [], after=self.operator)
            self.parts.append(self.command)
        return self.command

    def _end_command(self) -> None:
        if command := self.command:
            for start, end in self.spans:
                source = self.line[start:end]
                if not command.words and (name := _ASSIGNMENT.match(source.replace("\\\n", ""))):
                    command.variables.append((name[1], read_word(source.partition("=")[2])))
                else:
                    command.words.append(read_word(source))
            if self.spans:
                command.source = self.line[self.spans[0][0] : self.spans[-1][1]]
            self.operator = ";"
        self.command, self.spans = None, []

    def _other(self, node: Node) -> None:
        self._end_command()
        if node.type in _OPERATORS:
            self.operator = node.type
        elif node.type == "comment":
            if not doubts.starts_comment(self.line, node.start_byte):
                self.parts.append(Unseen(self._text(node)))
        elif node.type in _BLOCKS and not doubts.is_arithmetic(node):
            self._nested(node)
        elif node.is_named:
            if node.type in ("test_command", "compound_statement"):
                self.parts.append(Construct(self._text(node)))
            self._look_inside(node)
        elif node.type in ("&", "|&", "!"):
            self.parts.append(Construct(node.type))

    def _nested(self, node: Node) -> None:
        if self.depth >= MAX_DEPTH:
            self.parts.append(Unseen(self._text(node)))
            return
        self.parts.append(Construct(self._text(node)))
        if doubts.evaluates_text(self.line, node):
            self.parts.append(Arithmetic(self._text(node)))
        _Statements(self.line, self.parts, self.depth + 1, node.start_byte).read(node)

    def _redirect(self, node: Node) -> None:
        """The grammar takes the rest of the command, or of the line, for part of a redirect."""
        command, children = self._open_command(), node.children
        own = 1 + next((n for n, c in enumerate(children) if c.type in doubts.ARROWS), 0)
        target = children[own] if own < len(children) else None
        if target is not None and not children[own - 1].type.endswith("&-"):
            own += 1
        source = self.line[node.start_byte : children[own - 1].end_byte]
        if not _HARMLESS_REDIRECT.fullmatch(source):
            self.parts.append(Construct(source))
        if doubts.is_odd_redirect(self.line, node.start_byte, children[own - 1].end_byte):
            self.parts.append(Unseen(source))
        self.position = children[own - 1].end_byte
        if "<" in source.partition(" ")[0]:
            command.stdin = ANYTHING
        if node.type == "heredoc_redirect":
            self._here_document(node, command, children[own:])
            return
        if target is not None:
            self._look_inside(target)
            if source.startswith("<<<"):
                command.stdin = read_word(self._text(target))
        for word in children[own:]:
            self._skip_to(word)
            self._word(word)

    def _here_document(self, node: Node, command: Command, rest: list[Node]) -> None:
        on_the_line = [child for child in rest if not child.type.startswith("heredoc_")]
        is_only_input = self.line.startswith("<", node.start_byte) and not any(
            "<" in self._text(child) for child in on_the_line
        )
        for child in on_the_line:
            for token, is_word in _tokens_of(child, child.type in doubts.WORDS):
                self._skip_to(token)
                if is_word:
                    self._word(token)
                elif token.type in _REDIRECTS and token.type != "heredoc_redirect":
                    self._redirect(token)
                else:
                    self._other(token)
        document = doubts.here_document(self.line, node, self.position)
        self.position = node.end_byte
        if document is None:
            self.parts.append(Unseen(self._text(node)))
            return
        text, expands = document
        expands = expands and any(special in text for special in "$`\\")
        if not expands and is_only_input:
            command.stdin = Word(text)
        if expands:
            for body in (child for child in rest if child.type == "heredoc_body"):
                self._look_inside(body)

    def _look_inside(self, word: Node) -> None:
        """Finds the substitutions in a word."""
        pending = [(word, False, self.depth)]
        while pending:
            node, enclosed, depth = pending.pop()
            if depth > MAX_DEPTH:
                self.parts.append(Unseen(self._text(node)))
            elif node.type in _SUBSTITUTIONS and not self._text(node).lstrip().startswith("`"):
                self._nested(node)
                if doubts.is_odd_substitution(self._text(node)):
                    self.parts.append(Unseen(self._text(node)))
            elif node.type in _SUBSTITUTIONS:
                self._backquotes(self._text(node))
                if not doubts.is_only_backquotes(self._text(node)):
                    self.parts.append(Unseen(self._text(node)))
            else:
                if doubts.evaluates_text(self.line, node):
                    self.parts.append(Arithmetic(self._text(node)))
                enclosed = enclosed or doubts.encloses(node)
                for text in doubts.misread_text(self.line, node, enclosed):
                    self._backquotes(text)
                    self.parts.append(Unseen(self._text(node)))
                pending += [(child, enclosed, depth + 1) for child in reversed(node.children)]

    def _backquotes(self, text: str) -> None:
        for found in _BACKQUOTED.finditer(text):
            if found[1] is not None:
                self.parts.append(Construct(found[0]))
                self.parts += parts_of(re.sub(r"\\([$`\\])", r"\1", found[1]), self.depth + 1)


def _tokens(parent: Node) -> Iterator[tuple[Node, bool]]:
    for child in parent.children:
        yield from _tokens_of(child, False)


def _tokens_of(top: Node, is_word: bool) -> Iterator[tuple[Node, bool]]:
    """Chains and commands flattened; each node comes with whether it is a word of a command."""
    pending = [(top, is_word)]
    while pending:
        node, is_word = pending.pop()
        if node.type in _CHAINS or node.type in _COMMANDS or node.type == "ERROR":
            pending += [(child, node.type in _COMMANDS) for child in reversed(node.children)]
        elif node.type in _REDIRECTS or node.type in _BLOCKS or node.type == "comment":
            yield node, False
        else:
            yield node, is_word or node.type == "variable_assignment"
