"""A match or a money session: whose turn it is, the cube, resignations and the score.

    opening -> (reroll ->) play -> roll -> play -> ... -> over
                                   roll -> double -> roll, or over after a drop
                           roll or play -> resignation -> the same phase again, or over

Every method checks before it changes anything, so a refused action leaves the match as it was.
"""

from typing import Literal, NamedTuple

from ..dice.rolls import Dice, Kind
from .board import BAR, HOME, OFF, Board
from .plays import Play, apply_play
from .rules import BackgammonRules, IllegalAction

__all__ = ["GameResult", "Match"]

Phase = Literal["opening", "reroll", "roll", "play", "double", "resignation", "over"]
How = Literal["single", "gammon", "backgammon", "drop", "resignation", "forfeit"]

LEVELS: dict[int, How] = {1: "single", 2: "gammon", 3: "backgammon"}

_WAITING: dict[Phase, str] = {
    "opening": "the opening roll comes first",
    "reroll": "the first roll comes first",
    "roll": "the dice have not been rolled",
    "play": "the dice are rolled and must be played",
    "double": "the double must be answered first",
    "resignation": "the resignation must be answered first",
    "over": "no game is in progress",
}


class GameResult(NamedTuple):
    winner: int
    points: int
    how: How


class Match:
    """Seats are 0 and 1. The phase is "over" until `start_game`, and again between games."""

    def __init__(self, rules: BackgammonRules) -> None:
        self.rules = rules
        self.score = (0, 0)
        self.games_played = 0
        self.crawford_game = False
        self.phase: Phase = "over"
        self.result: GameResult | None = None  # Of the game just ended, unless it ended with no score.
        self._crawford_due = False
        self._set_up()

    def _set_up(self) -> None:
        self.cube = 1
        self.cube_owner: int | None = None
        self.dice: Dice | None = None
        self.turn: int | None = None
        self.resignation = 0  # The highest level offered in this turn.
        self._board = Board.start(self.rules.variant)  # As seat 0 sees it.
        self._first_play_made = False

    @property
    def over(self) -> bool:
        if self.rules.match_length:
            return max(self.score) >= self.rules.match_length
        return self.games_played >= self.rules.games

    @property
    def actor(self) -> int | None:
        """The seat that must act now."""
        if self.turn is not None and self.phase in ("double", "resignation"):
            return 1 - self.turn
        return self.turn

    def board(self, seat: int) -> Board:
        return self._board.flip() if seat else self._board

    def start_game(self) -> None:
        if self.phase != "over":
            raise IllegalAction("a game is in progress")
        if self.over:
            raise IllegalAction("the match is over")
        self._set_up()
        self.crawford_game = self._crawford_due
        if self.rules.winner_starts and self.result:
            self.phase, self.turn = "roll", self.result.winner
        else:
            self.phase = "opening"
        self.result = None

    def set_position(self, seat: int, board: Board) -> None:
        """Puts `seat` on roll with `board` as it sees it, for study or to go on after a transcribed mistake."""
        if self.phase == "over":
            raise IllegalAction(_WAITING["over"])
        self._board = board.flip() if seat else board
        self._begin_turn(seat)

    def next_kind(self) -> Kind:
        return "opening" if self.phase == "opening" else "reroll" if self.phase == "reroll" else "turn"

    def roll(self, dice: Dice) -> None:
        """In an opening roll, the first die is seat 0's."""
        if self.phase not in ("opening", "reroll", "roll"):
            raise IllegalAction(_WAITING[self.phase])
        first, second = dice
        if not (1 <= first <= 6 and 1 <= second <= 6):
            raise IllegalAction("a die shows 1 to 6")
        if self.phase == "opening":
            if first == second:
                return
            self.turn = 0 if first > second else 1
            if self.rules.opening_reroll:
                self.phase = "reroll"
                return
        self.phase, self.dice = "play", (first, second)

    def play(self, seat: int, play: Play) -> None:
        """Every roll needs a play, which is empty if nothing can move."""
        self._require(seat, "play")
        assert self.dice
        after = apply_play(self.board(seat), self.dice, play, self.rules)
        self.set_position(1 - seat, after.flip())
        if after.rearmost == OFF:
            level = min(level_lost(after.flip()), self.highest_level())
            self._finish(GameResult(seat, self.cube * level, LEVELS[level]))

    def may_double(self, seat: int) -> bool:
        return self.phase == "roll" and seat == self.turn and not self._against_doubling(seat)

    def double(self, seat: int) -> None:
        self._require(seat, "roll")
        if reason := self._against_doubling(seat):
            raise IllegalAction(reason)
        self.phase = "double"

    def take(self, seat: int) -> None:
        self._require_offer(seat, "double")
        self.phase, self.cube, self.cube_owner = "roll", self.cube * 2, seat

    def drop(self, seat: int) -> None:
        self._require_offer(seat, "double")
        self._finish(GameResult(1 - seat, self.cube, "drop"))

    def may_beaver(self, seat: int) -> bool:
        offered = self.phase == "double" and seat == self.actor
        return offered and self.rules.beaver and not self._against_turning(4)

    def beaver(self, seat: int) -> None:
        """Takes, redoubles at once and keeps the cube. The doubler has no say."""
        self._require_offer(seat, "double")
        if not self.rules.beaver:
            raise IllegalAction("these rules allow no beavers")
        self._turn_cube(4)
        self.phase, self.cube_owner = "roll", seat

    def raccoon(self) -> None:
        """Redoubles after a beaver. Our tables offer none, but other sites' match files hold them."""
        self._turn_cube(2)

    def highest_level(self) -> int:
        """What a win can count for as the cube stands: 1 a single game, 2 a gammon, 3 a backgammon."""
        if self.rules.jacoby and self.cube_owner is None:
            return 1
        return 3 if self.rules.triple else 2

    def resign(self, seat: int, level: int) -> None:
        self._require(seat, "roll", "play")
        if level not in LEVELS:
            raise IllegalAction("a resignation is of a single game (1), a gammon (2) or a backgammon (3)")
        if level > self.highest_level():
            when = "until the cube is turned" if self.highest_level() == 1 else "under these rules"
            raise IllegalAction(f"a {LEVELS[level]} counts no extra {when}")
        if level <= self.resignation:
            raise IllegalAction("a second resignation in one turn must offer more than the first")
        self.phase, self.resignation = "resignation", level

    def accept(self, seat: int) -> None:
        self._require_offer(seat, "resignation")
        self._finish(GameResult(seat, self.cube * self.resignation, "resignation"))

    def decline(self, seat: int) -> None:
        self._require_offer(seat, "resignation")
        self.phase = "play" if self.dice else "roll"

    def most_at_stake(self) -> int:
        """The cube, as if a pending double were taken, times the largest multiplier that the rules have."""
        return self.cube * (2 if self.phase == "double" else 1) * (3 if self.rules.triple else 2)

    def end_game(self, winner: int | None, points: int) -> None:
        """Ends the game from outside, as a timeout does. With no winner, nothing is scored."""
        if self.phase == "over":
            raise IllegalAction(_WAITING["over"])
        if winner is not None and (winner not in (0, 1) or points < 1):
            raise IllegalAction("a win gives seat 0 or seat 1 at least one point")
        self._finish(None if winner is None else GameResult(winner, points, "forfeit"))

    def _begin_turn(self, seat: int) -> None:
        self.phase, self.turn, self.dice, self.resignation = "roll", seat, None, 0
        self._first_play_made = True

    def _finish(self, result: GameResult | None) -> None:
        self.phase, self.turn, self.dice, self.result = "over", None, None, result
        self.games_played += 1
        if result:  # A Crawford game that ends with no score is played again.
            left, right = before = self.score
            self.score = (left, right + result.points) if result.winner else (left + result.points, right)
            match_point = self.rules.match_length - 1
            self._crawford_due = self.rules.crawford and max(before) < match_point == max(self.score)

    def _require(self, seat: int, *phases: Phase) -> None:
        if self.actor is not None and seat != self.actor:
            raise IllegalAction("it is not your turn")
        if self.phase not in phases:
            raise IllegalAction(_WAITING[self.phase])

    def _require_offer(self, seat: int, offer: Phase) -> None:
        if self.phase != offer or seat != self.actor:
            raise IllegalAction(f"no {offer} has been offered to you")

    def _against_doubling(self, seat: int) -> str | None:
        if not self.rules.cube:
            return "these rules have no cube"
        if not self._first_play_made:
            return "nobody may double before the game's first play"
        if self.crawford_game:
            return "nobody may double in the Crawford game"
        if self.cube_owner not in (None, seat):
            return "your opponent owns the cube"
        if 0 < self.rules.match_length <= self.score[seat] + self.cube:
            return "the cube is dead: winning this game already wins you the match"
        return self._against_turning(2)

    def _against_turning(self, factor: int) -> str | None:
        limit = self.rules.cube_limit
        return f"the cube may not go above {limit}" if self.cube * factor > limit else None

    def _turn_cube(self, factor: int) -> None:
        if reason := self._against_turning(factor):
            raise IllegalAction(reason)
        self.cube *= factor


def level_lost(loser: Board) -> int:
    """What the board alone says, before the Jacoby rule or `triple` has its say."""
    if loser.borne_off:
        return 1
    return 3 if loser.rearmost >= BAR - HOME else 2
