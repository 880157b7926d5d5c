"""Finds a strategy by the name that a user types."""

import inspect
from collections.abc import Callable
from importlib import import_module

from .base import Strategy, StrategyError
from .gnubg import GnubgStrategy, find_gnubg
from .heuristic import HeuristicStrategy
from .random import RandomStrategy

BUILT_IN: dict[str, type[Strategy]] = {"random": RandomStrategy, "heuristic": HeuristicStrategy, "gnubg": GnubgStrategy}


def load_strategy(name: str) -> Callable[[], Strategy]:
    """A built-in name, or `module:Class` for a module on `sys.path`. Raises `ValueError` if it could not play."""
    if name == "gnubg":
        try:
            find_gnubg()
        except StrategyError as error:
            raise ValueError(str(error)) from None
    if name in BUILT_IN:
        return BUILT_IN[name]
    module_name, _, class_name = name.partition(":")
    if not (module_name and class_name):
        raise ValueError(f"unknown strategy {name!r}: use {', '.join(BUILT_IN)}, or module:Class for your own")
    if module_name.endswith(".py"):
        raise ValueError(f"name a module and not its file, as in own_bot:{class_name}, and run this in its folder")
    try:
        module = import_module(module_name)
    except Exception as error:  # Importing runs the user's code, which can fail in any way.
        raise ValueError(f"cannot import {module_name!r}: {type(error).__name__}: {error}") from error
    found = getattr(module, class_name, None)
    if found is None:
        raise ValueError(f"the module {module_name!r} has no {class_name!r}")
    if not (isinstance(found, type) and issubclass(found, Strategy)):
        raise ValueError(f"{name} is not a subclass of {Strategy.__module__}.Strategy")
    if inspect.isabstract(found):
        raise ValueError(f"{name} must define {', '.join(sorted(found.__abstractmethods__))}")
    try:
        inspect.signature(found).bind()
    except TypeError:
        raise ValueError(f"the constructor of {name} must need no arguments") from None
    return found
