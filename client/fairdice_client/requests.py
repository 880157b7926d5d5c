"""Turns the arguments of a seat's or a host's call into a command, or refuses them before anything is sent."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fairdice_protocol.backgammon.rules import BackgammonRules
from fairdice_protocol.dice.rolls import Kind
from fairdice_protocol.dice.sides import TWO_D6, Sides, sides_of
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.wire import checked
from fairdice_protocol.table.commands import Roll
from fairdice_protocol.table.events import Result
from fairdice_protocol.table.settings import DiceRules
from fairdice_protocol.table.state import Table

from .errors import Refused


@contextmanager
def as_refusal() -> Iterator[None]:
    try:
        yield
    except RuleError as error:
        raise Refused(error.code, error.message) from None


def sides_in(dice: str | Sequence[int] | None) -> Sides | None:
    try:
        return None if dice is None else sides_of(dice)
    except ValueError as error:
        raise Refused(Code.BAD_EXPRESSION, str(error)) from None


def result_of(winner: int | None, score: tuple[int, int]) -> Result:
    try:
        return checked(Result(winner, score))
    except ValueError as error:
        raise Refused(Code.MALFORMED, f"that is no result: {error}") from None


def roll_command(table: Table, seat: int | None, kind: Kind, sides: Sides | None, private: bool = False) -> Roll:
    """It names its dice wherever they could differ, which leaves the house no blank to fill in."""
    rules, sides = table.settings.rules, sides or table.referee.roll_due or TWO_D6
    with as_refusal():
        table.check_ask(seat, kind, sides, private)
    only_2d6 = isinstance(rules, BackgammonRules) or (isinstance(rules, DiceRules) and not rules.dice)
    return checked(Roll(len(table.games), table.step, kind, None, None if only_2d6 else sides, private))
