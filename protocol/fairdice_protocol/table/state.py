"""The half of the state machine that applies: a table and an event give the next table, or a refusal.

The house, every client, crash recovery and the record verifier all run this one class, and it does not know which
of them is calling. A refused event changes nothing. This module checks each event; flow.py says what is due next.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from ..dice.sides import TWO_D6, are_faces_of
from ..log.envelope import Event
from ..log.errors import Code, RuleError
from ..log.wire import type_name
from . import events
from .commands import resulted_in
from .events import decode_event
from .flow import CLOSED, CLOSING, ENDING, PLAYING, PREPARING, RULING, SEATING, SIGNING, STARTING, Flow, Phase
from .game import Game
from .moves import ALLOWANCE_BYTES, OVERHEAD_BYTES, is_spelled_in, move_text
from .referees.supervised import Supervised
from .schemes.base import Ask
from .settings import DiceRules

__all__ = ["CLOSED", "CLOSING", "ENDING", "PLAYING", "PREPARING", "SEATING", "SIGNING", "STARTING", "Table"]

_BYTES_A_DIE = 8


class Table(Flow):
    __slots__ = ("_audit", "_moved_bytes", "size")

    decode = staticmethod(decode_event)
    resulted_in = staticmethod(resulted_in)

    def __init__(self, opening: bytes, *, audit: bool = True) -> None:
        opened = decode_event(opening)
        if not isinstance(opened, events.Opened) or opened.n != 0 or b"\n" in opening:
            raise RuleError(Code.OUT_OF_ORDER, "a log begins with 'opened', on one line")
        settings = opened.settings
        if audit and msgspec.json.decode(opening)["settings"] != msgspec.json.decode(settings.canonical()):
            raise RuleError(Code.MALFORMED_EVENT, "'opened' must spell out every setting, as each seal binds it")
        super().__init__(opened, opening, audit=audit)
        self.size = 0  # Only of what can be large: moves, and rolls of other dice than 2d6.
        self._moved_bytes = [0, 0]
        self._audit = audit

    @classmethod
    def as_seated(cls, lines: Iterator[bytes]) -> Table:
        """Reads a checked log only until both seats are taken, or the table ends without that."""
        table = cls(next(lines), audit=False)
        while table.phase is SEATING and (line := next(lines, None)):
            table.read(line)
        return table

    def apply(self, event: Event, data: bytes) -> None:
        log, waiting = self.log.events, self.waiting
        if event.n != len(log) or event.at < self.clock.now:
            raise RuleError(Code.OUT_OF_ORDER, f"event {event.n} is not the next in number and time")
        if self._audit:
            self._check_spelling(event, data)
        phases, handler = _TRANSITIONS[type(event)]
        if self.phase not in phases:
            raise self._unexpected(event)
        handler(self, event)
        self.clock.advance(waiting, event.at, self.referee.turn_number)
        log.append(data)

    def _seated(self, event: events.Seated) -> None:
        if event.seat != len(self.players):
            raise RuleError(Code.OUT_OF_ORDER, "seat 0 is taken first, then seat 1")
        if any(player.player_id == event.player_id for player in self.players):
            raise RuleError(Code.DUPLICATE_PLAYER, "the other seat already has that player id")
        self.players.append(event)
        self.step = event.n
        if len(self.players) == 2:
            self.phase = STARTING

    def _started(self, event: events.Started) -> None:
        if event.game != len(self.games) + 1 or any(game.id == event.game_id for game in self.games):
            raise RuleError(Code.OUT_OF_ORDER, "a game needs the next number and an id of its own")
        settings = self.settings.for_game(self.house_key, self.id, event.game, self.score)
        self.game = Game(event.game, event.game_id, [player.player_id for player in self.players], settings)
        self.games.append(self.game)
        self.referee.start_game()
        self.ending = None
        self.phase = PREPARING
        self._begin_step(event)

    def _prepared(self, event: events.Sealed | events.Mixed) -> None:
        self.game.scheme.apply(event)
        self.step = event.n
        if isinstance(event, events.Sealed):
            self._owe_signature(RULING if isinstance(self.referee, Supervised) else PREPARING)
        else:
            self._find_who_is_awaited()

    def _gave_secret(self, event: events.Tipped | events.Pledged | events.Contributed | events.Linked) -> None:
        self._check_turn(event, self.game.scheme.owing)
        self.game.scheme.apply(event)
        if len(self.waiting) == 1:  # Otherwise the other seat has yet to answer the same step.
            self.step = event.n
        self._find_who_is_awaited()

    def _asked(self, event: events.Asked) -> None:
        self._check_turn(event, self.waiting)
        self.check_ask(event.seat, event.kind, event.sides)
        # While either seat may ask, a link in flight would let the house see the dice and then pick the roller.
        if self.game.scheme.needs_links and (event.link is None) != (len(self.waiting) == 2):
            raise RuleError(Code.NOT_ALLOWED, "an ask carries its link if, and only if, one seat is on turn")
        self.game.scheme.apply(event)
        if len(self.waiting) == 2:  # Both clocks were running, so a late ask must not leave the other seat no time.
            self.referee.turn_number += 1
        elif isinstance(rules := self.settings.rules, DiceRules) and rules.turns == "held":
            self.clock.renew(1 - event.seat)  # Or a long run of asks would use up the delay of the seat that answers.
        self.ask = Ask(event.seat, event.kind, event.sides)
        self._begin_step(event)

    def _rolled(self, event: events.Rolled) -> None:
        game, sides = self.game, event.sides
        if event.index != len(game.rolls):
            message = f"roll {event.index} comes where roll {len(game.rolls)} is due"
            raise RuleError(Code.COUNTER_GAP, message, roll_index=len(game.rolls))
        if self.ask is None and not game.scheme.needs_links:
            self.check_ask(event.seat, event.kind, sides, not event.dice)
        elif self.ask != (event.seat, event.kind, sides) or not event.dice:
            raise RuleError(Code.OUT_OF_TURN, "the roll is not the one that was asked for")
        if event.step != self.step:
            raise self._stale(event.step)
        game.scheme.rolled(event, self._audit)
        game.rolls.append(event)
        if sides is not TWO_D6:
            game.count_dice(sides)
            self.size += _BYTES_A_DIE * len(sides)
        self.referee.rolled(event.dice)
        self.ask = None
        self.step = event.n
        self._find_who_is_awaited()

    def _decided(self, event: events.Decision) -> None:
        self._check_decision(event)
        self.referee.decided(event)
        self._begin_step(event)

    def _moved(self, event: events.Moved) -> None:
        size = len(move_text(event.move)) + OVERHEAD_BYTES
        if self._moved_bytes[event.seat] + size > ALLOWANCE_BYTES:
            raise RuleError(Code.NOT_ALLOWED, "this seat has used up its 16 MiB of moves at this table")
        self._decided(event)
        self.game.moves.append(event)
        self._moved_bytes[event.seat] += size
        self.size += size

    def _showed(self, event: events.Showed) -> None:
        if (roll := self.game.hidden_roll(event.seat, event.index)) is None:
            raise RuleError(Code.OUT_OF_TURN, f"seat {event.seat} has no such private roll to show")
        if not are_faces_of(event.dice, roll.sides):
            raise RuleError(Code.MALFORMED_EVENT, "the faces are not those of the roll's dice")
        self._decided(event)
        self.game.rolls[event.index] = replace(roll, dice=event.dice)  # The reveal checks it, like any other.

    def _stated(self, event: events.Stated) -> None:
        self._decided(event)
        self.game.statements.append(event)

    def _ruled(self, event: events.Ruled) -> None:
        if not (isinstance(self.referee, Supervised) and self.referee.owes_ruling):
            raise self._unexpected(event)
        self.referee.ruled(event)
        if self.phase is RULING:
            self.phase = PREPARING
        self._begin_step(event)

    def _stopped(self, event: events.Stopped) -> None:
        self._check_turn(event, () if self.hosted else (0, 1))
        self._check_at_rest(event)
        self.referee.check_stop()
        self._check_no_roll_pending()
        if self.game.scheme.needs_links and event.seat not in self.waiting and not self.is_last_game:
            # The other seat's link may be in flight, and a new seal must never follow a link.
            raise RuleError(Code.OUT_OF_TURN, "with blind dice, only the seat on turn stops a game before the last")
        self._end(event, "stopped", event.seat)

    def _left(self, event: events.Left) -> None:
        self._check_turn(event, range(len(self.players)))
        self._check_at_rest(event)
        self._end(event, "left", event.seat)

    def _halted(self, event: events.Halted) -> None:
        deadline = self._check_at_rest(event)
        if event.cause == "operator":
            self._end(event, "aborted", None)
        elif event.cause == "host":
            if not self.hosted or self.phase is not PLAYING:
                raise RuleError(Code.NOT_ALLOWED, "a host stops only a game that it may roll for")
            self._end(event, "stopped", None)
        elif event.at < deadline:
            raise RuleError(Code.EARLY_TIMEOUT, f"the table was halted {deadline - event.at} ms before its deadline")
        else:
            late = self.waiting[0] if len(self.waiting) == 1 else None
            self._end(event, "abandoned" if late is None else "timeout", late)

    def _paused(self, event: events.Paused) -> None:
        self._check_at_rest(event)
        self._check_pause(event)
        self._join_deadline += event.at - event.since
        self.clock.now += event.at - event.since

    def _ended(self, event: events.Ended) -> None:
        if event != self.expected_ended(event.n, event.at, event.seed):
            raise RuleError(Code.WRONG_ENDING, "the game's reason, winner or score is not what the log gives")
        self.game.scheme.reveal(event.seed, self.game.rolls, self._audit)
        self.game.ended = event
        self.step = event.n
        if self.ending and self.ending.closes_table:
            self.phase = CLOSING
        else:
            self._owe_signature(STARTING)

    def _closed(self, event: events.Closed) -> None:
        if event != self.expected_closed(event.n, event.at):
            raise RuleError(Code.WRONG_ENDING, "the table's reason or winner is not what the log gives")
        self.closed = event
        self.step = event.n
        self._owe_signature(CLOSED)

    def _signed(self, event: events.Signed) -> None:
        if self._audit:
            self._check_signature(event)
        self.phase = self._after_signing
        if self.phase is PREPARING:
            self._find_who_is_awaited()

    def _check_turn(self, event: events.SeatEvent | events.Stated, seats: Iterable[int | None]) -> None:
        if event.step != self.step:
            raise self._stale(event.step)
        if event.seat not in seats:
            raise RuleError(Code.OUT_OF_TURN, f"the table is not waiting for that from seat {event.seat}")

    def _check_decision(self, event: events.Decision) -> None:
        """Only an awaited seat decides. The other's decisions could cross its link, or keep its commands stale."""
        is_for_host = self.hosted and isinstance(event, events.Stated)
        self._check_turn(event, (None,) if is_for_host else self.waiting)
        self._check_no_roll_pending()

    def _check_spelling(self, event: Event, data: bytes) -> None:
        super()._check_spelling(event, data)
        if type(event) is events.Rolled and event.dice and not are_faces_of(event.dice, event.sides):
            raise RuleError(Code.MALFORMED_EVENT, "the faces are not those of the roll's dice")
        if type(event) is events.Moved and not is_spelled_in(event.move, data):
            raise RuleError(Code.MALFORMED_EVENT, "a move must come last in its event, as canonical JSON within 4 KiB")

    def _check_no_roll_pending(self) -> None:
        if self.ask:
            raise RuleError(Code.OUT_OF_TURN, "a roll has been asked for, and nothing comes before it")

    def _check_at_rest(self, event: Event) -> int:
        if (deadline := self.deadline) is None:
            raise self._unexpected(event)
        return deadline

    def _stale(self, step: int) -> RuleError:
        return RuleError(Code.STALE, f"that answers step {step}, but the table is at step {self.step}")

    def _unexpected(self, event: Event) -> RuleError:
        phase = self.phase.name.lower()
        return RuleError(Code.OUT_OF_TURN, f"'{type_name(event)}' cannot come while the table is {phase}")


