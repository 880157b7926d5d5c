"""Through the command, as a whole process, and through the library."""

import subprocess
from functools import partial
from pathlib import Path
from secrets import randbelow

from fairdice_client import SealedRound
from fairdice_protocol.backgammon.mat.reading import read_mat
from fairdice_protocol.backgammon.mat.replay import replay_mat
from fairdice_protocol.table.matfile import mat_text
from fairdice_protocol.table.record import check_record
from fairdice_protocol.tabletop.notation.rolling import roll
from fairdice_protocol.tabletop.notation.stream import Stream
from fairdice_protocol.tabletop.notation.wording import understand
from fairdice_protocol.tabletop.rounds.checking import check_round
from fairdice_protocol.tabletop.rounds.derivation import digest
from fairdice_protocol.tabletop.rounds.files import BeaconUsed
from fairdice_protocol.tabletop.rounds.sheets import Declaration, Terms
from fairdice_server.testing.relay import Relay

from ..files import FAIRDICE
from . import material
from .case import Case, Setting


def command(setting: Setting, *words: object) -> bytes:
    with setting.timed():
        environment = {"FAIRDICE_HOME": str(setting.folder)}
        return subprocess.run([FAIRDICE, *map(str, words)], capture_output=True, check=True, env=environment).stdout


async def on_a_record(name: str, setting: Setting, games: int) -> None:
    record = await material.record(setting, games)
    command(setting, name, record.parent if name == "audit" else record)


async def replay(setting: Setting, games: int) -> None:
    path = Path(setting.folder, "match.mat")
    path.write_bytes(command(setting, "export", await material.record(setting, games)))
    command(setting, "replay", path)


async def check_export_and_replay(setting: Setting, games: int) -> None:
    record = (await material.session(setting, games)).record
    with setting.timed():
        replay_mat(str(mat_text(check_record(record).log.events)))


def read_unfinished_tags(setting: Setting, spaces: int) -> None:
    with setting.timed():
        read_mat(f";[{' ' * spaces}x\n" * 300 + "0 point match\nGame 1\nAnn : 0  Bob : 0\n")


async def on_a_scene(name: str, setting: Setting, rolls: int) -> None:
    async with material.scene(setting, rolls) as master:
        if name == "verify":
            await master.close(None)
            command(setting, name, (await master.result()).save(setting.folder)[-1])
            return
    command(setting, "scene", name, "d20")


def understand_and_roll(setting: Setting, terms: int) -> None:
    """Each text is new, since the parser remembers the latest."""
    texts = [" + ".join([*["4d6 drop lowest fire"] * terms, str(randbelow(10**9))]) for _ in range(100)]
    with setting.timed():
        for text in texts:
            roll(understand(text).pool, Stream.of(bytes(32), text).draw)


def round_with_its_beacon(setting: Setting, heroes: int) -> None:
    relay, sheets, secret, at = Relay(), material.sheets(heroes), "ab" * 32, 1_800_000_000
    beacon, some_id = relay.beacon(relay.chain.first_round_after(at)), sheets.heroes[0].id
    terms = Terms(
        some_id, 1, some_id, 1000 * at, digest(secret), sheets, tuple(Declaration(one.id) for one in sheets.heroes)
    )
    sealed = SealedRound(terms, secret, BeaconUsed("drand-default", beacon.round, str(beacon.randomness)))
    files, chains = (sealed.manifest, sealed.openings()), {"drand-default": relay.chain}
    with setting.timed():
        checked = check_round(*files, seal=sealed.seal, commitment=terms.commit, beacon=beacon, chains=chains)
    assert not checked.unchecked


CASES = [
    Case(
        "Sealed game, seal to proof",
        "command",
        60,
        "rolls",
        lambda setting, n: command(setting, "bots", setting.url, "--rolls", n),
    ),
    Case("Verify a record", "command", 3, "games", partial(on_a_record, "verify")),
    Case("Export", "command", 3, "games", partial(on_a_record, "export")),
    Case("Replay", "command", 3, "games", replay),
    Case("Audit", "command", 3, "games", partial(on_a_record, "audit")),
    Case("Check, export and replay", "library", 3, "games", check_export_and_replay),
    Case("Read 300 unfinished .mat tags", "library", 39, "spaces", read_unfinished_tags),
    Case("One more hidden roll", "command", 50, "before it", partial(on_a_scene, "hide")),
    Case("Verify a scene", "command", 50, "rolls", partial(on_a_scene, "verify")),
    Case("Understand and roll 100 texts in words", "library", 2, "sets of dice", understand_and_roll),
    Case("Verify a round and its beacon", "library", 2, "heroes", round_with_its_beacon),
]
