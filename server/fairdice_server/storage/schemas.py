"""Each back end's migrations. Each is keyed by the version that it gives, and a new database runs them all."""

from ..config import CannotStart
from .base import PER_HOLDER

_SITE_INDEXES = """
    CREATE INDEX listings_by_issuer ON listings (issuer, at, table_id);
    CREATE INDEX listings_by_player0 ON listings (player0, issuer, at, table_id);
    CREATE INDEX listings_by_player1 ON listings (player1, issuer, at, table_id);
    CREATE INDEX results_by_issuer ON results (issuer, position);
    CREATE INDEX results_by_player0 ON results (player0, issuer, position);
    CREATE INDEX results_by_player1 ON results (player1, issuer, position);
    CREATE INDEX webhooks_by_time ON webhooks (due_at);
"""
# A result's position is at least the time in microseconds, so a cursor from before a restore skips no new result.
POSITIONS_A_MS = 1000
_NUMBERING_LOCK = int.from_bytes(b"results")

SQLITE = {
    2: """
    CREATE TABLE journal (id INTEGER PRIMARY KEY, at INTEGER NOT NULL, appends BLOB NOT NULL);
    CREATE TABLE segments (
        table_id TEXT NOT NULL, first INTEGER NOT NULL, events BLOB NOT NULL, PRIMARY KEY (table_id, first)
    );
    CREATE TABLE open_tables (
        table_id TEXT PRIMARY KEY, wake_at INTEGER, ordered INTEGER NOT NULL DEFAULT 0, opener BLOB
    ) WITHOUT ROWID;
    CREATE INDEX by_waking ON open_tables (wake_at) WHERE wake_at IS NOT NULL;
    CREATE INDEX by_order ON open_tables (ordered) WHERE ordered = 1;
    CREATE INDEX by_opener ON open_tables (opener) WHERE opener IS NOT NULL;
    CREATE TABLE secrets (
        table_id TEXT NOT NULL, first INTEGER NOT NULL, sealed BLOB NOT NULL, PRIMARY KEY (table_id, first)
    ) WITHOUT ROWID;
    CREATE TABLE passes (digest BLOB PRIMARY KEY, table_id TEXT NOT NULL, seat INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE proofs (game_id TEXT PRIMARY KEY, proof BLOB NOT NULL);
    CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE outages (since INTEGER PRIMARY KEY, until INTEGER NOT NULL);
    CREATE TABLE house (value TEXT NOT NULL, name TEXT NOT NULL);
    """,
    3: f"""
    CREATE TABLE listings (
        table_id TEXT PRIMARY KEY, issuer TEXT NOT NULL, player0 TEXT NOT NULL, player1 TEXT NOT NULL,
        at INTEGER NOT NULL, document BLOB NOT NULL
    );
    CREATE TABLE results (
        position INTEGER PRIMARY KEY, table_id TEXT NOT NULL UNIQUE, issuer TEXT NOT NULL, player0 TEXT NOT NULL,
        player1 TEXT NOT NULL, at INTEGER NOT NULL, document BLOB NOT NULL
    );
    CREATE TABLE webhooks (id TEXT PRIMARY KEY, body BLOB NOT NULL, due_at INTEGER NOT NULL, tries INTEGER NOT NULL);
    CREATE TABLE pruned (table_id TEXT PRIMARY KEY) WITHOUT ROWID;
    {_SITE_INDEXES}
    """,
}

