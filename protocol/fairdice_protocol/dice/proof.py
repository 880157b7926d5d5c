"""Checks one game's proof, under either scheme.

The checks of a sealed proof run in the order of TavlArena's verifier and use its codes, so that both name the
same first failure. The input is whatever a JSON parser gave: nothing about its shape is assumed.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import starmap
from typing import Any, Literal, NamedTuple

from . import blind, sealed
from .canonical import NotCanonical, hash_settings
from .rolls import KINDS, MAX_COUNTER, MAX_DICE, MAX_ROLLS
from .seal import GameTerms, uuid_bytes
from .sides import TWO_D6, Faces, Sides, are_faces_of, sides_of

Scheme = Literal["sealed", "blind"]

_COMMON_FIELDS = frozenset({"gameId", "playerIds", "settings", "commitment", "rolls"})
_SEALED_FIELDS = _COMMON_FIELDS | {"contributions", "seed"}
_BLIND_FIELDS = _COMMON_FIELDS | {"format", "tips", "links"}
_UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_HEX = re.compile(r"[0-9a-fA-F]*")
_NUMBERS = frozenset({int, float})
_THROWS = {(first, second): (first, second) for first in range(1, 7) for second in range(1, 7)}


class InvalidProof(Exception):
    """`code` is stable; `field` is the part of the proof at fault; `roll_index` is set when one roll is."""

    def __init__(self, code: str, field: str, *, roll_index: int | None = None, detail: str = "") -> None:
        super().__init__(f"{code} at {field}" + (f": {detail}" if detail else ""))
        self.code = code
        self.field = field
        self.roll_index = roll_index
        self.detail = detail


class CheckedProof(NamedTuple):
    scheme: Scheme
    terms: GameTerms
    seal: bytes
    dice: list[Faces]
    sides: list[Sides]


def check_proof(proof: object, expected_seal: bytes | None = None) -> CheckedProof:
    """Raises `InvalidProof` unless the seal and every roll recompute. `expected_seal` is one seen earlier."""
    if not isinstance(proof, dict):
        raise InvalidProof("invalid_transcript", "$")
    if proof.get("format") in (blind.FORMAT, blind.ANY_DICE_FORMAT):
        return _check_blind(proof, expected_seal)
    return _check_sealed(proof, expected_seal)


def check_dice(claimed: Sequence[Faces], recomputed: Iterable[Faces]) -> None:
    actual = list(recomputed)
    if claimed != actual:
        index = next(index for index, dice in enumerate(actual) if dice != claimed[index])
        detail = " ≠ ".join("-".join(map(str, faces)) for faces in (claimed[index], actual[index]))
        raise InvalidProof("dice_mismatch", f"rolls[{index}]", roll_index=index, detail=detail)


def _check_sealed(proof: dict[str, Any], expected_seal: bytes | None) -> CheckedProof:
    any_dice = proof.get("format") == sealed.ANY_DICE_FORMAT
    _require_fields(proof, _SEALED_FIELDS | {"format" if any_dice else "version"})
    if not any_dice and (proof["version"] != 1 or proof["version"] is True):
        raise InvalidProof("invalid_transcript", "version")
    terms = _read_terms(proof)
    seed = _read_bytes(proof["seed"], "seed")
    seal = _read_seal(proof, expected_seal)
    contributions = [
        _read_bytes(text, f"contributions[{seat}]")
        for seat, text in enumerate(_read_list(proof, "contributions", 2))
        if text is not None
    ]
    rolls = _read_roll_list(proof, any_dice)
    if rolls and len(contributions) < 2:
        raise InvalidProof("missing_contribution", "contributions")
    dice, sides = _read_dice(rolls, any_dice)
    _check_seal(terms, seal, sealed.seal(terms, seed))
    if dice:
        roller = sealed.roller(terms.game_id, seed, *contributions)
        check_dice(dice, starmap(roller.roll, enumerate(sides)))
    return CheckedProof("sealed", terms, seal, dice, sides)


def _check_blind(proof: dict[str, Any], expected_seal: bytes | None) -> CheckedProof:
    _require_fields(proof, _BLIND_FIELDS)
    terms = _read_terms(proof)
    seal = _read_seal(proof, expected_seal)
    tips, last_links = (
        [_read_bytes(text, f"{field}[{party}]") for party, text in enumerate(_read_list(proof, field, 3))]
        for field in ("tips", "links")
    )
    any_dice = proof["format"] == blind.ANY_DICE_FORMAT
    dice, sides = _read_dice(_read_roll_list(proof, any_dice), any_dice)
    _check_seal(terms, seal, blind.seal(terms, tips))
    chains = [blind.Chain(terms.game_id, party, len(dice), last) for party, last in enumerate(last_links)]
    for party, chain in enumerate(chains):
        if chain.link(0) != tips[party]:
            raise InvalidProof("link_mismatch", f"links[{party}]")
    check_dice(
        dice,
        (blind.roll(terms.game_id, n, [chain.link(n + 1) for chain in chains], sides[n]) for n in range(len(dice))),
    )
    return CheckedProof("blind", terms, seal, dice, sides)


def _require_fields(proof: dict[str, Any], fields: frozenset[str]) -> None:
    if misfits := sorted(fields - proof.keys()) or sorted(proof.keys() - fields):
        raise InvalidProof("invalid_transcript", misfits[0])


def _read_terms(proof: dict[str, Any]) -> GameTerms:
    game_id = _read_uuid(proof["gameId"], "gameId")
    players = _read_list(proof, "playerIds", 2)
    seat_ids = [_read_uuid(text, f"playerIds[{seat}]") for seat, text in enumerate(players)]
    try:
        return GameTerms(game_id, hash_settings(proof["settings"]), *seat_ids)
    except NotCanonical as error:
        raise InvalidProof("invalid_settings", "settings", detail=str(error)) from None


def _read_seal(proof: dict[str, Any], expected_seal: bytes | None) -> bytes:
    seal = _read_bytes(proof["commitment"], "commitment")
    if expected_seal is not None and seal != expected_seal:
        raise InvalidProof("observed_commitment_mismatch", "commitment")
    return seal


def _check_seal(terms: GameTerms, claimed: bytes, recomputed: bytes) -> None:
    if terms.seat0_id == terms.seat1_id:
        raise InvalidProof("duplicate_player_ids", "playerIds")
    if claimed != recomputed:
        raise InvalidProof("commitment_mismatch", "commitment")


def _read_roll_list(proof: dict[str, Any], any_dice: bool) -> list[Any]:
    rolls = proof["rolls"]
    if not isinstance(rolls, list):
        raise InvalidProof("invalid_transcript", "rolls")
    if len(rolls) > MAX_ROLLS or (any_dice and _dice_listed(rolls) > MAX_DICE):
        raise InvalidProof("roll_limit_exceeded", "rolls")
    return rolls


def _dice_listed(rolls: list[Any]) -> int:
    return sum(len(roll["dice"]) for roll in rolls if type(roll) is dict and type(roll.get("dice")) is list)


def _read_dice(rolls: list[Any], any_dice: bool) -> tuple[list[Faces], list[Sides]]:
    # Python's `True == 1` is the trap here: JSON's `true` is never a number, while `1.0` is.
    dice: list[Faces] = []
    sides: list[Sides] = []
    for position, roll in enumerate(rolls):
        try:
            index, faces, kind = roll["index"], roll["dice"], roll["kind"]
            if len(roll) != 3 + any_dice or (any_dice and "sides" not in roll):
                raise KeyError
            if index != position or type(index) is bool:
                raise _misnumbered(index, position)
            if kind not in KINDS:
                raise ValueError
            if any_dice:
                sides.append(_read_sides(*roll["sides"]))
                dice.append(_read_faces(faces, sides[-1]))
            else:
                first, second = faces
                if first is True or second is True:
                    raise ValueError
                dice.append(_THROWS[first, second])
        except KeyError, TypeError, ValueError, OverflowError:
            raise InvalidProof("invalid_transcript", f"rolls[{position}]") from None
    return dice, sides or [TWO_D6] * len(dice)


@lru_cache(maxsize=1024)
def _read_sides(*numbers: Any) -> Sides:
    return sides_of(_whole_numbers(numbers))


def _read_faces(numbers: Any, sides: Sides) -> Faces:
    faces = _whole_numbers(numbers)
    if not are_faces_of(faces, sides):
        raise ValueError
    return faces


def _whole_numbers(numbers: Any) -> tuple[int, ...]:
    if not _NUMBERS.issuperset(map(type, numbers)) or (whole := tuple(map(int, numbers))) != tuple(numbers):
        raise ValueError
    return whole


def _misnumbered(index: Any, position: int) -> InvalidProof:
    field = f"rolls[{position}].index"
    if type(index) in (int, float) and 0 <= index <= MAX_COUNTER and index % 1 == 0:
        return InvalidProof("counter_gap", field, roll_index=position)
    return InvalidProof("invalid_counter", field)


def _read_list(proof: dict[str, Any], field: str, length: int) -> list[object]:
    items = proof[field]
    if not isinstance(items, list) or len(items) != length:
        raise InvalidProof("invalid_transcript", field)
    return items


def _read_uuid(text: object, field: str) -> bytes:
    if not isinstance(text, str) or not _UUID.fullmatch(text):
        raise InvalidProof("invalid_uuid", field)
    return uuid_bytes(text)


def _read_bytes(text: object, field: str) -> bytes:
    if not isinstance(text, str) or len(text) % 2 or not _HEX.fullmatch(text):
        raise InvalidProof("invalid_hex", field)
    if len(text) != 64:
        raise InvalidProof("invalid_bytes", field)
    return bytes.fromhex(text)
