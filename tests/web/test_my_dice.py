"""The pages count and judge dice as `fairdice audit` does."""

import random

import msgspec
import pytest

from fairdice_cli.auditing.file import AuditedFile
from fairdice_cli.auditing.findings import Audit
from fairdice_cli.auditing.games import GameDice, Sample
from fairdice_protocol.backgammon.rules import preset
from fairdice_protocol.table import commands
from fairdice_protocol.table.record import proof_files
from fairdice_protocol.verdict import Verdict
from tests.support.needs import ROOT
from tests.support.tables import Bench
from tests.web.node import in_node

GAMES = """Promise.all(given.map(async (path) => {
    const {verdict, games} = await m.verify(fs.readFileSync(path));
    return verdict === "invalid" ? [] : games;
})).then((all) => all.flat())"""


def figures(measures):
    return [figure for one in measures for figure in (one["seen"], one["expected"], one["p"])]


def test_the_figures_of_a_folder_are_those_of_the_command(cli, tmp_path):
    dice = Bench(4, names=("North", "North")).give_all().roll().roll().roll()
    dice.send(0, commands.Stop)
    benches = [
        Bench(1, rules=preset("hypergammon", 3)).play_out(),
        Bench(2, names=("South", ""), rules=preset("hypergammon", 1), scheme="blind").play_out(),
        Bench(3, rules=msgspec.structs.replace(preset("hypergammon", 1), opening_reroll=True)).play_out(),
        dice,
        Bench(5).give_all().roll(),
    ]
    for at, bench in enumerate(benches):
        files = proof_files(bench.table) | ({} if at == 2 else {f"{at}.record.json": bench.record().to_json()})
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
    for name in ("sealed/plain.json", "blind/die-changed.json"):
        (tmp_path / name.replace("/", "-")).write_bytes((ROOT / "vectors" / name).read_bytes())
    command = cli("audit", tmp_path, "--json").json
    games = in_node("fairdice.js", GAMES, [str(path) for path in tmp_path.glob("*.json")])
    page = in_node("core/audit.js", "m.audit(given)", games)
    sides = {side["player"]: side for side in page["sides"]}
    assert page["tests"] == command["tests"] and len(sides) == len(command["players"]) > 6
    for player in command["players"]:
        side, measures = sides[player["player"]], [*player["faces"], player["doubles"], player["streak"]]
        assert (side["rolls"], side["unusual"]) == (player["rolls"], player["unusual"])
        assert figures(side["measures"]) == pytest.approx(figures(measures))


def test_loaded_dice_are_flagged_by_both_and_exactly_when_a_count_leaves_its_band():
    chance, cases, expected = random.Random(0), [], []
    for case in range(60):
        dice = [[chance.randint(1, 6), chance.randint(1, 6)] for _ in range(120)]
        for nth in range(case // 3):  # More and more sixes, doubles, or doubles in a row, for Ada.
            at = 2 * nth if case % 3 == 2 else 6 * nth
            dice[at] = [6, dice[at][1]] if case % 3 == 0 else [dice[at][0]] * 2
        rolls = [{"index": n, "dice": one, "kind": "turn", "seat": n % 2} for n, one in enumerate(dice)]
        cases.append([{"seal": "", "playerIds": ["Ada", "Bo"], "rolls": rolls}])
        samples = [
            Sample(bytes(face for one in own for face in one), bytes(first == second for first, second in own))
            for own in (dice[::2], dice[1::2])
        ]
        audit = Audit([AuditedFile("", Verdict.VERIFIED, games=(GameDice(b"", ("Ada", "Bo"), samples),))])
        expected.append({found.player: found.unusual for found in audit.findings})
    audits = in_node("core/audit.js", "given.map(m.audit)", cases)
    assert [{side["player"]: side["unusual"] for side in one["sides"]} for one in audits] == expected
    assert 10 < sum(one["Ada"] for one in expected) < 50
    for side in (side for one in audits for side in one["sides"]):
        assert side["unusual"] == any(not m["range"][0] <= m["seen"] <= m["range"][1] for m in side["measures"])


def test_pips_count_a_double_twice_and_average_what_fair_dice_give():
    every_roll = [{"dice": [one, other], "kind": "turn", "seat": 0} for one in range(1, 7) for other in range(1, 7)]
    game = {"seal": "", "playerIds": ["Ada", "Bo"], "rolls": [{"dice": [6, 5], "kind": "opening"}, *every_roll]}
    assert in_node("core/audit.js", "m.audit(given).sides[0].pips", [game]) == pytest.approx(
        {"seen": 294, "expected": 294}
    )
