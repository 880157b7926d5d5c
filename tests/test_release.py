"""The last release and today's code work together, and what the release stored opens whole."""

import json
import subprocess
import sys
import sysconfig
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch
from urllib.request import urlopen

import pytest

from fairdice_protocol.verdict import Verdict
from fairdice_server.storage.base import STALL_MS
from tests.support.needs import ROOT, _missing, program
from tests.support.network import SECRET, Process, ticket
from tests.support.sites import BackEnd

pytestmark = pytest.mark.slow

RELEASE = "d8ef018"
PLAYERS = ROOT / "tests/release/players"
GAMES = [f"{game}-{scheme}" for game in ("dice", "backgammon") for scheme in ("sealed", "blind")] + ["scene"]
CLOSED = {f"closed-{game}" for game in GAMES}
OPEN = {f"open-{game}" for game in GAMES}
WITH_A_ROUND = "open-scene-with-a-round"
ALL = CLOSED | OPEN | {"open-ticket", "open-taken-over", WITH_A_ROUND}


def run(*command, status=0):
    done = subprocess.run(command, capture_output=True, text=True, timeout=150)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


class Version(NamedTuple):
    python: Path
    static: Path
    secret_flag: str  # Renamed since the release, as CHANGELOG.md says.

    @property
    def command(self):
        return [self.python, "-I", "-m", "fairdice_cli"]

    def players(self, step, house, folder):
        return [self.python, "-I", PLAYERS.with_suffix(".py"), step, house.url, folder]

    @contextmanager
    def serving(self, data, *flags, port=0):
        """It ends as in a crash."""
        (secret := data.with_suffix(".secret")).write_bytes(SECRET)
        house = Process(data, self.secret_flag, secret, "--guests", *flags)
        house.port = port
        with patch("tests.support.network.FAIRDICE", self.command):
            house.start()
        try:
            yield house
        finally:
            house.kill()


TODAY = Version(Path(sys.executable), ROOT / "client/fairdice_web/static", "--ticket-secret")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Installed from git history. It borrows this environment's libraries, but not its fairdice."""
    folder = tmp_path_factory.mktemp("released")
    python = folder / "env/bin/python"
    git = program("git"), "-C", ROOT
    if subprocess.run([*git, "cat-file", "-e", f"{RELEASE}^{{commit}}"], capture_output=True).returncode:
        _missing(f"the released commit {RELEASE}, which a full clone has,")
    run(*git, "archive", "--output", folder / "source.tar.gz", "--prefix=source/", RELEASE)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", folder / "source.tar.gz")
    (packages,) = folder.glob("env/lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    for part in ("cli", "client", "protocol", "server", "web"):
        found = run(python, "-I", "-c", f"import fairdice_{part} as package; print(package.__file__)")
        assert Path(found.strip()).is_relative_to(packages)
    return Version(python, packages / "fairdice_web/static", "--ticket-key")


@pytest.fixture
def folder(tmp_path):
    """The players' own, with a ticket for each of two."""
    (folder := tmp_path / "players").mkdir()
    tickets = [ticket(sub=name, exp=int(time.time()) + 600) for name in ("ada", "bo")]
    (folder / "tickets.json").write_text(json.dumps(tickets))
    return folder


def verdict_of(name):
    """A round without a beacon cannot be checked in full."""
    return Verdict.INCOMPLETE if name == WITH_A_ROUND else Verdict.VERIFIED


def records(folder):
    return {path.parent.name: path for path in folder.glob("*/*.record.json")}


def event_types(record):
    return [json.loads(event)["type"] for event in json.loads(record.read_bytes())["events"]]


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("closed-*/*")}


@pytest.mark.parametrize("older", ["clients", "server"])
def test_clients_play_at_the_other_versions_server_through_a_restart(released, older, folder, tmp_path):
    client, server = (released, TODAY) if older == "clients" else (TODAY, released)
    with ExitStack() as stack:
        with server.serving(tmp_path / "house") as house:
            in_node = [program("node"), PLAYERS.with_suffix(".js"), client.static, house.url, folder]
            processes = []
            for command in (client.players("stay", house, folder), in_node):
                process = stack.enter_context(
                    subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
                )
                stack.callback(process.kill)
                processes.append(process)
            assert [process.stdout.readline() for process in processes] == ["ready\n"] * 2
        time.sleep(STALL_MS / 1000)  # Long enough for the house to owe the players time.
        with server.serving(house.data, port=house.port):
            for process in processes:
                process.communicate("go on\n", timeout=120)
                assert process.returncode == 0

    in_python, in_node = records(folder / "stay"), records(folder / "node")
    assert (in_python.keys(), in_node.keys()) == (ALL, OPEN)
    for name, record in [*in_python.items(), *in_node.items()]:
        run(*released.command, "verify", record, status=verdict_of(name))
        assert ("paused" in event_types(record)) == name.startswith("open"), name


@pytest.fixture(params=["folder", "postgres"])
def new_database(request):
    """Gives the flags for an empty one."""
    if request.param == "folder":
        return lambda: ()
    postgres = request.getfixturevalue("postgres")
    return lambda: ("--database", postgres.new_database())


def test_what_the_release_stored_opens_whole_and_plays_on(released, new_database, folder, tmp_path, cli):
    flags = new_database()
    with released.serving(tmp_path / "house", *flags) as house:
        run(*released.players("begin", house, folder))
    assert records(folder / "begin").keys() == CLOSED

    with TODAY.serving(house.data, *flags, port=house.port):
        run(*TODAY.players("resume", house, folder))
        assert_closed_logs_are_served(house, folder)
        site = BackEnd(house.url).site
        assert [site.open("match 1", ["ada", "bo"])] == site.results(player="bo").results
    assert records(folder / "resume").keys() == ALL
    assert files(folder / "resume") == files(folder / "begin")
    for name, record in records(folder / "resume").items():
        assert "halted" not in event_types(record), name
        checked = cli("verify", record, "--witness", folder / f"{name}.0.witness")
        assert checked.status == verdict_of(name), checked.text


def test_a_backup_by_the_release_restores(released, new_database, folder, tmp_path, cli):
    old, new, backup = new_database(), new_database(), tmp_path / "house.backup"
    with released.serving(tmp_path / "house", *old) as house:
        run(*released.players("begin", house, folder))
        run(*released.command, "backup", "--data", house.data, *old, backup)

    keys = "--keys", house.data / "keys.json"
    run(*TODAY.command, "restore", "--data", tmp_path / "restored", *keys, *new, backup)
    with TODAY.serving(tmp_path / "restored", *keys, *new) as house:
        run(*TODAY.players("look", house, folder))
        assert_closed_logs_are_served(house, folder)
    assert records(folder / "look").keys() == ALL
    for name, record in records(folder / "look").items():
        assert ("halted" in event_types(record)) == name.startswith("open"), name  # Their next dice may be known.
        checked = cli("verify", record)
        assert checked.status == verdict_of(name), checked.text


def assert_closed_logs_are_served(house, folder):
    """Asked of the house, since a witness alone would give a client its record."""
    saved = [*(folder / "begin").glob("*/*.record.json"), *(folder / "begin").glob("*/*.proof.json")]
    assert len(saved) == 2 * len(CLOSED) - 1  # The scene has no proof.
    for path in saved:
        kind = path.name.split(".")[1]
        with urlopen(f"{house.url}/{kind}s/{path.name}", timeout=10) as response:
            served, kept = json.load(response), json.loads(path.read_bytes())
        assert served == kept if kind == "proof" else served["events"] == kept["events"]
