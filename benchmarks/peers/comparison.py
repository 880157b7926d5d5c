"""Runs fairdice, which stores every roll, beside peers that keep theirs in memory. The last line is JSON."""

import json
from dataclasses import asdict

import uvloop

from .contenders import BOARDGAME, COLYSEUS, FAIRDICE, PYTHON_SOCKETIO, Contender
from .measuring import IDLE_CONNECTIONS, PACED_RATE, TABLES, Figures, Plan, Timing, measure

FULL = Plan(runs=5, warm_up=10, saturated=2, paced=4)
QUICK = Plan(runs=5, warm_up=2.5, saturated=0.8, paced=0.6)


def main(*, quick: bool = False) -> None:
    contenders = [FAIRDICE, COLYSEUS] if quick else [FAIRDICE, COLYSEUS, PYTHON_SOCKETIO, BOARDGAME]
    plan = QUICK if quick else FULL
    versions = {contender: contender.version() for contender in contenders}
    print(", ".join(f"{contender.name} {version}" for contender, version in versions.items()))
    print(f"{TABLES} tables, medians of {plan.runs} runs; only fairdice stores its rolls", flush=True)
    results = uvloop.run(measure(contenders, plan))
    _print_timings("At saturation", {contender: figures.saturated for contender, figures in results.items()})
    _print_timings(f"At {PACED_RATE:,} a second", {contender: figures.paced for contender, figures in results.items()})
    print(f"\nGrowth in resident memory for each of {IDLE_CONNECTIONS:,} idle, seated connections")
    for contender, figures in results.items():
        print(f"{contender.name:<18}{figures.kib_per_idle_connection:>11.1f} KiB")
    print(f"\n{_summary(results, versions)}")


def _print_timings(title: str, timings: dict[Contender, Timing]) -> None:
    print(f"\n{title:<18}{'CPU µs a roll':>15}{'p50 ms':>9}{'p99 ms':>9}{'rolls a second':>16}{'CPU %':>7}")
    for contender, timing in timings.items():
        print(
            f"{contender.name:<18}{timing.cpu_us_per_roll:>15.1f}{timing.p50_ms:>9.2f}{timing.p99_ms:>9.2f}"
            f"{timing.rolls_per_second:>16,.0f}{timing.cpu_percent:>7.0f}"
        )


def _summary(results: dict[Contender, Figures], versions: dict[Contender, str]) -> str:
    """The ratio is taken at saturation, and is above 1 when fairdice makes more rolls with the same CPU time."""
    ratio = results[COLYSEUS].saturated.cpu_us_per_roll / results[FAIRDICE].saturated.cpu_us_per_roll
    raw = {
        contender.name: {"version": versions[contender], **asdict(figures, dict_factory=_rounded)}
        for contender, figures in results.items()
    }
    return json.dumps({"rolls_per_cpu_second_vs_colyseus": round(ratio, 3), **raw})


def _rounded(fields: list[tuple[str, object]]) -> dict[str, object]:
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in fields}
