"""Proofs of version 2, and records with other dice, held turns, moves, results, private dice and a plug-in."""

from collections.abc import Iterator

from cases import REMOVED, Case, case, changed, invalid
from kit import BlindGame, Json, SealedGame, first_label, with_sides
from proof_cases import holds
from record_cases import DICE, Script, cheat, position, record

MIXED = [[6, 6, 20], [2], [256, 255, 3], [6, 6], [100, 4, 8, 10, 12]]
FIVE = [6] * 5
YACHT_LIKE = DICE | {"turns": "held", "dice": FIVE, "moves": True, "results": True}
BLUFFING = YACHT_LIKE | {"private": True}
PLUGIN = {"referee": "plugin", "name": "not-installed", "version": 1, "games": 1, "options": None}
WON = {"winner": 1, "score": [31, -4]}


def any_dice_proofs() -> Iterator[Case]:
    for scheme, kind in (("sealed", SealedGame), ("blind", BlindGame)):
        game = kind("plain")
        good = with_sides(game, MIXED)
        yield holds(f"{scheme}-mixed", good)
        # 33 dice need a second block. A die of 129 sides skips nearly half of all bytes, so 100 of them need many.
        long = with_sides(game, [[6] * 33, [129] * 100])
        yield holds(f"{scheme}-several-blocks", long)
        late = changed(long, "rolls.1.dice.99", long["rolls"][1]["dice"][99] % 129 + 1)
        yield invalid(f"{scheme}-die-changed-in-a-later-block", late, "dice_mismatch", rollIndex=1)
        other = next(size for size in range(21, 256) if game.dice(0, [6, 6, size]) != good["rolls"][0]["dice"])
        yield invalid(f"{scheme}-other-sides", changed(good, "rolls.0.sides.2", other), "dice_mismatch", rollIndex=0)
        yield invalid(f"{scheme}-no-sides", changed(good, "rolls.3.sides", REMOVED), "invalid_transcript")
        yield invalid(f"{scheme}-sides-in-version-1", game.proof(5) | {"rolls": good["rolls"]}, "invalid_transcript")

    good = with_sides(SealedGame("plain"), MIXED)
    for byte, name in ((239, "last-byte-kept"), (240, "first-byte-skipped")):
        label = first_label(lambda label: SealedGame(label).block(0, 0)[0] == byte)  # noqa: B023
        yield holds(f"d20-{name}", with_sides(SealedGame(label), [[20, 20]]))
    yield holds("whole-floats", changed(good, "rolls.0.sides", [6.0, 6, 20.0]))
    yield invalid("roll-dropped", changed(good, "rolls.1", REMOVED), "counter_gap", rollIndex=1)
    yield invalid("too-many-dice-in-a-roll", with_sides(SealedGame("plain"), [[6] * 101]), "invalid_transcript")
    for name, path, value in [
        ("with-version", "version", 1),
        ("unknown-format", "format", "fairdice-sealed/3"),
        ("one-side", "rolls.1", {"index": 1, "sides": [1], "dice": [1], "kind": "turn"}),
        ("no-dice", "rolls.1", {"index": 1, "sides": [], "dice": [], "kind": "turn"}),
        ("too-many-sides", "rolls.2.sides.0", 257),
        ("side-fraction", "rolls.0.sides.2", 20.5),
        ("sides-text", "rolls.0.sides", "2d6+1d20"),
        ("side-true", "rolls.1.sides.0", True),
        ("lengths-differ", "rolls.0.dice.2", REMOVED),
        ("face-too-high", "rolls.0.dice.0", 7),
        ("face-zero", "rolls.0.dice.2", 0),
        ("face-true", "rolls.1.dice.0", True),
        ("roll-extra-field", "rolls.0.private", True),
    ]:
        yield invalid(name, changed(good, path, value), "invalid_transcript")


def held_game(scheme: str, second: Json = WON) -> list[Json]:
    script = Script(scheme, YACHT_LIKE).prepare().roll(0, FIVE).answer("moved", 0, move={"keep": [0, 3], "ok": True})
    script.roll(0, [6] * 3).answer("passed", 0).roll(1, FIVE)
    script.answer("stated", 1, result=WON).answer("stated", 0, result=second)
    return script.end("stated", None, 1, -4, [31, -4]) if second == WON else script.end("disputed", None)


def bluffing_game() -> list[Json]:
    """Seat 0 shows its private roll. Seat 1's stays hidden until the seed is revealed."""
    script = Script("sealed", BLUFFING).prepare().roll(0, FIVE, private=True).answer("passed", 0)
    script.roll(1, FIVE, private=True).answer("passed", 1)
    script.answer("showed", 0, index=0, dice=script.game.dice(0, FIVE))
    return script.answer("left", 1).end("left", 1, 0)


def hosted_game(stated_by: int | None = None) -> list[Json]:
    script = Script("sealed", DICE | {"turns": "host", "dice": "any", "results": True}).prepare()
    script.roll(None, [20] * 40, kind="turn").answer("stated", stated_by, result=WON)
    return script.end("stated", None, 1, -4, [31, -4])


