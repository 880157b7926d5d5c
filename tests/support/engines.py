"""The engines, for tests that need one."""

import pytest

from fairdice_client.engine.loading import VARIABLE, has_engine, shared_engine
from tests.support.needs import _missing


def use_engine(monkeypatch, name=""):
    """Makes it this process's engine, and that of the commands which it starts. With no name, either will do."""
    monkeypatch.setenv(VARIABLE, name)
    if not has_engine():
        _missing(f"the engine {name}".strip())
    return shared_engine()


either_engine = pytest.mark.parametrize("name", ["bgsage", "gnubg"])
