"""Saturated rolls a second beside Colyseus, when each flush of fairdice's disk takes 4 ms. It needs Linux and `cc`."""

import subprocess
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import uvloop

from .peers.contenders import COLYSEUS, FAIRDICE
from .peers.measuring import Plan, measure
from .server import house

_PLAN = Plan(runs=7, warm_up=2.5, saturated=1, paced=0.6)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "slow_flush.so")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("slow_flush.c")], check=True)
        slowed = replace(FAIRDICE, start=partial(house, preload=library))
        results = uvloop.run(measure([slowed, COLYSEUS], _PLAN))
    ours, theirs = results[slowed].saturated, results[COLYSEUS].saturated
    print(
        f"{ours.rolls_per_second:,.0f} rolls a second against {theirs.rolls_per_second:,.0f}:"
        f" {ours.rolls_per_second / theirs.rolls_per_second:.2f}x, with a p50 of {ours.p50_ms:.1f} ms;"
        f" at 2,000 a second, {results[slowed].paced.p50_ms:.1f} ms"
    )


if __name__ == "__main__":
    main()
