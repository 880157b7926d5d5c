"""Plays a referee at random, to find what would spoil a table: impurity, dead ends and replays that differ."""

import copy
import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum
from typing import Any

from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.table.events import Moved, Ruled
from fairdice_protocol.table.moves import as_logged
from fairdice_protocol.table.referees.base import Outcome, Referee
from fairdice_protocol.table.referees.supervised import ruling_of
from fairdice_protocol.table.settings import DEFAULT_CHAIN_LENGTH, PluginRules

_JUNK: tuple[Any, ...] = (None, True, -1, 10**15, "", "junk", [], [[]], [None, "junk"], {}, {"junk": {}})
_MOST_STEPS = 20_000  # In one game.
_GAMES_AT_A_TABLE = 2

type _Step = tuple[str, Any]  # ("start", None), ("roll", faces) or ("move", (seat, move))


class Nonconforming(AssertionError):
    """`fault` is "impure", "dead end", "replay differs", "raises" or "bad state". `steps` lead to it."""

    def __init__(self, fault: str, detail: str, steps: list[_Step]) -> None:
        trail = f"\nAfter {len(steps)} steps, of which the last were: {steps[-8:]}" if steps else ""
        super().__init__(f"{fault}: {detail}{trail}")
        self.fault = fault
        self.steps = steps


def check_referee(referee: type[Referee], options: object = None, *, tables: int = 10, seed: int = 0) -> None:
    """Raises `Nonconforming` at the first fault. It makes the roll that is due and the moves in `legal_moves`."""
    if not (isinstance(referee, type) and issubclass(referee, Referee)):
        raise Nonconforming("bad state", f"give a subclass of Referee, not {referee!r}", [])
    if type(referee.version) is not int or referee.version < 1:
        raise Nonconforming("bad state", f"`version` must be a whole number from 1, not {referee.version!r}", [])
    rules = PluginRules(name="tested", version=referee.version, games=_GAMES_AT_A_TABLE, options=options)
    chance = random.Random(seed)
    runs = [_Run(referee, rules) for _ in range(tables)]
    for run in runs:
        run.play(chance)
    for run in runs:  # Only now, so that whatever one table leaves behind for another has been left.
        run.replay()


