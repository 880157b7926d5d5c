"""Checks a round against its seal, its commitment and its beacon, and says what is left unchecked."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import msgspec

from ...log.wire import in_words
from ..drand import CHAINS, Beacon, Chain
from .derivation import Stream, commitment_to, d20_stream, digest, key_for
from .files import Action, Lane, Manifest, Opening, Openings

_EXTRA_DAMAGE_DICE = 6
_FOE_LANE = re.compile(r"foe:(.+):(?:strikes|saves)")


class InvalidRound(Exception):
    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(f"{code}: {detail}")
        self.code = code
        self.detail = detail


class Mistake(InvalidRound):
    """What was given belongs elsewhere, which says nothing about the round."""


class CheckedRound(NamedTuple):
    manifest: Manifest
    openings: Openings
    dice: int
    unchecked: list[str]  # Codes. With any of these, the round is only "incomplete".


def check_round(
    manifest_text: str,
    openings_text: str | None,
    *,
    seal: str | None = None,
    commitment: str | None = None,
    beacon: Beacon | None = None,
    chains: Mapping[str, Chain] | None = CHAINS,
) -> CheckedRound:
    """Both texts must be JSON. `seal` and `commitment` are those seen before the narrator and the beacon spoke.

    `chains` is None for a caller that has checked the beacon itself.
    """
    manifest = _read(manifest_text, Manifest)
    openings = Openings(2, []) if openings_text is None else _read(openings_text, Openings)
    # The seal is over compact text, which an editor may have re-indented without changing what it says.
    compact = json.dumps(json.loads(manifest_text), ensure_ascii=False, separators=(",", ":"))
    spellings = (text.encode(errors="replace").decode() for text in (manifest_text, manifest_text.strip(), compact))
    seals = set(map(digest, spellings))
    if commitment in seals or (seal and manifest.veil and seal == manifest.veil.commit):
        raise Mistake("round_anchors_swapped")
    _require(seal is None or seal in seals, "round_seal_mismatch")
    if _are_another_rounds(openings, manifest):
        raise Mistake("round_other_openings")
    unchecked = [
        *["round_no_seal"] * (seal is None),
        *_check_secret(manifest, openings, commitment),
        *(_check_beacon(manifest, beacon, chains) if chains else ()),
        *_check_tape(manifest),
        *_check_heroes(manifest, openings),
    ]
    keyed_d20s = 3 * len(openings.opened) if manifest.veil else 0
    dice = sum(len(lane.dice) for lane in manifest.tape) + keyed_d20s
    return CheckedRound(manifest, openings, dice, list(dict.fromkeys(unchecked)))


def _require(condition: object, code: str, detail: str = "") -> None:
    if not condition:
        raise InvalidRound(code, detail)


def _read[T](text: str, kind: type[T]) -> T:
    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        _require(len(members := dict(pairs)) == len(pairs), "round_malformed", "a JSON key is repeated")
        return members

    try:
        return msgspec.convert(json.loads(text, object_pairs_hook=without_repeats), kind)
    except (ValueError, RecursionError) as error:
        raise InvalidRound("round_malformed", in_words(error)) from None


def _are_another_rounds(openings: Openings, manifest: Manifest) -> bool:
    """Nothing in them is this round's: no hero's dice, and not the secret."""
    committed = {action.d20c for action in manifest.actions}
    fits = [commitment_to(opening.d20, opening.salt) in committed for opening in openings.opened]
    if openings.secret and manifest.veil:
        fits.append(digest(openings.secret) == manifest.veil.commit)
    return bool(fits) and not any(fits)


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
    if randomness is None:
        yield "round_other_beacon" if beacon else "round_beacon_unsigned"


def _check_tape(manifest: Manifest) -> Iterator[str]:
    stream = Stream(manifest.seed_text)
    tape = [lane for lane in manifest.tape if lane.dice]  # An empty lane draws nothing, so it leaves no choice.
    for lane in tape:
        _require(all(stream.die(sides) == face for sides, face in lane.dice), "round_dice_mismatch", lane.lane)
    lanes = {lane.lane: lane for lane in tape}
    repeated: dict[str, list[int] | None] = {}  # Each hero's lanes in order, with the faces that the manifest repeats.
    for action in manifest.actions:
        repeated |= dict.fromkeys((_d20_lane(manifest, action), f"hero:{action.id}:damage"))
        for name, rolled in (("working", action.working), ("spell", action.spell)):
            repeated |= {f"hero:{action.id}:{name}": rolled.rolls} if rolled and rolled.rolls else {}
    foes = dict.fromkeys(found[1] for name in lanes if (found := _FOE_LANE.fullmatch(name)))
    others = [f"foe:{foe}:{kind}" for foe in foes for kind in ("strikes", "saves")] + ["debut"]
    order = [*repeated, *(name for name in others if name in lanes)]
    one_action_each = len({action.id for action in manifest.actions}) == len(manifest.actions)
    _require(tape and [lane.lane for lane in tape] == order and one_action_each, "round_wrong_lanes")
    _require(not manifest.strikes or any(name.endswith(":strikes") for name in lanes), "round_wrong_lanes")
    _require(all(_has_its_sides(lane, keyed=manifest.veil is not None) for lane in tape), "round_wrong_lanes")
    for name, faces in (repeated | {"debut": manifest.debut or None}).items():
        _require(faces is None or (name in lanes and faces == lanes[name].faces), "round_dice_mismatch", name)
    for action in manifest.actions:
        yield from _check_damage(action.damage, lanes[f"hero:{action.id}:damage"])


def _has_its_sides(lane: Lane, *, keyed: bool) -> bool:
    """Whether the lane has the dice that the format fixes for its kind. A free size is a free choice of result."""
    sides = lane.sides
    match lane.lane.rpartition(":")[2]:
        case "step" | "d20":
            return set(sides) == {20} and (len(sides) == 3 or (len(sides) > 3 and not keyed))  # Luck draws more.
        case "strikes":
            return sides[:3] == [20, 20, 8]
        case "saves":
            return set(sides) == {20}
        case "debut":
            return sides == [20] * 4
    return True


def _d20_lane(manifest: Manifest, action: Action) -> str:
    return f"hero:{action.id}:{'step' if manifest.veil else 'd20'}"


def _check_damage(pool: list[int], lane: Lane) -> Iterator[str]:
    """Four or five weapon rolls, each its dice plus one modifier, and then six single dice."""
    rolls, weapon = len(pool) - _EXTRA_DAMAGE_DICE, lane.faces[:-_EXTRA_DAMAGE_DICE]
    if rolls not in (4, 5) or not weapon or len(weapon) % rolls:
        yield "round_unknown_pool"
        return
    size, sides = len(weapon) // rolls, lane.sides
    usual = sides[:size] * rolls + [8] * (_EXTRA_DAMAGE_DICE - 1)
    yield from ["round_unknown_pool"] * (sides not in ([*usual, 8], [*usual, 10]))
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
            stream = d20_stream(manifest.seed_text, action.id, str(opening.key))
            _check_d20s(action, opening, map(stream.die, [20] * 6))


def _check_d20s(action: Action, opening: Opening, faces: Iterator[int]) -> None:
    for index, claimed in enumerate(opening.d20):
        face = next(faces, None)
        if index in (opening.luck or ()):  # A halfling rerolls a natural 1, and nothing else.
            face = next(faces, None) if face == 1 else None
        _require(face == claimed, "round_d20_mismatch", action.id)
    _require(commitment_to(opening.d20, opening.salt) == action.d20c, "round_d20_mismatch", action.id)
