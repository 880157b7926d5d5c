"""Stands between a table and a plug-in's referee, which may be missing here, or may raise.

After each seal, roll and decision the house logs what its referee says, as `ruled`, and the table goes by that.
Whoever has the referee checks each ruling. Whoever lacks it can still check the dice, the clocks and the signatures.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy

from msgspec.structs import replace

from ...dice.rolls import Kind
from ...dice.sides import TWO_D6, Faces, Sides, sides_of
from ...log.errors import Code, RuleError
from ...log.wire import checked
from ..events import Decision, Result, Ruled
from ..settings import PluginRules
from . import installed
from .base import NO_SCORE, Outcome, Referee

_FAILED = Ruled(0, 0, failed=True)
_ACTORS: tuple[tuple[int, ...], ...] = ((), (0,), (1,), (0, 1))


class Supervised(Referee):
    rules: PluginRules

    def __init__(self, rules: PluginRules, *, audit: bool) -> None:
        """The house, which does not audit, imports nothing that its operator has not named."""
        super().__init__(rules)
        self.plugin: Referee | None = None  # None if it is missing here, and once it has raised.
        self.error: Exception | None = None  # What it raised, or why it is missing.
        self.is_checked = True  # Whether the plug-in has confirmed every ruling so far.
        self.owes_ruling = False
        self._audit = audit
        self._ruling = _FAILED  # The one that the plug-in would give now.
        self._logged = _FAILED
        self._is_new_turn = False
        self.is_installed = False
        with self._guard():
            referee = installed.find(rules, may_import=audit)
            self.is_installed = True
            self.plugin = referee(deepcopy(rules))  # Later seals bind the options, whatever it does to its own.
        self.knows_when_to_roll = self.plugin is not None and self.plugin.knows_when_to_roll

    def start_game(self) -> None:
        with self._guard():
            if self.plugin:
                self.plugin.outcome = None
                self.plugin.start_game()
        self._await_ruling(is_new_turn=True)

    def next_kind(self) -> Kind:
        with self._guard():
            if self.plugin:
                return self.plugin.next_kind()
        return "turn"

    def check_roll(self, kind: Kind, sides: Sides, private: bool) -> None:
        if not self.roll_due:
            super().check_roll(kind, sides, private)
        with self._guard(may_refuse=True):
            if self.plugin:
                self.plugin.check_roll(kind, sides, private)

    def rolled(self, dice: Faces) -> None:
        with self._guard():
            if self.plugin:
                self.plugin.rolled(dice)
        self._await_ruling(is_new_turn=True)

    def decided(self, decision: Decision) -> None:
        with self._guard(may_refuse=True):
            if self.plugin:
                self.plugin.decided(decision)
        self._await_ruling(is_new_turn=False)

    def check_stop(self) -> None:
        with self._guard(may_refuse=True):
            if self.plugin:
                self.plugin.check_stop()

    def stake(self, winner: int) -> int:
        return self._logged.stakes[winner] if self._logged.stakes else 0

    def cut_short(self, outcome: Outcome) -> None:
        with self._guard():
            if self.plugin:
                self.plugin.cut_short(outcome)

    def ruling(self, n: int, at: int) -> Ruled:
        """For the house. It is "failed" if the referee has raised, or is missing."""
        return replace(self._ruling, n=n, at=at)

    def ruled(self, event: Ruled) -> None:
        if not _is_coherent(event):
            raise RuleError(Code.MALFORMED_EVENT, "a ruling must end the game, or else say who acts or what is rolled")
        if not self.is_installed or event != self.ruling(event.n, event.at):
            # A referee may fail on one machine and not on another, so a failure accuses nobody.
            if self.plugin and self._audit and not event.failed:
                ours = f"this machine's copy of '{self.rules.name}', version {self.rules.version},"
                raise RuleError(Code.WRONG_RULING, f"{ours} does not give that ruling")
            self.is_checked = False
            self._drop_plugin()
        self.turn_number += self._is_new_turn or event.actors != self._logged.actors
        self._logged, self.owes_ruling = event, False
        self.actors, self.roll_due = event.actors, TWO_D6 if event.sides == TWO_D6 else event.sides
        if event.failed:
            self.outcome = NO_SCORE._replace(last=True, reason="failed")
        elif event.result:
            self.outcome = Outcome(event.result.winner, event.result.score, event.last)

    def _await_ruling(self, *, is_new_turn: bool) -> None:
        self.actors, self.roll_due, self.outcome = (), None, None
        self.owes_ruling, self._is_new_turn = True, is_new_turn
        with self._guard():
            if self.plugin:
                self._ruling = ruling_of(self.plugin)

    def _drop_plugin(self) -> None:
        self.plugin, self._ruling = None, _FAILED

    @contextmanager
    def _guard(self, *, may_refuse: bool = False) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            if may_refuse and isinstance(error, RuleError):
                raise
            self.error = error if isinstance(error, Exception) else RuntimeError("it called exit()")
            self._drop_plugin()


def ruling_of(referee: Referee) -> Ruled:
    """What a referee's attributes say. `ValueError` if the table could not go on from them."""
    if (outcome := referee.outcome) is not None:
        with _advising("`outcome` must be None, or Outcome(0, 1 or None, (points, points))", outcome):
            return checked(Ruled(0, 0, result=Result(outcome.winner, outcome.score), last=outcome.last))
    stakes = referee.stake(0), referee.stake(1)
    with _advising("`roll_due` must be None, or each die's sides, such as (6,) or (6, 6, 20)", referee.roll_due):
        sides = sides_of(referee.roll_due) if referee.roll_due else None
    with _advising("`actors` must be (), (0,), (1,) or (0, 1)", referee.actors):
        actors = _ACTORS[_ACTORS.index(tuple(referee.actors))]
    if not (actors or sides):
        raise ValueError("with no `outcome`, there must be `actors` or a `roll_due`")
    with _advising("`stake` must give a whole number of points", stakes):
        return checked(Ruled(0, 0, actors, sides, stakes if any(stakes) else None))


@contextmanager
def _advising(rule: str, value: object) -> Iterator[None]:
    try:
        yield
    except (AttributeError, TypeError, ValueError) as error:
        raise ValueError(f"{rule}, not {value!r}") from error


def _is_coherent(ruling: Ruled) -> bool:
    goes_on = bool(ruling.actors or ruling.sides)
    return ruling.actors in _ACTORS and goes_on + bool(ruling.result) + ruling.failed == 1
