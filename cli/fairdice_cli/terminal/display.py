"""Shows a player what has happened at the table since they last looked."""

import asyncio
import time

from rich.console import Console

from fairdice_client import Seat
from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.match import LEVELS, Match
from fairdice_protocol.backgammon.notation import format_play
from fairdice_protocol.log.wire import type_name
from fairdice_protocol.table import actions, events
from fairdice_protocol.table.referees.backgammon import Backgammon
from fairdice_protocol.table.state import Table

from .board import draw
from .narration import game_ended, game_sealed, name_at, running_clock, waiting_for
from .status_line import StatusLine

QUICK_REPLY_SECONDS = 0.7
_TICK_SECONDS = 0.1


class Display:
    """Keeps a table of its own, which lags behind the seat's, since a play reads well only from the board before it."""

    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
        self._status = StatusLine(self._console)
        log = seat.table.log.events
        started = max(
            (n for n, data in enumerate(log) if isinstance(events.decode_event(data), events.Started)), default=1
        )
        self._told = Table.replay(log[:started], audit=False)
        self._company = self._present()

    def say(self, text: str, style: str = "") -> None:
        self._console.print(text, style=style)

    def is_behind(self) -> bool:
        return len(self._told.log.events) < len(self._seat.table.log.events) or self._company != self._present()

    def catch_up(self) -> None:
        if self._company != (present := self._present()) and not self._seat.closed:
            opponent = self._name(1 - self._seat.number)
            if present[0] != self._company[0]:
                self.say("Connected again." if present[0] else "\nThe connection is lost. Trying again…", "yellow")
            elif self._told.games:
                self.say(f"{opponent} is here." if present[1] else f"\n{opponent} is away.", "yellow")
        self._company = present
        for data in self._seat.table.log.events[len(self._told.log.events) :]:
            match = match_at(self._told)
            boards = match.board(0), match.board(1)
            self._tell(self._told.read(data), boards)

    async def tick(self) -> None:
        """Keeps both clocks running in the status line, and says whom a long wait is for."""
        seat, awaited, since, announced = self._seat, None, 0.0, False
        with self._status.removed_afterwards():
            while True:
                if awaited != (latest := waiting_for(seat)):
                    awaited, since, announced = latest, time.monotonic(), False
                is_long = time.monotonic() - since > QUICK_REPLY_SECONDS
                if awaited and is_long and not announced and seat.connected:  # A lost connection has its own line.
                    self.catch_up()
                    self.say(f"Waiting for {awaited}…", "dim")
                    announced = True
                sides = (seat.number, 1 - seat.number) if seat.table.games else ()
                parts = [f"{self._name(side)[:12]} {self._clock(side)}" for side in sides]
                parts.append("Your turn" if awaited is None else f"Waiting for {awaited}" * is_long)
                self._status.show(" " + "   ".join(parts))
                await asyncio.sleep(_TICK_SECONDS)

    def show_board(self, board: Board | None = None) -> None:
        table, me = self._seat.table, self._seat.number
        match = match_at(table)
        board = board or match.board(me)
        length = match.rules.match_length
        stakes = f"Match to {length}" + ", Crawford game" * match.crawford_game if length else "Money session"
        owner = "centred" if match.cube_owner is None else "yours" if match.cube_owner == me else "theirs"
        middle = [
            f"Game {table.game.number}, seal {table.game.seal_code}",
            stakes,
            f"Cube {match.cube}, {owner}" * (match.rules.cube and length != 1),
        ]
        top, bottom = self._player_lines(1 - me, "O", board.flip()), self._player_lines(me, "X", board)
        self._console.print()
        self._console.print(draw(board, [*top, "", "", *middle, "", "", *bottom]))

    def _present(self) -> tuple[bool, bool]:
        return self._seat.connected, self._seat.presence[1 - self._seat.number]

    def _player_lines(self, seat: int, symbol: str, board: Board) -> list[str]:
        table = self._seat.table
        name = self._name(seat)[:24] + " (away)" * (not self._seat.presence[seat])
        clock = "" if self._status.available else f", time {self._clock(seat)}"
        return [
            f"{symbol}  {name}",
            f"Score {table.score[seat]}{clock}",
            f"{board.pips} pips, {board.borne_off} off",
        ]

    def _clock(self, seat: int) -> str:
        return running_clock(self._seat.time_left(seat), awaited=seat in self._seat.table.waiting)

    def _tell(self, event: events.Event, boards: tuple[Board, Board]) -> None:
        table = self._told
        match event:
            case events.Sealed():
                self.say(f"\n{game_sealed(table.game)}", "bold")
            case events.Rolled(seat=None):
                self.say(f"Opening roll: {self._name(0)} {event.dice[0]}, {self._name(1)} {event.dice[1]}.")
            case events.Rolled(seat=int(seat)):
                self.say("{} rolls {}-{}.".format(self._name(seat), *event.dice))
            case events.Acted(action=actions.Play(moves=moves)):
                played = f"plays {format_play(boards[event.seat], moves)}" if moves else "cannot move"
                self.say(f"{self._name(event.seat)} {played}.")
            case events.Acted(action=actions.Resign(level=level)):
                self.say(f"{self._name(event.seat)} offers to resign: {LEVELS[level]}.")
            case events.Acted():
                self.say(f"{self._name(event.seat)} {type_name(event.action)}s.")
            case events.Ended():
                self.say(game_ended(table, table.game), "bold")

    def _name(self, seat: int) -> str:
        return name_at(self._seat.table, seat)


def match_at(table: Table) -> Match:
    assert isinstance(table.referee, Backgammon)
    return table.referee.match
