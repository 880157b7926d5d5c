"""Each reference page names all of its interface, and each name that the manual gives exists."""

import inspect
import pkgutil
import re
from importlib import import_module

import pytest
from starlette.routing import Route

from fairdice_cli.commands.scene import ACTIONS
from fairdice_cli.main import COMMANDS
from fairdice_protocol.table.dealer import Dealer
from fairdice_server import Config
from fairdice_server.testing.house import TemporaryHouse
from fairdice_web.site import STATIC, pages
from tests.support.needs import ROOT

MANUAL = "\n".join(path.read_text() for path in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))))
EXAMPLES = "\n".join(path.read_text() for path in (ROOT / "examples").rglob("*.py"))
PACKAGE = r"fairdice_(?:client|server|protocol|web)\b"
IMPORTS = re.findall(rf"^from ({PACKAGE}[\w.]*) import (.+)$", MANUAL + EXAMPLES, re.MULTILINE)
NAMED = set(re.findall(rf"`({PACKAGE}[\w.]*)", MANUAL))


def sections(page):
    return re.split(r"^## ", (ROOT / "docs" / page).read_text(), flags=re.MULTILINE)


def names_in(text):
    """The words that are written as code."""
    spans = re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))
    return set(re.findall(r"[\w-]+", " ".join(spans)))


def modules_for_users():
    """A package that has no `__all__` is only a folder."""
    names = NAMED | {module for module, _ in IMPORTS}
    paths = {name if inspect.ismodule(pkgutil.resolve_name(name)) else name.rpartition(".")[0] for name in names}
    modules = map(import_module, paths)
    return [module for module in modules if hasattr(module, "__all__") or not hasattr(module, "__path__")]


def public_names(module):
    own = [name for name, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
    return getattr(module, "__all__", [name for name in own if not name.startswith("_")])


def public_members(cls):
    members = {
        name
        for base in cls.__mro__
        if base.__module__.startswith("fairdice")
        for name, value in vars(base).items()
        if not name.startswith("_") and (inspect.isfunction(value) or isinstance(value, property | classmethod))
    }
    # A cheat's table is a Dealer, whose methods only the server calls.
    return members - set(dir(Dealer)) if issubclass(cls, Dealer) else members


def test_every_import_in_the_manual_works():
    assert IMPORTS and NAMED
    for name in NAMED:
        pkgutil.resolve_name(name)
    for module, names in IMPORTS:
        exec(f"from {module} import {names}", {})


def test_each_modules_row_has_that_modules_names():
    rows = re.findall(rf"^\| `({PACKAGE}[\w.]*)` \| (.+)$", "".join(sections("client.md")), re.MULTILINE)
    assert rows
    for module, text in rows:
        assert names_in(text) >= set(public_names(import_module(module))) != set(), module


def test_the_python_reference_has_every_public_name():
    parts = [names_in(section) for section in sections("client.md")]
    missing = []
    for module in modules_for_users():
        for name in public_names(module):
            value = getattr(module, name)
            beside = set().union(*(part for part in parts if name in part))
            wanted = {name, *(public_members(value) if inspect.isclass(value) else ())}
            missing += [f"{module.__name__}: {name}.{each}" for each in wanted - beside]
    assert not missing, "\n".join(sorted(missing))


def test_the_javascript_reference_has_every_export_attribute_and_event():
    entries = (STATIC / "fairdice.js").read_text() + (STATIC / "board.js").read_text()
    element, events = ((STATIC / f"ui/board-{name}.js").read_text() for name in ("element", "events"))
    kinds = [
        re.findall(r"\w+", " ".join(re.findall(r"^export \{(.*?)\}", entries, re.MULTILINE | re.DOTALL))),
        re.findall(r"@typedef \{.*\} (\w+)", entries),
        re.findall(r"[\w-]+", re.search(r"observedAttributes = \[(.*?)\]", element)[1]),
        [f"fairdice-{name}" for name in re.findall(r'#dispatch\("(\w+)"', events)],
    ]
    documented = names_in("".join(sections("javascript.md")))
    assert all(kinds) and [name for names in kinds for name in names if name not in documented] == []


def test_the_http_reference_has_every_route(tmp_path, monkeypatch):
    routes, make = [], Route.__init__

    def note(route, *arguments, **options):
        make(route, *arguments, **options)
        routes.extend(f"{method} {route.path_format}" for method in route.methods or ["GET"] if method != "HEAD")

    monkeypatch.setattr(Route, "__init__", note)
    with TemporaryHouse(Config(data=tmp_path, relays=(), pages=pages())):
        pass
    documented = set(re.findall(r"`((?:GET|PUT|POST|DELETE) /[^`]*)`", "".join(sections("api.md"))))
    without_extension = {re.sub(r"\{id\}\..*", "{id}", route) for route in documented}
    loaded_by_others = {route for route in routes if re.match(r"GET /static/(core/|\w+\.[0-9a-f]{16}\.js)", route)}
    assert set(routes) - loaded_by_others == documented | without_extension


@pytest.mark.parametrize("command", [*COMMANDS, *(f"scene {action}" for action in ACTIONS)])
def test_the_command_reference_has_every_flag_in_its_commands_section(command, cli, capsys):
    with pytest.raises(SystemExit):
        cli(*command.split(), "--help")
    flags = set(re.findall(r"^  (--[a-z-]+)", capsys.readouterr().out, re.MULTILINE)) - {"--help"}
    name, *action = command.split()
    _, *parts = sections("commands.md")
    own = [part for part in parts if f"`{name}`" in part.partition("\n")[0]]
    shared = [part for part in parts if not part.startswith("`") and name in names_in(part)]
    text = "".join(own + shared)
    assert {name, *action} <= names_in(text) and flags - set(re.findall(r"--[a-z-]+", text)) == set()
