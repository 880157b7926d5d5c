"""The servers in the comparison: how each is started and spoken to."""

import json
import subprocess
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fairdice_protocol import __version__

from ..dialect import Fairdice
from ..load import Dialect
from ..processes import Served, serving
from ..server import house
from .dialects import boardgame, colyseus, python_socketio

_HERE = Path(__file__).parent
_SERVERS = _HERE / "servers"
_NODE = "node"
_PYTHON = _HERE / ".venv/bin/python"

# As connections arrive, V8 grows its young generation by 100 MiB or so, once. That is no cost of a connection, but
# would pass for one. A small one collects more often, so the timed processes keep the default.
_SMALL_YOUNG_GENERATION = "--max-semi-space-size=1"

Start = Callable[[], AbstractContextManager[Served]]


@dataclass(frozen=True)
class Contender:
    name: str
    dialect: Dialect
    start: Start
    start_for_memory: Start
    version: Callable[[], str]


def _on_node(name: str, package: str, script: str, dialect: Dialect) -> Contender:
    def version() -> str:
        release = json.loads((_HERE / "node_modules" / package / "package.json").read_bytes())["version"]
        return f"{release} on Node {_output(_NODE, '--version').removeprefix('v')}"

    start = partial(serving, _NODE, _SERVERS / script)
    return Contender(name, dialect, start, partial(serving, _NODE, _SMALL_YOUNG_GENERATION, _SERVERS / script), version)


def _on_python(package: str, script: str, dialect: Dialect) -> Contender:
    def version() -> str:
        return _output(_PYTHON, "-c", f"from importlib.metadata import version; print(version({package!r}))")

    start = partial(serving, _PYTHON, _SERVERS / script)
    return Contender(package, dialect, start, start, version)


def _output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


FAIRDICE = Contender("fairdice", Fairdice(), house, house, lambda: __version__)
COLYSEUS = _on_node("colyseus", "@colyseus/core", "colyseus.js", colyseus.open_table)
PYTHON_SOCKETIO = _on_python("python-socketio", "python_socketio.py", python_socketio.open_table)
BOARDGAME = _on_node("boardgame.io", "boardgame.io", "boardgame.js", boardgame.open_table)
