"""The half of a scene's state machine that applies. The house, every member and the verifier all run it.

    founded, entered (the game master), and then, in any order:
        entered | renamed | removed | admitting | hid | thrown | revealing, revealed...
        mustered | declared | locked, signed | drawn, signed | landing, landed | unveiling, unveiled
        dropping, dropped, signed
    closing:  revealing or halted, whatever lands and unveils every round, revealed..., adjourned, signed
    after it: revealing, revealed..., signed

While `owed` is not empty, the house owes its first item and nothing else may happen.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any, get_args

import msgspec
from msgspec.structs import replace

from ..log.digest import Log
from ..log.envelope import Event, Halted, Paused, Signed
from ..log.errors import Code, RuleError
from ..log.state import LogState
from ..log.wire import Hex32, type_name
from ..tabletop.drand import CHAINS, Beacon
from ..tabletop.hidden.chain import Chain
from ..tabletop.hidden.entries import Json
from ..tabletop.hidden.php_json import spelled
from ..tabletop.narration.claims import Claims, Turn
from ..tabletop.narration.correcting import subject_of
from ..tabletop.notation.errors import NotationError
from ..tabletop.rounds.derivation import digest
from ..tabletop.rounds.files import BeaconUsed
from ..tabletop.rounds.sheets import Declaration, Sheets, Terms
from ..tabletop.rounds.tape import lanes_of
from . import events
from .growth import is_newer
from .rolls import Asked, HiddenRoll, Promise, check_opening, check_time, journal_time, open_roll, promise_of
from .roster import MASTER as MASTER
from .roster import MAX_PLAYERS as MAX_PLAYERS
from .roster import Roster
from .round import Round

GRACE_MS = 1000  # A secret counts as committed this long after its lock, so that members see the lock first.
BEST_EFFORT_MS = 30_000  # How long past a beacon's time a round must wait for it.


class _Committed(msgspec.Struct):
    commitment: Hex32


class _Opened(msgspec.Struct):
    opening: Asked


class Scene(LogState):
    decode = staticmethod(events.decode_scene_event)
    resulted_in = staticmethod(events.resulted_in)
    is_newer = staticmethod(is_newer)

    def __init__(self, opening: bytes, *, audit: bool = True) -> None:
        founded = events.decode_scene_event(opening)
        if not isinstance(founded, events.Founded) or founded.n != 0 or b"\n" in opening:
            raise RuleError(Code.OUT_OF_ORDER, "a scene's log begins with 'founded', on one line")
        self.id = founded.table_id
        self.house_key = founded.house_key
        self.settings = founded.settings
        self.chain = CHAINS[founded.settings.chain]._replace(key=founded.beacon_key)
        self.log = Log([opening])
        self.receipts = []
        self.size = 0  # Of the log, in bytes.
        self.roster = Roster()
        self.members = self.roster.members
        self.steps: list[int] = []  # The number of each member's latest event.
        self.promises: list[Promise] = []  # For each member's next roll.
        self.journal = Chain(founded.settings.name)
        self.hidden: dict[str, HiddenRoll] = {}
        self.sheets = Sheets()
        self.declarations: dict[str, Declaration] = {}  # For the next round, by hero, in the order of their lanes.
        self.rounds: list[Round] = []  # The first is round 1.
        self.settled: dict[str, str] = {}
        self.owed: deque[tuple[type[Event], Any]] = deque([(events.Entered, None)])
        self._audit = audit
        self._now = self._idle_since = founded.at

    @property
    def now(self) -> int:
        return self._now

    @property
    def deadline(self) -> int | None:
        return None if self.journal.closed or self.owed else self._idle_since + self.settings.idle_ms

    @property
    def closed(self) -> bool:
        """Closed and signed. Withheld rolls can still be revealed."""
        return self.journal.closed and not self.owed

    @property
    def over(self) -> bool:
        return self.closed and not self.journal.withholds_any

    @property
    def finished(self) -> bool:
        return self.closed

    @property
    def people(self) -> list[events.Entered]:
        return self.members

    @property
    def has_vacancy(self) -> bool:
        return not self.closed and self.roster.admits

    @property
    def description(self) -> str:
        return "closed scene" if self.closed else "scene"

    @property
    def round_in_flight(self) -> Round | None:
        """Locked, but not yet landed."""
        return self.rounds[-1] if self.rounds and self.rounds[-1].in_flight else None

    @property
    def awaited_beacon(self) -> int | None:
        return found.beacon_round if (found := self.round_in_flight) and found.seal is None else None

    def may_go_without_beacon(self, now: int) -> bool:
        return self.awaited_beacon is None or (self.settings.beacon != "required" and self.beacon_is_overdue(now))

    def beacon_is_overdue(self, now: int) -> bool:
        awaited = self.awaited_beacon
        return awaited is not None and now >= 1000 * self.chain.due(awaited) + BEST_EFFORT_MS

    def beacon_round_for(self, committed_at: int) -> int | None:
        return None if self.settings.beacon == "none" else self.chain.first_round_after(committed_at // 1000)

    def beacon_used(self, beacon: Beacon | None) -> BeaconUsed | None:
        if beacon is None:
            return None
        return BeaconUsed(self.settings.chain, beacon.round, sha256(bytes.fromhex(beacon.signature)).hexdigest())

    def apply(self, event: Event, data: bytes) -> None:
        if event.n != len(self.log.events) or event.at < self._now:
            raise RuleError(Code.OUT_OF_ORDER, f"event {event.n} is not the next in number and time")
        check_time(event.at)
        self._check_spelling(event, data)
        owed = self.owed[0] if self.owed else None
        if type(event) not in ((owed[0],) if owed else _UNPROMPTED):
            raise RuleError(Code.OUT_OF_TURN, f"'{type_name(event)}' cannot come now")
        if not owed and self.journal.closed and type(event) is not events.Revealing:
            raise RuleError(Code.TABLE_CLOSED, "the scene has closed")
        if isinstance(event, events.MemberEvent):
            self.check_member(event.seat, event.step, type(event))
        with refusing():
            _HANDLERS[type(event)](self, event)
        if owed:
            self.owed.popleft()
        if isinstance(event, events.MemberEvent):
            self.steps[event.seat] = event.n
        self._idle_since = self._idle_since + event.at - event.since if isinstance(event, Paused) else event.at
        self._now = event.at
        self.size += len(data)
        self.log.events.append(data)

    def check_member(self, seat: int, step: int, kind: type[Event]) -> None:
        if seat >= len(self.members) or step != self.steps[seat]:
            raise RuleError(Code.STALE, f"that does not follow the latest event of seat {seat}")
        if seat in self.roster.removed:
            raise RuleError(Code.NOT_ALLOWED, "the game master has removed this seat from the scene")
        if seat != MASTER and kind not in (events.Thrown, events.Declared, events.Renamed):
            raise RuleError(Code.NOT_ALLOWED, "only the game master may do that")

    # Members.

    def _entered(self, event: events.Entered) -> None:
        self.roster.enter(event)
        self.steps.append(event.n)
        self.promises.append(Promise(event.n, event.promise))

    def _renamed(self, event: events.Renamed) -> None:
        self.roster.rename(event)

    def _removed(self, event: events.Removed) -> None:
        self.roster.remove(event)
        heroes = (replace(hero, seat=event.heir) if hero.seat == event.member else hero for hero in self.sheets.heroes)
        self.sheets = replace(self.sheets, heroes=tuple(heroes))

    def _admitting(self, event: events.Admitting) -> None:
        self.roster.admits = event.open

    # Rolls.

    def _hid(self, event: events.Hid) -> None:
        commitment = msgspec.json.decode(event.entry, type=_Committed).commitment
        entry = self.journal.commitment_entry(commitment, journal_time(event.at), event.roller)
        self._extend_journal(entry, event.entry)
        self.hidden[entry["roll"]] = HiddenRoll(entry["position"], commitment, event.nonce, self.promises[MASTER].hash)
        self.promises[MASTER] = Promise(event.n, event.promise)

    def _thrown(self, event: events.Thrown) -> None:
        if promise_of(event.share) != self.promises[event.seat].hash:
            raise RuleError(Code.COMMITMENT_MISMATCH, "the house's share is not the one that it promised")
        if self._audit and open_roll(event.share, event.nonce, Asked.by(event)) != (event.totals, event.faces):
            raise RuleError(Code.DICE_MISMATCH, "the roll is not what its seed gives")
        self.promises[event.seat] = Promise(event.n, event.promise)

    def _revealing(self, event: events.Revealing) -> None:
        rolls = self.journal.withheld if event.rolls is None else self.journal.revealable(event.rolls)
        if not event.close and not rolls:
            raise ValueError("there is nothing to reveal")
        if event.close and (self.journal.closed or self.round_in_flight):
            raise ValueError("the scene is closed already" if self.journal.closed else "the round must land first")
        self.owed += ((events.Revealed, roll) for roll in rolls)
        if event.close:
            self._owe_closing()
        elif self.journal.closed:
            self.owed.append((Signed, None))

    def _revealed(self, event: events.Revealed) -> None:
        asked = msgspec.json.decode(event.entry, type=_Opened).opening
        opening = check_opening(self.settings.name, self.hidden[self.owed[0][1]], event.share, asked)
        self._extend_journal(self.journal.reveal_entry(opening, journal_time(event.at)), event.entry)

    def _extend_journal(self, entry: Json, claimed: str) -> None:
        if spelled(entry) != claimed:
            raise RuleError(Code.DICE_MISMATCH, f"entry {entry['position']} of the journal is not what the log gives")
        self.journal.append(entry)

    # Rounds.

    def _mustered(self, event: events.Mustered) -> None:
        self._check_declaring(len(self.rounds) + 1)
        staying = {hero.id for hero in event.sheets.heroes}
        kept = {hero: declared for hero, declared in self.declarations.items() if hero in staying}
        lanes_of(event.sheets, tuple(kept.values()))
        self.sheets, self.declarations = event.sheets, kept
        for subject in event.release:
            self.settled.pop(subject_of(self.sheets, subject), None)

    def _declared(self, event: events.Declared) -> None:
        self._check_declaring(event.round)
        hero = next((hero for hero in self.sheets.heroes if hero.id == event.declaration.hero), None)
        if hero is None or event.seat != (hero.seat or MASTER):
            raise ValueError("that is not one of this seat's heroes")
        declarations = self.declarations | {hero.id: event.declaration}
        lanes_of(self.sheets, tuple(declarations.values()))
        self.declarations = declarations

    def _locked(self, event: events.Locked) -> None:
        self._check_declaring(event.round)
        committed_at = event.at + GRACE_MS
        if (event.committed_at, event.beacon_round) != (committed_at, self.beacon_round_for(committed_at)):
            raise RuleError(Code.BAD_BEACON, "the round does not wait for the first beacon after its lock")
        declarations, self.declarations = tuple(self.declarations.values()), {}
        terms = Terms(self.id, event.round, event.round_id, committed_at, event.commit, self.sheets, declarations)
        self.rounds.append(Round(terms, event.beacon_round))
        self.owed += [(Signed, None)] + [(events.Drawn, None)] * (event.beacon_round is None)

    def _drawn(self, event: events.Drawn) -> None:
        found, beacon = self._in_flight(event.round, drawn=False), event.beacon
        if beacon is None and not self.may_go_without_beacon(event.at):
            raise RuleError(Code.BAD_BEACON, "the scene's policy does not let this round go without its beacon")
        if beacon and (beacon.round != found.beacon_round or (self._audit and not self.chain.randomness_of(beacon))):
            raise RuleError(Code.BAD_BEACON, "the beacon is not the chain's signed one for this round")
        found.beacon, found.beacon_used, found.seal = beacon, self.beacon_used(beacon), event.seal
        self.owed.append((Signed, None))

    def _landing(self, event: events.Landing) -> None:
        found = self._in_flight(event.round, drawn=True)
        if not set(event.veiled) <= found.actors or event.told.split(found.terms.sheets, event.veiled)[0] != Claims():
            raise ValueError("only a hero who acted can be veiled, and its claims wait with it")
        self.owed.append((events.Landed, (event.told, set(event.veiled))))

    def _landed(self, event: events.Landed) -> None:
        found, (told, veiled) = self._in_flight(event.round, drawn=True), self.owed[0][1]
        self._open(found, event.manifest, event.openings, veiled, told, event.turn)

    def _unveiling(self, event: events.Unveiling) -> None:
        veiled = self.rounds[event.round - 1].veiled if 0 < event.round <= len(self.rounds) else set()
        if not event.heroes or not set(event.heroes) <= veiled:
            raise ValueError("those are not veiled heroes of that round")
        self.owed.append((events.Unveiled, (event.round, set(event.heroes))))

    def _unveiled(self, event: events.Unveiled) -> None:
        number, heroes = self.owed[0][1]
        found = self.rounds[number - 1]
        if event.round != number or event.told.split(found.terms.sheets, heroes)[1] != Claims():
            raise RuleError(Code.OUT_OF_ORDER, "the unveiling is of another round, or of other heroes")
        self._open(found, str(found.manifest), event.openings, found.veiled - heroes, event.told, event.turn)

    def _open(self, found: Round, manifest: str, openings: str, veiled: set[str], told: Claims, turn: Turn) -> None:
        if self._audit and found.check_files(manifest, openings, veiled, told, self.settled) != turn:
            raise RuleError(Code.WRONG_CORRECTION, "the turn is not what the dice, the sheets and the claims give")
        found.manifest, found.openings, found.veiled = manifest, openings, veiled
        found.turns.append(turn)
        self.settled |= turn.settled

    def _dropping(self, event: events.Dropping) -> None:
        """Only before any member can have seen the dice. The house may have, so the scene is then "incomplete"."""
        found = self._in_flight(event.round, drawn=False)
        if not self.beacon_is_overdue(event.at):
            raise ValueError(f"a round can be dropped only once its beacon is {BEST_EFFORT_MS // 1000} seconds late")
        self.declarations = {declaration.hero: declaration for declaration in found.terms.declarations}
        self.owed += (events.Dropped, None), (Signed, None)

    def _dropped(self, event: events.Dropped) -> None:
        found = self._in_flight(event.round, drawn=False)
        if digest(event.secret) != found.terms.commit:
            raise RuleError(Code.COMMITMENT_MISMATCH, "the revealed secret is not the one that was committed")
        found.dropped = True

    def _check_declaring(self, number: int) -> None:
        if self.round_in_flight or number != len(self.rounds) + 1:
            doing = "is locked; land it first" if self.round_in_flight else "is over"
            raise RuleError(Code.OUT_OF_TURN, f"round {len(self.rounds)} {doing}")

    def _in_flight(self, number: int, *, drawn: bool) -> Round:
        found = self.round_in_flight
        if found is None or number != len(self.rounds) or (found.seal is not None) != drawn:
            raise RuleError(Code.OUT_OF_TURN, f"round {number} is not waiting for {'its story' if drawn else 'dice'}")
        return found

    # The end.

    def _halted(self, event: Halted) -> None:
        if event.cause != "operator" and (event.cause != "deadline" or event.at < (self.deadline or 0)):
            raise RuleError(Code.EARLY_TIMEOUT, "the scene was halted before its deadline")
        if found := self.round_in_flight:
            self.owed.append((events.Landed if found.seal else events.Dropped, (Claims(), set())))
        self._owe_closing()

    def _owe_closing(self) -> None:
        self.owed += ((events.Unveiled, (found.terms.number, found.veiled)) for found in self.rounds if found.veiled)
        self.owed += (events.Adjourned, None), (Signed, None)

    def _adjourned(self, event: events.Adjourned) -> None:
        self._extend_journal(self.journal.closing_entry(journal_time(event.at)), event.entry)

    def _paused(self, event: Paused) -> None:
        self._check_pause(event)

    def _signed(self, event: Signed) -> None:
        if self._audit:
            self._check_signature(event)


@contextmanager
def refusing(code: Code | None = None) -> Iterator[None]:
    """The tabletop library refuses with `ValueError`. In a scene, a refusal has a code."""
    try:
        yield
    except (ValueError, RecursionError) as error:
        usual = Code.BAD_EXPRESSION if isinstance(error, NotationError) else Code.NOT_ALLOWED
        raise RuleError(code or usual, str(error)) from None


_UNPROMPTED = {*events.LOGGED_AS.values(), events.Entered, events.Drawn, Halted, Paused}
_HANDLERS: dict[type[Event], Callable[[Scene, Any], None]] = {
    kind: getattr(Scene, f"_{kind.__name__.lower()}")
    for kind in get_args(events.AnySceneEvent)
    if kind is not events.Founded
}
