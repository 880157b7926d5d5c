"""Imports run downward only. Those inside functions and under TYPE_CHECKING count too."""

import ast
import re
import subprocess
import sys
from functools import cache
from graphlib import CycleError, TopologicalSorter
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
PACKAGES = {
    "fairdice_protocol": "protocol",
    "fairdice_web": "client",
    "fairdice_client": "client",
    "fairdice_server": "server",
    "fairdice_cli": "cli",
}
# Each package's folders and modules, lowest layer first. Those on one line may import each other, but not in a cycle.
LAYERS = {
    "fairdice_protocol": [
        "text verdict loopback webhooks",
        "dice",
        "log",
        "backgammon",
        "table",
        "referee tabletop",
        "scene",
        "tickets",
        "site kinds",
        "messages",
    ],
    "fairdice_web": ["bundling schema", "site"],
    "fairdice_client": [
        "errors address device options house_clock result",
        "witness program workers",
        "engine",
        "checking",
        "following",
        "tickets requests spectator secret_keeper seat joining generic",
        "scenes bots site",
        "arena review",
        "sync",
    ],
    "fairdice_server": [
        "beacons config roles metrics pacer referees",
        "storage",
        "rooms",
        "access",
        "sockets",
        "web",
        "operating pruning server",
        "testing dishonest",
    ],
    "fairdice_cli": [
        "arguments running logs wording",
        "files scoreboard house_options serve_options table_options engine_options",
        "verification",
        "auditing reviewing scenes terminal computer",
        "commands",
        "main __main__",
    ],
}
FORBIDDEN = {
    "protocol/fairdice_protocol": ["fairdice_web", "fairdice_client", "fairdice_server", "fairdice_cli", *IMPURE],
    "protocol/fairdice_protocol/tabletop": ["fairdice_protocol.backgammon"],
    "protocol/fairdice_protocol/scene": ["fairdice_protocol.backgammon"],
    "client/fairdice_web": ["fairdice_client", "fairdice_server", "fairdice_cli"],
    "protocol/fairdice_protocol/table/schemes": ["fairdice_protocol.table.referees", "fairdice_protocol.backgammon"],
    "protocol/fairdice_protocol/table/referees": ["fairdice_protocol.table.schemes"],
    "server/fairdice_server": ["fairdice_client", "fairdice_cli"],
    "client/fairdice_client": ["fairdice_server", "fairdice_cli"],
    "vectors": ["fairdice_protocol", "fairdice_client", "fairdice_server", "fairdice_cli", "cryptography", "msgspec"],
}


@cache
def imports_of(path):
    package = ".".join(path.relative_to(ROOT).parts[1:-1])
    found = []
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            found += [f"{module}.{alias.name}" for alias in node.names]
    return found


@cache
def edges():
    """Each import within the five packages, as two paths of names. A package's own file is its `__init__`."""
    files = {
        path.relative_to(ROOT / folder).with_suffix("").parts: path
        for package, folder in PACKAGES.items()
        for path in (ROOT / folder / package).rglob("*.py")
    }

    def module_of(name):
        parts = tuple(name.split("."))
        return next(one for stem in (parts, parts[:-1]) for one in (stem, (*stem, "__init__")) if one in files)

    ours = [(source, name) for source, path in files.items() for name in imports_of(path)]
    return {(source, module_of(name)) for source, name in ours if name.partition(".")[0] in PACKAGES}


def cycle_in(imports):
    """Counts each import between the two siblings at which its paths part, so it finds cycles of folders too."""
    graph = TopologicalSorter()
    for source, target in imports:
        depth = next((n for n, (one, other) in enumerate(zip(source, target, strict=False), 1) if one != other), 0)
        if depth:
            graph.add(".".join(source[:depth]), ".".join(target[:depth]))
    try:
        graph.prepare()
    except CycleError as error:
        return error.args[1]
    return []


def test_no_modules_or_sibling_folders_import_each_other_in_a_cycle():
    assert len(edges()) > 500 and cycle_in(edges()) == []


def test_a_cycle_of_folders_is_found_though_no_module_is_in_one():
    down, up = (("p", "a", "one"), ("p", "b", "two")), (("p", "b", "three"), ("p", "a", "four"))
    assert cycle_in([down]) == [] and set(cycle_in([down, up])) == {"p.a", "p.b"}


@pytest.mark.parametrize("package", PACKAGES)
def test_each_part_of_a_package_has_a_layer_and_imports_none_above_it(package):
    height = {name: n for n, layer in enumerate(LAYERS[package]) for name in layer.split()}
    parts = {
        path.relative_to(ROOT / PACKAGES[package] / package).parts[0]
        for path in (ROOT / PACKAGES[package] / package).rglob("*.py")
    }
    assert {part.removesuffix(".py") for part in parts} - {"__init__"} == height.keys()
    inner = [
        (one, other) for one, other in edges() if one[0] == other[0] == package and "__init__" not in (one[1], other[1])
    ]
    assert [(one, other) for one, other in inner if height[other[1]] > height[one[1]]] == []


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_a_folder_imports_nothing_that_it_must_not_know(folder):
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
    assert "fairdice_server.server" in loaded
    assert not {"fairdice_server.dishonest", "fairdice_server.testing"} & set(loaded)


def test_checking_a_proof_loads_no_heavy_library():
    loaded = loaded_by(
        f"from fairdice_cli.commands.verify import run; run([{str(ROOT / 'vectors/sealed/plain.json')!r}])"
    )
    assert "fairdice_protocol.dice.proof" in loaded and not {"msgspec", "websockets", "rich", "asyncio"} & set(loaded)


def test_checking_a_tables_record_loads_neither_scenes_nor_the_client():
    record = ROOT / "vectors/records/sealed-dice.json"
    loaded = set(loaded_by(f"from fairdice_cli.commands.verify import run; run([{str(record)!r}])"))
    assert "fairdice_protocol.table.state" in loaded and not {"fairdice_protocol.scene", "fairdice_client"} & loaded