def plugin_game(scheme: str) -> list[Json]:
    script = Script(scheme, PLUGIN).prepare(ruling={"actors": [1], "sides": [20]}).roll(1, [20])
    script.add("ruled", actors=[0]).answer("moved", 0, move="yield").add("ruled", result=WON)
    return script.end("played", None, 1, -4, [31, -4])


def verified(name: str, events: list[Json]) -> Case:
    return case(name, record(events), "verified", rollsVerified=sum(event["type"] == "rolled" for event in events))


def next_face(event: Json) -> int:
    return int(event["dice"][0] % event["sides"][0] + 1 if "sides" in event else event["dice"][0] % 6 + 1)


def any_dice_records() -> Iterator[Case]:
    held, blind, bluffing = held_game("sealed"), held_game("blind"), bluffing_game()
    yield verified("sealed-held", held)
    yield verified("blind-held", blind)
    yield verified("disputed", held_game("sealed", WON | {"winner": 0}))
    yield verified("private", bluffing)
    yield verified("stated-by-the-host", hosted_game())
    for scheme in ("sealed", "blind"):
        plugin = plugin_game(scheme)
        yield case(f"{scheme}-referee-missing", record(plugin), "incomplete", errorCode="rules_unchecked")
        changed_die = cheat(plugin, "rolled", "dice.0", next_face)
        yield invalid(f"{scheme}-referee-missing-die-changed", changed_die, "dice_mismatch", rollIndex=0)
    yield invalid("false-faces-shown", cheat(bluffing, "showed", "dice.0", next_face), "dice_mismatch", rollIndex=0)

    def at(rules: Json, scheme: str = "sealed") -> Script:
        return Script(scheme, rules).prepare()

    once = at(YACHT_LIKE).answer("stated", 0, result=WON)
    asked = at(YACHT_LIKE, "blind").ask(0, FIVE)
    unsorted = cheat(held, "moved", "move", {"ok": True, "keep": [0, 3]})
    for name, document, code in [
        ("more-dice-than-allowed", record(at(YACHT_LIKE).roll(0, [6] * 6).events), "not_allowed"),
        ("other-dice-at-a-plain-table", record(at(DICE).roll(0, [6]).events), "not_allowed"),
        ("private-at-an-open-table", record(at(YACHT_LIKE).roll(0, FIVE, private=True).events), "not_allowed"),
        ("move-at-a-plain-table", record(at(DICE).answer("moved", 0, move=1).events), "not_allowed"),
        ("pass-at-a-plain-table", record(at(DICE).answer("passed", 0).events), "not_allowed"),
        ("result-at-a-plain-table", record(at(DICE).answer("stated", 0, result=WON).events), "not_allowed"),
        ("stopped-in-place-of-a-result", record(at(YACHT_LIKE).answer("stopped", 0).events), "not_allowed"),
        ("ruling-at-a-plain-table", record(at(DICE).add("ruled", actors=[1]).events), "out_of_turn"),
        ("private-and-blind", record(at(BLUFFING, "blind").events), "malformed_event"),
        ("default-spelled-out", record(at(DICE | {"moves": False}).events), "malformed_event"),
        ("dice-not-spelled-out", record(at(DICE | {"dice": "5d6"}).events), "malformed_event"),
        ("roll-while-held", cheat(held, "rolled", "seat", 1, 1), "out_of_turn"),
        ("move-out-of-turn", cheat(held, "moved", "seat", 1), "out_of_turn"),
        ("move-not-canonical", unsorted, "malformed_event"),
        ("move-too-large", cheat(held, "moved", "move", "x" * 4095), "malformed_event"),
        ("move-before-its-roll", record(asked.answer("moved", 1, move=1).events), "out_of_turn"),
        ("sides-not-as-asked", cheat(blind, "asked", "sides", [6]), "out_of_turn"),
        ("face-its-die-lacks", cheat(held, "rolled", "dice.0", 7), "malformed_event"),
        ("shown-by-the-other-seat", cheat(bluffing, "showed", "index", 1), "out_of_turn"),
        ("one-seat-states-twice", cheat(held, "stated", "seat", 1, 1), "out_of_turn"),
        ("host-states-with-no-host", cheat(held, "stated", "seat", None), "out_of_turn"),
        ("seat-states-for-the-host", record(hosted_game(stated_by=0)), "out_of_turn"),
        ("roll-after-a-statement", record(once.roll(1, FIVE).events), "out_of_turn"),
        ("one-statement-stands", record([*held[: position(held, "stated", 1)], *held[-3:]]), "out_of_turn"),
        ("dispute-hidden", cheat(held, "stated", "result.score.0", 30, 1), "wrong_ending"),
        ("pledge-before-the-first-ruling", record(at(PLUGIN).events), "out_of_turn"),
        ("ruling-says-nothing", cheat(plugin, "ruled", "actors", [], 1), "malformed_event"),
        ("ending-not-as-ruled", cheat(plugin, "ruled", "result.winner", 0, 2), "wrong_ending"),
    ]:
        yield invalid(name, document, code)
