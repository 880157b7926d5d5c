"""Checks a round against its seal, its commitment and its beacon, and says what is left unchecked."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar

import msgspec

from ..drand import CHAINS, Beacon, Chain
from .derivation import Stream, commitment_to, digest, key_for
from .files import Action, Lane, Manifest, Opening, Openings

T = TypeVar("T")

_EXTRA_DAMAGE_DICE = 6
_FOE_LANE = re.compile(r"foe:.+:(strikes|saves)")


class InvalidRound(Exception):
    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(f"{code}: {detail}")
        self.code = code
        self.detail = detail


class CheckedRound(NamedTuple):
    manifest: Manifest
    dice: int
    unchecked: list[str]  # Codes. With any of these, the round is only "incomplete".


def check_round(
    manifest_text: str,
    openings_text: str | None,
    *,
    seal: str | None = None,
    commitment: str | None = None,
    beacon: Beacon | None = None,
    chains: Mapping[str, Chain] = CHAINS,
) -> CheckedRound:
    """Both texts must be JSON. `seal` and `commitment` are those seen before the narrator and the beacon spoke."""
    manifest = _read(manifest_text, Manifest)
    openings = Openings(2, []) if openings_text is None else _read(openings_text, Openings)
    # The seal is over compact text, which an editor may have re-indented without changing what it says.
    compact = json.dumps(json.loads(manifest_text), ensure_ascii=False, separators=(",", ":"))
    spellings = (text.encode(errors="replace").decode() for text in (manifest_text, manifest_text.strip(), compact))
    _require(seal is None or seal in map(digest, spellings), "round_seal_mismatch")
    unchecked = [
        *["round_no_seal"] * (seal is None),
        *_check_secret(manifest, openings, commitment),
        *_check_beacon(manifest, beacon, chains),
        *_check_tape(manifest),
        *_check_heroes(manifest, openings),
    ]
    keyed_d20s = 3 * len(openings.opened) if manifest.veil else 0
    dice = sum(len(lane.dice) for lane in manifest.tape) + keyed_d20s
    return CheckedRound(manifest, dice, list(dict.fromkeys(unchecked)))


def _require(condition: object, code: str, detail: str = "") -> None:
    if not condition:
        raise InvalidRound(code, detail)


def _read(text: str, kind: type[T]) -> T:
    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        _require(len(members := dict(pairs)) == len(pairs), "round_malformed", "a JSON key is repeated")
        return members

    try:
        return msgspec.convert(json.loads(text, object_pairs_hook=without_repeats), kind)
    except (ValueError, RecursionError) as error:
        raise InvalidRound("round_malformed", str(error)) from None


def _check_secret(manifest: Manifest, openings: Openings, commitment: str | None) -> Iterator[str]:
    veil, secret = manifest.veil, openings.secret
    has_main_key = veil is not None and veil.main is not None
    _require(has_main_key == (manifest.v == 8), "round_malformed", "version 8, and only version 8, has a main key")
    _require(commitment is None or (veil and veil.commit == commitment), "round_commitment_mismatch")
    if veil is None:
        _require(secret is None, "round_malformed", "a secret is published for a round that committed none")
        yield "round_unkeyed"
        return
    yield from ["round_no_commitment"] * (commitment is None)
    if secret is None:
        yield "round_secret_withheld"
    else:
        _require(digest(secret) == veil.commit and veil.main in (None, key_for(secret, "main")), "round_wrong_secret")


def _check_beacon(manifest: Manifest, beacon: Beacon | None, chains: Mapping[str, Chain]) -> Iterator[str]:
    used = manifest.beacon
    if used is None:
        yield "round_no_beacon"
        return
    _require(used.chain in chains, "round_malformed", f"the chain {used.chain} is unknown")
    chain = chains[used.chain]
    if manifest.veil:
        first = chain.first_round_after(manifest.veil.at.timestamp())
        _require(used.round == first, "round_wrong_beacon", f"{used.round} ≠ {first}")
    # A beacon that is not the chain's, or of another round, is the checker's mistake and says nothing of the house.
    randomness = chain.randomness_of(beacon) if beacon and beacon.round == used.round else None
    _require(randomness in (None, used.randomness), "round_false_randomness")
    yield from ["round_beacon_unsigned"] * (randomness is None)


def _check_tape(manifest: Manifest) -> Iterator[str]:
    stream, names = Stream(manifest.seed_text), [lane.lane for lane in manifest.tape]
    for lane in manifest.tape:
        _require(all(stream.die(sides) == face for sides, face in lane.dice), "round_dice_mismatch", lane.lane)
    lanes = dict(zip(names, manifest.tape, strict=True))
    repeated: dict[str, list[int] | None] = {}  # Each hero's lanes in order, with the faces that the manifest repeats.
    for action in manifest.actions:
        repeated |= dict.fromkeys((_d20_lane(manifest, action), f"hero:{action.id}:damage"))
        for name, rolled in (("working", action.working), ("spell", action.spell)):
            repeated |= {f"hero:{action.id}:{name}": rolled.rolls} if rolled else {}
    order = [*repeated, *filter(_FOE_LANE.fullmatch, lanes), *["debut"] * (manifest.debut is not None)]
    one_action_each = len({action.id for action in manifest.actions}) == len(manifest.actions)
    _require(names and names == order and one_action_each, "round_wrong_lanes")
    for name, faces in (repeated | {"debut": manifest.debut}).items():
        _require(faces is None or faces == lanes[name].faces, "round_dice_mismatch", name)
    for action in manifest.actions:
        d20s = lanes[_d20_lane(manifest, action)].dice
        is_three = len(d20s) == 3 or (len(d20s) > 3 and manifest.veil is None)  # Unkeyed, luck draws from this lane.
        _require(is_three and all(sides == 20 for sides, _ in d20s), "round_wrong_lanes")
        yield from _check_damage(action.damage, lanes[f"hero:{action.id}:damage"])


def _d20_lane(manifest: Manifest, action: Action) -> str:
    return f"hero:{action.id}:{'step' if manifest.veil else 'd20'}"


def _check_damage(pool: list[int], lane: Lane) -> Iterator[str]:
    """Four or five weapon rolls, each its dice plus one modifier, and then six single dice."""
    rolls, weapon = len(pool) - _EXTRA_DAMAGE_DICE, lane.faces[:-_EXTRA_DAMAGE_DICE]
    if rolls not in (4, 5) or not weapon or len(weapon) % rolls:
        yield "round_unknown_pool"
        return
    size = len(weapon) // rolls
    modifiers = (
        {
            total - sum(max(face, floor) for face in weapon[n * size : (n + 1) * size])
            for n, total in enumerate(pool[:rolls])
        }
        for floor in (1, 3)  # Great Weapon Fighting lifts each die to 3.
    )
    fits = any(len(found) == 1 for found in modifiers) and pool[rolls:] == lane.faces[-_EXTRA_DAMAGE_DICE:]
    _require(fits, "round_dice_mismatch", lane.lane)


def _check_heroes(manifest: Manifest, openings: Openings) -> Iterator[str]:
    opened = {opening.id: opening for opening in openings.opened}
    heroes = {action.id for action in manifest.actions}
    _require(len(opened) == len(openings.opened) and opened.keys() <= heroes, "round_malformed", "a stray opening")
    lanes = {lane.lane: lane for lane in manifest.tape}
    for action in manifest.actions:
        opening = opened.get(action.id)
        _require(opening or openings.secret is None, "round_hero_unopened", action.id)
        if opening is None:
            yield "round_veiled"
        elif manifest.veil is None:
            faces = iter(lanes[_d20_lane(manifest, action)].faces)
            _check_d20s(action, opening, faces)
            _require(next(faces, None) is None, "round_wrong_lanes")
        else:
            secret = openings.secret
            _require(opening.key and (not secret or opening.key == key_for(secret, action.id)), "round_wrong_secret")
            stream = Stream(f"{manifest.seed_text}:d20:{action.id}:{opening.key}")
            _check_d20s(action, opening, map(stream.die, [20] * 6))


def _check_d20s(action: Action, opening: Opening, faces: Iterator[int]) -> None:
    for index, claimed in enumerate(opening.d20):
        face = next(faces, None)
        if index in opening.luck:  # A halfling rerolls a natural 1, and nothing else.
            face = next(faces, None) if face == 1 else None
        _require(face == claimed, "round_d20_mismatch", action.id)
    _require(commitment_to(opening.d20, opening.salt) == action.d20c, "round_d20_mismatch", action.id)
