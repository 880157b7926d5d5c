"""The pytest fixtures. Installing fairdice registers them."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from ..config import Config
from . import conformance
from .house import TemporaryHouse


@pytest.fixture
def fairdice_referees() -> tuple[str, ...]:
    """The plug-ins that `fairdice_house` loads. Override this fixture to name yours."""
    return ()


@pytest.fixture
def check_referee() -> Callable[..., None]:
    """`check_referee(YourReferee, options)` plays it at random, and fails at the first fault."""
    return conformance.check_referee


@pytest.fixture
def fairdice_house(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, fairdice_referees: tuple[str, ...]
) -> Iterator[TemporaryHouse]:
    """A running house with an empty database. Clients keep their pins and witnesses in the test's own folder."""
    monkeypatch.setenv("FAIRDICE_HOME", str(tmp_path / "fairdice-home"))
    with TemporaryHouse(Config(data=tmp_path / "fairdice-house", relays=(), referees=fairdice_referees)) as house:
        yield house
