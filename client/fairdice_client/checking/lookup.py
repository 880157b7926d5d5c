"""Chooses the checker for a kind of log."""

from collections.abc import Iterable
from typing import Any

from ..witness import Agreement, Entry
from .base import LogChecker
from .scene import SceneChecker
from .table import TableChecker

_CHECKERS: dict[str, type[LogChecker[Any]]] = {"table": TableChecker, "scene": SceneChecker}


def checker_for(agreement: Agreement, entries: Iterable[Entry]) -> LogChecker[Any]:
    """One that has been through these entries of a witness."""
    return _CHECKERS.get(agreement.kind_name, LogChecker).recall(agreement, entries)
