"""Every command in the manual, held against the parser that would read it."""

import argparse
import os
import re
import shlex

import pytest
from support.manual import CHECKOUT, PAGES, spans_in

from handrail.cli import main
from handrail.cli.arguments import COMMANDS, Parser
from handrail.protocol.errors import UsageError

COMMAND = re.compile(r"(?:^|\| |^\$ )(?:scripts/)?handrail( (?!CLI).*|$)")  # not in a diagram
# Placeholders for which a parser takes only certain values.
SAMPLES = {"LEVEL": "high", "MODE": "ask", "KIND": "allow"}
SAMPLES |= dict.fromkeys(["N", "USD", "STEP", "LOCAL"], "1")


class Parsed(Exception):
    """Ends a command before it does anything."""


@pytest.fixture
def refusal(monkeypatch):
    """What the real command line says against these words, or None."""

    def parse_args(parser, words):
        argparse.ArgumentParser.parse_args(parser, words)
        raise Parsed

    def parse_known_intermixed_args(parser, words, namespace=None):
        if unknown := argparse.ArgumentParser.parse_known_intermixed_args(parser, words)[1]:
            parser.error(f"unrecognized arguments: {unknown}")
        raise Parsed

    def refusal(words):
        with pytest.raises((Parsed, UsageError)) as ended:
            main._dispatch(words)
        return str(ended.value) if ended.type is UsageError else None

    monkeypatch.setattr(Parser, "parse_args", parse_args)
    monkeypatch.setattr(Parser, "parse_known_intermixed_args", parse_known_intermixed_args)
    return refusal


def forms(synopsis):
    """Each line that `a [b | c] d|e` stands for."""
    if optional := re.search(r"\[([^][]*)\]", synopsis):
        part, choices = optional, ["", *optional[1].split(" | ")]
    elif part := re.search(r"[\w-]+(\|[\w-]+)+", synopsis):
        choices = part[0].split("|")
    else:
        return {synopsis}
    start, end = synopsis[: part.start()], synopsis[part.end() :]
    return {form for choice in choices for form in forms(start + choice + end)}


def arguments(line):
    line = re.split(r" [|>] | …", line)[0].replace("inspect NAME", "inspect memory")
    return [SAMPLES.get(word, word) for word in shlex.split(line, comments=True)]


def faults(refusal, synopsis, is_mention=False):
    """A mention in a sentence may name a command alone, or leave out what it requires."""
    lines = {form.removesuffix(" ACTION").removesuffix(" …") for form in forms(synopsis)}
    lines -= {f" {name}" for name in COMMANDS if is_mention}
    return [
        f"handrail{line}: {said}"
        for line in lines
        if (said := refusal(arguments(line))) and not (is_mention and "are required" in said)
    ]


@pytest.mark.parametrize(
    "wrong", [" undoo", " run", " run --acess ask x", " chats [show | erase ID]", " mcp --all"]
)
def test_a_wrong_command_is_noticed(refusal, wrong):
    assert faults(refusal, wrong)


def test_the_commands_in_examples_parse(refusal):
    lines = [
        found[1]
        for page in PAGES.values()
        for block in page.blocks("sh", "console", "")
        for line in block.splitlines()
        if (found := COMMAND.search(line))
    ]
    assert len(lines) > 50
    assert [fault for line in lines for fault in faults(refusal, line)] == []


def test_the_commands_in_sentences_and_tables_parse(refusal):
    spans = {span for page in PAGES.values() for span in page.spans}
    lines = [found[1] for span in spans if (found := COMMAND.match(span))]
    cli = PAGES["docs/cli.md"]
    lines += [f" tasks {s}" for c in cli.first_column("handrail tasks …") for s in spans_in(c)]
    lines += [f" run {s} PROMPT" for c in cli.first_column("Option") for s in spans_in(c)]
    assert len(lines) > 100
    assert [fault for line in lines for fault in faults(refusal, line, is_mention=True)] == []


def test_every_command_is_listed():
    cells = PAGES["docs/cli.md"].first_column("Command")
    listed = {s.removeprefix("handrail ").split()[0] for cell in cells for s in spans_in(cell)}
    assert set(COMMANDS) - listed == set()


def test_the_scripts_can_be_run_and_the_tests_that_they_are_given_exist():
    lines = [
        line.split()
        for page in PAGES.values()
        for text in page.spans + page.blocks("sh", "")
        for line in text.splitlines()
        if re.match(r"scripts/[\w-]+( |$)", line)
    ]
    assert {words[0] for words in lines} >= {"scripts/handrail", "scripts/test"}
    for script, *words in lines:
        assert os.access(CHECKOUT / script, os.X_OK), script
        assert all((CHECKOUT / word).exists() for word in words if word.startswith("tests/")), words
