"""Checking files: `verify` and `audit` as whole processes, and a record in process."""

import asyncio
import compileall
import json
import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from fairdice_cli.verification.file import verify_file
from fairdice_cli.verification.report import Anchors
from fairdice_client import Device, Settings, preset
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.duel import duel
from fairdice_protocol.dice import sealed
from fairdice_protocol.dice.canonical import hash_settings
from fairdice_protocol.dice.proof import Scheme
from fairdice_protocol.dice.seal import GameTerms
from fairdice_protocol.dice.sides import Sides, sides_of
from fairdice_protocol.tabletop.hidden.chain import MAX_ENTRIES_TO_ROLL
from fairdice_protocol.tabletop.hidden.journal import Journal

from .server import house

FAIRDICE = Path(sys.executable).with_name("fairdice")
PROOFS_TO_AUDIT = 20_000


def median_seconds(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def command_seconds(*arguments: str | Path, runs: int = 15) -> float:
    return median_seconds(lambda: subprocess.run([FAIRDICE, *arguments], capture_output=True, check=True), runs)


def write_proof(path: Path, rolls: int, players: list[uuid.UUID], sides: Sides | None = None) -> Path:
    game, (seed, *contributions) = uuid.uuid4(), (secrets.token_bytes(32) for _ in range(3))
    settings = Settings(rules=preset("backgammon", 7)).for_game(secrets.token_hex(32), str(uuid.uuid4()), 1, (0, 0))
    seal = sealed.seal(GameTerms(game.bytes, hash_settings(settings), players[0].bytes, players[1].bytes), seed)
    roller = sealed.roller(game.bytes, seed, *contributions)
    proof = {"version": 1, "gameId": str(game), "playerIds": list(map(str, players[:2])), "settings": settings}
    proof |= {"commitment": seal.hex(), "contributions": [one.hex() for one in contributions], "seed": seed.hex()}
    proof["rolls"] = [{"index": n, "dice": roller.roll(n), "kind": "turn" if n else "opening"} for n in range(rolls)]
    if sides:
        del proof["version"]
        proof["format"] = sealed.ANY_DICE_FORMAT
        proof["rolls"] = [
            {"index": n, "sides": sides, "dice": roller.roll(n, sides), "kind": "turn"} for n in range(rolls)
        ]
    path.write_text(json.dumps(proof))
    return path


def time_a_record(folder: Path, scheme: Scheme) -> None:
    """The longest of five matches, since a short one would flatter."""
    with house() as (url, _):
        settings, device = Settings(rules=preset("backgammon", 7), scheme=scheme), Device(folder, remember=False)
        results = [asyncio.run(duel(url, settings, (Bot(), Bot()), device=device)) for _ in range(5)]
    result = max(results, key=lambda result: result.rolls)
    record = result.save(folder)[-1]
    inside = median_seconds(lambda: verify_file(str(record), Anchors()), 15)
    whole = command_seconds("verify", record)
    print(
        f"{scheme} 7-point record, {result.rolls} rolls: {inside * 1e3:.1f} ms in process, {whole * 1e3:.0f} ms in all"
    )


def write_journal(path: Path) -> Path:
    """The most entries that a journal can have, of everyday expressions."""
    journal, at = Journal("benchmark"), "2027-01-01T00:00:00.000000Z"
    for n in range(MAX_ENTRIES_TO_ROLL):
        expression = (f"1d20+{n % 12}", f"2d6+{n % 5}", "4d6kh3", "d20adv+5")[n % 4]
        journal.roll(expression, secrets.token_bytes(32), at, roller="gm", context=f"Check {n}")
    journal.close(at, journal.withheld)
    path.write_text(journal.export(), encoding="utf-8")
    return path


def main() -> None:
    for layer in ("cli", "protocol"):  # An installed wheel has its bytecode; a checkout may not.
        compileall.compile_dir(Path(__file__).parents[1] / layer, quiet=1)
    players = [uuid.uuid4() for _ in range(100)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rolls in (60, 100_000):
            seconds = command_seconds("verify", write_proof(folder / "proof.json", rolls, players))
            print(f"verify, {rolls:,} rolls: {seconds * 1e3:.0f} ms")
        seconds = command_seconds(
            "verify", write_proof(folder / "proof.json", 100_000, players, sides_of("5d6")), runs=5
        )
        print(f"verify, 100,000 rolls of 5d6: {seconds * 1e3:.0f} ms")
        seconds = command_seconds("verify", write_journal(folder / "journal.json"), runs=5)
        print(f"verify, a journal of 9,999 entries: {seconds * 1e3:.0f} ms")
        time_a_record(folder, "sealed")
        time_a_record(folder, "blind")
        (folder / "many").mkdir()
        for n in range(PROOFS_TO_AUDIT):
            write_proof(folder / "many" / f"{n}.json", 60, players[n % 99 :])
        rate = PROOFS_TO_AUDIT / command_seconds("audit", folder / "many", runs=3)
        print(f"audit, {PROOFS_TO_AUDIT:,} proofs of 60 rolls, {os.cpu_count()} cores: {rate:,.0f} a second")


if __name__ == "__main__":
    main()
