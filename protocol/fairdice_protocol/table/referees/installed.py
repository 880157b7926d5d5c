"""Finds the referees that packages add. It is the one place in this package that looks outside the process."""

from ..settings import PluginRules
from .base import Referee

ENTRY_POINTS = "fairdice.referees"

_loaded: dict[str, type[Referee]] = {}


class NoSuchReferee(Exception):
    """The message names the cause."""


def register(name: str, referee: type[Referee]) -> None:
    """Makes a referee known to this process without installing a package, as in a test."""
    _loaded[name] = referee


def load(name: str) -> type[Referee]:
    """Imports the referee of that name, and no other."""
    if name not in _loaded:
        from importlib.metadata import entry_points  # Slow to import, and most tables have no plug-in.

        found = {point.value: point for point in entry_points(group=ENTRY_POINTS, name=name)}
        if len(found) != 1:
            raise NoSuchReferee(f"{'more than one' if found else 'no'} installed package has the referee '{name}'")
        try:
            referee = found.popitem()[1].load()
        except (Exception, SystemExit) as error:
            raise NoSuchReferee(f"the referee '{name}' cannot be imported: {error!r}") from error
        if not (isinstance(referee, type) and issubclass(referee, Referee)):
            raise NoSuchReferee(f"the entry point '{name}' is not a subclass of Referee")
        register(name, referee)
    return _loaded[name]


def find(rules: PluginRules, *, may_import: bool) -> type[Referee]:
    """That very version, or `NoSuchReferee`."""
    if not (may_import or rules.name in _loaded):
        raise NoSuchReferee(f"this house has not loaded the referee '{rules.name}'")
    if (referee := load(rules.name)).version != rules.version:
        raise NoSuchReferee(f"the referee '{rules.name}' here is version {referee.version!r}")
    return referee
