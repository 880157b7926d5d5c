"""The dice of each game in a proof, a record or a match file, sorted by who rolled them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any, NamedTuple

from fairdice_protocol.backgammon.mat.following import thrown
from fairdice_protocol.backgammon.mat.reading import MatFile
from fairdice_protocol.backgammon.mat.writing import written_names
from fairdice_protocol.dice.proof import check_proof
from fairdice_protocol.dice.sides import TWO_D6, Faces, Sides
from fairdice_protocol.kinds import AnyKind
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.state import Table

from ..verification.table_lines import player_name

UNKNOWN_ROLLER = 2

_NO_OPENING = ("dice", "plugin")


class Sample(NamedTuple):
    faces: bytes  # Of every six-sided die.
    doubles: bytes  # 1 or 0 for each roll of 2d6, opening rolls aside.
    others: tuple[tuple[tuple[int, int], int], ...] = ()  # How often each other size of die showed each face.
    other_rolls: int = 0  # Those that were not 2d6.

    @property
    def has_dice(self) -> bool:
        return bool(self.faces or self.others)


class GameDice(NamedTuple):
    seal: bytes | None  # None in a match file, whose dice are unproved.
    players: tuple[str, str]
    samples: list[Sample]  # Seat 0's, seat 1's, and the rolls whose roller is unknown. Empty if none may be counted.
    # A match file has no seal, so its games are recognised by these three.
    turns: bytes = b""  # A byte for each roll after the opening, whichever die is written first.
    place: bytes = b""  # A digest of the players' names and of the match's earlier games. A proof has none.
    unfinished: bool = False
    player_ids: tuple[str, ...] = ()  # In a record, which says whose they are.
    has_free_sides: bool = False  # Of a proof whose dice are not counted, since its settings do not fix them.

    @property
    def proved(self) -> bool:
        return self.seal is not None


def game_in_proof(document: Any) -> GameDice:
    proof = check_proof(document)
    settings = document["settings"] if isinstance(document["settings"], dict) else {}
    rules = settings["rules"] if isinstance(settings.get("rules"), dict) else {}
    left, right = (player.lower() for player in document["playerIds"])
    if set(proof.sides) - {TWO_D6}:
        # A proof's sides are not sealed, so anyone could choose them to make fair dice look unusual.
        if any(list(sides) != rules.get("dice") for sides in set(proof.sides)):
            return GameDice(proof.seal, (left, right), [], has_free_sides=True)
        rollers = _rollers(rules, ["turn"] * len(proof.dice), proof.dice)
        others = zip(rollers, proof.sides, proof.dice, strict=True)
        return GameDice(proof.seal, (left, right), _with_others(_sorted([]), others))
    labels = [roll["kind"] for roll in document["rolls"]]
    kinds = _kinds(rules, settings.get("game"), labels, proof.dice)
    rolls = list(zip(_rollers(rules, kinds, proof.dice), proof.dice, kinds, strict=True))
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
        rolls = [(roll.seat or 0, roll.dice, roll.kind) for roll in game.rolls if roll.sides == TWO_D6 and roll.dice]
        turns = _turns(rolls)
        if game.scheme.seal:
            samples = _sorted(rolls) if game.ended else []  # The dice of an unfinished game have not been checked.
            if samples and game.has_other_dice:
                samples = _with_others(samples, _other_rolls(game))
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


def _other_rolls(game: Game) -> Iterator[tuple[int, Sides, Faces]]:
    for roll in game.rolls:
        if roll.sides != TWO_D6:
            yield UNKNOWN_ROLLER if roll.seat is None else roll.seat, roll.sides, roll.dice


def _with_others(samples: list[Sample], rolls: Iterable[tuple[int, Sides, Faces]]) -> list[Sample]:
    """Adds rolls that are not 2d6."""
    thrown: list[list[tuple[int, int]]] = [[], [], []]
    counts = [0, 0, 0]
    for roller, sides, dice in rolls:
        thrown[roller] += zip(sides, dice, strict=True)
        counts[roller] += 1
    return [
        Sample(
            sample.faces + bytes(face for die, face in dice if die == 6),
            sample.doubles,
            tuple(Counter(one for one in dice if one[0] != 6).items()),
            count,
        )
        for sample, dice, count in zip(samples, thrown, counts, strict=True)
    ]


def _turns(rolls: Iterable[tuple[int, Faces, str]]) -> bytes:
    return bytes([(1 << first) | (1 << second) for _, (first, second), kind in rolls if kind != "opening"])


def _kinds(rules: dict[str, Any], game: object, labels: list[str], dice: list[Faces]) -> list[str]:
    """A proof's labels are not sealed, so anyone could choose them to make fair dice look unusual.

    The sealed rules decide. Without them, labels count only if they are in the order that a game gives.
    """
    if rules.get("referee") == "backgammon":
        opens = game == 1 or not rules.get("winnerStarts")
        return _kinds_in_order(dice, opens=opens, rerolls=bool(rules.get("openingReroll")))
    in_order = _kinds_in_order(dice, opens="opening" in labels, rerolls="reroll" in labels)
    return labels if labels == in_order and rules.get("referee") not in _NO_OPENING else ["turn"] * len(dice)


def _kinds_in_order(dice: list[Faces], *, opens: bool, rerolls: bool) -> list[str]:
    """Opening rolls until one is no tie, perhaps a reroll, and then turns."""
    kinds, due = [], "opening" if opens else "turn"
    for first, second in dice:
        kinds.append(due)
        if due != "opening" or first != second:
            due = "reroll" if due == "opening" and rerolls else "turn"
    return kinds


def _rollers(rules: dict[str, Any], kinds: list[str], dice: list[Faces]) -> list[int]:
    """A proof does not say who rolled. Turns alternate from the opening roll's winner, or by a table's settings."""
    if rules.get("referee") in _NO_OPENING:
        return [index % 2 if rules.get("turns") == "alternate" else UNKNOWN_ROLLER for index in range(len(kinds))]
    rollers, last = [], None
    for kind, faces in zip(kinds, dice, strict=True):
        if kind == "opening":
            last = int(faces[1] > faces[0])
        elif kind == "turn" and last is not None:
            last = 1 - last
        rollers.append(UNKNOWN_ROLLER if last is None else last)
    return rollers


def _sorted(rolls: Iterable[tuple[int, Faces, str]]) -> list[Sample]:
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
