"""What the nodes that share a PostgreSQL database tell each other besides events: who is seated, and who waits."""

from collections.abc import Callable, Collection
from typing import Any

import asyncpg

from .postgres import NEWS, PostgresStore, reporting

_COMPANY = "fairdice_company"  # The channel that names the logs whose presence has changed, or "lobby".
_ELSEWHERE = "JOIN nodes USING (node) WHERE alive_until > now() AND node <> $1"

Place = tuple[str, int]  # A log and a seat.


class Company:
    def __init__(self, store: PostgresStore) -> None:
        self._store = store
        self._listener: asyncpg.Connection[Any] | None = None

    async def listen(self, on_news: Callable[[list[str]], None], on_company: Callable[[list[str]], None]) -> None:
        """Call it again and again: it replaces a connection that has been lost. Notices only hurry the polling."""

        def hear(connection: object, pid: int, channel: str, payload: object) -> None:
            node, *table_ids = str(payload).split() or [""]
            if node != self._store.node:
                (on_news if channel == NEWS else on_company)(table_ids)

        try:
            with reporting():
                if self._listener:
                    await self._listener.fetch("SELECT 1", timeout=2)
                    return
                self._listener = await self._store.connect()
                for channel in (NEWS, _COMPANY):
                    await self._listener.add_listener(channel, hear)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._listener:
            self._listener.terminate()
        self._listener = None

    async def tell_presence(self, seated: dict[Place, int], gone: Collection[Place]) -> None:
        """`seated` has each connection's precedence. The highest holds the seat."""
        await self._store.query(
            f"""
            WITH gone AS (
                DELETE FROM presence WHERE node = $1
                AND (table_id, seat) IN (SELECT * FROM unnest($2::text[], $3::int[]))
            ), seated AS (
                INSERT INTO presence SELECT table_id, seat, $1, precedence
                FROM unnest($4::text[], $5::int[], $6::bigint[]) AS s (table_id, seat, precedence) ORDER BY 1, 2
                ON CONFLICT (table_id, seat) DO UPDATE SET node = $1, precedence = excluded.precedence
                WHERE presence.precedence <= excluded.precedence
            )
            SELECT pg_notify('{_COMPANY}', notice) FROM unnest($7::text[]) notice
            """,
            self._store.node,
            *([place[part] for place in places] for places in (gone, seated) for part in (0, 1)),
            list(seated.values()),
            self._store.notices({table_id for table_id, _ in (*gone, *seated)}),
        )

    async def presence(self, table_ids: Collection[str]) -> dict[str, dict[int, int]]:
        """For each log, the seats that other living nodes serve, each with its connection's precedence."""
        found: dict[str, dict[int, int]] = {}
        sql = f"SELECT table_id, seat, precedence FROM presence {_ELSEWHERE} AND table_id = ANY ($2)"
        for table_id, seat, precedence in await self._store.query(sql, self._store.node, list(table_ids)):
            found.setdefault(table_id, {})[seat] = precedence
        return found

    async def tell_waiters(self, waiting: bytes) -> None:
        await self._store.query(
            f"""
            WITH told AS (INSERT INTO waiters VALUES ($1, $2) ON CONFLICT (node) DO UPDATE SET waiting = $2)
            SELECT pg_notify('{_COMPANY}', $1 || ' lobby')
            """,
            self._store.node,
            waiting,
        )

    async def waiters(self) -> list[bytes]:
        rows = await self._store.query(f"SELECT waiting FROM waiters {_ELSEWHERE}", self._store.node)
        return [waiting for (waiting,) in rows]

    async def issued(self, digests: Collection[bytes]) -> set[bytes]:
        rows = await self._store.query("SELECT digest FROM passes WHERE digest = ANY ($1)", list(digests))
        return {digest for (digest,) in rows}

    async def forget_the_long_dead(self) -> None:
        await self._store.query(
            """
            WITH dead AS (
                DELETE FROM nodes WHERE alive_until < now() - interval '1 day' AND node <> $1 RETURNING node
            ), unseated AS (DELETE FROM presence WHERE node IN (SELECT node FROM dead))
            DELETE FROM waiters WHERE node IN (SELECT node FROM dead)
            """,
            self._store.node,
        )
