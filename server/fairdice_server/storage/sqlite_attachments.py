"""The SQLite statements that store a batch's attachments."""

from collections import Counter
from collections.abc import Iterator

from .base import Attachments, Report
from .schemas import POSITIONS_A_MS
from .sqlite_connection import Statement, for_rows


def attaching(attachments: dict[str, Attachments], at: int) -> Iterator[Statement]:
    every, counters = attachments.items(), Counter[str]()
    for one in attachments.values():
        counters.update(one.counters)
    over = [(key,) for key, one in every if one.over]
    yield from for_rows("DELETE FROM open_tables WHERE table_id IN (VALUES {})", over)
    yield from for_rows("DELETE FROM secrets WHERE table_id IN (VALUES {})", over)
    yield from for_rows(
        "INSERT INTO open_tables (table_id, wake_at, opener) VALUES {} ON CONFLICT (table_id)"
        " DO UPDATE SET wake_at = excluded.wake_at WHERE wake_at IS NOT excluded.wake_at",
        [(key, one.wake_at, one.opener) for key, one in every if not one.over],
    )
    secrets = [(key, one.first, one.secrets) for key, one in every if one.secrets]
    yield from for_rows("REPLACE INTO secrets VALUES {}", secrets)
    grants = [(digest, *grant.as_row()) for _, one in every for digest, grant in one.grants.items()]
    yield from for_rows("REPLACE INTO passes VALUES {}", grants)
    yield from for_rows("REPLACE INTO proofs VALUES {}", [proof for _, one in every for proof in one.proofs.items()])
    add = "INSERT INTO counters VALUES {} ON CONFLICT (name) DO UPDATE SET value = value + excluded.value"
    yield from for_rows(add, counters.items())
    yield from _reporting([one.report for one in attachments.values() if one.report], at)


def _reporting(reports: list[Report], at: int) -> Iterator[Statement]:
    results = [one.result for one in reports if one.result]
    yield from for_rows("INSERT OR IGNORE INTO listings VALUES {}", [one.listing for one in reports if one.listing])
    yield from for_rows("DELETE FROM listings WHERE table_id IN (VALUES {})", [(row.table_id,) for row in results])
    position = f"max({at * POSITIONS_A_MS}, coalesce((SELECT max(position) FROM results), 0)) + row_number() OVER ()"
    yield from for_rows(f"INSERT OR IGNORE INTO results SELECT {position}, * FROM (VALUES {{}})", results)
    webhooks = [(*one.webhook, at, 0) for one in reports if one.webhook]
    yield from for_rows("INSERT OR IGNORE INTO webhooks VALUES {}", webhooks)
