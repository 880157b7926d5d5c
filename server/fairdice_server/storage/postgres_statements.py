"""The longer statements of the PostgreSQL store. Its own module says how they keep nodes in order."""

from .base import PER_HOLDER, STALL_MS

PROCESS_DIGITS = 16  # A node's names all begin with the same so many.
_IDS_IN_A_NOTICE = 200  # A payload has at most 8,000 bytes.
_ALIVE_MS = STALL_MS + 1000


def notifying(topic: str, table_ids: str) -> str:
    """SQL that tells each other node which of those logs it follows. This node's name is $1."""
    return f"""
        SELECT count(pg_notify('fairdice_' || process, '{topic} ' || ids)) FROM (
            SELECT process, string_agg(table_id, ' ') AS ids FROM (
                SELECT left(node, {PROCESS_DIGITS}) AS process, table_id, row_number() OVER () AS place
                FROM followers WHERE table_id = ANY ({table_ids}) AND NOT starts_with(node, left($1, {PROCESS_DIGITS}))
            ) followed GROUP BY process, place / {_IDS_IN_A_NOTICE}
        ) notices
    """


ALIVE = "alive_until > now()"
_WALL_CLOCK = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint"
# $1, $2: this node's name and the time. $3-5: appends. $6-11, $22: each log's attachments. $12-14: grants.
# $15-17: proofs. $18-20: counts. $21, $23: the name and time of this node's last heartbeat, which must still be there.
_WRITES = f"""
    WITH intact AS MATERIALIZED (
        SELECT $23::bigint = 0 OR EXISTS (SELECT FROM nodes WHERE node = $21 AND at >= $23)
    ), locked AS MATERIALIZED (
        SELECT table_id, take_overs FROM open_tables WHERE table_id = ANY ($6) ORDER BY 1 FOR UPDATE
    ), unaware AS (
        SELECT table_id FROM unnest($6::text[], $7::integer[], $22::integer[]) AS k (table_id, first, known)
        LEFT JOIN locked USING (table_id)
        WHERE coalesce(take_overs > known, first > 0) -- A closed log may have been pruned, and its keys with it.
    ), won AS (
        INSERT INTO segments SELECT * FROM unnest($3::text[], $4::integer[], $5::bytea[]) AS s (table_id, first, events)
        WHERE table_id NOT IN (SELECT table_id FROM unaware) AND (TABLE intact) ORDER BY 1
        ON CONFLICT DO NOTHING RETURNING table_id
    ), attached AS (
        SELECT * FROM unnest($6::text[], $7::integer[], $8::bigint[], $9::boolean[], $10::bytea[], $11::bytea[])
            AS d (table_id, first, wake_at, over, opener, sealed)
        WHERE table_id IN (SELECT table_id FROM won)
    ), opened AS (
        INSERT INTO open_tables (table_id, wake_at, opener)
        SELECT table_id, wake_at, opener FROM attached WHERE NOT over
        ON CONFLICT (table_id) DO UPDATE SET wake_at = excluded.wake_at
    ), closed AS (
        DELETE FROM open_tables WHERE table_id = ANY (ARRAY(SELECT table_id FROM attached WHERE over))
    ), forgotten AS (
        DELETE FROM secrets WHERE table_id = ANY (ARRAY(SELECT table_id FROM attached WHERE over))
    ), kept AS (
        INSERT INTO secrets SELECT table_id, first, sealed FROM attached WHERE sealed IS NOT NULL
    ), issued AS (
        INSERT INTO passes SELECT * FROM unnest($12::bytea[], $13::text[], $14::integer[]) AS p (digest, table_id, seat)
        WHERE table_id IN (SELECT table_id FROM won) OR (table_id <> ALL ($3) AND (TABLE intact)) ORDER BY 1
    ), proved AS (
        INSERT INTO proofs SELECT game_id, proof FROM unnest($15::text[], $16::text[], $17::bytea[])
            AS p (table_id, game_id, proof)
        WHERE table_id IN (SELECT table_id FROM won)
    ), counted AS (
        INSERT INTO counters SELECT name, sum(value) FROM unnest($18::text[], $19::text[], $20::bigint[])
            AS c (table_id, name, value)
        WHERE table_id IN (SELECT table_id FROM won) GROUP BY name ORDER BY name
        ON CONFLICT (name) DO UPDATE SET value = counters.value + excluded.value
    ), beaten AS (
        INSERT INTO nodes SELECT $1, $2, now() + interval '{_ALIVE_MS} milliseconds' WHERE (TABLE intact)
        ON CONFLICT (node) DO UPDATE SET at = greatest(nodes.at, excluded.at), alive_until = excluded.alive_until
    )
"""
# $24-29: listings. $30-35: results. $36-38: webhooks. Like grants, they may come without an append.
_REPORTED = "WHERE table_id IN (SELECT table_id FROM won) OR (table_id <> ALL ($3) AND (TABLE intact))"
_SITE_ROW = "AS r (table_id, issuer, player0, player1, at, document)"
_REPORTS = f"""
    , listed AS (
        INSERT INTO listings
        SELECT * FROM unnest($24::text[], $25::text[], $26::text[], $27::text[], $28::bigint[], $29::bytea[])
            {_SITE_ROW} {_REPORTED} ORDER BY 1 ON CONFLICT DO NOTHING
    ), finished AS (
        SELECT * FROM unnest($30::text[], $31::text[], $32::text[], $33::text[], $34::bigint[], $35::bytea[])
            {_SITE_ROW} {_REPORTED}
    ), unlisted AS (
        DELETE FROM listings WHERE table_id = ANY (ARRAY(SELECT table_id FROM finished))
    ), resulted AS (
        INSERT INTO results SELECT NULL, * FROM finished ORDER BY table_id ON CONFLICT DO NOTHING
    ), queued AS (
        INSERT INTO webhooks SELECT id, body, $2, 0 FROM unnest($36::text[], $37::text[], $38::bytea[])
            AS w (table_id, id, body) {_REPORTED} ORDER BY 1 ON CONFLICT DO NOTHING
    )
"""
_OUTCOME = f"""
    SELECT (SELECT count(*) FROM locked), -- First, so that every commit takes its locks in one order.
        ARRAY(SELECT table_id FROM won), (TABLE intact), ({notifying("events", "ARRAY(SELECT table_id FROM won)")}),
        {_WALL_CLOCK}, (SELECT coalesce(max(at), 0) FROM nodes)
"""
COMMIT = _WRITES + _OUTCOME  # Most commits have no report, and should not pay for them.
COMMIT_WITH_REPORTS = _WRITES + _REPORTS + _OUTCOME
NOTE_OUTAGE = f"""
    INSERT INTO outages SELECT max(at), $1::bigint FROM nodes HAVING max(at) < $1::bigint - {STALL_MS}
    ON CONFLICT (since) DO UPDATE SET until = greatest(outages.until, excluded.until)
"""
# A living node's clock has run on since its heartbeat, which was stored `_ALIVE_MS` before `alive_until`.
READ_CLOCK = f"""
    SELECT {_WALL_CLOCK}, coalesce(max(at + CASE
        WHEN alive_until BETWEEN now() AND now() + interval '{_ALIVE_MS} milliseconds'
        THEN {_ALIVE_MS} - (extract(epoch FROM alive_until - now()) * 1000)::bigint ELSE 0 END), 0)
    FROM nodes
"""
READ = f"""
    SELECT w.table_id, found.events,
        ARRAY(SELECT sealed FROM secrets s WHERE s.table_id = w.table_id AND s.first >= w.first ORDER BY s.first),
        (SELECT ordered FROM open_tables o WHERE o.table_id = w.table_id),
        ARRAY(SELECT seat % {PER_HOLDER} FROM passes p WHERE p.table_id = w.table_id AND seat >= {PER_HOLDER}),
        CASE w.first WHEN 0 THEN (SELECT document FROM listings l WHERE l.table_id = w.table_id) END
    FROM unnest($1::text[], $2::integer[]) AS w (table_id, first), LATERAL (
        SELECT string_agg(events, E'\\n'::bytea ORDER BY s.first) AS events
        FROM segments s WHERE s.table_id = w.table_id AND s.first >= w.first
    ) found
    WHERE found.events IS NOT NULL
"""
