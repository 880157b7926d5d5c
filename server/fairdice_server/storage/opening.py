"""From a database URL to a store."""

from pathlib import Path

from ..config import CannotStart
from .base import Store
from .sqlite import SqliteStore

FILE_NAME = "fairdice.sqlite3"


def sqlite_path(data: Path, url: str | None) -> Path | None:
    """None for PostgreSQL."""
    if url is None:
        return data / FILE_NAME
    if url.startswith(("postgresql://", "postgres://")):
        return None
    path = url.removeprefix("sqlite:///")
    if path == url or "://" in path or path in ("", ":memory:"):
        # The URL may hold a password, so it is not shown.
        raise CannotStart("the database must be sqlite:///PATH or postgresql://...")
    return Path(path)


async def open_store(data: Path, url: str | None, *, visiting: bool = False) -> Store:
    """A visitor works beside a running server. It commits no batch, and creates or migrates nothing."""
    if path := sqlite_path(data, url):
        return SqliteStore(path, visiting=visiting)
    try:
        from .postgres import PostgresStore
    except ModuleNotFoundError:
        raise CannotStart("PostgreSQL needs the extra `postgres`: pip install '.[postgres]'") from None
    return await PostgresStore.open(str(url), visiting=visiting)
