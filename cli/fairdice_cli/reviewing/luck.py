"""An audit's test of luck: each player's, over all the matches that the engine can judge."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from math import sqrt
from typing import NamedTuple

from fairdice_client.engine.base import EngineError
from fairdice_client.engine.loading import shared_engine
from fairdice_client.review.fortune import Fortune, fortune_in
from fairdice_client.workers import in_processes
from fairdice_protocol.backgammon.mat.errors import UnreadableMat
from fairdice_protocol.backgammon.mat.replay import Step, follow_mat

from ..arguments import Failure
from ..engine_options import progress
from .source import match_text

_ROLLS_THAT_NAME_A_GAME = 12  # Two games share so many once in 10^15 pairs.


class PlayerLuck(NamedTuple):
    player: str
    for_money: bool
    fortune: Fortune
    p_value: float  # Corrected for the number of players.
    unusual: bool

    @property
    def sentence(self) -> str:
        # On the scale of the result, a match that is won in place of lost counts 2.
        share, unit = (1, "points") if self.for_money else (0.5, "matches")
        luck, spread = self.fortune.luck * share, sqrt(self.fortune.variance) * share
        verdict = f"unusually {'good' if luck > 0 else 'bad'} luck" if self.unusual else "nothing unusual"
        return (
            f"{self.player}: {verdict}. {self.fortune.rolls:,} rolls, by both sides, were worth {luck:+.2f} {unit},"
            f" where fair dice give 0 ± {spread:.2f} (p {self.p_value:.2g})."
        )

    def as_json(self) -> dict[str, object]:
        share = 1 if self.for_money else 0.5
        return {
            "player": self.player,
            "unit": "points" if self.for_money else "matches",
            "rolls": self.fortune.rolls,
            "luck": self.fortune.luck * share,
            "deviation": sqrt(self.fortune.variance) * share,
            "p": self.p_value,
            "unusual": self.unusual,
        }


class _Game(NamedTuple):
    players: tuple[str, str]
    steps: list[Step]


class LuckAudit:
    def __init__(self, paths: list[str], false_alarm_rate: float) -> None:
        """Raises `EngineError` if there is no engine."""
        self._engine = shared_engine()
        self._false_alarm_rate = false_alarm_rate
        self.left_out = Counter[str]()  # Files, by the reason.
        pools: dict[tuple[str, bool], list[Fortune]] = defaultdict(list)
        games = self._games(paths)
        with progress("games") as show, closing(in_processes(fortune_in, (game.steps for game in games))) as fortunes:
            for done, (fortune, game) in enumerate(zip(fortunes, games, strict=True), 1):
                for_money = not game.steps[0].before.rules.match_length
                pools[game.players[0], for_money].append(fortune)
                pools[game.players[1], for_money].append(fortune.opponents())
                show(done, len(games))
        self.players: list[PlayerLuck] = []
        for (player, for_money), parts in pools.items():
            total = Fortune.total(parts)
            p_value = min(total.p_value * len(pools), 1)
            self.players.append(PlayerLuck(player, for_money, total, p_value, p_value < false_alarm_rate))
        self.players.sort(key=lambda one: (not one.unusual, -one.fortune.rolls))

    def lines(self, top: int) -> Iterator[str]:
        shown = self.players[: top + sum(player.unusual for player in self.players)]
        yield from (player.sentence for player in shown)
        if hidden := len(self.players) - len(shown):
            yield f"Not shown: {hidden:,} more, none of them flagged."
        for reason, count in self.left_out.items():
            yield f"Left out {count:,} file{'s' * (count > 1)}: {reason}."
        yield (
            f"Luck is what each roll was worth to {self._engine.name}, at that cube and score, less the average roll."
            f" This is a test of its own: fair dice fail it in at most {self._false_alarm_rate:.0%} of audits."
        )

    def as_json(self) -> dict[str, object]:
        players = [player.as_json() for player in self.players]
        return {"engine": self._engine.name, "players": players, "leftOut": self.left_out}

    def _games(self, paths: list[str]) -> list[_Game]:
        """Each once. Of two copies that stop at different rolls, it keeps the longer."""
        games: dict[tuple[object, ...], _Game] = {}
        for path in paths:
            try:
                replay, steps, _ = follow_mat(match_text(path))
                self._engine.check_rules(replay.rules)
            except Failure, UnreadableMat:
                self.left_out["no plays of backgammon to follow"] += 1
                continue
            except EngineError as error:
                self.left_out[str(error)] += 1
                continue
            for _, in_game in groupby(steps, key=lambda step: step.before.games_played):
                game = _Game(replay.players, list(in_game))
                rolls = [sorted(step.entry.dice) for step in game.steps if step.entry.dice]
                key: tuple[object, ...] = tuple(map(tuple, rolls[:_ROLLS_THAT_NAME_A_GAME]))
                if len(rolls) < _ROLLS_THAT_NAME_A_GAME:
                    key += (game.players, game.steps[0].before.score)
                if rolls and (key not in games or len(game.steps) > len(games[key].steps)):
                    games[key] = game
        return list(games.values())
