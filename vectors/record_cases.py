"""Records: honest logs, logs that a cheating house signed, and signed logs that someone altered afterwards."""

import uuid
from collections.abc import Callable, Iterator

from cases import REMOVED, Case, case, changed, invalid
from kit import GAME_ID, PLAYER_IDS, BlindGame, Json, Key, SealedGame, compact, first_label, made_up, sha256, u32

TABLE_ID = "c3d07b65-2e98-4a1c-8f40-95b1e6a2d708"
OTHER = made_up("other").hex()
HOUSE, NEXT_HOUSE, STRANGER = Key("house"), Key("next house"), Key("stranger")
TIMING = {"delayMs": 60_000, "reserveMs": 0, "joinMs": 600_000}
DICE = {"referee": "dice", "turns": "alternate", "games": 1}
MONEY = {
    "referee": "backgammon",
    "variant": "backgammon",
    "matchLength": 0,
    "games": 1,
    "cube": True,
    "cubeLimit": 64,
    "crawford": False,
    "triple": True,
    "jacoby": False,
    "beaver": False,
    "openingReroll": False,
    "winnerStarts": False,
    "homeHitAndRun": True,
    "forcedBearoff": False,
}


class Script:
    """Writes a table's events, a second apart, up to the start of its one game. `record` numbers and signs them."""

    def __init__(self, scheme: str, rules: Json, label: str = "table") -> None:
        settings = {"rules": rules, "scheme": scheme, "timing": TIMING, "maxRolls": 1024, "app": {"room": 7}}
        place = {"houseKey": HOUSE.public, "tableId": TABLE_ID, "game": 1, "score": [0, 0]}
        sealed_settings = {"rulesVersion": "fairdice/1", **settings, **place}
        self.game = (SealedGame if scheme == "sealed" else BlindGame)(label, sealed_settings)
        self.events: list[Json] = []
        self._step = self._rolls = 0
        self._now = 1_800_000_000_000
        self.add("opened", tableId=TABLE_ID, houseKey=HOUSE.public, settings=settings)
        for seat, name in enumerate(("Seat zero", "Seat öne")):
            self.add("seated", seat=seat, playerId=PLAYER_IDS[seat], name=name)
        self.add("started", game=1, gameId=GAME_ID)

    def add(self, event: str, wait: int = 1000, /, **fields: object) -> Script:
        self._now += wait
        if event != "signed":
            self._step = len(self.events)
        self.events.append({"type": event, "n": len(self.events), "at": self._now, **fields})
        return self

    def answer(self, event: str, seat: int | None, *, first_of_two: bool = False, **fields: object) -> Script:
        step = self._step
        self.add(event, seat=seat, step=step, **fields)
        if first_of_two:
            self._step = step
        return self

    def prepare(self, contributions: int = 2, ruling: Json | None = None) -> Script:
        """A plug-in's first `ruling` follows the signed seal."""
        game = self.game
        if isinstance(game, BlindGame):
            for seat in (0, 1):
                self.answer("tipped", seat, first_of_two=not seat, tip=game.links(0)[seat])
            self.add("sealed", seal=game.seal.hex(), tip=game.links(0)[2]).add("signed", 0)
            return self.add("ruled", **ruling) if ruling else self
        self.add("sealed", seal=game.seal.hex()).add("signed", 0)
        if ruling:
            self.add("ruled", **ruling)
        for seat in (0, 1):
            self.answer("pledged", seat, first_of_two=not seat, pledge=game.pledge(seat).hex())
        for seat in range(contributions):
            self.answer("contributed", seat, first_of_two=not seat)
        return (
            self.add("mixed", contributions=[one.hex() for one in game.contributions]) if contributions == 2 else self
        )

    def ask(self, seat: int | None, sides: list[int] | None = None) -> Script:
        if not isinstance(self.game, BlindGame):
            return self
        link = self.game.links(self._rolls + 1)[seat or 0]
        if seat is None:
            return self.answer("linked", 0, first_of_two=True, link=link)
        named: Json = {"sides": sides} if sides else {}
        return self.answer("asked", seat, kind="turn", link=link, **named)

    def roll(
        self, seat: int | None, sides: list[int] | None = None, *, private: bool = False, kind: str = ""
    ) -> Script:
        self.ask(seat, sides)
        index, self._rolls = self._rolls, self._rolls + 1
        links = {"links": self.game.links(index + 1)} if isinstance(self.game, BlindGame) else {}
        kind = kind or ("opening" if seat is None else "turn")
        dice = {} if private else {"dice": self.game.dice(index, sides or [6, 6])}
        named = {"sides": sides} if sides else {}
        return self.add("rolled", seat=seat, step=self._step, index=index, kind=kind, **dice, **links, **named)

    def act(self, seat: int, action: str, **fields: object) -> Script:
        return self.answer("acted", seat, action={"type": action, **fields})

    def end(
        self, reason: str, seat: int | None, winner: int | None = None, points: int = 0, score: list[int] | None = None
    ) -> list[Json]:
        seed = {"seed": self.game.seed.hex()} if isinstance(self.game, SealedGame) else {}
        score = score or [points * (winner == one) for one in (0, 1)]
        self.add("ended", reason=reason, seat=seat, winner=winner, points=points, score=score, **seed)
        return self.add("closed", reason=reason, seat=seat, winner=winner).add("signed", 0).events


