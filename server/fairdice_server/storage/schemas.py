"""Each back end's migrations. Each is keyed by the version that it gives, and a new database runs them all."""

from ..config import CannotStart
from .base import PER_HOLDER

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
    2: """
    CREATE TABLE followers (table_id text COLLATE "C", node text, PRIMARY KEY (table_id, node));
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
