"""Runs the cases and prints a table. Work that grows no faster than its input has a ratio of 10 or less."""

import asyncio
import shutil
import statistics
import tempfile
from pathlib import Path

import uvloop

from tests.support.postgres import Postgres

from ..server import house
from . import clients, files, pages
from .case import Case, Setting

RUNS = 3
_ON_POSTGRES = ("Open and seal", "Sealed rolls in turn", "Catch up as a spectator", "Hide and reveal")


def main() -> None:
    print("| Work | Through | Usual size | Time | Ten times the size | Ratio |\n| --- | --- | --- | --- | --- | --- |")
    with house() as (url, _):
        for case in clients.CASES + files.CASES + (pages.CASES if shutil.which("chromium") else []):
            _report(case, url)
    with Postgres() as postgres, house("--database", postgres.new_database()) as (url, _):
        for case in clients.CASES:
            if case.work in _ON_POSTGRES:
                _report(case._replace(interface=f"{case.interface}, PostgreSQL"), url)


def _report(case: Case, url: str) -> None:
    usual, large = (
        statistics.median(_ms(case, url, size) for _ in range(RUNS)) for size in (case.usual, 10 * case.usual)
    )
    times = " | ".join(f"{ms:,.{1 if ms < 10 else 0}f} ms" for ms in (usual, large))
    print(f"| {case.work} | {case.interface} | {case.usual} {case.unit} | {times} | {large / usual:.1f} |", flush=True)


def _ms(case: Case, url: str, size: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        setting = Setting(url, Path(folder))
        if asyncio.iscoroutine(work := case.run(setting, size)):
            uvloop.run(work)
    return setting.seconds * 1e3