def receipt(lines: list[str], key: Key = HOUSE) -> Json:
    digest = sha256(*(f"{line}\n".encode() for line in lines))
    signature = key.sign(b"fairdice-receipt-v1" + uuid.UUID(TABLE_ID).bytes + u32(len(lines)) + digest)
    head = {"type": "receipt", "tableId": TABLE_ID, "houseKey": key.public}
    return {**head, "count": len(lines), "digest": digest.hex(), "signature": signature}


def succession(old: Key, new: Key, *, signed_by: Key | None = None) -> Json:
    text = b"fairdice-succession-v1" + bytes.fromhex(old.public + new.public)
    signatures = {"oldSignature": old.sign(text), "newSignature": (signed_by or new).sign(text)}
    return {"oldKey": old.public, "newKey": new.public, **signatures}


def record(events: list[Json], key: Key = HOUSE) -> Json:
    lines: list[str] = []
    for event in events:
        signature = {"signature": receipt(lines, key)["signature"]} if event["type"] == "signed" else {}
        lines.append(compact({**event, "n": len(lines), **signature}))
    return {"format": "fairdice-record/1", "length": len(lines), "events": lines, "receipts": [], "successions": []}


def dice_table(scheme: str) -> list[Json]:
    return Script(scheme, DICE).prepare().roll(0).roll(1).roll(0).answer("stopped", 1).end("stopped", 1)


def money_game(scheme: str) -> list[Json]:
    """Seat 0 opens with 3-1. Seat 1 doubles, rolls, and thinks better of it."""
    label = first_label(lambda label: Script(scheme, MONEY, label).game.dice(0) == [3, 1])
    script = Script(scheme, MONEY, label).prepare().roll(None).act(0, "play", moves=[[8, 5], [6, 5]])
    script.act(1, "double").act(0, "take").roll(1).act(1, "resign", level=1).act(0, "accept")
    return script.end("played", None, winner=0, points=2)


def position(events: list[Json], kind: str, skip: int = 0) -> int:
    return [n for n, event in enumerate(events) if event["type"] == kind][skip]


def cheat(events: list[Json], kind: str, path: str, value: object, skip: int = 0) -> Json:
    """The house changes one field of one event, and signs the result."""
    n = position(events, kind, skip)
    value = value(events[n]) if callable(value) else value
    return record([*events[:n], changed(events[n], path, value), *events[n + 1 :]])


def altered(signed: Json, alter: Callable[[list[str]], list[str]]) -> Json:
    lines = alter(signed["events"])
    return {**signed, "length": len(lines), "events": lines}


