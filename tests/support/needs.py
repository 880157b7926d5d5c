"""Things outside the checkout. A test skips where one is missing, except in CI, where it fails."""

import glob
import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def _missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


def shared_data(name, folder="data"):
    path = ROOT.parent / "shared" / folder / name
    if not path.exists():
        _missing(f"../shared/{folder}/{name}")
    return path


def node_package(path):
    if not (ROOT / "node_modules" / path).exists():
        _missing(f"node_modules/{path}, which `npm install` brings,")
    return ROOT / "node_modules" / path


def program(name):
    # Debian keeps GNU Backgammon, nginx and PostgreSQL's server off many users' PATH.
    elsewhere = ["/usr/games", "/usr/sbin", *sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)]
    path = shutil.which(name) or shutil.which(name, path=os.pathsep.join(elsewhere))
    if path is None:
        _missing(f"the program {name}")
    return path
