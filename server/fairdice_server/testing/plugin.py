"""The pytest fixture. Installing fairdice registers it."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from ..config import Config
from .house import TemporaryHouse


@pytest.fixture
def fairdice_house(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[TemporaryHouse]:
    """A running house with an empty database. Clients keep their pins and witnesses in the test's own folder."""
    monkeypatch.setenv("FAIRDICE_HOME", str(tmp_path / "fairdice-home"))
    with TemporaryHouse(Config(data=tmp_path / "fairdice-house", relays=())) as house:
        yield house
