"""Imports run downward only."""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name

import pytest

from tests.support.needs import ROOT

IMPURE = [
    "asyncio",
    "logging",
    "os",
    "pathlib",
    "random",
    "secrets",
    "socket",
    "sqlite3",
    "subprocess",
    "time",
    "websockets",
]
# Lowest first.
PROTOCOL = [
    "dice",
    "log",
    "backgammon",
    "table",
    "tabletop",
    "scene",
    "tickets",
    "kinds",
    "messages",
]  # Lowest first.


def above(layer):
    return [f"fairdice_protocol.{name}" for name in PROTOCOL[PROTOCOL.index(layer) + 1 :]]


FORBIDDEN = {
    "protocol/fairdice_protocol": ["fairdice_client", "fairdice_server", "fairdice_cli", *IMPURE],
    "protocol/fairdice_protocol/dice": above("dice"),
    "protocol/fairdice_protocol/log": above("log"),
    "protocol/fairdice_protocol/backgammon": above("backgammon"),
    "protocol/fairdice_protocol/table": above("table"),
    "protocol/fairdice_protocol/tabletop": [*above("tabletop"), "fairdice_protocol.backgammon"],
    "protocol/fairdice_protocol/scene": [*above("scene"), "fairdice_protocol.backgammon"],
    "protocol/fairdice_protocol/table/schemes": ["fairdice_protocol.table.referees", "fairdice_protocol.backgammon"],
    "protocol/fairdice_protocol/table/referees": ["fairdice_protocol.table.schemes"],
    "server/fairdice_server": ["fairdice_client", "fairdice_cli"],
    "client/fairdice_client": ["fairdice_server", "fairdice_cli"],
    "vectors": ["fairdice_protocol", "fairdice_client", "fairdice_server", "fairdice_cli", "cryptography", "msgspec"],
}


def imports_of(path):
    package = ".".join(path.relative_to(ROOT).parts[1:-1])
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_a_layer_imports_nothing_above_or_beside_it(folder):
    found = [(path.name, name) for path in (ROOT / folder).rglob("*.py") for name in imports_of(path)]
    assert found
    assert [one for one in found if any(f"{one[1]}.".startswith(f"{banned}.") for banned in FORBIDDEN[folder])] == []


def test_the_protocol_parses_dates_but_never_asks_for_the_present_one():
    sources = [path.read_text() for path in (ROOT / "protocol").rglob("*.py")]
    assert sources and not [source for source in sources if re.search(r"\.(now|utcnow|today)\(", source)]


def loaded_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr.split()


def test_the_real_server_loads_nothing_of_the_dishonest_one():
    loaded = loaded_by("import fairdice_cli.commands.serve")
    assert "fairdice_server.rooms.registry" in loaded and "fairdice_server.dishonest" not in loaded


def test_checking_a_proof_loads_no_heavy_library():
    loaded = loaded_by(
        f"from fairdice_cli.commands.verify import run; run([{str(ROOT / 'vectors/sealed/plain.json')!r}])"
    )
    assert "fairdice_protocol.dice.proof" in loaded and not {"msgspec", "websockets", "rich", "asyncio"} & set(loaded)
