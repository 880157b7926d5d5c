"""Through the Python clients and a bare socket, to a server in another process."""

import asyncio
from contextlib import closing
from functools import partial

import fairdice_client as fairdice
from fairdice_client import Check, Claims, Settings, sync
from fairdice_protocol.dice.proof import Scheme
from tests.support.network import roll_in_turn

from ..dialect import Fairdice
from ..load import Load
from . import material
from .case import Case, Setting


async def open_by_socket(setting: Setting, tables: int) -> None:
    with closing(Load(setting.url)) as load, setting.timed():
        await load.seat(tables)


async def roll_by_socket(scheme: Scheme, setting: Setting, rolls: int) -> None:
    with closing(Load(setting.url, Fairdice(scheme, rolls + 1))) as load:
        await load.seat(1)
        with setting.timed():
            await load.saturate(up_to=rolls)


async def open_tables(setting: Setting, tables: int) -> None:
    with setting.timed():
        for _ in range(tables):
            async with material.table(setting):
                pass


async def short_game(scheme: Scheme, setting: Setting, rolls: int) -> None:
    with setting.timed():
        async with material.table(setting, Settings(scheme=scheme)) as seats:
            await roll_in_turn(seats, 0, rolls)
            await seats[0].stop()
            await seats[1].result()


def short_game_without_await(setting: Setting, rolls: int) -> None:
    device = setting.device
    with (
        setting.timed(),
        sync.create(setting.url, device=device) as first,
        sync.join(first.invitation, device=device) as second,
    ):
        for index in range(rolls):
            (first, second)[index % 2].roll()
        first.stop()
        second.result()


async def refereed(setting: Setting, games: int) -> None:
    with setting.timed():
        await material.session(setting, games)


async def resume(setting: Setting, rolls: int) -> None:
    async with material.table(setting) as seats:
        await roll_in_turn(seats, 0, rolls)
    with setting.timed():
        async with fairdice.resume(str(seats[0].witness_path), device=setting.device):
            pass


async def catch_up(setting: Setting, rolls: int) -> None:
    async with material.table(setting) as seats:
        await roll_in_turn(seats, 0, rolls)
    with setting.timed():
        async with fairdice.watch(setting.url, seats[0].table.id, device=setting.device):
            pass


async def hide_and_reveal(setting: Setting, rolls: int) -> None:
    with setting.timed():
        async with material.scene(setting, rolls) as master:
            await master.close(None)


def hide_without_await(setting: Setting, rolls: int) -> None:
    with setting.timed(), sync.found_scene(setting.url, "cave", device=setting.device) as master:
        for _ in range(rolls):
            master.hide("3d10kh1+2")


async def a_round(setting: Setting, heroes: int) -> None:
    async with material.scene(setting) as master:
        sheets = material.sheets(heroes)
        with setting.timed():
            await master.muster(sheets)
            await asyncio.gather(*(master.declare(hero.id, "I strike") for hero in sheets.heroes))
            master.notes(await master.lock())
            await master.land(Claims(checks=tuple(Check(hero.name, "attack", foe="f0") for hero in sheets.heroes)))


CASES = [
    Case("Open and seal", "socket", 20, "tables", open_by_socket),
    Case("Open and seal", "async", 5, "tables", open_tables),
    Case("Sealed rolls in turn", "socket", 100, "rolls", partial(roll_by_socket, "sealed")),
    Case("Blind rolls in turn", "socket", 100, "rolls", partial(roll_by_socket, "blind")),
    Case("Sealed game, seal to proof", "async", 60, "rolls", partial(short_game, "sealed")),
    Case("Sealed game, seal to proof", "sync", 60, "rolls", short_game_without_await),
    Case("Blind game, seal to proof", "async", 60, "rolls", partial(short_game, "blind")),
    Case("Backgammon, two bots", "async", 2, "games", refereed),
    Case("Resume from a witness", "async", 500, "rolls", resume),
    Case("Catch up as a spectator", "async", 500, "rolls", catch_up),
    Case("Hide and reveal", "async", 50, "rolls", hide_and_reveal),
    Case("Hide", "sync", 50, "rolls", hide_without_await),
    Case("Round, muster to landing", "async", 2, "heroes", a_round),
]
