"""One file's verdict, and its dice sorted by who rolled them."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any, NamedTuple

from fairdice_protocol.backgammon.mat.errors import UnreadableMat
from fairdice_protocol.backgammon.mat.reading import read_mat
from fairdice_protocol.dice.proof import InvalidProof, check_proof
from fairdice_protocol.dice.rolls import Dice
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.table.record import check_record, find_gap
from fairdice_protocol.table.state import Table
from fairdice_protocol.verdict import Verdict

from ..files import Unreadable, is_journal, is_record, is_round, parse_json, read_text
from ..verification.journals import report_on_journal
from ..verification.records import load_record, player_name, report_on_record
from ..verification.report import Anchors
from ..verification.wording import say

UNKNOWN_ROLLER = 2


class Sample(NamedTuple):
    faces: bytes
    doubles: bytes  # 1 or 0 for each roll, opening rolls aside.


class GameDice(NamedTuple):
    key: bytes  # The same for every copy of one game, so that it counts once.
    rank: tuple[bool, int]  # Of several copies, the best counts: a record's, and then the longest.
    players: tuple[str, str]
    samples: list[Sample]  # Seat 0's, seat 1's, and the rolls whose roller is unknown.
    proved: bool


class Examined(NamedTuple):
    path: str
    verdict: Verdict | None  # None for a .mat file, which proves nothing either way.
    problem: str = ""
    games: tuple[GameDice, ...] = ()


def examine(path: str) -> Examined:
    try:
        text = read_text(path)
        if path.lower().endswith((".mat", ".txt")) and not text.lstrip().startswith("{"):
            return Examined(path, None, games=(_dice_of_mat(text),))
        document = parse_json(text, path)
        if is_round(document) or (isinstance(document, dict) and document.keys() >= {"round", "signature"}):
            return Examined(path, Verdict.UNREADABLE, "a round has several files; check it with `fairdice verify`")
        if is_journal(document):  # Its dice are not pairs of six-sided ones, so it is only verified.
            report = report_on_journal(text, path, Anchors())
            return Examined(path, report.verdict, report.lines[1].in_language("en") if report.verdict else "")
        if not is_record(document):
            return Examined(path, Verdict.VERIFIED, games=(_dice_of_proof(document),))
        record = load_record(document, path)
        if record.opening().is_scene:
            report = report_on_record(document, path, Anchors())
            return Examined(path, report.verdict, report.lines[-1].in_language("en") if report.verdict else "")
        table = check_record(record)
        gap, games = find_gap(table), tuple(_dice_of_table(table))
        return Examined(path, Verdict.INCOMPLETE if gap else Verdict.VERIFIED, gap.message if gap else "", games)
    except (Unreadable, UnreadableMat) as error:
        return Examined(path, Verdict.UNREADABLE, str(error))
    except InvalidProof as error:
        return Examined(path, Verdict.INVALID, say("en", error.code, {"field": error.field, "roll": error.roll_index}))
    except RuleError as error:
        return Examined(path, Verdict.INVALID, error.message)


def _dice_of_proof(document: Any) -> GameDice:
    proof = check_proof(document)
    kinds = [roll["kind"] for roll in document["rolls"]]
    rolls = zip(_rollers(document["settings"], kinds, proof.dice), proof.dice, kinds, strict=True)
    left, right = (player.lower() for player in document["playerIds"])
    return GameDice(proof.seal, (False, len(kinds)), (left, right), _sorted(rolls), proved=True)


def _rollers(settings: Any, kinds: list[str], dice: list[Dice]) -> list[int]:
    """A proof does not say who rolled. Turns alternate from the opening roll's winner, or by a table's settings."""
    rules = settings.get("rules") if isinstance(settings, dict) else None
    if isinstance(rules, dict) and rules.get("referee") == "dice":
        return [index % 2 if rules.get("turns") == "alternate" else UNKNOWN_ROLLER for index in range(len(kinds))]
    rollers, last = [], None
    for kind, (first, second) in zip(kinds, dice, strict=True):
        if kind == "opening":
            last = int(second > first)
        elif kind == "turn" and last is not None:
            last = 1 - last
        rollers.append(UNKNOWN_ROLLER if last is None or kind == "discard" else last)
    return rollers


def _dice_of_table(table: Table) -> Iterable[GameDice]:
    left, right = player_name(table, 0), player_name(table, 1)
    if left == right:
        left, right = (player.player_id for player in table.players) if len(table.players) == 2 else (left, right)
    for game in table.games:
        if game.ended and game.scheme.seal:  # The dice of an unfinished game have not been checked.
            rolls = ((roll.seat or 0, roll.dice, roll.kind) for roll in game.rolls)
            yield GameDice(game.scheme.seal, (True, len(game.rolls)), (left, right), _sorted(rolls), proved=True)


def _dice_of_mat(text: str) -> GameDice:
    """A .mat file omits tied openings, so its opening rolls are no fair sample even of the faces."""
    file = read_mat(text)
    samples = _sorted((seat, dice, "turn") for seat, dice, is_opening in file.rolls if not is_opening)
    return GameDice(sha256(repr((file.players, samples)).encode()).digest(), (False, 0), file.players, samples, False)


def _sorted(rolls: Iterable[tuple[int, Dice, str]]) -> list[Sample]:
    faces: list[list[int]] = [[], [], []]
    doubles: list[list[bool]] = [[], [], []]
    for roller, dice, kind in rolls:
        if kind == "opening":  # Each seat throws one die, and a tie is thrown again.
            faces[0].append(dice[0])
            faces[1].append(dice[1])
        else:
            faces[roller] += dice
            doubles[roller].append(dice[0] == dice[1])
    return [Sample(bytes(thrown), bytes(paired)) for thrown, paired in zip(faces, doubles, strict=True)]
