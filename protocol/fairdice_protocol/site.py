"""What a house and a site's back end say to each other, in the site's own ids. A reader ignores unknown fields."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import force_setattr

from .dice.rolls import Kind
from .dice.sides import sides_of
from .log.wire import Count, DiceList, Hex32, Name, Reason, Struct, Uuid
from .table.events import Points
from .table.game import Game
from .table.settings import Settings
from .table.state import PLAYING, Table
from .tickets import Id, check_players, uuid_of

USUAL_LIMIT, MAX_LIMIT = 100, 1000  # Tables on a page.

Moment = Annotated[datetime, Meta(tz=True)]

_EPOCH = datetime.fromtimestamp(0, UTC)
_MILLISECOND = timedelta(milliseconds=1)


class Reply(msgspec.Struct, frozen=True, rename="camel"):
    pass


class NewTable(Struct, frozen=True, omit_defaults=True):
    """`players` are in seat order. `startBy` is by default `timing.joinMs` from now."""

    players: tuple[Id, Id]
    names: tuple[Name, ...] = ()
    settings: Settings | None = None
    start_by: Moment | None = None

    def __post_init__(self) -> None:
        check_players([uuid_of("", player) for player in self.players], self.names)


class RollRequest(Struct, frozen=True, omit_defaults=True):
    """Games count from 1. Without `game`, the call is for the latest. `sides` is like [6, 6, 20] or "2d6+1d20"."""

    game: Count | None = None
    kind: Kind | None = None
    sides: DiceList | str | None = None

    def __post_init__(self) -> None:
        if self.sides is not None:
            force_setattr(self, "sides", sides_of(self.sides))


class ResultRequest(Struct, frozen=True, omit_defaults=True):
    """`winner` is a player's id, or null for a draw. `score` is in seat order. With `game`, a repeat is safe."""

    winner: Id | None
    score: tuple[Points, Points] = (0, 0)
    game: Count | None = None


class StopRequest(Struct, frozen=True, omit_defaults=True):
    """With `game`, repeating the call cannot stop the next game."""

    game: Count | None = None


class HostedRoll(Reply, frozen=True):
    index: Count
    sides: tuple[int, ...]
    dice: tuple[int, ...]
    kind: Kind
    game: Count
    game_id: Uuid


class Listing(Reply, frozen=True):
    """What the house knows of a site's table besides its log."""

    issuer: str
    table: str
    players: tuple[str, str]
    start_by: Moment | None


class Statement(Reply, frozen=True):
    """A game's result as a player stated it, or as the host did if `by` is null."""

    by: str | None
    winner: str | None
    score: tuple[int, int]


class GameSummary(Reply, frozen=True):
    """`reason` and `winner` are null until the game has ended."""

    game_id: Uuid
    seal: Hex32 | None
    reason: Reason | None = None
    winner: str | None = None
    statements: tuple[Statement, ...] = ()


class Summary(Listing, frozen=True):
    """A table as the house reports it. `charged` left or ran out of time. `deadline` is when the present wait ends."""

    table_id: Uuid
    state: Literal["waiting", "playing", "closed"]
    names: tuple[str, ...]
    settings: dict[str, Any]
    score: tuple[int, int]
    winner: str | None
    reason: Reason | None
    charged: str | None
    awaiting: tuple[str, ...]
    deadline: Moment | None
    games: tuple[GameSummary, ...]
    opened_at: Moment
    closed_at: Moment | None


class TablePage(Reply, frozen=True):
    tables: list[Summary]
    next: str


class ResultPage(Reply, frozen=True):
    results: list[Summary]
    next: str


class Webhook(Reply, frozen=True):
    """`type` is `table.closed`, or `table.turn`, whose `awaiting` names only those who are not connected."""

    type: str
    timestamp: Moment
    data: Summary


class Problem(Reply, frozen=True):
    """A refusal, to RFC 9457. Go by `code`; `detail` is for people."""

    type: str
    title: str
    status: int
    detail: str
    code: str


class _Dated(msgspec.Struct):
    at: int


def moment(ms: int) -> datetime:
    return _EPOCH + ms * _MILLISECOND


def milliseconds(when: datetime) -> int:
    return (when - _EPOCH) // _MILLISECOND


def awaited_seats(table: Table) -> tuple[int, ...]:
    """While the host may roll, both clocks run, but neither player has anything to do."""
    return () if table.hosted and table.phase is PLAYING else table.waiting


def summary_of(table: Table, listing: Listing, start_by: int = 0) -> Summary:
    """`start_by` is given while the table's clocks wait for its players."""
    closed, players, deadline = table.closed, listing.players, table.deadline
    return Summary(
        listing.issuer,
        listing.table,
        players,
        listing.start_by,
        table_id=table.id,
        state="closed" if closed else "waiting" if start_by else "playing",
        names=tuple(player.name for player in table.players),
        settings=msgspec.to_builtins(table.settings),
        score=table.score,
        winner=players[closed.winner] if closed and closed.winner is not None else None,
        reason=closed.reason if closed else None,
        charged=players[closed.seat]
        if closed and closed.seat is not None and closed.reason in ("left", "timeout")
        else None,
        awaiting=tuple(players[seat] for seat in awaited_seats(table)),
        deadline=None if deadline is None else moment(max(deadline, start_by)),
        games=tuple(_game_summary(game, players) for game in table.games),
        opened_at=moment(msgspec.json.decode(table.log.events[0], type=_Dated).at),
        closed_at=moment(closed.at) if closed else None,
    )


def _game_summary(game: Game, players: tuple[str, str]) -> GameSummary:
    def player(seat: int | None) -> str | None:
        return None if seat is None else players[seat]

    reason, winner = (game.ended.reason, player(game.ended.winner)) if game.ended else (None, None)
    statements = tuple(
        Statement(player(one.seat), player(one.result.winner), one.result.score) for one in game.statements
    )
    return GameSummary(game.id, game.seal, reason, winner, statements)
