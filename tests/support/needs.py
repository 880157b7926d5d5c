"""Things outside the checkout. A test skips where one is missing, except in CI, where it fails."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def _missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


def shared_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        _missing(f"../shared/data/{name}")
    return path


def node_package(path):
    if not (ROOT / "node_modules" / path).exists():
        _missing(f"node_modules/{path}, which `npm install` brings,")
    return ROOT / "node_modules" / path


def program(name):
    # Debian installs GNU Backgammon in /usr/games, which is not on root's PATH.
    path = shutil.which(name) or shutil.which(name, path="/usr/games")
    if path is None:
        _missing(f"the program {name}")
    return path