class _Run:
    def __init__(self, kind: type[Referee], rules: PluginRules) -> None:
        self._kind = kind
        self._rules = rules
        self._steps: list[_Step] = []
        self._rulings: list[Ruled] = []
        self._shared = self._shared_state()
        with self._blaming("making the referee"):
            self._referee = kind(copy.deepcopy(rules))

    def play(self, chance: random.Random) -> None:
        for _ in range(self._rules.games):
            first, rolls = len(self._steps), 0
            ruling = self._take(("start", None))
            with self._blaming("cut_short"):
                copy.deepcopy(self._referee).cut_short(Outcome.won(0, self._referee.stake(0)))
            while not ruling.result:
                step = self._choose(ruling, chance)
                rolls += step[0] == "roll"
                if rolls > DEFAULT_CHAIN_LENGTH or len(self._steps) - first > _MOST_STEPS:
                    limits = f"{DEFAULT_CHAIN_LENGTH:,} rolls or {_MOST_STEPS:,} steps"
                    raise self._fault("dead end", f"random play of `legal_moves` did not end a game within {limits}")
                ruling = self._take(step)
            if ruling.last:
                break
        if self._shared_state() != self._shared:
            raise self._fault("impure", "play changed an attribute of the class, which every table shares")

    def replay(self) -> None:
        """As a verifier does, which never asks for the legal moves."""
        steps, rulings, final = self._steps, self._rulings, _frozen(self._referee)
        self._referee, self._steps, self._rulings = self._kind(copy.deepcopy(self._rules)), [], []
        for step, ruling in zip(steps, rulings, strict=True):
            if (again := self._take(step, refusal="replay differs")) != ruling:
                raise self._fault("replay differs", f"the same steps gave {ruling} and then {again}")
        if _frozen(self._referee) != final:
            raise self._fault("replay differs", "the same steps left the referee with other attributes")

    def _choose(self, ruling: Ruled, chance: random.Random) -> _Step:
        before, moves = _frozen(self._referee), list[tuple[int, Any]]()
        for seat in ruling.actors:
            with self._blaming("legal_moves"):
                listed = self._referee.legal_moves(seat)
            if isinstance(listed, str) or not isinstance(listed, Iterable):
                raise self._fault("bad state", f"`legal_moves` must list or yield the moves, not give {listed!r}")
            with self._blaming("legal_moves"):
                legal = [as_logged(move) for move in listed]
            if not legal and not ruling.sides:
                raise self._fault("dead end", f"seat {seat} is awaited, but has no legal move and no roll is due")
            moves += [(seat, move) for move in legal]
            self._try_junk(seat, legal, chance)
        if ruling.actors and ruling.sides:
            with self._blaming("asking for the roll that is due"):
                self._referee.check_roll(self._referee.next_kind(), ruling.sides, False)
        if _frozen(self._referee) != before:
            raise self._fault("impure", "listing the legal moves, or checking a roll or a move, changed the referee")
        if ruling.sides and (not moves or chance.random() < 0.5):
            return "roll", tuple(chance.randint(1, die) for die in ruling.sides)
        return "move", chance.choice(moves)

    def _try_junk(self, seat: int, legal: list[Any], chance: random.Random) -> None:
        """A seat that could make the referee raise could end a losing game with no score."""
        junk = chance.choice(_JUNK)
        if legal and isinstance(like := chance.choice(legal), dict):
            junk = chance.choice([junk, dict.fromkeys(like, junk)])
        trial = copy.deepcopy(self._referee)
        with self._blaming(f"the move {junk!r}"):
            try:
                trial.decided(Moved(0, 0, seat, 0, copy.deepcopy(junk)))
            except RuleError:
                is_unchanged = _frozen(trial) == _frozen(self._referee)
            else:
                return
        if not is_unchanged:
            raise self._fault("impure", f"refusing the move {junk!r} changed the referee")

    def _take(self, step: _Step, refusal: str = "bad state") -> Ruled:
        self._steps.append(step)
        referee, (what, value) = self._referee, step
        with self._blaming(f"the last {what}", refusal):
            if what == "start":
                referee.outcome = None
                referee.start_game()
            elif what == "roll":
                referee.rolled(value)
            else:
                referee.decided(Moved(0, 0, value[0], 0, copy.deepcopy(value[1])))
        try:
            self._rulings.append(ruling_of(referee))
        except Exception as error:
            is_stuck = referee.outcome is None and referee.actors == () and not referee.roll_due
            raise self._fault("dead end" if is_stuck else "bad state", str(error)) from error
        return self._rulings[-1]

    def _shared_state(self) -> object:
        containers = [(kind, name, value) for kind in self._kind.__mro__ for name, value in vars(kind).items()]
        return [(kind, name, _frozen(value)) for kind, name, value in containers if _is_data(name, value)]

    @contextmanager
    def _blaming(self, what: str, refusal: str = "bad state") -> Iterator[None]:
        try:
            yield
        except RuleError as error:
            raise self._fault(refusal, f"{what} was refused: {error}") from error
        except Exception as error:
            raise self._fault("raises", f"{what} raised {error!r}") from error

    def _fault(self, fault: str, detail: str) -> Nonconforming:
        return Nonconforming(fault, detail, self._steps)


def _is_data(name: str, value: object) -> bool:
    return not name.startswith("__") and isinstance(value, (int, float, str, list, dict, set))


def _frozen(value: Any) -> Any:
    """A copy that compares by value, whether or not the object's class does."""
    if isinstance(value, dict):
        return {key: _frozen(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_frozen(item) for item in value]
    has_no_equality = not any("__eq__" in vars(kind) for kind in type(value).__mro__[:-1])
    if value is not None and has_no_equality and not (callable(value) or isinstance(value, Enum)):
        return _frozen(value.__getstate__())
    return copy.copy(value)