POSTGRES = {
    1: f"""
    CREATE SCHEMA IF NOT EXISTS fairdice;
    CREATE TABLE version (version integer NOT NULL);
    INSERT INTO version VALUES (0);
    CREATE TABLE house (name text PRIMARY KEY, value text NOT NULL);
    CREATE TABLE segments (
        table_id text COLLATE "C", first integer, events bytea NOT NULL, PRIMARY KEY (table_id, first)
    );
    CREATE TABLE open_tables (
        table_id text COLLATE "C" PRIMARY KEY, wake_at bigint, ordered integer NOT NULL DEFAULT 0, opener bytea,
        take_overs integer NOT NULL DEFAULT 0
    ) WITH (fillfactor = 50);
    CREATE INDEX ON open_tables (opener) WHERE opener IS NOT NULL;
    CREATE TABLE secrets (
        table_id text COLLATE "C", first integer, sealed bytea NOT NULL, PRIMARY KEY (table_id, first)
    );
    CREATE TABLE passes (digest bytea PRIMARY KEY, table_id text COLLATE "C" NOT NULL, seat integer NOT NULL);
    CREATE INDEX ON passes (table_id) WHERE seat >= {PER_HOLDER};
    CREATE FUNCTION count_take_over() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        UPDATE fairdice.open_tables SET take_overs = (
            SELECT count(*) FROM fairdice.passes WHERE table_id = new.table_id AND seat >= {PER_HOLDER}
        ) WHERE table_id = new.table_id;
        RETURN NULL;
    END $$;
    CREATE TRIGGER counting AFTER INSERT ON passes FOR EACH ROW WHEN (new.seat >= {PER_HOLDER})
        EXECUTE FUNCTION count_take_over();
    CREATE TABLE proofs (game_id text COLLATE "C" PRIMARY KEY, proof bytea NOT NULL);
    CREATE TABLE counters (name text PRIMARY KEY, value bigint NOT NULL);
    CREATE TABLE outages (since bigint PRIMARY KEY, until bigint NOT NULL);
    CREATE TABLE nodes (node text PRIMARY KEY, at bigint NOT NULL, alive_until timestamptz NOT NULL);
    CREATE TABLE presence (
        table_id text COLLATE "C", seat integer, node text NOT NULL, precedence bigint NOT NULL,
        PRIMARY KEY (table_id, seat)
    );
    CREATE TABLE waiters (node text PRIMARY KEY, waiting bytea NOT NULL);
    """,
    2: f"""
    CREATE TABLE followers (table_id text COLLATE "C", node text, PRIMARY KEY (table_id, node));
    CREATE TABLE listings (
        table_id text COLLATE "C" PRIMARY KEY, issuer text COLLATE "C" NOT NULL, player0 text COLLATE "C" NOT NULL,
        player1 text COLLATE "C" NOT NULL, at bigint NOT NULL, document bytea NOT NULL
    );
    CREATE TABLE results (
        position bigint UNIQUE, table_id text COLLATE "C" PRIMARY KEY, issuer text COLLATE "C" NOT NULL,
        player0 text COLLATE "C" NOT NULL, player1 text COLLATE "C" NOT NULL, at bigint NOT NULL,
        document bytea NOT NULL
    );
    -- Nodes commit in any order, so a result gets its position only once it is committed, and under one lock.
    CREATE FUNCTION number_results(now_ms bigint) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
        IF EXISTS (SELECT FROM fairdice.results WHERE position IS NULL) THEN
            PERFORM pg_advisory_xact_lock({_NUMBERING_LOCK});
            UPDATE fairdice.results SET position = fresh.place + greatest(
                now_ms * {POSITIONS_A_MS}, (SELECT max(position) FROM fairdice.results)
            ) FROM (
                SELECT table_id, row_number() OVER (ORDER BY at, table_id) AS place
                FROM fairdice.results WHERE position IS NULL
            ) fresh WHERE results.table_id = fresh.table_id;
        END IF;
    END $$;
    CREATE TABLE webhooks (
        id text COLLATE "C" PRIMARY KEY, body bytea NOT NULL, due_at bigint NOT NULL, tries integer NOT NULL
    );
    CREATE TABLE pruned (table_id text COLLATE "C" PRIMARY KEY);
    {_SITE_INDEXES}
    """,
}


def pending(version: int, migrations: dict[int, str], *, visiting: bool) -> str:
    """The SQL that brings a database of that version up to date. An empty database has version 0."""
    if version and version not in migrations:
        known = ", ".join(map(str, migrations))
        raise CannotStart(f"the database's schema is version {version}, and this release knows only {known}")
    if visiting and version < max(migrations):
        advice = "start the server once to bring it up to date" if version else "no house has used it"
        raise CannotStart(f"the database's schema is version {version}; {advice}")
    return "".join(sql for gives, sql in migrations.items() if gives > version)
