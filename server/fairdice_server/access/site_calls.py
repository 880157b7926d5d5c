"""What a site's back end may do at its own tables. No answer tells of an event before it is stored."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

import msgspec

from fairdice_protocol.dice.canonical import canonical_json
from fairdice_protocol.dice.sides import sides_of, written
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.site import (
    HostedRoll,
    Listing,
    NewTable,
    ResultRequest,
    RollRequest,
    StopRequest,
    Summary,
    milliseconds,
    summary_of,
)
from fairdice_protocol.table import commands
from fairdice_protocol.table.events import Result
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.state import PLAYING, Table
from fairdice_protocol.tickets import Ticket, issuer_id, uuid_of

from ..rooms.commands import Commands
from ..rooms.pending import Pending
from ..rooms.registry import Rooms
from ..rooms.room import Room
from ..storage.committer import Committer
from ..storage.sites import SiteStore
from .listings import DISAGREES, Listings, table_of

_LONGEST_WAIT_DAYS = 31


class SiteCalls:
    def __init__(
        self,
        sites: SiteStore,
        committer: Committer,
        pending: Pending,
        rooms: Rooms,
        commands: Commands,
        listings: Listings,
    ) -> None:
        self._sites = sites
        self._committer = committer
        self._pending = pending
        self._rooms = rooms
        self._commands = commands
        self._listings = listings

    async def open(self, issuer: str, table: str, asked: NewTable) -> tuple[Summary, bool]:
        """With whether this call opened it."""
        try:
            ticket = Ticket(issuer, table, "seat", asked.players, asked.players[0], asked.names, asked.settings)
        except ValueError as error:
            raise RuleError(Code.MALFORMED, str(error)) from None
        is_new = False
        while not is_new and not await self._listings.find(ticket.table_id):
            await self._committer.recover_from_stall()
            room, is_new = await self._listings.room_of(ticket, partial(self._load, asked.start_by), asked.start_by)
            await self._committer.flush()
            is_new = is_new and not room.epoch  # Or another node got in first.
        summary = await self.summary(issuer, table)
        if list(map(ticket.uuid, summary.players)) != ticket.player_ids or (
            canonical_json(summary.settings) != canonical_json(msgspec.to_builtins(ticket.terms))
        ):
            raise RuleError(*DISAGREES)
        if asked.names not in ((), summary.names):
            raise RuleError(Code.TICKET_DISAGREES, "that table exists with other names")
        if asked.start_by and summary.start_by and milliseconds(asked.start_by) != milliseconds(summary.start_by):
            raise RuleError(Code.TICKET_DISAGREES, "that table exists with another `startBy`")
        return summary, is_new

    async def summary(self, issuer: str, table: str) -> Summary:
        listing = await self._listing(issuer, table)
        return listing if isinstance(listing, Summary) else await self._summary(listing)

    async def end(self, issuer: str, table: str) -> Summary:
        if not isinstance(listing := await self._listing(issuer, table), Summary):
            await self._at_table(listing, lambda room, _: self._rooms.end(room))
        return await self.summary(issuer, table)

    async def roll(self, issuer: str, table: str, index: int, asked: RollRequest) -> HostedRoll:
        return await self._at_table(await self._listing(issuer, table), partial(self._roll, index, asked))

    async def stop(self, issuer: str, table: str, asked: StopRequest) -> Summary:
        await self._at_table(await self._listing(issuer, table), partial(self._stop, asked))
        return await self.summary(issuer, table)

    async def state_result(self, issuer: str, table: str, asked: ResultRequest) -> Summary:
        listing = await self._listing(issuer, table)
        seats = [uuid_of(issuer, player) for player in listing.players]
        if asked.winner is not None and uuid_of(issuer, asked.winner) not in seats:
            raise RuleError(Code.MALFORMED, "`winner` must be one of the table's players, or null for a draw")
        winner = None if asked.winner is None else seats.index(uuid_of(issuer, asked.winner))
        await self._at_table(listing, partial(self._state_result, asked.game, Result(winner, asked.score)))
        return await self.summary(issuer, table)

    async def closed_room(self, issuer: str, table: str) -> Room:
        def check(room: Room, state: Table) -> Room:
            if not state.over:
                raise RuleError(Code.TABLE_OPEN, "a table has a record only once it has closed")
            return room

        listing = await self._listing(issuer, table)
        if isinstance(listing, Summary) and not (room := await self._rooms.get(listing.table_id)).dealer:
            return room
        return await self._at_table(listing, check)

    async def open_tables(
        self, issuer: str, player: str | None, after: tuple[int, str], limit: int
    ) -> tuple[list[Summary], tuple[int, str]]:
        """With where the next page begins."""

        async def summarise(listing: bytes) -> list[Summary]:
            with suppress(RuleError):  # A damaged table must not hide the others.
                return [await self._summary(msgspec.json.decode(listing, type=Listing))]
            self._committer.decision_time()  # But a database that is away must not make the list look short.
            return []

        tables = list[Summary]()
        while not tables and (rows := await self._sites.listings(*_keys(issuer, player), after, limit)):
            found = await asyncio.gather(*[summarise(listing) for _, _, listing in rows])
            tables, after = [one for some in found for one in some if one.state != "closed"], rows[-1][:2]
        return tables, after

    async def results(self, issuer: str, player: str | None, after: int, limit: int) -> tuple[list[bytes], int]:
        """Encoded summaries, with where the next page begins."""
        rows = await self._sites.results(*_keys(issuer, player), after, limit, self._committer.now())
        return [summary for _, summary in rows], rows[-1][0] if rows else after

    async def _listing(self, issuer: str, table: str) -> Listing:
        listing = await self._listings.find(uuid_of(issuer, table))
        if listing is None or listing.issuer != issuer:
            raise RuleError(Code.UNKNOWN_TABLE, "this site has no such table")
        return listing

    async def _load(self, start_by: datetime | None, table_id: str) -> Room:
        """A `startBy` is checked only for a new table, so that a late repeat is still a repeat."""
        try:
            return await self._rooms.get(table_id)
        except RuleError as error:
            wait = milliseconds(start_by) - self._committer.now() if start_by else 1
            if error.code is Code.UNKNOWN_TABLE and not 0 < wait <= _LONGEST_WAIT_DAYS * 24 * 3600_000:
                raise RuleError(Code.MALFORMED, f"`startBy` must be in the next {_LONGEST_WAIT_DAYS} days") from None
            raise

    async def _summary(self, listing: Listing) -> Summary:
        return await self._at_table(listing, lambda room, table: summary_of(table, listing, room.start_by))

    async def _at_table[T](self, listing: Listing, act: Callable[[Room, Table], T]) -> T:
        """Acts on the table's latest state, and again if another node gets in first."""
        while True:
            await self._committer.recover_from_stall()
            room = await self._rooms.get(uuid_of(listing.issuer, listing.table))
            await self._pending.bring_up_to_date(room)
            if self._rooms.in_memory(room.id) is not room:
                continue
            if room.dealer is None:
                return act(room, await table_of(room))
            table, epoch = room.dealer.state, room.epoch
            assert isinstance(table, Table)
            try:
                answer: T | RuleError = act(room, table)
            except RuleError as error:
                answer = error
            await self._committer.flush()
            if room.epoch == epoch:
                if isinstance(answer, RuleError):
                    raise answer
                return answer

    def _roll(self, index: int, asked: RollRequest, room: Room, table: Table) -> HostedRoll:
        game = _hosted_game(table, asked.game)
        if index > len(game.rolls) and not game.ended:
            raise RuleError(Code.STALE, f"the next roll is number {len(game.rolls)}")
        sides = sides_of(asked.sides) if asked.sides else None
        if index >= len(game.rolls):
            self._decide(room, table, game, commands.Roll(game.number, table.step, asked.kind or "turn", sides=sides))
        roll = game.rolls[index]
        if asked.kind not in (None, roll.kind):
            raise RuleError(Code.STALE, f"roll {index} has been made, and is of the kind '{roll.kind}'")
        if sides not in (None, roll.sides):
            raise RuleError(Code.STALE, f"roll {index} has been made, and is of {written(roll.sides)}")
        return HostedRoll(index, roll.sides, roll.dice, roll.kind, game.number, game.id)

    def _stop(self, asked: StopRequest, room: Room, table: Table) -> None:
        if not (game := _hosted_game(table, asked.game)).ended:
            self._decide(room, table, game, commands.Stop(game.number, table.step))

    def _state_result(self, number: int | None, result: Result, room: Room, table: Table) -> None:
        game = _hosted_game(table, number)
        if [one.result for one in game.statements] != [result]:
            self._decide(room, table, game, commands.State(game.number, table.step, result))

    def _decide(self, room: Room, table: Table, game: Game, command: commands.Command) -> None:
        if room.dealer is None or table.over:
            raise RuleError(Code.TABLE_CLOSED, "the table has closed")
        if game.ended:
            raise RuleError(Code.STALE, f"game {game.number} has ended")
        if table.phase is not PLAYING:
            raise RuleError(Code.OUT_OF_TURN, "the players have not yet mixed their secrets into this game's dice")
        self._commands.decide_for_host(room, room.dealer, command)


def _hosted_game(table: Table, number: int | None) -> Game:
    if not table.hosted:
        raise RuleError(Code.NOT_ALLOWED, 'that needs a table with the rules {"referee": "dice", "turns": "host"}')
    if number is not None and not 1 <= number <= len(table.games):
        raise RuleError(Code.STALE, f"the table is at game {len(table.games)}")
    return table.games[-1 if number is None else number - 1]


def _keys(issuer: str, player: str | None) -> tuple[str, str | None]:
    return str(issuer_id(issuer)), None if player is None else uuid_of(issuer, player)
