"""Three separate claims about a backup, each of which goes only as far as what was seen."""

from typing import NamedTuple

from handrail.engine.inspectors.paging import amount, when
from handrail.store.publications import Publication


class Claim(NamedTuple):
    name: str
    brief: str
    sentence: str


def standing(publication: Publication) -> list[Claim]:
    return [
        Claim("Local publication", *_written(publication)),
        Claim("Transfer elsewhere", *_transferred(publication)),
        Claim("Restore verification", *_checked(publication)),
    ]


def _written(publication: Publication) -> tuple[str, str]:
    if seen := publication.published:
        return "here", f"written to {seen.path} ({amount(publication.size)}) on {when(seen.at)}."
    return "not seen", "not seen. This workspace has no record of writing it."


def _transferred(publication: Publication) -> tuple[str, str]:
    if seen := publication.copied:
        return "copy read", (
            f"an identical copy was read at {seen.path} on {when(seen.at)}. "
            "Whether that is another device is unknown."
        )
    return "unknown", "unknown. Handrail uploads nothing; verify a copy to have it noted."


def _checked(publication: Publication) -> tuple[str, str]:
    if seen := publication.failed:
        copy = publication.copied
        spare = f" The copy at {copy.path} was whole on {when(copy.at)}." if copy else ""
        return "failed", f"failed on {when(seen.at)}: {seen.path} is damaged.{spare}"
    if seen := publication.restored:
        return "restored", f"restored into this workspace from {seen.path} on {when(seen.at)}."
    if seen := publication.verified:
        return "passed", (
            f"passed on {when(seen.at)}: {seen.path} was decrypted into a scratch history, "
            "in which every chat opened."
        )
    return "not tried", "not tried. `handrail backup verify FILE` does that."
