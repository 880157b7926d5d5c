"""Reads sites' tables and results, and keeps the webhooks' outbox. Both kinds of database run the same SQL."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from .base import Store

LONGEST_WAIT_MS = 3_600_000  # Between two tries of a webhook.


class Outgoing(NamedTuple):
    id: str
    body: bytes
    tries: int  # This one included.


class SiteStore:
    """Issuers and players are given as UUIDs, so no site's text is a key."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def find(self, table_id: str) -> tuple[bytes, bool] | None:
        """A closed table's summary and True, or an open one's listing and False."""
        sql = """
            SELECT document, 1 FROM results WHERE table_id = $1
            UNION ALL SELECT document, 0 FROM listings WHERE table_id = $1 ORDER BY 2 DESC
        """
        rows = await self._store.query(sql, table_id)
        return (rows[0][0], bool(rows[0][1])) if rows else None

    async def listings(
        self, issuer: str, player: str | None, after: tuple[int, str], limit: int
    ) -> list[tuple[int, str, bytes]]:
        """When each was opened, its id and its listing, oldest first."""
        sql = _page("at, table_id, document", "listings", "(at, table_id) > ($3, $4)", "1, 2", player and "$5")
        return await self._store.query(sql, issuer, limit, *after, *filter(None, [player]))

    async def results(
        self, issuer: str, player: str | None, after: int, limit: int, now: int
    ) -> list[tuple[int, bytes]]:
        """Each one's position and summary. No result is ever given a position below one that has been read."""
        await self.number_results(now)
        sql = _page("position, document", "results", "position > $3", "1", player and "$4")
        return await self._store.query(sql, issuer, limit, after, *filter(None, [player]))

    async def number_results(self, now: int) -> None:
        """Gives new results their positions. With one writer, they have them already."""
        if self._store.shared:
            await self._store.change("SELECT number_results($1)", now)

    async def unreported(self) -> list[tuple[str, bytes]]:
        """Tables that are listed as open, but were closed by a node that did not know them for a site's."""
        sql = """
            SELECT table_id, document FROM listings l
            WHERE NOT EXISTS (SELECT 1 FROM open_tables o WHERE o.table_id = l.table_id)
        """
        return await self._store.query(sql)

    async def claim_webhooks(self, now: int, until: int, limit: int) -> list[Outgoing]:
        """No other node is given these before `until`. One that is due far ahead dates from a clock that was reset."""
        due = f"SELECT id FROM webhooks WHERE due_at <= $1 OR due_at > $1 + {2 * LONGEST_WAIT_MS}"
        if not await self._store.query(f"{due} LIMIT 1", now):
            return []
        lock = "FOR UPDATE SKIP LOCKED" if self._store.shared else ""
        sql = f"""
            WITH claimed AS MATERIALIZED ({due} ORDER BY due_at LIMIT $3 {lock})
            UPDATE webhooks SET due_at = $2, tries = tries + 1 WHERE id IN (SELECT id FROM claimed)
            RETURNING id, body, tries
        """
        return [Outgoing(*row) for row in await self._store.change(sql, now, until, limit)]

    async def forget_webhooks(self, ids: Collection[str]) -> None:
        if ids:
            marks = ", ".join(f"${number + 1}" for number in range(len(ids)))
            await self._store.change(f"DELETE FROM webhooks WHERE id IN ({marks})", *ids)

    async def postpone_webhooks(self, due_times: Mapping[str, int]) -> None:
        if due_times:
            rows = ", ".join(f"(${number + 1}, {due_at:d})" for number, due_at in enumerate(due_times.values()))
            sql = f"UPDATE webhooks SET due_at = later.column2 FROM (VALUES {rows}) AS later WHERE id = later.column1"
            await self._store.change(sql, *due_times)

    async def count_webhooks(self) -> int:
        ((count,),) = await self._store.query("SELECT count(*) FROM webhooks")
        return int(count)


def _page(columns: str, relation: str, after: str, order: str, player: str | None) -> str:
    """$1 is the issuer and $2 the limit. A player's rows are merged from an index for each seat."""
    select, tail = f"SELECT {columns} FROM {relation} WHERE issuer = $1 AND {after}", f"ORDER BY {order} LIMIT $2"
    if not player:
        return f"{select} {tail}"
    seats = (f"SELECT * FROM ({select} AND player{seat} = {player} {tail}) AS seat{seat}" for seat in (0, 1))
    return f"{' UNION ALL '.join(seats)} {tail}"
