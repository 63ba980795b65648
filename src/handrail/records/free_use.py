"""Counts the use of free models. It limits nothing, so no step has to wait for it."""

import asyncio
from contextlib import suppress

from handrail.protocol.errors import HandrailError
from handrail.records.ledger import Account, Ledger, Posting, amounts_of

_DELAY_SECONDS = 0.2


class FreeUse:
    """A crash loses at most the counts of the last moment, which the chat's log still has."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._unwritten: list[tuple[Account, Posting]] = []
        self._is_writable = False

    def note(self, account: Account, posting: Posting) -> None:
        self._unwritten.append((account, posting))
        if not self._is_writable:  # at once, so that a fault is reported
            self._write()
        elif len(self._unwritten) == 1:
            asyncio.get_running_loop().call_later(_DELAY_SECONDS, self.catch_up)

    def catch_up(self) -> None:
        with suppress(HandrailError):  # the next note reports it
            self._write()

    def _write(self) -> None:
        if self._unwritten:
            self._is_writable = False
            with self._ledger.transaction():
                for account, posting in self._unwritten:
                    self._ledger.add(account, amounts_of(account, posting), self._ledger.workspace)
            self._unwritten, self._is_writable = [], True
