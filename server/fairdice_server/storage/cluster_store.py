"""What nodes on one PostgreSQL database share besides logs: who follows each, who is seated, and who waits."""

from collections.abc import Callable, Mapping
from typing import Any

import asyncpg

from .base import STALL_MS
from .postgres import PostgresStore, columns
from .postgres_connection import connect, reporting
from .postgres_statements import notifying

_LOBBY = "fairdice_lobby"  # The channel on which a node says that its waiting players have changed.
_DAY_MS = 24 * 3600 * 1000
_NAMES_KEPT = 100  # However old, so that a node that wakes after days still finds its heartbeat.

type Place = tuple[str, int]  # A log and a seat.


class ClusterStore:
    def __init__(self, store: PostgresStore) -> None:
        self._store = store
        self._listener: asyncpg.Connection[Any] | None = None

    @property
    def node(self) -> str:
        """This node's name, which changes when it has stalled."""
        return self._store.node

    async def listen(self, hear: Callable[[str, list[str]], None]) -> None:
        """`hear` gets a topic ("events", "seats" or "lobby") and some logs' ids.

        Call it again and again: it replaces a connection that has been lost.
        """

        def notified(connection: object, pid: int, channel: str, payload: object) -> None:
            topic, *table_ids = str(payload).split() or [""]
            hear(topic, table_ids)

        try:
            with reporting():
                if self._listener:
                    await self._listener.fetch("SELECT 1", timeout=2)
                    return
                self._listener = await connect(self._store.url)
                for channel in (self._store.channel, _LOBBY):
                    await self._listener.add_listener(channel, notified)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._listener:
            self._listener.terminate()
        self._listener = None

    async def tell(self, followed: Mapping[str, bool], seats: Mapping[Place, int | None]) -> None:
        """Which logs this node has begun or ceased to follow, and each seat's precedence, or None if it has left."""
        await self._store.query(
            f"""
            WITH unfollowed AS (
                DELETE FROM followers WHERE node = $1 AND table_id = ANY ($2)
            ), followed AS (
                INSERT INTO followers SELECT unnest($3::text[]), $1 ON CONFLICT DO NOTHING
            ), seats AS (
                SELECT * FROM unnest($4::text[], $5::int[], $6::bigint[]) AS s (table_id, seat, precedence)
            ), gone AS (
                DELETE FROM presence WHERE node = $1 AND table_id = ANY ($4)
                AND (table_id, seat) IN (SELECT table_id, seat FROM seats WHERE precedence IS NULL)
            ), seated AS (
                INSERT INTO presence SELECT table_id, seat, $1, precedence
                FROM seats WHERE precedence IS NOT NULL ORDER BY 1, 2
                ON CONFLICT (table_id, seat) DO UPDATE SET node = $1, precedence = excluded.precedence
                WHERE presence.precedence <= excluded.precedence
            )
            {notifying("seats", "$4")}
            """,
            self.node,
            [table_id for table_id, follows in followed.items() if not follows],
            [table_id for table_id, follows in followed.items() if follows],
            *columns(3, [(*place, precedence) for place, precedence in seats.items()]),
        )

    async def tell_waiters(self, waiting: bytes) -> None:
        await self._store.query(
            f"""
            WITH told AS (INSERT INTO waiters VALUES ($1, $2) ON CONFLICT (node) DO UPDATE SET waiting = $2)
            SELECT pg_notify('{_LOBBY}', 'lobby')
            """,
            self.node,
            waiting,
        )

    async def waiters(self, now: int) -> list[bytes]:
        sql = """
            SELECT waiting FROM waiters JOIN nodes USING (node)
            WHERE node <> $1 AND at > $2 AND alive_until <> '-infinity'
        """
        return [waiting for (waiting,) in await self._store.query(sql, self.node, now - STALL_MS)]

    async def sweep(self, now: int) -> None:
        """Deletes what silent nodes left behind. Their seats stay while they can still earn a table time."""
        await self._store.query(
            f"""
            WITH silent AS (
                SELECT node FROM nodes WHERE at < $1::bigint - {10 * STALL_MS}
            ), unfollowed AS (
                DELETE FROM followers WHERE node IN (TABLE silent)
            ), unwaited AS (
                DELETE FROM waiters WHERE node IN (TABLE silent)
            ), unseated AS (
                DELETE FROM presence p WHERE node IN (TABLE silent)
                AND NOT EXISTS (SELECT FROM open_tables o WHERE o.table_id = p.table_id)
            )
            DELETE FROM nodes WHERE at < $1::bigint - {_DAY_MS} AND node NOT IN (SELECT node FROM presence)
            AND node NOT IN (SELECT node FROM nodes ORDER BY at DESC LIMIT {_NAMES_KEPT})
            """,
            now,
        )
