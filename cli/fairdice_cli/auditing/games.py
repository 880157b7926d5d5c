"""The dice of each game in a proof, a record or a match file, sorted by who rolled them."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any, NamedTuple

from fairdice_protocol.backgammon.mat.following import thrown
from fairdice_protocol.backgammon.mat.reading import MatFile
from fairdice_protocol.backgammon.mat.writing import written_names
from fairdice_protocol.dice.proof import check_proof
from fairdice_protocol.dice.rolls import Dice
from fairdice_protocol.kinds import AnyKind
from fairdice_protocol.table.state import Table

from ..verification.table_lines import player_name

UNKNOWN_ROLLER = 2


class Sample(NamedTuple):
    faces: bytes
    doubles: bytes  # 1 or 0 for each roll, opening rolls aside.


class GameDice(NamedTuple):
    seal: bytes | None  # None in a match file, whose dice are unproved.
    players: tuple[str, str]
    samples: list[Sample]  # Seat 0's, seat 1's, and the rolls whose roller is unknown. Empty if none may be counted.
    # A match file has no seal, so its games are recognised by these three.
    turns: bytes = b""  # A byte for each roll after the opening, whichever die is written first.
    place: bytes = b""  # A digest of the players' names and of the match's earlier games. A proof has none.
    unfinished: bool = False
    player_ids: tuple[str, ...] = ()  # In a record, which says whose they are.

    @property
    def proved(self) -> bool:
        return self.seal is not None


def game_in_proof(document: Any) -> GameDice:
    proof = check_proof(document)
    settings = document["settings"] if isinstance(document["settings"], dict) else {}
    rules = settings["rules"] if isinstance(settings.get("rules"), dict) else {}
    labels = [roll["kind"] for roll in document["rolls"]]
    kinds = _kinds(rules, settings.get("game"), labels, proof.dice)
    rolls = list(zip(_rollers(rules, kinds, proof.dice), proof.dice, kinds, strict=True))
    left, right = (player.lower() for player in document["playerIds"])
    return GameDice(proof.seal, (left, right), _sorted(rolls), _turns(rolls))


def games_in_log(kind: AnyKind, state: Any) -> Iterable[GameDice]:
    """A kind that is not listed has no pairs of six-sided dice, so its records are only verified."""
    return {"table": games_in_table}.get(kind.name, lambda _: ())(state)


def games_in_table(table: Table) -> Iterator[GameDice]:
    if not table.games:
        return
    left, right = player_name(table, 0), player_name(table, 1)
    ids = tuple(player.player_id for player in table.players)
    names = (ids[0], ids[1]) if left == right else (left, right)
    place = repr(written_names([player.name for player in table.players])).encode()
    for game in table.games:
        rolls = [(roll.seat or 0, roll.dice, roll.kind) for roll in game.rolls]
        turns = _turns(rolls)
        if game.scheme.seal:
            samples = _sorted(rolls) if game.ended else []  # The dice of an unfinished game have not been checked.
            yield GameDice(game.scheme.seal, names, samples, turns, place, not game.ended, ids)
        place = sha256(place + turns).digest()


def games_in_mat(file: MatFile) -> Iterator[GameDice]:
    """A .mat file omits tied openings, so its opening rolls are no fair sample even of the faces."""
    place = repr(written_names(file.players)).encode()
    for game, written in zip(file.games, file.rolls_by_game, strict=True):
        rolls = [(seat, dice, "opening" if is_opening else "turn") for seat, dice, is_opening in written]
        real = zip(rolls, thrown(game, file.rules), strict=True)
        samples = _sorted(roll for roll, was_thrown in real if was_thrown and roll[2] == "turn")
        unfinished = not (game.no_score or any(entry.action == "win" for entry in game.entries))
        turns = _turns(rolls)
        yield GameDice(None, file.players, samples, turns, place, unfinished)
        place = sha256(place + turns).digest()


def _turns(rolls: Iterable[tuple[int, Dice, str]]) -> bytes:
    return bytes([(1 << first) | (1 << second) for _, (first, second), kind in rolls if kind != "opening"])


def _kinds(rules: dict[str, Any], game: object, labels: list[str], dice: list[Dice]) -> list[str]:
    """A proof's labels are not sealed, so anyone could choose them to make fair dice look unusual.

    The sealed rules decide. Without them, labels count only if they are in the order that a game gives.
    """
    if rules.get("referee") == "backgammon":
        opens = game == 1 or not rules.get("winnerStarts")
        return _kinds_in_order(dice, opens=opens, rerolls=bool(rules.get("openingReroll")))
    in_order = _kinds_in_order(dice, opens="opening" in labels, rerolls="reroll" in labels)
    return labels if labels == in_order and rules.get("referee") != "dice" else ["turn"] * len(dice)


def _kinds_in_order(dice: list[Dice], *, opens: bool, rerolls: bool) -> list[str]:
    """Opening rolls until one is no tie, perhaps a reroll, and then turns."""
    kinds, due = [], "opening" if opens else "turn"
    for first, second in dice:
        kinds.append(due)
        if due != "opening" or first != second:
            due = "reroll" if due == "opening" and rerolls else "turn"
    return kinds


def _rollers(rules: dict[str, Any], kinds: list[str], dice: list[Dice]) -> list[int]:
    """A proof does not say who rolled. Turns alternate from the opening roll's winner, or by a table's settings."""
    if rules.get("referee") == "dice":
        return [index % 2 if rules.get("turns") == "alternate" else UNKNOWN_ROLLER for index in range(len(kinds))]
    rollers, last = [], None
    for kind, (first, second) in zip(kinds, dice, strict=True):
        if kind == "opening":
            last = int(second > first)
        elif kind == "turn" and last is not None:
            last = 1 - last
        rollers.append(UNKNOWN_ROLLER if last is None else last)
    return rollers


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