_AT_REST = (PLAYING, PREPARING, SEATING)
_TRANSITIONS: dict[type[Event], tuple[tuple[Phase, ...], Callable[[Table, Any], None]]] = {
    events.Opened: ((), Table._begin_step),
    events.Seated: ((SEATING,), Table._seated),
    events.Started: ((STARTING,), Table._started),
    events.Tipped: ((PREPARING,), Table._gave_secret),
    events.Sealed: ((PREPARING,), Table._prepared),
    events.Pledged: ((PREPARING,), Table._gave_secret),
    events.Contributed: ((PREPARING,), Table._gave_secret),
    events.Mixed: ((PREPARING,), Table._prepared),
    events.Asked: ((PLAYING,), Table._asked),
    events.Linked: ((PLAYING,), Table._gave_secret),
    events.Rolled: ((PLAYING,), Table._rolled),
    events.Acted: ((PLAYING,), Table._decided),
    events.Passed: ((PLAYING,), Table._decided),
    events.Moved: ((PLAYING,), Table._moved),
    events.Showed: ((PLAYING,), Table._showed),
    events.Stated: ((PLAYING,), Table._stated),
    events.Ruled: ((PLAYING, RULING), Table._ruled),
    events.Stopped: ((PLAYING,), Table._stopped),
    events.Left: (_AT_REST, Table._left),
    events.Halted: (_AT_REST, Table._halted),
    events.Paused: (_AT_REST, Table._paused),
    events.Ended: ((ENDING,), Table._ended),
    events.Closed: ((CLOSING,), Table._closed),
    events.Signed: ((SIGNING,), Table._signed),
}
