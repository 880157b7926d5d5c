import gc
import json
import os
import sys
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from fairdice_cli.main import main
from tests.support.network import Embedded, Process
from tests.support.postgres import Postgres

for name in [name for name in os.environ if name.lower() in ("http_proxy", "all_proxy")]:
    del os.environ[name]  # The tests' own requests go only to loopback.

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps pins, witnesses and evidence out of the real home folder."""
    monkeypatch.setenv("FAIRDICE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
async def house(tmp_path):
    async with Embedded(tmp_path / "house") as house:
        yield house


@pytest.fixture
def served(tmp_path):
    server = Process(tmp_path / "house").start()
    yield server
    server.kill()


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command in this process. `cli(...).json` is its reply to --json."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["fairdice", *map(str, arguments)])
        capsys.readouterr()
        try:
            status = main()
        finally:
            gc.enable()
        out, err = capsys.readouterr()
        return SimpleNamespace(
            status=status, out=out, text=out + err, json=json.loads(out) if "--json" in arguments and out else None
        )

    return run


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    """The URL of an empty one, of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/database.sqlite3"
    return request.getfixturevalue("postgres").new_database()
