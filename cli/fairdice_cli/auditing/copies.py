"""Counts each game once, however many files hold it."""

from collections import defaultdict
from collections.abc import Iterator

from .games import GameDice

_TELLING_TURNS = 10  # Two games share this many first rolls about once in ten million million pairs.


def without_copies(games: list[GameDice]) -> list[GameDice]:
    """Keeps the best copy of each: a proved one before a match file's, and then the longest."""
    proved: dict[bytes, GameDice] = {}
    names: dict[str, str] = {}
    for game in games:
        if game.seal is not None:
            proved[game.seal] = max(proved.get(game.seal, game), game, key=_merit)
            names.update(zip(game.player_ids, game.players, strict=False))
    # A proof has only ids. Where a record names them, the player is listed under that name alone.
    kept = [game._replace(players=_named(game.players, names)) for game in proved.values()]
    if unproved := [game for game in games if not game.proved]:
        seen: dict[tuple[bool, bytes], set[bytes]] = defaultdict(set)
        for game in [game for game in games if game.proved] + sorted(unproved, key=lambda game: -len(game.turns)):
            if not game.proved and not _is_copy(game, seen):
                kept.append(game)
            for mark in _marks(game):
                seen[mark].add(game.turns)
    return kept


def _merit(game: GameDice) -> tuple[bool, bool, int]:
    return bool(game.samples), bool(game.player_ids), len(game.turns)


def _named(players: tuple[str, str], names: dict[str, str]) -> tuple[str, str]:
    left, right = players
    return names.get(left, left), names.get(right, right)


def _marks(game: GameDice) -> Iterator[tuple[bool, bytes]]:
    """The most telling first. A long game is known by its first rolls, and a short one by its place in a match."""
    if len(game.turns) >= _TELLING_TURNS:
        yield True, game.turns[:_TELLING_TURNS]
    yield False, game.place


def _is_copy(game: GameDice, seen: dict[tuple[bool, bytes], set[bytes]]) -> bool:
    is_long, _ = mark = next(_marks(game))
    if is_long or game.unfinished:
        return any(turns.startswith(game.turns) for turns in seen[mark])
    return game.turns in seen[mark]
