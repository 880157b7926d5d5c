"""Lets players who wait at different nodes meet."""

import msgspec

from ..storage.base import Store
from ..storage.cluster_store import ClusterStore
from ..storage.committer import Committer
from .pairing import Queue, Waiter

_unpack = msgspec.msgpack.Decoder(list[Waiter]).decode


class SharedQueue:
    def __init__(self, queue: Queue, cluster: ClusterStore, store: Store, committer: Committer) -> None:
        self._queue = queue
        self._cluster = cluster
        self._store = store
        self._committer = committer
        self._told: list[Waiter] = []
        self._told_as = cluster.node

    async def share(self) -> None:
        ours, node = self._queue.waiters, self._cluster.node
        if ours != self._told or (ours and node != self._told_as):
            await self._cluster.tell_waiters(msgspec.msgpack.encode(ours))
            self._told, self._told_as = ours, node
        theirs = [one for packed in await self._cluster.waiters(self._committer.now()) for one in _unpack(packed)]
        seated = await self._store.read_grants([waiter.digest for waiter in ours + theirs]) if ours else {}
        if not self._committer.failing:
            self._queue.meet(theirs, seated)
