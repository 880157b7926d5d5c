"""Proofs of both schemes: a few that hold, and many with exactly one defect."""

import json
from collections.abc import Iterator

from cases import REMOVED, Case, case, changed, invalid, spelled
from kit import PLAYER_IDS, BlindGame, Json, SealedGame, first_label, made_up

OTHER = made_up("other").hex()


def nested(levels: int) -> object:
    return [nested(levels - 1)] if levels else 0


def holds(name: str, proof: Json, content: bytes | None = None) -> Case:
    reply = {"rollsVerified": len(proof["rolls"]), "commitment": proof["commitment"].lower()}
    return case(name, content or proof, "verified", **reply)


def other_face(proof: Json, index: int) -> Json:
    return changed(proof, f"rolls.{index}.dice.1", proof["rolls"][index]["dice"][1] % 6 + 1)


def sealed_cases() -> Iterator[Case]:
    good = SealedGame("plain").proof()
    text = spelled(good)
    yield holds("plain", good)
    yield holds("first-byte-rejected", SealedGame(first_label(lambda n: SealedGame(n).block(0, 0)[0] == 252)).proof())
    yield holds("first-byte-251", SealedGame(first_label(lambda n: SealedGame(n).block(0, 0)[0] == 251)).proof())
    yield holds("tied-opening", SealedGame(first_label(lambda n: len(set(SealedGame(n).dice(0))) == 1)).proof())
    yield holds("no-rolls-no-contributions", {**good, "contributions": [None, None], "rolls": []})
    yield holds("every-kind", changed(changed(good, "rolls.2.kind", "reroll"), "rolls.3.kind", "discard"))
    yield holds("upper-case", good | {field: good[field].upper() for field in ("gameId", "commitment", "seed")})
    yield holds("byte-order-mark-and-crlf", good, b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    yield holds("other-order-and-tabs", good, json.dumps(good, indent="\t", sort_keys=True).encode())
    yield holds("whole-floats", json.loads(text, parse_int=float))
    yield holds("settings-null", SealedGame("plain", None).proof())
    yield holds("settings-64-deep", SealedGame("plain", nested(64)).proof())
    yield holds("settings-utf16-order", SealedGame("plain", {"\ue000": 1, "\U00010000": 2, "10": 3, "9": 4}).proof())
    yield holds("settings-proto-key", SealedGame("plain", {"__proto__": {"a": 1}, "constructor": 2}).proof())

    for name, path, value, code in [
        ("missing-field", "seed", REMOVED, "invalid_transcript"),
        ("extra-field", "note", "", "invalid_transcript"),
        ("version-two", "version", 2, "invalid_transcript"),
        ("version-true", "version", True, "invalid_transcript"),
        ("version-text", "version", "1", "invalid_transcript"),
        ("one-player", "playerIds.1", REMOVED, "invalid_transcript"),
        ("one-contribution", "contributions.1", REMOVED, "invalid_transcript"),
        ("rolls-not-a-list", "rolls", {}, "invalid_transcript"),
        ("roll-null", "rolls.1", None, "invalid_transcript"),
        ("roll-extra-field", "rolls.1.seat", 0, "invalid_transcript"),
        ("roll-without-kind", "rolls.1.kind", REMOVED, "invalid_transcript"),
        ("unknown-kind", "rolls.1.kind", "bonus", "invalid_transcript"),
        ("three-dice", "rolls.1.dice", [1, 2, 3], "invalid_transcript"),
        ("dice-text", "rolls.1.dice", "12", "invalid_transcript"),
        ("face-zero", "rolls.1.dice.0", 0, "invalid_transcript"),
        ("face-seven", "rolls.1.dice.0", 7, "invalid_transcript"),
        ("face-true", "rolls.1.dice.0", True, "invalid_transcript"),
        ("face-fraction", "rolls.1.dice.0", 2.5, "invalid_transcript"),
        ("game-id-without-dashes", "gameId", good["gameId"].replace("-", ""), "invalid_uuid"),
        ("game-id-with-newline", "gameId", good["gameId"] + "\n", "invalid_uuid"),
        ("player-id-number", "playerIds.0", 7, "invalid_uuid"),
        ("settings-fraction", "settings.length", 0.5, "invalid_settings"),
        ("settings-unsafe-integer", "settings.length", 2**53, "invalid_settings"),
        ("settings-lone-surrogate", "settings.game", "\ud800", "invalid_settings"),
        ("settings-65-deep", "settings", nested(65), "invalid_settings"),
        ("seed-with-prefix", "seed", "0x" + good["seed"], "invalid_hex"),
        ("seed-odd-length", "seed", good["seed"][1:], "invalid_hex"),
        ("seed-null", "seed", None, "invalid_hex"),
        ("seed-short", "seed", good["seed"][2:], "invalid_bytes"),
        ("commitment-long", "commitment", good["commitment"] + "00", "invalid_bytes"),
        ("contribution-with-spaces", "contributions.0", f" {OTHER} ", "invalid_hex"),
        ("contribution-null", "contributions.1", None, "missing_contribution"),
        ("index-negative", "rolls.0.index", -1, "invalid_counter"),
        ("index-true", "rolls.1.index", True, "invalid_counter"),
        ("index-past-u32", "rolls.1.index", 2**32, "invalid_counter"),
        ("other-seed", "seed", OTHER, "commitment_mismatch"),
        ("other-commitment", "commitment", OTHER, "commitment_mismatch"),
        ("other-settings", "settings.length", 5, "commitment_mismatch"),
        ("other-game", "gameId", PLAYER_IDS[0], "commitment_mismatch"),
        ("seats-swapped", "playerIds", PLAYER_IDS[::-1], "commitment_mismatch"),
    ]:
        yield invalid(name, changed(good, path, value), code)
    yield invalid("not-an-object", [good], "invalid_transcript")
    yield invalid("one-player-twice", SealedGame("plain", players=PLAYER_IDS[:1] * 2).proof(), "duplicate_player_ids")
    yield invalid("roll-dropped", changed(good, "rolls.2", REMOVED), "counter_gap", rollIndex=2)
    yield invalid("index-largest", changed(good, "rolls.5.index", 2**32 - 1), "counter_gap", rollIndex=5)
    yield invalid("last-die-changed", other_face(good, 5), "dice_mismatch", rollIndex=5)
    yield invalid("two-dice-changed", other_face(other_face(good, 4), 1), "dice_mismatch", rollIndex=1)
    yield invalid("other-contribution", changed(good, "contributions.1", OTHER), "dice_mismatch", rollIndex=0)
    yield invalid("other-seal-seen", good, "observed_commitment_mismatch", expectedCommitment=OTHER)
    yield invalid("shape-before-seal", changed(good | {"seed": OTHER}, "rolls.5.kind", ""), "invalid_transcript")

    for name, content, code in [
        ("empty", b"", "invalid_json"),
        ("cut-off", text[:-200], "invalid_json"),
        ("html", b"<!doctype html><title>404</title>\n", "invalid_json"),
        ("not-a-number", text.replace(b'"version": 1', b'"version": NaN'), "invalid_json"),
        ("utf-16", b"\xff\xfe" + text.decode().encode("utf-16-le"), "input_unreadable"),
    ]:
        yield case(name, content, "unreadable", errorCode=code)


def blind_cases() -> Iterator[Case]:
    game = BlindGame("plain")
    good = game.proof()
    yield holds("plain", good)
    yield holds("no-rolls", game.proof(0))
    for name, path, value, code in [
        ("with-seed", "seed", OTHER, "invalid_transcript"),
        ("unknown-format", "format", "fairdice-blind/0", "invalid_transcript"),
        ("two-tips", "tips.2", REMOVED, "invalid_transcript"),
        ("link-null", "links.0", None, "invalid_hex"),
        ("link-short", "links.2", OTHER[2:], "invalid_bytes"),
        ("other-tip", "tips.1", OTHER, "commitment_mismatch"),
        ("tips-swapped", "tips", good["tips"][::-1], "commitment_mismatch"),
        ("other-settings", "settings.length", 5, "commitment_mismatch"),
        ("other-house-link", "links.2", OTHER, "link_mismatch"),
        ("links-one-too-far", "links", game.links(7), "link_mismatch"),
        ("last-roll-cut", "rolls.5", REMOVED, "link_mismatch"),
    ]:
        yield invalid(name, changed(good, path, value), code)
    yield invalid("roll-dropped", changed(good, "rolls.2", REMOVED), "counter_gap", rollIndex=2)
    yield invalid("die-changed", other_face(good, 3), "dice_mismatch", rollIndex=3)
