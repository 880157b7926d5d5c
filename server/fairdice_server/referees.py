"""Loads the plug-ins that the operator has named."""

from collections.abc import Iterable

from fairdice_protocol.table.referees import installed

from .config import CannotStart


def load_referees(names: Iterable[str]) -> None:
    try:
        for name in names:
            installed.load(name)
    except installed.NoSuchReferee as error:
        raise CannotStart(str(error)) from error
