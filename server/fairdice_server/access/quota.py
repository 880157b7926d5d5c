"""Limits the logs that one address has open, over all nodes."""

from fairdice_protocol.kinds import kind_for
from fairdice_protocol.log.errors import Code, RuleError

from ..storage.base import Store
from ..storage.committer import Committer
from ..storage.keys import Keys
from .addresses import Caller
from .locks import Locks

_CLOSED_FOR_EACH_OPEN = 10  # A closed scene that withholds a roll keeps its secrets, and has no deadline to end it.
_UNCOUNTED_SHARE = 20  # Of an address's remaining room, one part in so many may be used before it is counted again.


class OpenTableQuota:
    def __init__(self, store: Store, keys: Keys, committer: Committer) -> None:
        self._store = store
        self._keys = keys
        self._committer = committer
        self._locks = Locks()

    async def check(self, caller: Caller, settings: object) -> bytes:
        """Refuses an address that has too many. Gives what the store counts that address's logs by."""
        most, opener = caller.open_tables, self._keys.disguise(caller.address)
        outlives_closing = kind_for(settings).outlives_closing
        async with self._locks[opener]:
            if caller.may_open and not outlives_closing:
                caller.may_open -= 1
                return opener
            await self._committer.flush()  # So that the count has all that was opened here.
            in_play, in_all = await self._store.count_opened_by(opener)
            if outlives_closing and in_all - in_play >= (most_closed := _CLOSED_FOR_EACH_OPEN * most):
                raise RuleError(Code.TOO_MANY_TABLES, f"one address may withhold rolls in {most_closed} closed scenes")
            if in_play >= most:
                raise RuleError(Code.TOO_MANY_TABLES, f"one address may have {most} tables open; finish or leave some")
            caller.may_open = (most - in_play - 1) // _UNCOUNTED_SHARE
        return opener
