"""The kinds of log that this process knows. A built-in one is imported only when it is first needed."""

from typing import Any

from .log.digest import heading_of
from .log.errors import Code, RuleError
from .log.kind import LogKind

type AnyKind = LogKind[Any]

_added: list[AnyKind] = []


def add(kind: AnyKind) -> None:
    """Makes another kind known to the server, the client and the verifier in this process."""
    _added.append(kind)


def added() -> list[AnyKind]:
    return _added


def kind_of(first_event: bytes) -> AnyKind:
    name = heading_of(first_event).type
    if name == "opened":
        return _table()
    for kind in _every():
        if kind.first_event == name:
            return kind
    raise RuleError(Code.MALFORMED_EVENT, "no log begins with that event")


def named(name: str) -> AnyKind | None:
    return next((kind for kind in _every() if kind.name == name), None)


def kind_for(settings: object) -> AnyKind:
    """The kind of log that has settings of this type."""
    return next(kind for kind in _every() if isinstance(settings, kind.settings))


def _every() -> list[AnyKind]:
    from .scene.kind import SCENE

    return [_table(), SCENE, *_added]


def _table() -> AnyKind:
    from .table.kind import TABLE

    return TABLE
