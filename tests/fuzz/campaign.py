"""Fuzzes one target: `python -m fuzz.campaign NAME FOLDER [libFuzzer's options]`, in tests/."""

import random
import re
import sys
from pathlib import Path

import atheris

# What changing single bytes would hardly ever make.
ODD = [
    b"null",
    b"[]",
    b"[null]",
    b"{}",
    b'""',
    b"true",
    b"-1",
    b"9" * 18,
    b"9" * 25,
    b"1e999",
    b"[" * 1200,
]
ODD += [rb'"\ud83d"', rb'"\ude00"', rb"\u0000", b"\r\n", b"../", b"$(", b"${", b"<<", b"\\\n"]
ODD += [character.encode() for character in "\u2028\ufeff\u0663\x85"]
TOKEN = re.compile(rb'(?<=:) ?(?:"(?:[^"\\]|\\.)*"|[\w.-]+|\{[^{}]*\}|\[[^][]*\])|\b\d+\b|(?= )')


def mutated(data, max_size, seed):
    """Half of the time a whole token is swapped, so that JSON and hunks stay well formed."""
    chance = random.Random(seed)
    if chance.random() < 0.5 or not (tokens := list(TOKEN.finditer(data))):
        return atheris.Mutate(data, max_size)
    old, new = chance.choice(tokens), chance.choice([chance.choice(ODD), chance.choice(tokens)[0]])
    return (data[: old.start()] + new + data[old.end() :])[:max_size]


if __name__ == "__main__":
    name, folder, *options = sys.argv[1:]
    # For good, since the engine imports much only when it is needed.
    atheris.instrument_imports(include=["handrail"]).__enter__()
    from fuzz import targets

    corpus = Path(folder, "corpus")
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(targets.SEEDS[name]):
        (corpus / f"seed-{number}").write_bytes(seed)
    options = [str(corpus), "-max_len=4096", "-timeout=20", f"-artifact_prefix={folder}/", *options]
    atheris.Setup([name, *options], getattr(targets, name), custom_mutator=mutated)
    atheris.Fuzz()