def record_cases() -> Iterator[Case]:
    sealed, blind, money = dice_table("sealed"), dice_table("blind"), money_game("sealed")
    good = record(sealed)
    yield case("sealed-dice", good, "verified", rollsVerified=3)
    yield case("blind-dice", record(blind), "verified", rollsVerified=3)
    yield case("sealed-backgammon", record(money), "verified", rollsVerified=2)
    yield case("blind-backgammon", record(money_game("blind")), "verified", rollsVerified=2)
    yield case("with-receipt", good | {"receipts": [receipt(good["events"][:12])]}, "verified", rollsVerified=3)
    handed_over = good | {"successions": [succession(HOUSE, NEXT_HOUSE)]}
    yield case("key-replaced-since", handed_over, "verified", rollsVerified=3, houseKey=NEXT_HOUSE.public)
    late = Script("sealed", DICE).prepare().roll(0).add("halted", 60_000, cause="deadline").end("timeout", 1, winner=0)
    yield case("timeout", record(late), "verified", rollsVerified=1)

    yield case("unfinished", record(sealed[:13]), "incomplete", errorCode="table_unfinished")
    yield case("last-signature-missing", record(sealed[:-1]), "incomplete", errorCode="table_unfinished")
    for name, script in [
        ("aborted-after-link", Script("blind", DICE).prepare().ask(0)),
        ("aborted-after-contribution", Script("sealed", DICE).prepare(contributions=1)),
    ]:
        aborted = script.add("halted", cause="operator").end("aborted", None)
        yield case(name, record(aborted), "incomplete", errorCode="secret_unanswered")

    def next_face(event: Json) -> int:
        return int(event["dice"][0]) % 6 + 1

    yield invalid("sealed-die-changed", cheat(sealed, "rolled", "dice.0", next_face, 1), "dice_mismatch", rollIndex=1)
    yield invalid("blind-die-changed", cheat(blind, "rolled", "dice.0", next_face, 2), "dice_mismatch", rollIndex=2)
    yield invalid("roll-skipped", cheat(sealed, "rolled", "index", 2, 1), "counter_gap", rollIndex=1)
    for name, document, code in [
        ("seed-swapped", cheat(sealed, "ended", "seed", OTHER), "commitment_mismatch"),
        ("seed-withheld", cheat(sealed, "ended", "seed", REMOVED), "not_revealed"),
        ("settings-changed", cheat(sealed, "opened", "settings.app.room", 8), "commitment_mismatch"),
        ("setting-left-out", cheat(sealed, "opened", "settings.rules.games", REMOVED), "malformed_event"),
        ("limit-too-low", cheat(money, "opened", "settings.maxRolls", 30), "malformed_event"),
        ("crawford-for-money", cheat(money, "opened", "settings.rules.crawford", True), "malformed_event"),
        ("number-with-fraction", cheat(sealed, "rolled", "index", 0.0), "malformed_event"),
        ("one-player-twice", cheat(sealed, "seated", "playerId", PLAYER_IDS[0], 1), "duplicate_player"),
        ("pledge-echoed", cheat(sealed, "pledged", "pledge", sealed[6]["pledge"], 1), "copied_pledge"),
        ("contribution-replaced", cheat(sealed, "mixed", "contributions.1", OTHER), "broken_pledge"),
        ("rolled-out-of-turn", cheat(sealed, "rolled", "seat", 0, 1), "out_of_turn"),
        ("stale-step", cheat(sealed, "stopped", "step", 4), "stale"),
        ("time-runs-backwards", cheat(sealed, "rolled", "at", 0), "out_of_order"),
        ("face-seven", cheat(sealed, "rolled", "dice.0", 7), "malformed_event"),
        ("unknown-field", cheat(sealed, "rolled", "note", ""), "malformed_event"),
        ("wrong-seat-stopped", cheat(sealed, "ended", "seat", 0), "wrong_ending"),
        ("timeout-too-early", cheat(late, "halted", "at", lambda event: event["at"] - 1), "early_timeout"),
        ("tip-replaced", cheat(blind, "tipped", "tip", OTHER), "commitment_mismatch"),
        ("house-link-replaced", cheat(blind, "rolled", "links.2", OTHER), "broken_link"),
        ("ask-with-false-link", cheat(blind, "asked", "link", OTHER), "broken_link"),
        ("roller-changed", cheat(blind, "rolled", "seat", 1), "out_of_turn"),
        ("take-by-the-doubler", cheat(money, "acted", "seat", 1, 2), "out_of_turn"),
        ("signed-by-a-stranger", record(sealed, STRANGER), "bad_signature"),
        ("name-altered", altered(good, lambda lines: [line.replace("zero", "nil") for line in lines]), "bad_signature"),
        ("signature-respelled", altered(good, lambda lines: [*lines[:-1], lines[-1] + " "]), "malformed_event"),
        ("event-dropped", altered(good, lambda lines: lines[:12] + lines[13:]), "out_of_order"),
        ("event-doubled", altered(good, lambda lines: lines[:13] + lines[12:]), "out_of_order"),
        ("events-reordered", altered(good, lambda lines: [*lines[:6], lines[7], lines[6], *lines[8:]]), "out_of_order"),
        ("tail-cut", good | {"events": good["events"][:-3]}, "out_of_order"),
        ("no-events", altered(good, lambda lines: []), "malformed_event"),
        ("receipt-disagrees", good | {"receipts": [receipt(record(late)["events"][:13])]}, "log_forked"),
        ("receipt-is-longer", record(sealed[:13]) | {"receipts": [receipt(good["events"])]}, "log_rewound"),
        ("false-hand-over", good | {"successions": [succession(HOUSE, NEXT_HOUSE, signed_by=HOUSE)]}, "bad_signature"),
    ]:
        yield invalid(name, document, code)
    yield invalid("other-house", good, "wrong_house_key", houseKey=STRANGER.public)
    yield invalid("illegal-play", cheat(money, "acted", "action.moves.0", [13, 7]), "illegal_action", needsRules=True)
    yield invalid("wrong-points", cheat(money, "ended", "points", 4), "wrong_ending")
