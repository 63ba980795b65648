"""Finds many runs of lines in one pass over a file (Aho-Corasick, with lines for letters)."""

from collections.abc import Iterable, Sequence


def find_runs(runs: Sequence[Sequence[str]], lines: Iterable[str]) -> list[list[int]]:
    """For each run, where it begins. Two places are enough to know that it is not unique."""
    children: list[dict[str, int]] = [{}]
    ends = []
    for run in runs:
        node = 0
        for line in run:
            node = children[node].setdefault(line, len(children))
            if node == len(children):
                children.append({})
        ends.append(node)

    fallbacks = [0] * len(children)

    def step(node: int, line: str) -> int:
        while node and line not in children[node]:
            node = fallbacks[node]
        return children[node].get(line, 0)

    by_depth = list(children[0].values())
    for parent in by_depth:
        for line, child in children[parent].items():
            fallbacks[child] = step(fallbacks[parent], line)
            by_depth.append(child)

    reached: list[list[int]] = [[] for _ in children]
    node = 0
    for count, line in enumerate(lines, 1):
        node = step(node, line)
        if len(reached[node]) < 2:
            reached[node].append(count)
    for node in reversed(by_depth):  # where a run ends, so do its tails
        reached[fallbacks[node]] = sorted(reached[fallbacks[node]] + reached[node])[:2]
    return [
        [count - len(run) for count in reached[end]] for run, end in zip(runs, ends, strict=True)
    ]
