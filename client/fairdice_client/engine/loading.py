"""Finds the engine: the one that FAIRDICE_ENGINE names, or else bgsage, or else GNU Backgammon."""

import atexit
import os
import sys
from functools import cache
from importlib.util import find_spec

from .base import Engine, EngineError
from .gnubg import NOT_INSTALLED, Gnubg, find_gnubg

VARIABLE = "FAIRDICE_ENGINE"
ENGINES = ("bgsage", "gnubg")

_INSTALL = "pip install 'fairdice-house[engine]' (in a checkout, '.[engine]'), which on Arm needs a C++ compiler"


def engine_name() -> str:
    """Raises `EngineError`, which says how to install one, if there is none. It loads nothing."""
    installed = {"bgsage": find_spec("bgsage"), "gnubg": sys.platform != "win32" and find_gnubg()}
    wanted = os.environ.get(VARIABLE, "")
    if name := next((name for name in ENGINES if installed[name] and wanted in ("", name)), None):
        return name
    reasons = {
        "": f"this needs an engine: install GNU Backgammon, or bgsage with {_INSTALL}",
        "bgsage": f"bgsage is not installed: {_INSTALL}",
        "gnubg": NOT_INSTALLED,
        "none": f"this needs an engine, and {VARIABLE} is none",
    }
    raise EngineError(reasons.get(wanted, f"{VARIABLE} must be {', '.join(ENGINES)} or none, not {wanted!r}"))


def has_engine() -> bool:
    try:
        return bool(engine_name())
    except EngineError:
        return False


def open_engine(name: str) -> Engine:
    if name == "gnubg":
        return Gnubg()
    from .sage import Sage

    return Sage()


def shared_engine() -> Engine:
    """One for the whole process."""
    return _kept(os.environ.get(VARIABLE, ""))


@cache
def _kept(wanted: str) -> Engine:
    engine = open_engine(engine_name())
    atexit.register(engine.close)
    return engine
