"""Who may connect: the paired connectors, and whoever has the open pairing value."""

import hmac
import secrets
import time

from msgspec import Struct

from handrail.connector.home import Home, Pairing, Roster, write
from handrail.protocol.connector import PAIRING_PREFIX, Site

OFFER_MINUTES = 5


class _Offer(Struct):
    id: str
    secret: str
    expires: float  # by the wall clock, which also runs while the machine sleeps


class Pairings:
    def __init__(self, home: Home) -> None:
        self._file, self._roster = home.roster_file, home.roster()
        self._offer: _Offer | None = None

    @property
    def port(self) -> int | None:
        return self._roster.port

    @property
    def sites(self) -> dict[str, Site]:
        return {name: pairing.site for name, pairing in self._roster.pairings.items()}

    @property
    def is_offer_open(self) -> bool:
        return self._offer is not None and time.time() < self._offer.expires

    def move_to(self, port: int) -> None:
        """Those who know the old port would reach whoever has it now, so they are forgotten."""
        self._store(Roster(port))

    def offer(self, port: int) -> str:
        """It voids the value before it."""
        expires = time.time() + OFFER_MINUTES * 60
        self._offer = _Offer(secrets.token_hex(8), secrets.token_hex(16), expires)
        return f"{PAIRING_PREFIX}.{port}.{self._offer.id}.{self._offer.secret}"

    def withdraw_offer(self) -> None:
        self._offer = None

    def paired(self, id: str) -> Pairing | None:
        return next((each for each in self._roster.pairings.values() if each.id == id), None)

    def secret_of(self, id: str) -> str | None:
        if self._offer and self._offer.id == id and self.is_offer_open:
            return self._offer.secret
        pairing = self.paired(id)
        return pairing.secret if pairing else None

    def keep(self, pairing: Pairing) -> None:
        if self._offer and self._offer.id == pairing.id:
            self.withdraw_offer()
        if self._roster.pairings.get(pairing.site.id) != pairing:
            self._store(Roster(self.port, self._roster.pairings | {pairing.site.id: pairing}))

    def revoke(self, site: str) -> None:
        others = {name: each for name, each in self._roster.pairings.items() if name != site}
        self._store(Roster(self.port, others))

    def _store(self, roster: Roster) -> None:
        """The file goes first: what seems revoked must not come back with the next broker."""
        write(self._file, roster, is_durable=True)
        self._roster = roster


def proof(secret: str, role: str, connector_nonce: str, broker_nonce: str) -> str:
    signed = f"{role} {connector_nonce} {broker_nonce}"
    return hmac.new(secret.encode(), signed.encode(), "sha256").hexdigest()
