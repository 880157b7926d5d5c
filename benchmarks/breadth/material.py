"""Matches, long logs and scenes for the cases to work on. All are played afresh, at the house."""

import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import fairdice_client as fairdice
from fairdice_client import Attack, Foe, Hero, Member, Result, SceneSettings, Seat, Settings, Sheets, preset
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.duel import duel
from fairdice_protocol.dice.proof import Scheme

from .case import Setting


async def session(setting: Setting, games: int, scheme: Scheme = "sealed") -> Result:
    settings = Settings(
        rules=preset("backgammon", 0, games=games, cube=False, jacoby=False, beaver=False), scheme=scheme
    )
    return await duel(setting.url, settings, (Bot(), Bot()), device=setting.device)


async def record(setting: Setting, games: int) -> Path:
    return (await session(setting, games)).save(setting.folder / "saved")[-1]


@asynccontextmanager
async def table(setting: Setting, settings: Settings | None = None) -> AsyncIterator[tuple[Seat, Seat]]:
    async with (
        fairdice.create(setting.url, settings, device=setting.device) as first,
        fairdice.join(first.invitation, device=setting.device) as second,
    ):
        await first.my_turn()
        yield first, second


def sheets(heroes: int) -> Sheets:
    party = (Hero(str(uuid.uuid4()), f"Hero {n}", modifiers={"attack": 4}, weapon="2d6+1") for n in range(heroes))
    return Sheets(tuple(party), tuple(Foe(f"f{n}", f"Foe {n}", 12, (Attack(3, "1d8"),) * 2) for n in range(heroes)))


@asynccontextmanager
async def scene(setting: Setting, hidden_rolls: int = 0) -> AsyncIterator[Member]:
    """With no beacon, since that wait is drand's."""
    async with fairdice.found_scene(setting.url, SceneSettings("cave", "none"), device=setting.device) as master:
        for n in range(hidden_rolls):
            await master.hide(f"{n % 7 + 1}d10kh1+{n % 5}", context=f"Roll {n}")
        yield master
