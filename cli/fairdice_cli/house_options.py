"""What the operator's commands have in common: where the house keeps its data, and settings from the environment."""

import argparse
import os
import re
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

import platformdirs

from fairdice_server import CannotStart
from fairdice_server.storage.base import StoreFailed

from .arguments import Failure, Parser
from .running import run_async

_SWITCHES = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


class HouseParser(Parser):
    """A flag such as --tls-key that is not given is looked for as FAIRDICE_TLS_KEY."""

    def __init__(self, command: str, description: str | None, *, database: bool = True, keys: bool = False) -> None:
        super().__init__(command, description)
        default = platformdirs.user_data_path("fairdice") / "house"
        self.add_argument(
            "--data", metavar="DIR", type=Path, default=default, help="the house's folder (default: %(default)s)"
        )
        if keys:
            self.add_argument("--keys", metavar="FILE", type=Path, help="the house's keys, in place of DIR/keys.json")
        if database:
            self.add_argument("--database", metavar="URL", help="sqlite:///PATH or postgresql://..., not a file in DIR")
        self._settings = list(self._actions[1:])

    def all_are_settings(self) -> None:
        """Only --data, --keys and --database come from the environment, unless this is called after adding more."""
        self._settings = list(self._actions[1:])

    def read(self, arguments: list[str]) -> argparse.Namespace:
        given, more = {argument.partition("=")[0] for argument in arguments}, []
        for action in self._settings:
            flag, name = action.option_strings[0], f"FAIRDICE_{action.dest.upper()}"
            if flag in given or not (value := os.environ.get(name, "").strip()):
                continue
            if action.nargs != 0:
                values = re.split(_separator(action), value) if isinstance(action.default, list) else [value]
                more += [f"{flag}={one}" for one in values if one]
            elif value.lower() not in _SWITCHES:
                raise Failure(f"{name} must be 1 or 0")
            elif _SWITCHES[value.lower()]:
                more.append(flag)
        return self.parse_intermixed_args([*more, *arguments])


def _separator(action: argparse.Action) -> str:
    return r"\s*,\s*" if action.metavar == "FILE" else r"[\s,]+"  # A path may hold a space.


def operate[T](work: Coroutine[Any, Any, T]) -> T:
    try:
        return run_async(work)
    except (CannotStart, StoreFailed) as error:
        raise Failure(error) from None
    except OSError as error:
        raise Failure(f"{error.filename}: {error.strerror}" if error.filename else error) from None
