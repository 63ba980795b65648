"""Looks for a prompt's words in a few hundred files, for a folder that has no index yet."""

import asyncio
import math
import re
from collections import defaultdict
from collections.abc import Sequence

from handrail.context.commits import latest_commits, recency
from handrail.context.listing import Listing
from handrail.context.ranking import named_paths
from handrail.context.scope import Scope
from handrail.context.words import Signs, text_of
from handrail.host.grammars import GRAMMAR_OF, suffix_of

MAX_FILES = 600
MAX_CHARACTERS = 3 * 10**6
_FILE_CHARACTERS = 40_000
_MOST_WORDS = 12
_FEW_FILES = 5
_COMMITS = 30
_USUAL_CHARACTERS = 6000
# Loading grammars would take longer than all the rest, so a keyword has to show a definition.
_DEFINITION = r"[\n ](?:def|class|func|fn|function|struct|type|interface|enum|trait) ([^\n{=]+)"


async def skim(words: Sequence[str], listing: Listing, scope: Scope) -> Signs:
    stems = [re.sub(r"(?<=\w{4})(ing|ed|es|e|s)$", "", word) for word in words if len(word) > 2]
    in_text: dict[str, dict[str, float]] = {stem: {} for stem in stems[:_MOST_WORDS]}
    in_symbols: dict[str, dict[str, float]] = {stem: {} for stem in in_text}
    paths = [path for path in listing.paths if not path.endswith("/")]
    if stems and len(paths) > MAX_FILES:  # the likeliest, then source code
        named = {path for word in in_text for path, _ in named_paths(word, listing)}
        paths.sort(key=lambda path: (path not in named, suffix_of(path) not in GRAMMAR_OF))
    room, read = MAX_CHARACTERS, 0
    for read, path in enumerate(paths[:MAX_FILES] if stems else (), 1):
        if scope.privacy.objection(absolute := listing.absolute(path)):
            continue
        text = "\n" + text_of(absolute)[:_FILE_CHARACTERS].lower().replace("_", "")
        if counts := {stem: times for stem in in_text if (times := text.count(stem))}:
            defined = " ".join(re.findall(_DEFINITION, text))
            damping = 0.3 + 0.9 * len(text) / _USUAL_CHARACTERS  # as in BM25
            for stem, times in counts.items():
                in_text[stem][path] = times / (times + damping)
                if times := defined.count(stem):
                    in_symbols[stem][path] = times / (times + damping)
        if (room := room - len(text)) < 0:
            break
        if read % 50 == 0:
            await asyncio.sleep(0)  # git works meanwhile
    text_scores = _summed(in_text, read)
    is_open_question = len(text_scores) > _FEW_FILES  # only then is git worth waiting for
    commits = await latest_commits(listing.folder, scope, _COMMITS) if is_open_question else []
    return Signs(text_scores, _summed(in_symbols, read), {}, recency(paths for _, paths in commits))


def _summed(by_word: dict[str, dict[str, float]], files: int) -> dict[str, float]:
    scores: dict[str, float] = defaultdict(float)
    for found in by_word.values():
        rarity = math.log((files + 1) / (len(found) + 0.5))
        for path, share in found.items():
            scores[path] += rarity * share
    return scores
