"""Finds a strategy by the name that a user types."""

import inspect
import shlex
from collections.abc import Callable
from functools import partial
from importlib import import_module

from ...engine.base import MAX_PLIES, EngineError
from ...engine.gnubg import NOT_INSTALLED, find_gnubg
from ...engine.loading import engine_name
from . import levels
from .base import DECISION_SECONDS, Strategy
from .engine import EngineStrategy
from .external import ExternalStrategy
from .gnubg import GnubgStrategy
from .heuristic import HeuristicStrategy
from .random import RandomStrategy

_PLAIN: dict[str, Callable[[], Strategy]] = {"random": RandomStrategy, "heuristic": HeuristicStrategy}
_PLAIN.update(levels.STRATEGIES.items())


def load_strategy(name: str, timeout: float = DECISION_SECONDS) -> Callable[[], Strategy]:
    """A built-in name, `exec:COMMAND`, or `module:Class` for a module on `sys.path`.

    Raises `ValueError` if it could not play. Another program has `timeout` seconds for each decision.
    """
    kind, _, detail = name.partition(":")
    is_class = detail.isidentifier()  # A user's module may be called engine or gnubg.
    if kind == "exec":
        if not (command := shlex.split(detail)):
            raise ValueError("give the command after exec:, as in 'exec:node bot.js'")
        return partial(ExternalStrategy, command, timeout)
    if kind == "gnubg" and not is_class:
        if not find_gnubg():
            raise ValueError(NOT_INSTALLED)
        return partial(GnubgStrategy, _plies(kind, detail, 0), timeout=timeout)
    if kind == "engine" and not is_class:
        plies = _plies(kind, detail, 1)
        _require_engine(name)
        return partial(EngineStrategy, plies)
    if name in levels.ENGINE_LEVELS:
        _require_engine(name)
    return _PLAIN.get(name) or _users_class(name)


def _plies(kind: str, text: str, least: int) -> int:
    if text not in ("", *map(str, range(least, MAX_PLIES + 1))):
        raise ValueError(f"{kind}:N takes {least} to {MAX_PLIES} plies, not {text!r}")
    return int(text or least)


def _require_engine(name: str) -> None:
    try:
        engine_name()
    except EngineError as error:
        raise ValueError(f"cannot play {name}: {error}") from None


def _users_class(name: str) -> type[Strategy]:
    module_name, _, class_name = name.partition(":")
    if not (module_name and class_name):
        known = ", ".join([*_PLAIN, "engine", "gnubg"])
        raise ValueError(f"unknown strategy {name!r}: use {known}, or module:Class or exec:COMMAND for your own")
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
