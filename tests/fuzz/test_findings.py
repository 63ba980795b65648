"""Inputs that the fuzzer starts from, and those with which it has found a fault."""

import pytest
from fuzz import targets

FINDINGS = [
    ("event_stream", b'\2data: {"type": "message_start", "message": {"usage": 1}}\n\n'),
    ("event_stream", b'\5{"done": true, "prompt_eval_count": 999999999999999999}\n'),
]
SEEDS = [(name, seed) for name, seeds in targets.SEEDS.items() for seed in seeds]


@pytest.mark.parametrize(("name", "data"), FINDINGS + SEEDS, ids=lambda value: str(value)[:20])
def test_the_parser_holds(name, data):
    getattr(targets, name)(data)
